"""A translation that comes without links is aligned, and then serves as any other does."""

import io
import json

import pytest

from tests.support.scripted import kinds, linked, translator
from xindaya import Glossary, Link, Mark, Memory, Segment, Span, Translation
from xindaya.align.pairs.aligner import PairAligner

CHINESE, ENGLISH = "请用冷水冲洗茶壶。", "Please rinse the teapot with cold water."
LONG = "委员会星期一批准了新的预算，但是反对党拒绝参加投票，并要求举行新的选举。"
WHOLE = "The panel approved a new budget on Monday, but the opposition would not vote and wants polls."


def language_model(*replies, source="zh", target="en"):
    """A Translator whose engine gives the replies in turn, with no links, and the options of its calls."""
    calls = []

    def script(text, options):
        calls.append(options)
        reply = replies[min(len(calls), len(replies)) - 1]
        return reply if isinstance(reply, Translation) else Translation(reply)

    return translator(script, source, target, reads_context=True, aligns=False)[0], calls


def bold(text, words):
    return Segment(text, marks=(Mark(Span(text.index(words), text.index(words) + len(words)), "b"),))


def marked(result):
    return result.marks[0].span.of(result.text)


@pytest.fixture
def aligned(monkeypatch):
    """The sources that the aligner is asked about."""
    sources, align = [], PairAligner.align
    monkeypatch.setattr(
        PairAligner, "align", lambda self, *pair: sources.append(pair[0]) or align(self, *pair)
    )
    return sources


def test_a_language_models_words_are_linked_and_its_markup_follows():
    model, calls = language_model(ENGLISH)
    result = model.translate(bold(CHINESE, "冷水"))
    assert (marked(result), result.warnings, len(calls)) == ("cold water", (), 1)
    assert {("茶壶", "teapot"), ("冲洗", "rinse")} <= set(linked(CHINESE, result))


def test_a_models_own_tags_win():
    own = Link(Span(2, 4), Span(7, 12))
    result = language_model(Translation(ENGLISH, links=(own,)))[0].translate(bold(CHINESE, "冷水"))
    assert marked(result) == "rinse" and ("茶壶", "teapot") in linked(CHINESE, result)


def test_only_a_guess_is_reported_and_it_costs_no_retry():
    model, calls = language_model("Please rinse the teapot with cold water first.")
    result = model.translate(bold("请先用冷水把茶壶仔细冲洗。", "仔细"))
    assert (kinds(result), len(calls)) == (["markup"], 1) and marked(result)


def test_an_engine_that_gives_no_links_gets_them():
    result = translator(lambda *_: Translation(ENGLISH), "zh", "en")[0].translate(CHINESE)
    assert ("茶壶", "teapot") in linked(CHINESE, result)


def test_an_engine_with_links_is_never_aligned(aligned):
    translator(lambda *_: "The committee approved.", "zh", "en")[0].translate(bold(LONG, "预算"))
    assert not aligned


def test_a_lost_clause_is_named():
    short = "The committee approved the new budget on Monday, but the opposition refused to vote."
    source = "委员会星期一批准了新的预算，但是反对党拒绝参加投票，并要求总统立即辞职和举行大选。"
    (fault,) = language_model(short)[0].translate(source, raw=True).warnings
    assert (
        fault.kind == "omission" and "总统立即辞职" in fault.source.of(source) and "预算" not in fault.message
    )


def test_a_terse_translation_is_no_omission():
    model, calls = language_model(
        "Committee approved new budget Monday; opposition refused vote, demanded election."
    )
    assert not model.translate(LONG).warnings and len(calls) == 1


def test_a_term_that_the_model_drops_with_its_placeholder_replaces_the_linked_word():
    result = language_model(ENGLISH)[0].translate(CHINESE, glossary=Glossary({"茶壶": "kettle"}))
    assert (result.text, result.warnings) == ("Please rinse the kettle with cold water.", ())
    assert ("茶壶", "kettle") in linked(CHINESE, result)


def test_a_term_counts_though_no_dictionary_has_it():
    model, calls = language_model("Please rinse the Brewmaster with cold water.")
    result = model.translate(CHINESE, glossary=Glossary({"茶壶": "Brewmaster"}))
    assert ("茶壶", "Brewmaster") in linked(CHINESE, result) and len(calls) == 1


def test_a_dropped_placeholder_goes_after_its_neighbours_translation():
    result = language_model("I saw the file yesterday.")[0].translate("昨天我看到了文件{name}呢。")
    assert (result.text, kinds(result)) == ("I saw the file {name} yesterday.", ["constraint"])


def test_a_retry_asks_for_one_new_candidate_and_stops_at_a_good_one():
    model, calls = language_model("The committee met.", WHOLE)
    assert model.translate(LONG).text == WHOLE
    assert [(one.n_best, one.first_rank) for one in calls] == [(1, 0), (1, 1)]


@pytest.mark.parametrize("n_best", [1, 3])
@pytest.mark.parametrize(
    "reply", ["No.", "tea " * 40, "It costs 7 yuan and no more than that, as the shop said."]
)
def test_no_request_is_repeated(reply, n_best):
    asked = []

    def script(text, options):
        asked.extend((text, options.first_rank + rank) for rank in range(options.n_best))
        return Translation(reply)

    model = translator(script, "zh", "en", reads_context=True, aligns=False)[0]
    assert model.translate("这家商店昨天告诉我们，这种新的绿茶每盒要35元。", n_best=n_best).warnings
    assert n_best < len(asked) == len(set(asked)) <= 3 * n_best + 2


@pytest.mark.parametrize("info", [{}, {"reads_context": True, "aligns": False}])
def test_a_match_is_linked_with_no_draft(info):
    model, engine = translator(source="zh", target="en", **info)
    result = model.translate(
        bold(f"你好。{CHINESE}", "冷水"), memory=Memory([(CHINESE, ENGLISH), ("你好。", "Hi.")])
    )
    assert (marked(result), result.warnings, engine.seen) == ("cold water", (), [])
    assert ("茶壶", "teapot") in linked(f"你好。{CHINESE}", result)


def test_a_guess_in_a_match_is_reported():
    memory = Memory([("请先用冷水把茶壶仔细冲洗。", "Please rinse the teapot with cold water first.")])
    result = language_model("")[0].translate(bold("请先用冷水把茶壶仔细冲洗。", "仔细"), memory=memory)
    assert kinds(result) == ["markup"]


def test_a_language_model_makes_no_draft_in_any_pair():
    model, calls = language_model("", source="en", target="fr")
    memory = Memory([("The economic crisis began.", "La crise économique a commencé.")])
    assert (marked(model.translate(bold("The economic crisis began.", "crisis"), memory=memory)), calls) == (
        "crise",
        [],
    )


def test_a_file_of_matches_is_aligned_only_where_its_links_are_used(aligned):
    page = f"<p>{CHINESE}</p><p>这是<b>绿茶</b>。</p>".encode()
    options = {"format": "html", "memory": Memory([(CHINESE, ENGLISH), ("这是绿茶。", "This is green tea.")])}
    model, output = language_model("")[0], io.BytesIO()
    model.translate_file(io.BytesIO(page), output, **options)
    assert b"This is <b>green tea</b>." in output.getvalue() and aligned == ["这是绿茶。"]
    model.translate_file(io.BytesIO(page), output := io.BytesIO(), json=True, **options)
    assert all(json.loads(line)["links"] for line in output.getvalue().splitlines())
