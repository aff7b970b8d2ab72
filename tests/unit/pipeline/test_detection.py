"""Which language a text is taken for, and what happens when it is not the one that was given."""

import io

import pytest
from starlette.testclient import TestClient

import xindaya
from tests.support.command import invoke
from tests.support.scripted import ScriptedEngine, translator
from xindaya import InputError, ModelError, Translator, detect_language
from xindaya.server.app import create_app
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.registry import ModelRegistry, ServedModel
from xindaya.server.service import Service

ENGLISH = (
    "We study how rivers carry sand to the sea, and why some of their banks grow while others wear away.\n"
)
CHINESE = "我们研究河流怎样把泥沙带到大海，以及为什么有的河岸不断增长，有的却被冲走。\n"
GERMAN = (
    "Wir untersuchen, wie Flüsse den Sand ins Meer tragen und warum manche Ufer dabei immer weiter wachsen.\n"
)
SPANISH = (
    "Estudiamos cómo los ríos llevan la arena al mar y por qué algunas de sus orillas crecen con los años.\n"
)
JAPANESE = "川がどのように砂を海へ運ぶのか、なぜ岸が成長するのかを調べています。\n"
FRENCH = "Je voudrais un café."


def as_file(text, name="a.txt"):
    file = io.BytesIO(text.encode())
    file.name = name
    return file


def source_used(text, name, sources, target):
    engine = ScriptedEngine(lambda text, options: used.add(options.source) or text, sources, (target, "ro"))
    used = set()
    Translator(engine, target=target).translate_file(as_file(text, name), io.BytesIO())
    return used


@pytest.fixture
def client(home):
    """A server whose model has the languages of t5-small."""
    engine = ScriptedEngine(sources=("en",), targets=("de", "fr", "ro"))
    offers = ModelRegistry([ServedModel(engine.info, "rules", lambda: engine)])
    with TestClient(
        create_app(Service(offers, GlossaryStore(home / "glossaries"))), base_url="http://127.0.0.1"
    ) as client:
        yield client


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "我在 Stanford University 学习 Computer Science。"),
        ("zh", "他在 University of California at Los Angeles 工作."),
        ("zh", "Bank of America 宣布裁员"),
        ("zh", "请运行 git push origin master"),
        ("zh", "他说：“I do not know what you are talking about.”"),
        ("zh", "iPhone 15 Pro Max 手机壳"),
        ("zh", "for 循环"),
        ("zh", "这首歌叫 I Want to Hold Your Hand"),
        ("zh", "打开 Settings > Privacy and Security > Location Services"),
        ("en", "Confucius said 学而时习之，不亦说乎."),
        ("zh", "A/B 测试"),
        ("zh", "他喜欢ドラえもん。"),
        ("zh-Hant", "我在 Stanford University 學習 Computer Science。"),
        ("en", "Li Bai (李白) wrote 静夜思."),
        ("en", "Meet 张伟 in 北京大学 at noon."),
        ("en", "What does 我爱你 mean?"),
        ("en", "Welcome to 中华人民共和国"),
        ("en", "张伟 smiled."),
        ("en", 'He said "我不知道你在说什么，请再说一遍。" and left.'),
        ("en", "She studied at Universidad Nacional Autónoma de México."),
        ("en", 'He read "Cien años de soledad" twice.'),
        ("de", "Ich arbeite bei General Electric Company."),
        ("de", "Ich wohne in 北京."),
        ("ru", "Откройте Microsoft Visual Studio Code"),
        ("ja", "私は Stanford University で Computer Science を学んでいます。"),
        ("ko", "저는 Stanford University 에서 공부합니다."),
    ],
)
def test_a_sentence_is_in_its_own_language_and_not_its_names(language, text):
    assert detect_language(text) == language


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "text",
    [
        "# 开始\n\n- 支持 Fedora Workstation、Debian Linux\n- 请先安装 Apache Tomcat 和 Eclipse\n",
        f"{ENGLISH}\n" * 60 + f"{CHINESE}\n" * 100,
        f"{ENGLISH}\n" * 60 + f"{CHINESE}\n" * 30,
    ],
    ids=["names", "abstract", "abstract longer than the body"],
)
def test_a_chinese_file_is_found_behind_its_english(monkeypatch, name, text):
    monkeypatch.setattr("xindaya.core.units.WINDOW_CHARACTERS", 2000)
    assert source_used(text, name, ("zh", "en"), "en") == {"zh"}


def test_the_whole_text_decides_and_not_its_start():
    assert detect_language(ENGLISH * 60 + GERMAN * 200) == "de"
    assert detect_language((ENGLISH * 60 + CHINESE * 200).replace("\n", "")) == "zh"
    assert detect_language("No\n" * 1000, ["en"]) == "en"
    assert detect_language("1234\n" * 5000 + CHINESE) == "zh"


@pytest.mark.parametrize("word", ["apple", "science", "table", "restaurant", "Menu", "hotel lobby"])
def test_a_word_is_in_a_language_that_can_be_a_source(client, word):
    for target in ("de", "fr"):
        engine = ScriptedEngine(sources=("en", "zh"), targets=(target, "ro"))
        assert Translator(engine, target=target).translate(word).text == word.upper()
        reply = client.post("/api/translate", json={"text": word, "to": target}).json()
        assert (reply["from"], reply["text"]) == ("en", word.upper())
    assert client.post("/detect", json={"q": word}).json()[0]["language"] == "en"


@pytest.mark.parametrize(
    ("text", "name"),
    [(FRENCH, "French"), ("Buenos días", "Spanish"), ("Это моя книга.", "Russian"), ("茶", "Chinese")],
)
def test_a_short_text_in_an_unsupported_language_is_not_mistranslated(client, text, name):
    reply = client.post("/api/translate", json={"text": text, "to": "de"})
    assert reply.status_code == 400 and name in reply.text
    with pytest.raises(ModelError, match=name):
        Translator(ScriptedEngine(targets=("de", "ro")), target="de").translate(text)


def test_one_foreign_text_does_not_fail_a_list(client):
    texts = ["The door is open.", FRENCH, "Die Tür ist schon offen.", "42"]
    expected = ["THE DOOR IS OPEN.", *texts[1:]]
    libre = client.post("/translate", json={"q": texts, "source": "auto", "target": "de"}).json()
    deepl = client.post("/v2/translate", json={"text": texts, "target_lang": "DE"}).json()["translations"]
    assert libre["translatedText"] == [one["text"] for one in deepl] == expected
    assert (libre["detectedLanguage"][1]["language"], deepl[1]["detected_source_language"]) == ("fr", "FR")
    for items in (libre["detectedLanguage"], deepl):
        assert ["warning" in one for one in items] == [False, True, False, False]
        assert items[1]["warning"].startswith("French (fr) to German (de) is not supported")
    assert client.post("/v2/translate", json={"text": [FRENCH, "42"], "target_lang": "DE"}).status_code == 400


@pytest.mark.parametrize(
    ("text", "source", "target", "cause"),
    [
        (CHINESE, "en", "zh", "Chinese (zh) already, not English (en)"),
        ("我喜欢喝茶。\n今天的天气很好。", "en", "zh", "Chinese (zh) already, not English (en)"),
        (CHINESE * 40 + ENGLISH, "en", "de", "Chinese (zh), not English (en)"),
        (ENGLISH, "zh", "en", "English (en) already, not Chinese (zh)"),
        (GERMAN * 5, "en", "zh", "German (de), not English (en)"),
        (JAPANESE * 5, "zh", "en", "Japanese (ja), not Chinese (zh)"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_file_in_another_language_is_refused(tmp_path, name, text, source, target, cause):
    translate, engine = translator(source=source, target=target)
    with pytest.raises(xindaya.XindayaError) as caught:
        translate.translate_file(as_file(text, name), tmp_path / name)
    assert f"{name} is in {cause}" in str(caught.value)
    assert not engine.seen and not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("text", "source", "is_doubted"),
    [
        (ENGLISH * 5 + CHINESE * 2, "en", False),
        ((ENGLISH * 2 + CHINESE) * 60, "en", False),
        (GERMAN + ENGLISH * 5, "en", False),
        (GERMAN, "en", False),
        ("a\nNo\n" * 100, "en", False),
        (SPANISH * 5, "pt", False),
        (SPANISH * 5, "ay", False),
        (CHINESE * 5, "yue", False),
        ("東京都千代田区\n大阪府大阪市北区\n" * 10, "ja", False),
        ("Kenji Watanabe\nOlga Petrova\nAdaeze Okafor\n" * 20, "en", False),
        ("支持 Red Hat Enterprise Linux 和 Windows Server\n" * 20, "zh", False),
        ("我喜欢喝茶。", "en", True),
        (ENGLISH + CHINESE * 3, "en", True),
    ],
    ids=range(13),
)
def test_foreign_lines_short_texts_and_close_languages_are_never_refused(caplog, text, source, is_doubted):
    summary = translator(source=source, target="fr")[0].translate_file(as_file(text), io.BytesIO())
    assert summary.segments == len(text.splitlines())
    assert (
        ("a.txt looks more like Chinese" in caplog.text) == ("looks more like" in caplog.text) == is_doubted
    )


def test_in_a_folder_a_file_in_another_language_stops_no_other(tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in {"a.txt": CHINESE, "b.txt": GERMAN * 5, "c.txt": ENGLISH}.items():
        (tmp_path / "in" / name).write_bytes(text.encode())
    summary = translator(target="de")[0].translate_folder(tmp_path / "in", tmp_path / "out")
    assert list(summary.failures) == ["a.txt"] and "is in Chinese" in summary.failures["a.txt"]
    assert [(one.place, "is in German" in one.fault.message) for one in summary.findings] == [("b.txt", True)]
    written = {path.name: path.read_bytes().decode() for path in (tmp_path / "out").iterdir()}
    assert written == {"b.txt": GERMAN * 5, "c.txt": ENGLISH.upper()}


def test_the_server_names_a_documents_language(client):
    files = {"file": ("a.txt", CHINESE.encode())}
    reply = client.post("/translate_file", data={"source": "en", "target": "de"}, files=files)
    assert reply.status_code == 400 and "a.txt is in Chinese (zh), not English (en)" in reply.json()["error"]


def test_the_command_names_a_texts_language():
    result = invoke("translate", CHINESE, "--from", "en", "--to", "zh", "--model", "rules")
    assert (result.returncode, result.stdout) == (1, "") and "is in Chinese (zh) already" in result.stderr


def test_raw_translates_whatever_it_is_given():
    translate, engine = translator()
    with pytest.raises(InputError, match="is in Chinese"):
        translate.translate_file(as_file(CHINESE), io.BytesIO())
    translate.translate_file(as_file(CHINESE), io.BytesIO(), raw=True)
    assert engine.seen == [CHINESE.strip()]
