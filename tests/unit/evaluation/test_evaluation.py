import json
import random

import pytest
import sacrebleu
from sacrebleu.metrics.lib_ter import translation_edit_rate
from sacrebleu.significance import PairedTest

import xindaya
from tests.support.command import invoke
from tests.support.noisy_systems import noisy_systems
from tests.support.paths import TINY_MODEL
from tests.support.scripted import translator
from xindaya.metrics.ter import count_edits


def test_scores_signatures_and_p_values_are_sacrebleus():
    systems, references = noisy_systems(0.2, 0.21, 0.4)
    report = xindaya.evaluate_texts(systems, [references], target="de")
    metrics = {"BLEU": sacrebleu.BLEU(), "chrF": sacrebleu.CHRF(), "TER": sacrebleu.TER()}
    for name, metric in metrics.items():
        for system in report.systems:
            score = system.scores[name]
            assert score.value == pytest.approx(metric.corpus_score(systems[system.name], [references]).score)
            assert score.signature == str(metric.get_signature())
            assert score.interval[0] < score.value < score.interval[1]
    _, theirs = PairedTest(
        list(systems.items()), {"BLEU": sacrebleu.BLEU()}, [references], "bs", n_samples=1000
    )()
    ours = [system.scores["BLEU"].p_value for system in report.systems]
    assert ours[0] is None
    assert ours[1:] == pytest.approx([result.p_value for result in theirs["BLEU"][1:]], abs=0.04)
    assert ours[2] < 0.01 < ours[1]


@pytest.mark.slow
def test_the_compiled_ter_counts_sacrebleus_edits():
    chance = random.Random(0)
    # The long ones reach the band, the furthest match and the most trials.
    sizes = [(chance.randrange(12), chance.randrange(12)) for _ in range(400)]
    sizes += [(1, 130), (2, 130), (70, 2), (40, 70), (70, 30), (60, 60)] * 2
    for lengths in sizes:
        vocabulary = [str(word) for word in range(chance.choice([2, 5, 30]))]
        hypothesis, reference = (chance.choices(vocabulary, k=length) for length in lengths)
        assert count_edits(hypothesis, reference) == translation_edit_rate(hypothesis, reference)[0]


def test_ter_takes_the_nearest_of_several_references():
    systems, references = noisy_systems(0.3, 0.1)
    texts, wanted = systems["noise 0.3"], [references, [line[3:] for line in systems["noise 0.1"]]]
    (system,) = xindaya.evaluate_texts({"one": texts}, wanted, target="de").systems
    assert system.scores["TER"].value == pytest.approx(sacrebleu.TER().corpus_score(texts, wanted).score)


def test_a_system_does_not_differ_from_itself():
    systems, references = noisy_systems(0.2)
    report = xindaya.evaluate_texts(dict.fromkeys("ab", systems["noise 0.2"]), [references], target="de")
    assert report.systems[1].scores["BLEU"].p_value == 1


def test_length_bands_score_their_own_sentences():
    systems, references = noisy_systems(0.3)
    (system,) = xindaya.evaluate_texts(systems, [references], target="de").systems
    assert sum(band.sentences for band in system.by_length) == len(references)
    pairs = [
        pair for pair in zip(system.translations, references, strict=True) if 10 <= len(pair[1].split()) <= 19
    ]
    hypotheses, wanted = zip(*pairs, strict=True)
    assert system.by_length[1].scores["BLEU"] == pytest.approx(
        sacrebleu.corpus_bleu(hypotheses, [wanted]).score
    )


@pytest.mark.slow
@pytest.mark.parametrize("target", ["zh", "zh_CN", "zt", "Chinese", "ja"])
def test_the_target_language_picks_the_tokeniser(target):
    reference = "会议改到下周三举行"
    report = xindaya.evaluate_texts(
        {"same": [reference], "near": ["会议改到下周四举行"]}, [[reference]], target=target
    )
    same, near = (system.scores for system in report.systems)
    assert [score.value for score in same.values()] == pytest.approx([100, 100, 0])
    assert 0 < near["TER"].value < 30


@pytest.mark.parametrize("references", [[["a b"], ["c d"], ["e f"]], ["a b", "c d", "e f"], []])
def test_references_of_the_wrong_shape_are_refused(references):
    with pytest.raises(xindaya.InputError, match=r"shape|nothing"):
        xindaya.evaluate_texts({"system": ["a b", "x", "y"]}, references, target="en")


@pytest.fixture
def prefix(tmp_path):
    (tmp_path / "test.EN").write_text("the cat sat on the mat\nthere are 25 of them\n")
    (tmp_path / "test.deu").write_text(
        "THE CAT SAT ON THE MAT\r\nTHERE ARE 25 OF THEM\r\n\r\n", encoding="utf-16"
    )
    return tmp_path / "test"


def test_models_are_run_and_their_warnings_counted(prefix):
    sloppy, _ = translator(lambda text, options: "THERE ARE 52 OF THEM" if "are" in text else text.upper())
    good, bad = xindaya.evaluate(prefix, [translator()[0], sloppy]).systems
    assert (good.scores["BLEU"].value, good.warnings) == (pytest.approx(100), {})
    assert (bad.name, bad.warnings) == ("scripted (2)", {"number": 1})


def test_command_with_a_prefix_or_a_pair(prefix):
    by_prefix = invoke("evaluate", prefix, "--model", TINY_MODEL, "--json")
    by_pair = invoke("evaluate", "--pair", f"{prefix}.EN", f"{prefix}.deu", "--model", TINY_MODEL, "--json")
    assert json.loads(by_prefix.stdout) == json.loads(by_pair.stdout)
    assert json.loads(by_prefix.stdout)["sentences"] == 2


def test_command_with_several_systems_and_references(prefix):
    english, german = f"{prefix}.EN", f"{prefix}.deu"
    table = invoke(
        "evaluate", "--hyp", english, "--hyp", german, "--ref", german, "--ref", german, "--to", "de"
    ).stdout
    assert all(part in table for part in ("100.00", "p=", "nrefs:2", "By reference length"))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--hyp {0}.EN --ref {0}.short --to de", 1, "test.EN has 2"),
        ("--hyp {0}.EN --ref {0}.EN", 2, "--to"),
        ("--hyp {0}.EN --to de", 2, "--ref"),
        ("{0} --from en --to fr", 1, "no French (fr) file"),
        ("{0}x --from en --to de", 1, "--pair"),
        ("", 2, "CORPUS"),
    ],
)
def test_bad_commands(arguments, status, message, prefix):
    prefix.with_suffix(".short").write_text("one\n")
    result = invoke("evaluate", *arguments.format(prefix).split())
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_any_corpus_is_read_in_the_models_direction(tmp_path):
    (path := tmp_path / "test.csv").write_text("de,en\nTHE CAT SAT ON THE MAT,the cat sat on the mat\n")
    assert xindaya.evaluate(path, translator()[0]).systems[0].scores["BLEU"].value == pytest.approx(100)
    report = xindaya.evaluate(xindaya.read_corpus(path, source="en"), TINY_MODEL)
    assert (report.target, report.sentences) == ("de", 1)
