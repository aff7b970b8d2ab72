"""A comparison speaks plainly, and does not call a form or a full stop impossible."""

import tarfile

import pytest

import xindaya
from tests.support.paths import FIXTURES
from xindaya.engines.statistical.model.settings import General
from xindaya.engines.statistical.training.recipes import PhraseRecipe, WordRecipe
from xindaya.explain.pairing import with_ending_of
from xindaya.explain.phrases import feature_meaning, feature_name
from xindaya.explain.wording import LANGUAGES, Wording

TEA = "ich trinke Tee"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(FIXTURES / "statistical-v1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def compared(translator, text, yours):
    explanation = xindaya.explain_translation(translator, text, compare=yours)
    (found,) = explanation.to_dict()["comparisons"]
    return found["verdict"], " ".join(explanation.to_text(width=300).split()), explanation


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_feature_has_a_name_and_a_meaning(language):
    say = Wording(language)
    for recipe in (PhraseRecipe, WordRecipe):
        features = {*recipe.usual_weights(), *General()}
        assert len({feature_name(feature, say) for feature in features} - features) == len(features)
        assert all(feature_meaning(feature, say) for feature in features)


def test_the_features_of_moses_are_named_too():
    names = ["LM0", "LM1", "TranslationModel0[2]", "LexicalReordering1[0]", "WordPenalty0", "Mine0"]
    assert [feature_name(name, Wording()) for name in names] == [
        *("Fluency", "Fluency 2", "Phrase table score 3", "Phrase order score 2.1", "Length", "Mine0")
    ]


@pytest.mark.parametrize("name", ["phrase", "word", "moses"])
def test_no_page_shows_a_features_internal_name(stored, name):
    translator = xindaya.load(stored / name)
    *_, explanation = compared(translator, TEA, translator.translate(TEA, n_best=2).alternatives[0].text)
    internal = [one for one in explanation.to_dict()["sentences"][0]["features"] if not one.isalpha()]
    shown = "".join(explanation.to_html(language) + explanation.to_text(language) for language in LANGUAGES)
    assert internal and not [one for one in internal if one in shown]


@pytest.mark.parametrize(
    ("own", "yours", "expected"),
    [
        ("I like tea.", "I love tea", "I love tea."),
        ("I like tea", "I love tea.", "I love tea"),
        ("Is it tea?", "Is that tea", "Is that tea?"),
        ("我喜欢茶。", "我爱茶.", "我爱茶。"),
        ("He said “no.”", "He says “no”", "He says “no.”"),
        ("It is (very) hot.", "It is hot (very)", "It is hot (very)."),
        ("I like tea.", "I like tea!", "I like tea!"),
        ("Is it tea?", "It is tea.", "It is tea."),
        ("I like tea.", "I like...", "I like..."),
        ("Tea", ".", "."),
    ],
)
def test_yours_takes_the_models_full_stop(own, yours, expected):
    assert with_ending_of(own, yours) == expected


def test_the_models_sentence_less_its_full_stop_is_the_same(stored):
    translator = xindaya.load(stored / "phrase")
    best = translator.translate(f"{TEA}.", n_best=2)
    assert best.text.endswith(".")
    verdict, text, _ = compared(translator, f"{TEA}.", best.text.removesuffix("."))
    assert verdict == "same" and "a full stop more or less" in text
    assert compared(translator, f"{TEA}.", best.alternatives[0].text.removesuffix("."))[0] == "behind"


def test_an_unreachable_translation_gets_no_diagram(stored):
    translator = xindaya.load(stored / "phrase")
    verdict, _, explanation = compared(translator, TEA, "Purple elephants dance")
    plain = xindaya.explain_translation(translator, TEA)
    assert verdict == "unreachable"
    assert explanation.to_html().count("<svg") == plain.to_html().count("<svg") > 0
