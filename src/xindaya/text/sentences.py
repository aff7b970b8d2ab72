"""Split a text into sentences, and split those that are too long."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from xindaya.core.languages import base
from xindaya.core.types import Span
from xindaya.text.edits import blanked
from xindaya.text.words import trimmed, width

# A tab, a line break or any other control character is layout: no sentence runs across one.
_RUN = regex.compile(r"[^\p{Cc}\u2028\u2029]+")
_ODD_SPACE = regex.compile(r"(?! )\p{Zs}")
_CLAUSE_END = regex.compile(r"""(?:[,;:.!?]["'”’»)]*\s+|[，；：。！？][”’」』）]*\s*|\s[-–—]+\s+|——)""")
_SPACE = regex.compile(r"\s+|、")
_HIDDEN = regex.compile("\0+")
_GRAPHEME = regex.compile(r"\X")
# sentencex keeps a quotation or a bracket whole. Models drop all but one sentence of it.
_ENCLOSED_END = regex.compile(r"[。！？]+(?=[^\p{P}\s])|(?<=\p{Ll}{2})[.!?] +(?=\p{Lu})")
_ENCLOSING = regex.compile(r"""["“”„«»‘「『(（\[]|(?<!\w)'""")
# Where sentencex ends a sentence and should not. Each is matched just after the stop.
_NO_END = regex.compile(
    r"(?<=\b(?:Ms|Mx|MM|Mme|Mlle|Sra?|vs?)\.|(?<![\w.°'’]|\d )M\.)"
    r"|(?<=\d ?[ap]\.m\.) (?:[A-Z]{2,4}|Eastern|Central|Pacific|\p{Lu}\p{Ll}+day)\b"
    r"|(?<=(?:^|\s|\b\p{Lu})\.)[\p{Latin}\d]"
    r"""|(?<=[?!]["”’)]|\p{Lu}\p{Ll}*[?!]) (?:s?he|I|we|they) (?:said|asked)"""
)
_ORDINAL = regex.compile(r"(?<=\p{Ll} \d{1,2}\.)")
DOTTED_ORDINALS = frozenset(
    ["cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "nn", "no", "pl", "sk", "sl", "sr", "tr"]
)
_STRAY_CLOSING = regex.compile(r"""[”’」』）)]+|["“']+(?=\s|$)""")
_WINDOW = 4000
_SHORTEST_CLAUSE = 16
_GOES_ON = regex.compile(r"\s*[,，、;；]")


def split_lines(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    """Return the span of each line that is not blank. No span in `whole` is divided."""
    breaks = regex.finditer(r"[\r\n]", blanked(text, whole, "X"))
    return _pieces(text, Span(0, len(text)), [one.end() for one in breaks])


def split_sentences(text: str, language: str, whole: Sequence[Span] = ()) -> list[Span]:
    """Return the span of each sentence, without white space. No span in `whole` is divided."""
    sentences = []
    for run in _RUN.finditer(_ODD_SPACE.sub(" ", blanked(text, whole, "X"))):
        ends = _mended(run.group(), _sentence_ends(run.group(), base(language)), base(language))
        sentences += _pieces(text, Span(*run.span()), sorted({run.start() + end for end in ends}))
    return sentences


def _boundaries(text: str, language: str) -> Iterator[Span]:
    """Yield sentencex's sentences, a window at a time, since it takes quadratic time on long Chinese text."""
    offset = 0
    while offset < len(text):
        found = sentencex.get_sentence_boundaries(language, text[offset : offset + _WINDOW])
        spans = [Span(one["start_index"], one["end_index"]).shifted(offset) for one in found]
        if offset + _WINDOW >= len(text):
            yield from spans
            return
        # The window may have cut its last sentence short.
        yield from spans[:-1]
        offset = spans[-2].end if len(spans) > 1 else offset + _WINDOW - 50


def _sentence_ends(text: str, language: str) -> Iterator[int]:
    """Yield where sentences end, including those inside a quotation or brackets."""
    for start, end in _boundaries(text, language):
        if _ENCLOSING.search(text, start, end):
            for stop in _ENCLOSED_END.finditer(text, start, end):
                # The words around the stop, seen without the quotes, tell an abbreviation from an end.
                before = text[max(start, stop.start() - 30) : stop.start()].rpartition(" ")[2]
                context = _ENCLOSING.sub("", f"{before}{stop.group()}{text[stop.end() : stop.end() + 20]}")
                parts = sentencex.segment(language, context)
                if len(parts) > 1 and parts[0].rstrip().endswith(before[-1:] + stop.group().rstrip()):
                    yield stop.end()
        yield end


def _mended(text: str, ends: Iterable[int], language: str) -> Iterator[int]:
    """Drop the ends that sentencex gets wrong, and move the others past any closing quote."""
    for end in ends:
        stop = len(text[max(0, end - 20) : end].rstrip()) + max(0, end - 20)
        if closing := _STRAY_CLOSING.match(text, end if stop == end else len(text)):
            end = closing.end()
        is_ordinal = language in DOTTED_ORDINALS and _ORDINAL.match(text, stop)
        if not is_ordinal and not _NO_END.match(text, stop) and not _GOES_ON.match(text, end):
            yield end


def split_clauses(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    """Return the span of each clause, by cutting at punctuation. A very short one joins its neighbour."""
    cuts = [0]
    for stop in _CLAUSE_END.finditer(blanked(text, whole, "X")):
        if min(width(text[cuts[-1] : stop.end()]), width(text[stop.end() :])) >= _SHORTEST_CLAUSE:
            cuts.append(stop.end())
    return _pieces(text, Span(0, len(text)), cuts)


def split_to_fit(text: str, limit: int, whole: Sequence[Span] = ()) -> list[Span]:
    """Halve a text until each piece is at most `limit` wide: at a clause, else a space, else anywhere."""
    visible = blanked(text, whole, "\0")

    def halves(span: Span) -> list[Span]:
        piece = span.of(visible)
        # A span that is kept whole costs the engine one short word, however long it is.
        if width(_HIDDEN.sub("XXX", piece)) <= limit or (cut := _middle_cut(piece)) is None:
            return [span]
        return [part for half in _pieces(text, span, [span.start + cut]) for part in halves(half)]

    return halves(Span(0, len(text)))


def _middle_cut(text: str) -> int | None:
    middle, near = len(text) // 2, min(len(text) * 2 // 5, 2000)
    for pattern, reach in ((_CLAUSE_END, near), (_SPACE, near), (_GRAPHEME, middle)):
        cuts = (match.end() for match in pattern.finditer(text, middle - reach, middle + reach))
        usable = (cut for cut in cuts if 0 < cut < len(text) and text[cut - 1 : cut + 1] != "\0\0")
        if (cut := min(usable, key=lambda cut: abs(cut - middle), default=None)) is not None:
            return cut
    return None


def _pieces(text: str, span: Span, cuts: Sequence[int]) -> list[Span]:
    pieces = (trimmed(text, Span(start, end)) for start, end in pairwise([span.start, *cuts, span.end]))
    return [piece for piece in pieces if piece.start < piece.end]
