"""What the pipeline may count on from every engine, and what a Translator gives over any of them.

To put a new engine under the contract, add it to `CASES`. The trained models are the stored fixtures, so
nothing is trained here. How well an engine translates is tested with the engine.
"""

import json
import random
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import pytest

import xindaya
from tests.support.chat_server import ChatServer
from tests.support.manual_examples import blocks_of
from tests.support.mutations import ROUNDS
from tests.support.paths import FIXTURES, ROOT, TINY_MODEL
from xindaya import Constraint, Engine, Options, Segment, Span, Translator
from xindaya.engines.neural.settings import Hardware
from xindaya.engines.rules.folders import BUILT_IN
from xindaya.models.loading import open_engine, open_llm

# Each tiny model gets sentences that it is sure of, since int8 would tip its guesses. Their lengths are in
# no order, so that an engine that sorts its batch must put it back.
CHINESE = ["我昨天买的书很有趣。", "她在写信。", "我们没去过上海。", "我喜欢茶。"]
ENGLISH = ["The child plays today.", "The cat sleeps.", "The child plays.", "The dog runs."]
HINTED = ["我喜欢老师。", "汽车", "我喜欢汽车。", "我喜欢电脑。"]
TEA = ["ich trinke ja Tee", "du trinke Milch", "Tee", "ich trinke Tee und du trinke ja Milch"]
TOY = ["den alte Mann gefunden", "den Hund gesehen", "den Hund gefunden", "den Mann gesehen"]
ODD_PIECES = [
    *" \t\u200b\u202e\ufffc\x07<>%ﬁİ北京🎉'\"()-",
    "e\u0301",
    "<i>",
    "</i>",
    "%s",
    "<s>",
    "</s>",
    "<unk>",
]


@dataclass(frozen=True)
class Case:
    """An engine, some text that it can translate, and where it promises less than the others."""

    open: Callable[[pytest.FixtureRequest], Engine]
    source: str
    target: str
    sentences: list[str]
    has_alternatives: bool = True
    can_score: bool = True
    is_int8: bool = False
    """In int8, the rounding depends on the batch, and differs between search and scoring."""
    marks: list = field(default_factory=list)


def built_in_rules(request):
    return open_engine(BUILT_IN, Hardware())


def stored(name, runtime="auto"):
    def open_stored(request):
        if runtime == "pytorch":
            pytest.importorskip("torch", reason="the neural extra is not installed")
        return open_engine(request.getfixturevalue("models") / name, Hardware(device="cpu", runtime=runtime))

    return open_stored


def language_model(request):
    server = ChatServer()
    request.addfinalizer(server.__exit__)
    server.script = lambda asked: f"{asked.source.upper()} {'JA ' * (asked['seed'] % 5)}".strip()
    return open_llm("llm:m", server.url, Hardware())


def manuals_example(request):
    (block,) = (block for block in blocks_of(ROOT / "docs" / "api.md") if "class Shouting" in block.code)
    exec(block.code, namespace := {"xindaya": xindaya})
    return namespace["Shouting"]()


SLOW = [pytest.mark.slow]
CASES = {
    "rules zh-en": Case(built_in_rules, "zh", "en", CHINESE),
    "rules en-zh": Case(built_in_rules, "en", "zh", ENGLISH),
    "word": Case(stored("word"), "de", "en", TEA),
    "phrase": Case(stored("phrase"), "de", "en", TEA),
    "imported moses": Case(stored("moses"), "de", "en", TEA, marks=SLOW),
    "rnn": Case(stored("rnn", "pytorch"), "de", "en", TOY, marks=SLOW),
    "conv": Case(stored("conv", "pytorch"), "de", "en", TOY, marks=SLOW),
    "transformer on pytorch": Case(stored("transformer", "pytorch"), "de", "en", TOY, marks=SLOW),
    "transformer": Case(stored("transformer"), "de", "en", TOY, is_int8=True),
    "transformer with hints": Case(stored("hinted"), "zh", "en", HINTED, is_int8=True),
    "converted marian": Case(stored(TINY_MODEL), "en", "de", ENGLISH, is_int8=True),
    "llm": Case(language_model, "en", "de", ENGLISH, can_score=False),
    "manual's example": Case(manuals_example, "en", "de", ENGLISH, has_alternatives=False),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in ("hinted", "neural", "statistical"):
        shutil.unpack_archive(FIXTURES / f"{name}-v1.tar.xz", folder, filter="data")
    return folder


@pytest.fixture(
    scope="module", params=[pytest.param(case, id=name, marks=case.marks) for name, case in CASES.items()]
)
def case(request):
    return request.param


@pytest.fixture(scope="module")
def engine(case, request):
    return case.open(request)


@pytest.fixture
def options(case):
    return Options(source=case.source, target=case.target)


@pytest.fixture
def segments(case):
    return [Segment(sentence) for sentence in case.sentences]


@pytest.fixture
def translator(case, engine):
    return Translator(engine, case.source, case.target)


def texts_of(results):
    return [result.text for result in results]


def all_steps(steps):
    for step in steps:
        yield step
        yield from all_steps(step.children)


def assert_well_formed(result, source):
    """Every span lies within its text, every number is finite, and every attention map has its shape."""
    for one in (result, *result.alternatives):
        pairs = [*one.links, *((step.source, step.target) for step in all_steps(one.steps))]
        for in_source, in_target in [*pairs, *((fault.source, Span(0, 0)) for fault in one.warnings)]:
            assert 0 <= in_source.start <= in_source.end <= len(source), (source, one)
            assert 0 <= in_target.start <= in_target.end <= len(one.text), (source, one)
        for attention in one.attention:
            assert [len(row) for row in attention.weights] == [len(attention.columns)] * len(attention.rows)
    json.dumps(result.to_dict(), allow_nan=False)


def test_its_info_offers_the_pair_and_usable_limits(case, engine):
    info = engine.info
    assert info.name and case.source in info.sources and case.target in info.targets
    assert min(info.max_length, info.batch_length, info.concurrency) >= 1


def test_each_segment_gets_one_result_in_its_place(engine, segments, options):
    alone = [engine.translate([segment], options)[0].text for segment in segments]
    assert all(alone) and len(set(alone)) > 1
    order = [2, 0, 3, 0, 1]
    assert texts_of(engine.translate([segments[at] for at in order], options)) == [alone[at] for at in order]


def test_a_batch_changes_no_score_or_link(case, engine, segments, options):
    for segment, together in zip(segments, engine.translate(segments, options), strict=True):
        (alone,) = engine.translate([segment], options)
        assert together.score == pytest.approx(alone.score, abs=0.02 if case.is_int8 else 1e-4)
        assert case.is_int8 or together.links == alone.links


@pytest.mark.parametrize(("name", "text"), [("transformer", "Hund"), ("converted marian", "zzz")])
def test_a_batch_does_not_change_a_translation_that_is_cut_off(request, name, text):
    case = CASES[name]
    engine, options = case.open(request), Options(source=case.source, target=case.target, n_best=4)
    (alone,) = engine.translate([Segment(text)], options)
    together, _ = engine.translate([Segment(text), Segment(" ".join(case.sentences))], options)
    assert [fault.kind for fault in alone.warnings] == ["length"]
    assert together == alone


def test_an_empty_batch_gets_no_results(case, engine, options):
    assert list(engine.translate([], options)) == []
    assert not case.can_score or list(engine.score([], [], options)) == []


def test_a_batch_gets_the_same_results_again_and_on_several_threads(engine, segments, options):
    batches = [segments, segments[::-1], segments[:1], segments[1:]]
    expected = [engine.translate(batch, options) for batch in batches]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda batch: engine.translate(batch, options), batches * 2)) == expected * 2


@pytest.mark.parametrize("n_best", [1, 4])
def test_an_n_best_list_is_bounded_ordered_and_distinct(case, engine, segments, options, n_best):
    results = engine.translate(segments, replace(options, n_best=n_best))
    for result in results:
        found = [result, *result.alternatives]
        assert len(set(texts_of(found))) == len(found) <= n_best
        assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
        assert not any(one.alternatives for one in result.alternatives)
    assert any(result.alternatives for result in results) == (n_best > 1 and case.has_alternatives)


def test_evidence_comes_only_when_asked_for_and_changes_nothing(engine, segments, options):
    plain, explained = (engine.translate(segments, replace(options, evidence=on)) for on in (False, True))
    assert not any(one.steps or one.attention for one in plain)
    assert [(one.text, one.links) for one in explained] == [(one.text, one.links) for one in plain]


@pytest.mark.parametrize("option", ["evidence", "raw", "tokenized"])
def test_spans_lie_within_the_texts(engine, segments, options, option):
    results = engine.translate(segments, replace(options, n_best=2, **{option: True}))
    for segment, result in zip(segments, results, strict=True):
        assert_well_formed(result, segment.text)


def test_scoring_its_own_output_gives_its_score(case, engine, segments, options):
    found = engine.translate(segments, options)
    if not case.can_score:
        with pytest.raises(xindaya.UsageError, match="cannot score"):
            engine.score(segments, texts_of(found), options)
        assert not engine.info.aligns, "The pipeline asks an engine that aligns to score."
        return
    scored = engine.score(segments, texts_of(found), options)
    assert texts_of(scored) == texts_of(found)
    for segment, one, again in zip(segments, found, scored, strict=True):
        assert_well_formed(again, segment.text)
        assert bool(again.links) == bool(one.links)
        assert again.score == pytest.approx(one.score, abs=0.06 if case.is_int8 else 1e-3)


@pytest.mark.parametrize("tokenized", [False, True])
def test_constraints_are_kept_in_every_candidate(case, engine, translator, tokenized):
    """An engine that does not obey them is shown placeholders, and the pipeline puts them back."""
    text = f"{case.sentences[1]} cloud and Apfel"
    at = len(case.sentences[1])
    constraints = Constraint(Span(at + 1, at + 6), "Ancient ROC (bird)"), Constraint(Span(at + 11, at + 16))
    segment = Segment(text, constraints)
    results = [translator.translate(segment, n_best=3, tokenized=tokenized)]
    if engine.info.obeys_constraints:
        options = Options(source=case.source, target=case.target, n_best=3, tokenized=tokenized)
        results += engine.translate([segment], options)
    for result in results:
        for one in (result, *result.alternatives):
            assert (one.text.count("Ancient ROC (bird)"), one.text.count("Apfel")) == (1, 1), one.text


def test_blank_text_comes_back_unchanged(translator):
    blanks = ["", " ", "\n\t\n", "\u3000"]
    assert texts_of(translator.translate_many(blanks)) == blanks


def test_odd_text_gets_a_result_and_keeps_its_placeholders(case, translator):
    chance = random.Random(0)
    han, others = (map(chr, chance.sample(range(*ends), 5)) for ends in [(0x3000, 0xA000), (0, 0xD800)])
    pieces = [*case.sentences[0].split(), *ODD_PIECES, *han, *others]
    for option in ("tokenized", "raw", "evidence"):
        texts = [
            chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randint(1, 12)))
            for _ in range(8 * ROUNDS)
        ]
        results = translator.translate_many(texts, n_best=2, **{option: True})
        for text, result in zip(texts, results, strict=True):
            assert_well_formed(result, text)
            assert option == "raw" or result.text.count("%s") == text.count("%s"), (text, result.text)


def test_a_sentence_over_the_limit_is_translated(case, engine, translator):
    words = case.sentences[0].rstrip(".。") + " "
    text = words * (engine.info.max_length // len(words) + 1)
    result = translator.translate(text, beam=1)
    assert result.text.strip()
    assert_well_formed(result, text)
