"""Explanations of every kind of engine, through the API and the command."""

import json
import math
import re
import sys
import tarfile
import unicodedata
from itertools import pairwise

import ctranslate2
import numpy as np
import pytest
from lxml import etree
from rich.cells import cell_len

import xindaya
from tests.support import scripted
from tests.support.command import invoke
from tests.support.paths import FIXTURES, TINY_MODEL
from xindaya import explain_translation
from xindaya.engines.rules.folders import BUILT_IN
from xindaya.explain import outline, wording
from xindaya.explain.phrases import feature_name

TEA, DOG = "ich trinke Tee", "den Hund gesehen"
CHINESE = "我昨天在北京没有买那三本书。"
HOSTILE = '<script>alert(1)</script> & "x" \x1b[31m \u202e \x07 ]]> </svg>'
ON_PYTORCH = ("rnn", "conv")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in ("statistical", "neural", "hinted"):
        with tarfile.open(FIXTURES / f"{name}-v1.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def load(stored):
    opened = {
        "rules": xindaya.load(BUILT_IN, source="zh", target="en"),
        "pretrained": xindaya.load(TINY_MODEL),
    }

    def load(name):
        if name in ON_PYTORCH:
            pytest.importorskip("torch", reason="the neural extra is not installed")
        if name not in opened:
            opened[name] = xindaya.load(stored / name)
        return opened[name]

    return load


def compared(translator, text, yours, **options):
    explanation = explain_translation(translator, text, compare=yours, **options)
    return explanation.to_dict()["comparisons"], " ".join(explanation.to_text(width=300).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["rules", "phrase", "word", "moses", "pretrained", "transformer", "hinted", *ON_PYTORCH]
)
def test_asking_never_changes_the_translation_and_every_form_is_sound(load, name):
    translator = load(name)
    text = f"{CHINESE}我喜欢汽车。" if translator.source == "zh" else f"{TEA}\n{DOG}"
    cases = [(text, {"beam": 1}), (f"{text} {HOSTILE}", {"glossary": {"Tee": "chai", "北京": "<b>Peking"}})]
    for text, options in cases:
        explanation = explain_translation(translator, text, compare=f"The dog. {HOSTILE}", **options)
        plain, explained = translator.translate(text, **options), explanation.translation
        for field in ("text", "score", "links", "warnings"):
            assert getattr(explained, field) == getattr(plain, field)
        picture = etree.fromstring(explanation.to_svg("zh").encode())
        assert {etree.QName(one).localname for one in picture.iter()} <= {
            *("svg", "title", "g", "text", "rect", "path", "image")
        }
        assert all(link.startswith("data:image/png") for link in picture.xpath("//@href"))
        assert explanation.to_html().count("<script") == 1
        assert not any(
            unicodedata.category(one) in ("Cc", "Cf") for one in str(explanation).replace("\n", "")
        )
        assert json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["text"] == plain.text


@pytest.mark.parametrize("name", ["phrase", "word", "moses"])
def test_statistical_parts_add_up_to_the_score(load, name):
    text, options = "Ich trinke ja Kaffee. Ich trinke Tee.\nich Zzyzx {name}", {"glossary": {"Tee": "chai"}}
    score = load(name).translate(text, **options).score
    sentences = explain_translation(load(name), text, **options).to_dict()["sentences"]
    assert len(sentences) == 3
    assert {"constraint", "unknown"} <= {step["kind"] for one in sentences for step in one["steps"]}
    assert sum(one["score"] for one in sentences) == pytest.approx(score)
    for one in sentences:
        by_feature = sum(feature["value"] * feature["weight"] for feature in one["features"].values())
        by_phrase = sum(step["scores"]["total"] for step in one["steps"])
        assert [by_feature, by_phrase] == pytest.approx([one["score"]] * 2, abs=1e-3)


def test_a_statistical_comparison_names_features_or_what_has_no_phrase(load):
    translator = load("phrase")
    other = translator.translate(TEA, n_best=2).alternatives[0]
    (found,), text = compared(translator, TEA, other.text)
    assert (found["verdict"], found["yours"]["score"]) == ("behind", pytest.approx(other.score, abs=1e-3))
    gaps = {
        name: one["share"] - found["model"]["features"][name]["share"]
        for name, one in found["yours"]["features"].items()
    }
    assert f"loses most on “{feature_name(min(gaps, key=gaps.get), wording.Wording())}”" in text
    found, text = compared(translator, f"{TEA}\n{TEA}", "I do drink tea\nI do drink milk")
    assert [one["verdict"] for one in found] == ["same", "unreachable"]
    assert "writes “milk”" in text and "No phrase for “Tee”" in text


def test_a_translation_that_the_search_missed_is_called_so(load):
    wide = load("word").translate("trinke Tee ja ich", beam=100)
    (found,), text = compared(load("word"), "trinke Tee ja ich", wide.text, beam=1)
    assert found["verdict"] == "ahead" and "search missed it" in text
    assert found["yours"]["score"] == pytest.approx(wide.score, abs=1e-3)


@pytest.mark.parametrize("name", ["phrase", "transformer"])
def test_a_term_counts_against_neither_translation(load, name):
    text, options = (
        (TEA if name == "phrase" else DOG),
        {"glossary": {"Tee": "Earl Grey", "Hund": "Earl Grey"}},
    )
    own = load(name).translate(text, **options).text
    (found,), _ = compared(load(name), text, own.replace("Earl Grey", "earl grey"), **options)
    assert found["verdict"] == "level"


def test_rules_are_cited_where_they_stand(load):
    explanation = explain_translation(load("rules"), CHINESE)
    text = explanation.to_text(width=200)
    rows = [line.split() for line in text.splitlines() if line.startswith(("analysis", "generation"))]
    assert {row[0] for row in rows} == {"analysis", "generation"}
    for _, rule, *_, place in rows:
        file, number = place.split(":")
        assert rule in (BUILT_IN / file).read_text("utf-8").splitlines()[int(number) - 1]
    assert "buy purchase" in " ".join(text.split())


@pytest.mark.parametrize(
    ("yours", "verdict", "said"),
    [
        ("He bought a book in Peking.", "same", "what the model wrote"),
        ("In Peking he bought a book.", "level", "word order"),
        ("He purchased a book in Peking.", "behind", "买 bought purchased choice number 2"),
        ("He bought a novel in Peking.", "unreachable", "书 book yours has none of its senses"),
        ("He bought a book in Beijing.", "required", "lacks “Peking”"),
    ],
)
def test_a_comparison_with_rules_goes_by_senses(load, yours, verdict, said):
    (found,), text = compared(load("rules"), "他在北京买了一本书。", yours, glossary={"北京": "Peking"})
    assert found["verdict"] == verdict and said in text


@pytest.mark.parametrize(
    ("text", "yours", "verdicts"),
    [
        ("😀他来了。\n\n---\n- 他来了。", "😀He came.\n\n---\n- He came.", ["same", "same"]),
        ("我买了{n}本书。", "I purchased {n} books.", ["behind"]),
        ("我买了{n}本书。", "I bought some books.", ["required"]),
        ("123 😀", "x", ["copied"]),
    ],
)
def test_what_is_carried_over_is_not_taken_for_the_users_choice(load, text, yours, verdicts):
    found, said = compared(load("rules"), text, yours)
    assert [one["verdict"] for one in found] == verdicts and "none of its senses" not in said


def test_a_statistical_comparison_requires_a_placeholder_and_scores_it_as_the_search_does(load):
    text = f"{TEA} {{name}}"
    (found,), _ = compared(load("phrase"), text, "I drink tea")
    assert (found["verdict"], found["missing"]) == ("required", ["{name}"])
    best = load("phrase").translate(text, n_best=2)
    (found,), _ = compared(load("phrase"), text, best.alternatives[0].text)
    gap = found["model"]["score"] - found["yours"]["score"]
    assert gap == pytest.approx(best.score - best.alternatives[0].score, abs=1e-3)


def test_sentences_are_paired_though_the_user_joins_and_divides_them(load):
    source = "他买了书。她喝茶。我喜欢猫，你喜欢狗。他们昨天去了北京。"
    yours = [
        "He bought a book and she drinks tea.",
        "Cats I like. You like dogs. Truly, you like dogs.",
        "They went to Beijing yesterday.",
    ]
    found, _ = compared(load("rules"), source, " ".join(yours))
    assert [one["source"] for one in found][:1] == ["他买了书。她喝茶。"]
    assert [one["yours"]["text"] for one in found] == yours


def test_a_sentence_from_the_memory_may_be_joined_to_the_next(load, tmp_path):
    (tmp_path / "memory.tsv").write_text("zh\ten\n他买了书。\tHe got it.\n", "utf-8")
    yours = "He bought a book and she drinks tea."
    (found,), _ = compared(load("rules"), "他买了书。她喝茶。", yours, memory=tmp_path / "memory.tsv")
    assert found["verdict"] == "level"


def test_the_terminal_lines_up_wide_characters_and_keeps_its_width(load):
    lines = explain_translation(load("rules"), CHINESE * 2).to_text("zh", width=90).splitlines()
    assert max(map(cell_len, lines)) <= 90
    assert len({cell_len(line[: line.index("zh-en.words")]) for line in lines if "zh-en.words" in line}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["transformer", *ON_PYTORCH])
def test_a_networks_probabilities_make_its_score_and_its_alternatives_are_its_own(load, name):
    translator = load(name)
    (sentence,) = explain_translation(translator, DOG).to_dict()["sentences"]
    each = [step["scores"]["log_probability"] for step in sentence["steps"]]
    assert sentence["steps"][-1]["kind"] == "end"
    assert sum(each) / len(each) == pytest.approx(sentence["score"], abs=0.02)
    for step, own in zip(sentence["steps"], each, strict=True):
        others = [other["scores"]["log_probability"] for other in step["runners_up"]]
        assert len(others) == 4 and others == sorted(others, reverse=True)
        assert sum(map(math.exp, [own, *others])) <= 1.02


def test_the_alternatives_of_ctranslate2_are_those_that_scoring_gives(checkpoint):
    """With a model whose output starts with a language's tag."""
    folder = xindaya.import_model(checkpoint("m2m100"), precision="float32").path
    translator = xindaya.load(folder, source="en", target="zh")
    head, first, second, *_ = explain_translation(translator, "the cat", raw=True).translation.steps
    runtime, read = ctranslate2.Translator(str(folder)), [step.label for step in head.children]
    assert len(second.runners_up) == 4
    for other in second.runners_up:
        (scored,) = runtime.score_batch([read], [["__zh__", first.label, other.label]])
        assert other.scores["log_probability"] == pytest.approx(scored.log_probs[2], abs=0.01)


@pytest.mark.slow
def test_our_transformer_shows_every_head_though_ctranslate2_translates(load, stored, monkeypatch):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    explanation = explain_translation(load("transformer"), DOG)
    direct = xindaya.load(stored / "transformer", runtime="pytorch").translate(DOG, evidence=True)
    links, *heads = explanation.translation.attention
    assert links.label == "links" and heads == list(direct.attention)
    assert np.sum(links.weights, axis=1) == pytest.approx(1, abs=1e-3)
    assert "not proof" in explanation.to_text() and "head 2" in explanation.to_html()
    monkeypatch.setattr(outline, "_MOST_WEIGHTS", 10)
    assert "head 2" not in explanation.to_html() and "only the mean" in explanation.to_html()
    monkeypatch.setitem(sys.modules, "torch", None)
    without = explain_translation(xindaya.load(stored / "transformer"), DOG)
    assert without.translation.attention == (links,)


def test_a_placeholder_is_shown_as_what_it_hid(load):
    text = explain_translation(
        load("transformer"), "den {name} gesehen", glossary={"gesehen": "met"}
    ).to_text()
    assert "“{name}” was hidden" in text and "[{name}]" in text and "[gesehen]" in text
    assert not re.search(r"X\d|731", re.sub(r"read \S+ in its place", "", text))


def test_a_hint_is_shown_as_the_word_that_it_explains(load):
    text = explain_translation(load("hinted"), "我喜欢汽车。").to_text()
    assert re.search(r"senses: \[\w*汽车\] .*automobile", text) and re.search(r"←.*汽车\]", text)


def test_a_neural_comparison_finds_the_word_that_costs(load):
    (found,), text = compared(load("transformer"), DOG, "seen the man")
    assert found["verdict"] == "behind" and "the model has “dog”" in text and "you have “man”" in text
    (found,), text = compared(load("pretrained"), "the cat", "die 猫")
    assert found["verdict"] == "unreachable" and "cannot spell “猫”" in text


def test_the_memory_terms_and_warnings_show(load, tmp_path):
    memory = tmp_path / "memory.tsv"
    memory.write_text("ich trinke Kaffee\tCoffee for me\nich trinke ja Tees\tTeas for me\n", "utf-8")
    options = {"memory": memory, "glossary": {"Tee": "chai"}}
    source = "ich trinke Kaffee\nich trinke ja Tee"
    found, text = compared(load("phrase"), source, "I drink coffee\nI drink tea", **options)
    assert [one["verdict"] for one in found] == ["memory", "required"]
    assert "Sentence 1: From the memory" in text and "Teas for me" in text and "Tee chai" in text
    translator, _ = scripted.translator(scripted.saying("Es sind Katzen."))
    explanation = explain_translation(translator, "There are 12 cats.", compare="Zwölf Katzen, 12.")
    assert explanation.translation.warnings
    assert all(fault.message in explanation.to_text(width=300) for fault in explanation.translation.warnings)


def test_sentences_keep_their_own_maps_and_words(load):
    sentences = explain_translation(load("transformer"), f"{DOG}\nden Mann gefunden\n\n- {DOG}").to_dict()[
        "sentences"
    ]
    assert len(sentences) == 3
    assert all(one["source"][1] < other["source"][0] for one, other in pairwise(sentences))
    for one in sentences:
        assert list(one["attention"][0]["columns"]) == [step["label"] for step in one["input"]]


@pytest.mark.parametrize(
    ("text", "compare", "said"),
    [
        (" \n", None, "empty"),
        ("猫", "", "empty"),
        ("猫" * 667, None, "too long"),
        ("猫", "a" * 4001, "too long"),
    ],
)
def test_a_text_is_refused_before_the_model_sees_it(text, compare, said):
    translator, engine = scripted.translator()
    with pytest.raises(xindaya.XindayaError, match=said):
        explain_translation(translator, text, compare=compare)
    assert not engine.batches


def test_both_languages_have_every_phrase_with_the_same_blanks():
    english, chinese = (
        {key: set(re.findall(r"\{\w+\}", phrase)) for key, phrase in wording._phrases(language).items()}
        for language in wording.LANGUAGES
    )
    assert english == chinese


def test_the_command_writes_what_the_api_gives(load, tmp_path):
    command = ["explain", CHINESE, "--model", "rules", "--from", "zh", "--to", "en", "--compare", "No books."]
    explanation = explain_translation(load("rules"), CHINESE, compare="No books.")
    assert invoke(*command, "-o", tmp_path / "a.SVG").returncode == 0
    assert (tmp_path / "a.SVG").read_bytes() == explanation.to_svg().encode()
    refused = invoke(*command, "-o", tmp_path / "a.png")
    assert refused.returncode == 2 and ".html, .svg" in refused.stderr
    printed = invoke("explain", "the cat", "--model", TINY_MODEL, "--json").stdout
    assert json.loads(printed)["text"] == load("pretrained").translate("the cat").text
