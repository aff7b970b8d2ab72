"""The requests that Weblate, Pot and Zotero's Translate plugin make."""

import json
import time

import pytest
from starlette.testclient import TestClient

from xindaya.engines.neural.settings import Hardware
from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.offers import open_registry
from xindaya.server.service import Service

KEY = {"Authorization": "DeepL-Auth-Key secret"}
FRENCH = "Le chat est sur la table, et il mange du pain. " * 5
MIXED = f'<p lang="en">I like tea.</p><p lang="fr">{FRENCH}</p>'
DEEPL_FIELDS = {"source_lang": "EN", "target_lang": "ZH", "tag_handling": "html"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    service = Service(
        open_registry(["rules"], Hardware()), GlossaryStore(tmp_path_factory.mktemp("glossaries"))
    )
    with TestClient(create_app(service, keys=["secret"]), "http://127.0.0.1:5000") as client:
        yield client


def languages(client, resource):
    items = client.get("/v3/languages", params={"resource": resource}, headers=KEY).json()
    sides = ({one["lang"] for one in items if one[f"usable_as_{side}"]} for side in ("source", "target"))
    return items, *sides


def test_the_languages_of_texts(client):
    items, sources, targets = languages(client, "translate_text")
    assert (sources, targets) == ({"en", "zh"}, {"en-GB", "en-US", "zh", "zh-Hans", "zh-Hant"})
    assert items[0] == {
        "lang": "en",
        "name": "English",
        "usable_as_source": True,
        "usable_as_target": False,
        "status": "stable",
        "features": {name: {"status": "stable"} for name in ("auto_detection", "glossary", "tag_handling")},
    }
    for target in targets:
        fields = {"text": ["tea"], "source_lang": "EN", "target_lang": target.upper(), "tag_handling": "xml"}
        (one,) = client.post("/v2/translate", json=fields, headers=KEY).json()["translations"]
        assert one["text"] == ("茶" if target.startswith("zh") else "tea")


def test_the_languages_of_other_resources(client):
    assert languages(client, "glossary")[1:] == ({"en", "zh"}, {"en", "zh"})
    assert languages(client, "voice")[0] == []
    missing = client.get("/v3/languages", headers=KEY)
    assert missing.status_code == 400 and "resource" in missing.json()["message"]
    assert client.get("/v3/languages?resource=glossary").status_code == 403


@pytest.mark.parametrize(
    ("text", "source", "target", "expected", "detected"),
    [
        ("我喜欢茶。", "auto", "EN", "I like tea.", "ZH"),
        ("我喜欢茶。", "ZH-HANS", "EN", "I like tea.", "ZH"),
        ("I like tea.", "EN", "ZH", "我喜欢茶。", "EN"),
        ("I like tea.", "", "ZH-HANT", "我喜歡茶。", "EN"),
    ],
)
def test_deeplx_answers_with_data(client, text, source, target, expected, detected):
    fields = {"text": text, "source_lang": source, "target_lang": target}
    found = client.post("/translate?token=secret", json=fields).json()
    assert (found["code"], found["data"]) == (200, expected)
    assert (found["source_lang"], found["target_lang"]) == (detected, target)


@pytest.mark.parametrize(("handling", "tag"), [("html", "p"), ("xml", "note")])
def test_deeplx_keeps_markup(client, handling, tag):
    fields = {"text": f"<{tag}>我喜欢茶。</{tag}>", "target_lang": "EN", "tag_handling": handling}
    assert client.post("/translate", json=fields, headers=KEY).json()["data"] == f"<{tag}>I like tea.</{tag}>"


@pytest.mark.parametrize(
    ("fields", "cause"), [({"text": "tea"}, "target_lang"), ({"text": "tea", "target_lang": "FR"}, "French")]
)
def test_deeplx_gets_errors_in_its_own_shape(client, fields, cause):
    response = client.post("/translate", json=fields, headers=KEY)
    assert response.status_code == response.json()["code"] == 400 and cause in response.json()["message"]


def test_deeplx_needs_the_key_and_leaves_libretranslate_alone(client):
    assert client.post("/translate?token=x", json={"text": "tea", "target_lang": "ZH"}).status_code == 403
    fields = {"q": "I like tea.", "text": "ignored", "source": "en", "target": "zh", "api_key": "secret"}
    assert client.post("/translate", json=fields).json() == {"translatedText": "我喜欢茶。"}


def page():
    return {"file": ("a.html", b'<html lang="en"><p>I like tea.</p></html>')}


def test_a_document_is_labelled_with_the_callers_tag(client):
    fields = {"source": "en", "target": "zh-CN", "api_key": "secret"}
    link = client.post("/translate_file", data=fields, files=page()).json()["translatedFileUrl"]
    assert 'lang="zh-CN"' in client.get(link).text

    added = client.post("/v2/document", data={"target_lang": "ZH-HANS"}, files=page(), headers=KEY).json()
    path, fields = f"/v2/document/{added['document_id']}/result", {"document_key": added["document_key"]}
    while (result := client.post(path, data=fields, headers=KEY)).status_code == 503:
        time.sleep(0.05)
    assert 'lang="zh-Hans"' in result.text


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/v2/translate", {"text": [MIXED], **DEEPL_FIELDS}),
        ("/translate", {"text": MIXED, **DEEPL_FIELDS}),
        ("/translate", {"q": MIXED, "source": "en", "target": "zh", "format": "html", "api_key": "secret"}),
    ],
)
def test_the_given_source_decides_which_html_stays(client, path, fields):
    answer = json.dumps(client.post(path, json=fields, headers=KEY).json(), ensure_ascii=False)
    assert "茶" in answer and FRENCH in answer
