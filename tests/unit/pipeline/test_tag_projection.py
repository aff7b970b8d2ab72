"""Inline markup returns around its words, once and well nested, whatever the engine does."""

import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import backwards, hostile, identity, shouting
from tests.support.scripted import kinds, saying, translator
from xindaya import Link, Mark, Segment, Span, Translation
from xindaya.formats.documents.inline import PairedCode, StandaloneCode, TextFragment, plain_text


def shown(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else f"({node.markup})"
        if isinstance(node, StandaloneCode)
        else f"<{node.markup}>{shown(node.children)}</{node.markup}>"
        for node in nodes
    )


def through(nodes, script, **options):
    fragment = TextFragment(nodes, "here", **options)
    return fragment.translated(translator(script)[0].translate(fragment.segment))


def linking(source, target, *pairs):
    def span(text, word):
        return Span(text.index(word), text.index(word) + len(word))

    return saying(Translation(target, links=tuple(Link(span(source, a), span(target, b)) for a, b in pairs)))


def test_tags_and_atoms_follow_their_words():
    nodes = [
        "one ",
        PairedCode("a", ["two ", PairedCode("b", ["three"])]),
        StandaloneCode("note"),
        " run ",
        StandaloneCode("code", "ls -l"),
        " end",
    ]
    assert shown(through(nodes, backwards)) == "END (code) RUN <a><b>THREE</b> TWO</a>(note) ONE"


def test_one_stray_link_does_not_stretch_a_tag():
    script = linking(
        "a big old red house",
        "ein großes altes rotes Haus ja",
        *[("big", "großes"), ("old", "altes"), ("red", "rotes"), ("house", "Haus"), ("big", "ja")],
    )
    result = through(["a ", PairedCode("b", ["big"]), " old red house"], script)
    assert shown(result) == "ein <b>großes</b> altes rotes Haus ja"


def test_a_tag_on_a_whole_sentence_takes_its_unlinked_words_and_its_stop():
    def script(text, options):
        return Translation(f"Also {text.upper()}", links=(Link(Span(0, 2), Span(5, 7)),))

    result = through(["Go now. ", PairedCode("b", ["Do stay."]), " Be well."], script)
    assert shown(result) == "Also GO NOW. <b>Also DO STAY.</b> Also BE WELL."


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (["drink H", PairedCode("sub", ["2"]), "O now"], "DRINK H<sub>2</sub>O NOW"),
        ([PairedCode("big", ["o"]), "nce more"], "<big>O</big>NCE MORE"),
        (["first line", StandaloneCode("br", "\n"), "Second"], "FIRST LINE(br)SECOND"),
        (["name:", StandaloneCode("tab", "\t"), PairedCode("b", ["tea"])], "NAME:(tab)<b>TEA</b>"),
        (["see ", PairedCode("a", [StandaloneCode("img")]), " there"], "SEE <a>(img)</a> THERE"),
    ],
)
def test_markup_inside_words_and_between_sentences(nodes, expected):
    assert shown(through(nodes, shouting)) == expected


def test_a_break_inside_a_sentence_does_not_divide_it():
    fragment = TextFragment(["A very", StandaloneCode("br", "\n"), "long title"], "here")
    assert fragment.segment.text == "A very long title"
    assert shown(through(fragment.nodes, shouting)) == "A VERY(br) LONG TITLE"


def test_wrapped_lines_are_one_line():
    assert (
        TextFragment(["\n  The parcel\n\tthat  came. \n"], "", reflow=True).segment.text
        == "The parcel that came."
    )
    assert TextFragment(["包裹已经\n  到了。"], "", reflow=True).segment.text == "包裹已经到了。"


def test_a_tag_that_finds_no_word_is_reported():
    marks = (Mark(Span(0, 3), "a"), Mark(Span(4, 7), "b"))
    assert "markup" in kinds(translator(saying("Ja"))[0].translate(Segment("yes sir", marks=marks)))


def test_marks_that_cross_are_each_moved():
    marks = (Mark(Span(0, 7), "a"), Mark(Span(4, 13), "b"))
    result = translator(backwards)[0].translate(Segment("one two three", marks=marks))
    assert [mark.span.of(result.text) for mark in result.marks] == ["TWO ONE", "THREE TWO"]


PIECES = ["tea", "Hot", " ", " ", " ", ". ", ", ", "42", "%s", "{name}", "茶", "a", "\n", "- "]


def random_nodes(chance, joint="", depth=3):
    def node():
        kind = chance.choice(["text", "text", "atom", "tag" if depth else "text"])
        if kind == "atom":
            return StandaloneCode(
                chance.random(), chance.choice(["", "", "⟦1⟧", "⟦ls⟧", "\n", "\t"]), chance.random() < 0.3
            )
        if kind == "tag":
            return PairedCode(chance.random(), random_nodes(chance, joint, depth - 1))
        return joint.join(["", *chance.choices(PIECES, k=chance.randrange(7)), ""])

    return [node() for _ in range(chance.randrange(2 * depth + 2))]


def family(nodes, parent=None):
    for node in nodes:
        if not isinstance(node, str):
            yield node, parent
            if isinstance(node, PairedCode):
                yield from family(node.children, node.markup)


def strings(nodes):
    for node in nodes:
        if isinstance(node, str):
            yield node
        elif isinstance(node, PairedCode):
            yield from strings(node.children)


@given(st.integers())
def test_no_engine_loses_doubles_or_misnests_markup(seed):
    nodes = random_nodes(random.Random(seed))
    result = through(nodes, hostile(seed), reflow=seed % 2 == 0)
    before, after = list(family(nodes)), list(family(result))
    assert Counter(node.markup for node, _ in after) == Counter(node.markup for node, _ in before)
    parents = [
        {node.markup: parent for node, parent in one if isinstance(node, PairedCode)}
        for one in (before, after)
    ]
    assert parents[0] == parents[1]
    ordered = [
        [node for node, _ in one if isinstance(node, StandaloneCode) and node.keeps_order]
        for one in (before, after)
    ]
    assert ordered[0] == ordered[1]
    assert "⟦" not in "".join(strings(result))
    assert sum(text.count("{name}") for text in strings(result)) == plain_text(nodes).count("{name}")


@given(st.integers())
def test_with_true_links_each_mark_keeps_its_words(seed):
    segment = TextFragment(random_nodes(random.Random(seed), " "), "here").segment
    result = translator(identity)[0].translate(segment)
    assert result.text == segment.text
    for old, new in zip(segment.marks, result.marks, strict=True):
        assert re.findall(r"\w", new.span.of(result.text)) == re.findall(r"\w", old.span.of(result.text))
