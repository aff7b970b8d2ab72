"""The published weights of t5-small and flan-t5-small."""

import re

import pytest
from links import error_rate

import xindaya
from tests.support.parity import assert_same_as_converter, assert_same_as_transformers
from tests.support.scripted import kinds, linked

REPOSITORIES = ["google-t5/t5-small", "google/flan-t5-small"]
PREFIX = "translate English to German: "
SENTENCES = [
    "The weather is nice today.",
    "Changes to the law were discussed at length, but nobody could agree on a date.",
    'She said: "I paid $3.50 for 12 apples in Zürich."',
    "Please restart the computer after the update has been installed.",
    "Why?",
]


@pytest.fixture(scope="module")
def published(downloads):
    from huggingface_hub import snapshot_download

    files = ["*.json", "spiece.model", "model.safetensors"]
    return lambda repository: snapshot_download(repository, allow_patterns=files)


@pytest.fixture(scope="module")
def t5(downloads, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XINDAYA_HOME", str(tmp_path_factory.mktemp("store")))
        return xindaya.get_model("t5-small").path


@pytest.fixture(scope="module")
def translate(t5):
    return xindaya.load(t5, source="en", target="de").translate


@pytest.mark.parametrize("repository", REPOSITORIES)
def test_float32_equals_transformers_and_ctranslate2s_converter(
    repository, published, quick_install, tmp_path
):
    folder = published(repository)
    model = xindaya.import_model(folder, precision="float32").path
    assert_same_as_transformers(folder, model, SENTENCES, "de", PREFIX)
    assert_same_as_converter(folder, model, SENTENCES, PREFIX, tmp_path / "theirs")


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Dr. Smith paid $3.50 on Jan. 5. He left early.", r"Dr\. Smith .*3[.,]50.*\. Er .*früh.*\."),
        ("The cake is ready. 🎉 Bring two plates.", r".*Kuchen.*\. 🎉 .*zwei.*\."),
        (
            "Order {{order.id}} ships to %1$s on {date}.",
            # The order of the last two depends on how the CPU rounds int8.
            r".*Bestell.* \{\{order\.id\}\} .* (%1\$s .* \{date\}|\{date\} .* %1\$s)[^{%]*",
        ),
        ("Our office in 北京 opens at nine.", r"Unser Büro in 北京 .*"),
        ("Łukasz Żółć", "Łukasz Żółć"),
        (r"Łukasz Żółć will run C:\tools\run.exe today.", r"Łukasz Żółć wird .*C:\\tools\\run\.exe.*"),
        ("The room has 10² tiles.", r".* 10² .*"),
        ("---", "---"),
        ("42", "42"),
        ("in -250", r"\w+ -250"),
    ],
)
def test_hard_cases(text, pattern, translate):
    result = translate(text)
    assert re.fullmatch(pattern, result.text)
    assert result.warnings == ()


def test_a_long_text_with_no_full_stop_is_translated_or_flagged(translate, data):
    words = re.sub(r"[^\w\s]", "", (data / "ntrex/test.en").read_text("utf-8")).split()[:600]
    text = " ".join(words)
    result = translate(text, beam=2)
    assert len(result.text) > 0.8 * len(text)
    covered = {link.source.start * 10 // len(text) for link in result.links}
    assert covered == set(range(10)) or "omission" in kinds(result)


def test_links_follow_reordering(t5):
    text = "She bought a red car."
    result = xindaya.load(t5, source="en", target="fr").translate(text)
    assert {("car", "voiture"), ("red", "rouge"), ("bought", "acheté")} <= set(linked(text, result))


def test_links_agree_with_the_hansards_gold(t5, data):
    assert error_rate(xindaya.load(t5, source="en", target="fr"), data / "hansards-fr-en", "dev") < 15


@pytest.mark.parametrize(
    ("source", "word"),
    [("Open the door.", "Tür"), ("Open the window.", "Öffnen"), ("Change the password.", "Ändern")],
)
def test_t5_writes_german_with_the_capitals_that_it_lacks(translate, source, word):
    result = translate(source)
    assert word in result.text and result.text[0].isupper() and not result.warnings
