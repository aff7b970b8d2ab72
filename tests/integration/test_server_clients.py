"""The real clients of DeepL and LibreTranslate against a real server process."""

import io
import json
from urllib.error import HTTPError

import deepl
import pytest
import requests
from libretranslatepy import LibreTranslateAPI

import xindaya
from tests.support.paths import FIXTURES
from tests.support.serving import serving

KEY = "first-key"
SECRET = "Zanzibar"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    (home / "keys").write_bytes(b"\xef\xbb\xbf# Ours\r\n\r\nthird-key\r\n")
    models = ("--model", "rules", "--model", FIXTURES / "rules-v1", "--api-key-file", home / "keys")
    with serving(*models, home=home, XINDAYA_API_KEYS=f"{KEY} second-key") as server:
        yield server
    assert len(server.log.strip().splitlines()) == 3, "Nothing but the start is logged."


@pytest.fixture
def client(server):
    return deepl.DeepLClient(KEY, server_url=server.url)


@pytest.fixture
def libre(server):
    return LibreTranslateAPI(server.url, KEY)


def post(server, path, **fields):
    return requests.post(server.url + path, json={"api_key": KEY, **fields})


def test_both_clients_get_what_python_gets(client, libre):
    text = "我喜欢茶。\n他昨天买了三本书。"
    expected = xindaya.load("rules", source="zh", target="en").translate(text).text
    result = client.translate_text(text, target_lang="EN-US")
    assert (result.text, result.detected_source_lang, result.billed_characters) == (expected, "ZH", len(text))
    assert libre.translate(text, "zh", "en") == libre.translate(text, "auto", "en") == expected
    assert client.get_usage().character.count >= len(text)
    assert not client.get_usage().any_limit_reached


@pytest.mark.parametrize("codes", ["zh zh-Hans ZH-HANS zh-CN", "zt zh-Hant ZH-HANT"])
def test_old_and_new_codes_for_chinese(client, libre, codes):
    expected = "書" if "zt" in codes else "书"
    for code in codes.split():
        assert expected in libre.translate("I like books.", "en", code)
        assert expected in client.translate_text("I like books.", target_lang=code).text


def test_languages(client, libre):
    listed = {language["code"]: language["targets"] for language in libre.languages()}
    assert listed["zh"] == listed["zh-Hans"] == listed["zt"] == ["en"]
    assert set(listed["en"]) == {"zh", "zh-Hans", "zt", "zh-Hant", "es"}
    assert {language.code for language in client.get_source_languages()} == {"ZH", "EN"}
    targets = {language.code for language in client.get_target_languages()}
    assert targets == {"EN-US", "EN-GB", "ZH", "ZH-HANS", "ZH-HANT", "ES"}
    pairs = {(pair.source_lang, pair.target_lang) for pair in client.get_glossary_languages()}
    assert pairs == {("zh", "en"), ("en", "zh"), ("en", "es")}


def test_short_chinese_is_not_korean_and_detection_is_by_item(server, client, libre):
    assert [libre.detect(text)[0]["language"] for text in ("大学", "學生們", "안녕")] == [
        "zh-Hans",
        "zh-Hant",
        "ko",
    ]
    texts = ["茶", "It is already English.", "😀", "OK"]
    reply = post(server, "/translate", q=texts, source="auto", target="en").json()
    assert [one["language"] for one in reply["detectedLanguage"]] == ["zh-Hans", "en", "en", "en"]
    assert [text.lower() for text in reply["translatedText"]] == ["tea", *map(str.lower, texts[1:])]
    results = client.translate_text(texts[:2], target_lang="EN-GB")
    assert [result.detected_source_lang for result in results] == ["ZH", "EN"]


def test_alternatives_are_capped(server):
    reply = post(
        server, "/translate", q="他打开了门，看见了花。", source="zh", target="en", alternatives=10_000
    )
    alternatives = reply.json()["alternatives"]
    assert 0 < len(alternatives) <= 9 and reply.json()["translatedText"] not in alternatives


def test_markup(server, client):
    html = '<p class="茶">我喜欢<b>茶</b>。</p><x>茶</x>'
    reply = post(
        server, "/translate", q=html, source="auto", target="en", format="html", alternatives=2
    ).json()
    assert reply["translatedText"].startswith('<p class="茶">I like <b>tea</b>.</p>')
    assert reply["alternatives"] == []
    for kind in ("html", "xml"):
        result = client.translate_text(html, target_lang="EN-US", tag_handling=kind, ignore_tags=["x"])
        assert result.text == '<p class="茶">I like <b>tea</b>.</p><x>茶</x>'


def test_a_glossary_of_v2(client):
    glossary = client.create_glossary("茶", "EN", "ZH", {"tea": "香茗", '"a"': "甲", "PDF": "PDF"})
    assert (glossary.ready, glossary.entry_count, glossary.target_lang) == (True, 3, "ZH")
    assert glossary.glossary_id in [one.glossary_id for one in client.list_glossaries()]
    assert client.get_glossary(glossary.glossary_id).creation_time == glossary.creation_time
    assert client.get_glossary_entries(glossary) == {"tea": "香茗", '"a"': "甲", "PDF": "PDF"}
    assert (
        "香茗"
        in client.translate_text(
            "I like tea.", source_lang="EN", target_lang="ZH-HANS", glossary=glossary
        ).text
    )
    with pytest.raises(deepl.DeepLException, match="no terms from Chinese"):
        client.translate_text("茶", source_lang="ZH", target_lang="EN-US", glossary=glossary.glossary_id)
    client.delete_glossary(glossary)
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(glossary.glossary_id)
    csv = client.create_glossary_from_csv("csv", "EN", "ZH", '"a, b",甲,en,zh\r\nc,Zeh,en,de\r\n\r\nd,丁')
    assert client.get_glossary_entries(csv) == {"a, b": "甲", "d": "丁"}


def test_a_glossary_of_v3(client):
    Dictionary = deepl.api_data.MultilingualGlossaryDictionaryEntries
    both = [Dictionary("ZH", "EN", {"茶": "cha"}), Dictionary("EN", "ZH", {"tea": "茗"})]
    id = client.create_multilingual_glossary("both", both).glossary_id

    def entries():
        return client.get_multilingual_glossary_entries(id, "ZH", "EN").dictionaries[0].entries

    def translated():
        return client.translate_text("我喜欢茶。", source_lang="ZH", target_lang="EN-US", glossary=id).text

    assert translated() == "I like cha."
    client.update_multilingual_glossary_dictionary(id, Dictionary("ZH", "EN", {"书": "tome"}))
    assert entries() == "茶\tcha\n书\ttome"
    assert (
        client.replace_multilingual_glossary_dictionary(
            id, Dictionary("ZH", "EN", {"茶": "chai"})
        ).entry_count
        == 1
    )
    assert (entries(), translated()) == ("茶\tchai", "I like chai.")
    assert client.update_multilingual_glossary_name(id, "renamed").name == "renamed"
    assert id in [one.glossary_id for one in client.list_multilingual_glossaries()]
    assert id not in [one.glossary_id for one in client.list_glossaries()]
    client.delete_multilingual_glossary_dictionary(id, source_lang="ZH", target_lang="EN")
    assert len(client.get_multilingual_glossary(id).dictionaries) == 1
    with pytest.raises(deepl.GlossaryNotFoundException):
        entries()
    client.delete_multilingual_glossary(id)


def test_a_document_is_its_senders_alone(server, client):
    glossary = client.create_glossary("tea", "ZH", "EN", {"茶": "cha"})
    second = client.create_glossary("more", "ZH", "EN", {"茶": "chai", "我": "Lin"})
    page, output = f"<h1>我喜欢茶。</h1><p>{SECRET}</p>".encode("gb18030"), io.BytesIO()
    pair = {"source_lang": "ZH", "target_lang": "EN-US"}
    handle = client.translate_document_upload(
        page, filename="茶.html", glossary_ids=[glossary, second], **pair
    )
    assert client.translate_document_wait_until_done(handle).done
    client.translate_document_download(handle, output)
    assert output.getvalue().decode() == f"<h1>Lin likes cha.</h1><p>{SECRET}</p>"
    other, guess = (
        deepl.DeepLClient("second-key", server_url=server.url),
        deepl.DocumentHandle(handle.document_id, "0"),
    )
    for caller, claim in ((other, handle), (client, guess)):
        with pytest.raises(deepl.DeepLException, match="Not found"):
            caller.translate_document_download(claim)
    assert requests.get(f"{server.url}/download_file/{handle.document_id}").status_code == 404
    with pytest.raises(deepl.DocumentTranslationException, match=r"a\.docx is damaged"):
        client.translate_document(b"PK", output, filename="a.docx", **pair)


def test_a_file_by_libretranslate(server):
    fields = {"source": "auto", "target": "en", "api_key": "third-key"}
    reply = requests.post(f"{server.url}/translate_file", fields, files={"file": ("a.TXT", "我喜欢茶。\r\n")})
    assert requests.get(reply.json()["translatedFileUrl"]).text == "I like tea.\n"
    assert ".docx" in requests.get(f"{server.url}/frontend/settings").json()["supportedFilesFormat"]


def test_older_clients_send_forms_and_queries(server):
    fields = {"auth_key": KEY, "text": ["茶", SECRET], "source_lang": "ZH", "target_lang": "EN"}
    for reply in (
        requests.post(f"{server.url}/v2/translate", fields),
        requests.post(f"{server.url}/v2/translate", params=fields),
    ):
        assert [one["text"].lower() for one in reply.json()["translations"]] == ["tea", SECRET.lower()]
    bare = requests.post(f"{server.url}/translate?api_key={KEY}", "q=我喜欢茶。&source=zh&target=en".encode())
    assert bare.json() == {"translatedText": "I like tea."}


def test_errors_reach_each_client_in_its_shape(server, client):
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=server.url).get_usage()
    with pytest.raises(deepl.DeepLException, match=r"Bad request.*German"):
        client.translate_text("茶", target_lang="DE")
    for key, target, status, message in (
        (None, "en", 400, "API key"),
        ("no", "en", 403, "Invalid API key"),
        (KEY, "xx", 400, "xx is not supported"),
    ):
        with pytest.raises(HTTPError) as caught:
            LibreTranslateAPI(server.url, key).translate("茶", "zh", target)
        assert caught.value.code == status and message in json.load(caught.value)["error"]
    assert post(server, "/suggest").status_code == 403
    assert requests.get(f"{server.url}/health").json() == {"status": "ok"}
