"""Join the lines of paragraphs that were wrapped at a fixed width, as in an e-mail or a PDF.

A line may be wrapped if it is full: the next line's first word would not have fitted on it. Full lines are
joined only where some of them also stop in mid-sentence, so lists, verse and one sentence a line stay apart.
"""

import unicodedata
from collections.abc import Container, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from xindaya.core.types import Span
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.english_words import is_english_word
from xindaya.text.words import CJK, CJK_CHARACTER

# Widths are in columns, of which a Han character takes two.
_NARROWEST, _WIDEST = 24, 150
_NARROWEST_FOR_ONE_BREAK = 36
_WIDER_THAN_VERSE = 52
_NEIGHBOURS = 4
_LINES_FOR_A_SENTENCE = 4
_DOUBLED = 1.35
# The share of the margin that a full line and the next word fill. Letters in print differ in width.
_FULL, _FULL_IF_UNSPACED, _FULL_AT_A_SPACE, _FULL_AFTER_A_STOP = 0.8, 0.88, 0.5, 0.95
_MOST_LINES_AGAINST = 3
"""How many lines that end as if by choice are outweighed by one that stops in mid-sentence."""

_LINE = regex.compile(r"(?P<prefix>(?:[^\S\r\n]|>)*+)(?P<text>[^\r\n]*+)(?:\r\n?|\n|\Z)")
_FIRST_WORD = regex.compile(rf"[{CJK}][\p{{P}}]?|[^\s{CJK}]+")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}(?![A-Za-z\d])")
_ANY_STOP = regex.compile(r"[\p{Sentence_Terminal},，、;；:：]")
# With (?r), `match` looks at the end of a line.
_STOP = regex.compile(r"""(?r)[\p{Sentence_Terminal}:：…][\p{Pe}\p{Pf}"']*(?:\[\d+\])?""")
_SPACED_IN_CHINESE = regex.compile(r"[!-~“”]")
_PLAIN_WORDS = regex.compile(r" \p{Ll}++ \p{Ll}")
_LOWER_CASE_WORD = regex.compile(r"(?r) \p{Ll}+")
_NEEDS_MORE = regex.compile(
    r"(?r) (?:a|an|and|as|at|by|for|from|in|is|of|on|or|that|the|to|was|with"
    r"|das|de[mnrs]?|die|eine?|im|mit|und|von|du|et|la|les?)|\p{L}[-‐\xad]"
)
_BULLET = regex.compile(r"[•▪◦●○■□‣①-⑳\uf0a7\uf0b7]|[*+·]\s")
_LABEL = regex.compile(
    rf"{_BULLET.pattern}|[-–—]\s|\[\d+\]\s|(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{2,4}})[.)]\s"
    r"|\d{1,2}(?:\.\d+)+\.?\s[\p{Lu}\p{Han}]|\d{1,2}\.\p{Han}|第[\d一二三四五六七八九十百]+[章节節条條]\s"
    r"|[(（](?:\d{1,2}|[a-z]|[ivx]{2,4}|[一二三四五六七八九十]+)[)）]|(?:\d{1,2}|[一二三四五六七八九十]+)[、．]"
)
_HEADING = regex.compile(
    r"\d{1,2}(?:\.\d+)+\.? [^,.]* \p{Lu}\w+|(?:(?:\p{Lu}[\w'’-]*+|\p{Ll}{1,3}):? ){3,}\p{Lu}[\w'’-]*+"
)
_FIELD = regex.compile(r"\p{Lu}[\w-]*+(?: \w++)?: |\p{Han}{1,5}[：:]")
_NOT_PROSE = regex.compile(
    r"^(?:#|\$ |[\w.]++ = )|\t|\||\S {4,}\S|\S {3}\S.* {3}\S|[{}]\Z|\);\Z|(?:\. ?){5}|^[^\p{L}\d]{3,}\Z"
)

# What stands where two lines meet: a space, nothing, or a word without its hyphen.
_HYPHENATED = regex.compile(r"(?r)(?P<chain>-)?(?P<stem>\p{L}++)[-‐]")
_LETTERS = regex.compile(r"\p{L}++(?P<chain>-\p{L})?")
_AFTER_A_SUSPENDED_HYPHEN = regex.compile(r"(?:and|or|und|oder) |to \S*-")
_CLOSES_UP = regex.compile(r"(?r)\S[-‐—–]|[\w:]/+|://\S*[=?&_%#]")
_PREFIXES = frozenset({"anti", "co", "ex", "multi", "non", "self", "semi"})
_ADDRESS = regex.compile(r"://|www\.|@")
_ENDS_LATIN, _STARTS_LATIN = regex.compile(r"[!-~\p{Latin}]"), regex.compile(r"[\p{Latin}\d]")
_WORD_WITH_HYPHENS = regex.compile(rf"(?V1)[\p{{L}}--[{CJK}]]++(?:-\p{{L}}++)*+")


class _Line(NamedTuple):
    text: str
    start: int
    quoting: int
    """How many `>` an e-mail's reply has put before it."""
    indent: int
    width: int
    """The width in columns, with the indent."""
    is_prose: bool
    is_closed: bool
    """Whether it ends as a sentence does."""


class _Break(NamedTuple):
    line: _Line
    following: _Line
    is_full: bool
    is_mid_sentence: bool


def unwrap(text: str) -> Rewrite:
    """Return the text with each wrapped paragraph on one line. Every other line break stays."""
    blocks = [_breaks(block) for block in _blocks(text)]
    wrapped = [run for breaks in blocks for run in _plainly_wrapped(breaks)]
    if not wrapped:
        return Rewrite(text, [])
    joined = {one for run in wrapped for one in run}
    if len(joined) > 1:
        widths = sorted(one.line.width for one in joined)
        for breaks in blocks:
            joined.update(_at_margin(breaks, widths[len(widths) * 2 // 3], joined))
    words, edits = _words_of(text), []
    for line, following, _, _ in joined:
        dropped, between = _junction(line.text, following.text, words)
        edits.append(Edit(Span(line.start + len(line.text) - dropped, following.start), between))
    return Rewrite(text, edits)


def _blocks(text: str) -> Iterator[list[_Line]]:
    """Yield the lines between blank ones, leaving out fenced code."""
    block: list[_Line] = []
    is_code = False
    # The last match is always an empty line, which ends the last block.
    for found in _LINE.finditer(text):
        prefix, line = found["prefix"], found["text"].rstrip()
        is_code ^= line.startswith(("```", "~~~"))
        if line and not is_code:
            indent, width = _columns(prefix.expandtabs()), _columns(prefix + line)
            is_prose = width <= 4 * _WIDEST and not _NOT_PROSE.search(line)
            start, is_closed = found.start("text"), bool(_STOP.match(line))
            block.append(_Line(line, start, prefix.count(">"), indent, width, is_prose, is_closed))
        elif block:
            yield block
            block = []


def _breaks(block: Sequence[_Line]) -> list[_Break]:
    """Judge each line break of a block: whether its line is full, and whether it falls in mid-sentence."""
    is_mid_sentence = [_is_mid_sentence(line, following) for line, following in pairwise(block)]
    stops = sum(bool(_SENTENCE_END.search(one.text)) for one in block)
    has_sentences = _LINES_FOR_A_SENTENCE * stops > len(block)
    is_doubled = [has_sentences and _is_doubled(index, block, is_mid_sentence) for index in range(len(block))]
    # An address cannot be wrapped, so it says nothing of the margin.
    widths = [
        0 if doubled or not line.is_prose or _first_word(line) == line.text else line.width
        for line, doubled in zip(block, is_doubled, strict=True)
    ]
    has_capitals = all(one.text[0].isupper() for one in block)
    is_verse = has_capitals and len(block) > 2 and max(widths) < _WIDER_THAN_VERSE
    # One dash or number at a line's start may be chance, where two make a list.
    is_list = sum(bool(_LABEL.match(line.text)) for line in block) > 1
    breaks = []
    for index, (line, following) in enumerate(pairwise(block)):
        margin = max((width for width in widths[_around(index)] if width <= _WIDEST), default=0)
        may_be_heading = (index == 0 or block[index - 1].is_closed) and following.text[0].isupper()
        is_apart = is_verse or (may_be_heading and line.is_prose and _HEADING.fullmatch(line.text))
        may_run_on = not is_apart and margin >= _NARROWEST and _may_run_on(line, following, is_list=is_list)
        if not may_run_on:
            is_full = False
        elif is_doubled[index]:
            is_full = not line.is_closed
        else:
            fits = line.width <= _WIDEST and (following.width <= _WIDEST or is_doubled[index + 1])
            is_full = fits and _fills(line, following, margin)
        breaks.append(_Break(line, following, is_full, may_run_on and is_mid_sentence[index]))
    return breaks


def _around(index: int) -> slice:
    return slice(max(0, index - _NEIGHBOURS), index + _NEIGHBOURS + 1)


def _is_doubled(index: int, block: Sequence[_Line], is_mid_sentence: Sequence[bool]) -> bool:
    """Tell whether a line is several of the page's, as pdftotext makes where it mends a hyphenated word."""
    near = zip(block[_around(index)], is_mid_sentence[_around(index)], strict=False)
    widths = sorted(line.width for line, is_cut in near if is_cut and line.width >= _NARROWEST)
    margin = next((wider for narrower, wider in pairwise(widths) if narrower > _FULL_IF_UNSPACED * wider), 0)
    return bool(margin) and block[index].width > _DOUBLED * margin and not _is_unspaced(block[index].text)


def _may_run_on(line: _Line, following: _Line, *, is_list: bool) -> bool:
    if not (line.is_prose and following.is_prose) or line.quoting != following.quoting:
        return False
    if _BULLET.match(following.text):
        return False
    if _FIELD.match(following.text) and (line.is_closed or _FIELD.match(line.text)):
        return False
    needs_more = _NEEDS_MORE.match(line.text) and not line.text.endswith((" and", " or"))
    if _LABEL.match(following.text) and (is_list or line.is_closed) and not needs_more:
        return False
    # An indent starts a paragraph, unless it hangs under a list's label.
    return following.indent <= line.indent or not line.is_closed or bool(_LABEL.match(line.text))


def _fills(line: _Line, following: _Line, margin: int) -> bool:
    width = line.width
    if line.is_closed:
        share = _FULL_AFTER_A_STOP
    elif _has_han(line):
        # Some programs count characters and not columns, and break at a space if there is one, however early.
        width = max(width, 2 * len(line.text))
        may_end_at_space = _SPACED_IN_CHINESE.search(line.text[-1] + following.text[0])
        share = _FULL_AT_A_SPACE if may_end_at_space and _has_clauses(line, following) else _FULL_IF_UNSPACED
    else:
        share = _FULL
    return width + 1 + _columns(_first_word(following)) > share * margin


def _has_clauses(line: _Line, following: _Line) -> bool:
    """Tell a sentence's lines from a heading and its text. A heading is short, or has no commas."""
    return bool(_ANY_STOP.search(line.text)) or (line.width >= _WIDER_THAN_VERSE and not following.is_closed)


def _has_han(line: _Line) -> bool:
    """Tell Chinese, even a line that is mostly a Latin name, from English that cites a Chinese one."""
    text = line.text
    return _is_unspaced(text) or bool(CJK_CHARACTER.search(text) and not _PLAIN_WORDS.search(text))


def _first_word(line: _Line) -> str:
    found = _FIRST_WORD.match(line.text, 0, _WIDEST)
    return found[0] if found else ""


def _is_mid_sentence(line: _Line, following: _Line) -> bool:
    is_narrow = line.width < _WIDER_THAN_VERSE
    # Verse ends its lines with commas, but they are short.
    if line.is_closed or (is_narrow and _ANY_STOP.match(line.text[-1])):
        return False
    if _has_han(line):
        return bool(CJK_CHARACTER.search(following.text))
    first = following.text.lstrip("([“‘\"'")[:1]
    is_lower_case = first.isalpha() and not first.isupper() and not CJK_CHARACTER.match(first)
    if is_lower_case or _NEEDS_MORE.match(line.text):
        return True
    # The next word may be a name or a German noun. Only length and commas tell this from a title.
    return not is_narrow and bool(_LOWER_CASE_WORD.match(line.text) and _ANY_STOP.search(line.text))


def _full_runs(breaks: Sequence[_Break]) -> list[list[_Break]]:
    """Group the breaks after full lines into runs, each of which may be a wrapped paragraph."""
    return [list(run) for is_full, run in groupby(breaks, lambda one: one.is_full) if is_full]


def _plainly_wrapped(breaks: Sequence[_Break]) -> list[list[_Break]]:
    """Return the runs of breaks that show wrapping by themselves, without help from other paragraphs."""
    runs = [run for run in _full_runs(breaks) if _shows_wrapping(run)]
    signs = sum(one.is_mid_sentence for run in runs for one in run)
    # Among many sentences, each on its own line, a few lack their stops by chance.
    stopped = sum(one.line.is_closed for one in breaks)
    cut_short = sum(one.is_mid_sentence and not one.is_full for one in breaks)
    if _MOST_LINES_AGAINST * signs >= stopped and signs > cut_short:
        return runs
    # A page of headings and code may hold a few whole paragraphs.
    return [run for run in runs if len(run) > 1 and run[-1].following.is_closed and _stops_inside(run)]


def _stops_inside(run: Sequence[_Break]) -> bool:
    """Tell whether a line holds the end of one sentence and the unfinished start of the next."""
    return any(one.is_mid_sentence and _SENTENCE_END.search(one.line.text) for one in run)


def _shows_wrapping(run: Sequence[_Break]) -> bool:
    signs = [one.line for one in run if one.is_mid_sentence]
    if not signs or 3 * len(signs) < len(run) or not _ends_as_prose(run):
        return False
    if len(signs) > 1:
        return True
    # Chinese has no capitals, so a title looks like the start of a sentence, but for its lack of commas.
    (line,) = signs
    is_title = _is_unspaced(line.text) and line.width < _WIDER_THAN_VERSE and not _ANY_STOP.search(line.text)
    return line.width >= _NARROWEST_FOR_ONE_BREAK and not is_title


def _ends_as_prose(run: Sequence[_Break]) -> bool:
    """Tell a paragraph, which may be cut off, from lines of like length that have no punctuation."""
    lines = [run[0].line, *(one.following for one in run)]
    if any(_SENTENCE_END.search(line.text) for line in lines) or lines[-1].is_closed:
        return True
    if _LABEL.match(lines[0].text) or any(_NEEDS_MORE.match(one.line.text) for one in run):
        return True
    return len(run) > 2 and any(_ANY_STOP.search(line.text) for line in lines)


def _at_margin(breaks: Sequence[_Break], margin: int, joined: set[_Break]) -> list[_Break]:
    """Return the breaks that show no sign of their own, but are at the margin that other paragraphs show."""
    found = []
    for run in _full_runs(breaks):
        is_sentence = run[-1].following.is_closed and not all(one.line.is_closed for one in run)
        is_paragraph = (is_sentence or len(breaks) == 1) and _ends_as_prose(run)
        if is_paragraph and all(_reaches(one, margin) for one in run):
            found += run
    if 2 * sum(one in joined for one in breaks) >= len(breaks):
        # A longer line nearby, such as a formula's, hides that a line is full.
        found += [one for one in breaks if one.is_mid_sentence and _reaches(one, margin)]
    return found


def _reaches(one: _Break, margin: int) -> bool:
    return one.line.width <= margin / _FULL and _fills(one.line, one.following, margin)


def _words_of(text: str) -> set[str]:
    """Collect the words that no line's end has broken."""
    whole = regex.sub(r"(?<!\p{L})\p{L}++[-‐\xad][^\S\r\n]*+[\r\n][\s>]*+\p{L}++", " ", text)
    return set(_WORD_WITH_HYPHENS.findall(whole.lower()))


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    # Quotation marks and dashes are wide among Han characters only.
    wide = ("W", "F", "A") if _is_unspaced(text) else ("W", "F")
    return len(text) + sum(unicodedata.east_asian_width(character) in wide for character in text)


def _junction(line: str, following: str, words: Container[str]) -> tuple[int, str]:
    """Return how many characters to drop from the line's end, and what to put before the following line.

    `words` are those of the whole text, in lower case. They show how its author spells a compound.
    """
    if line.endswith("\xad"):
        return 1, ""
    if (broken := _HYPHENATED.match(line)) and not _ADDRESS.search(line.rpartition(" ")[2]):
        if _AFTER_A_SUSPENDED_HYPHEN.match(following):
            return 0, " "
        return int(_is_one_word(broken, following, words)), ""
    if _CLOSES_UP.match(line):
        return 0, ""
    if _is_unspaced(line + following):
        is_between_words = _ENDS_LATIN.match(line[-1]) and _STARTS_LATIN.match(following)
        is_in_a_number = line[-1] in "0123456789.," and following[0].isdigit()
        return 0, " " if is_between_words and not is_in_a_number else ""
    return 0, "" if CJK_CHARACTER.match(line[-1]) and CJK_CHARACTER.match(following) else " "


def _is_unspaced(text: str) -> bool:
    """Tell whether a text is Chinese or Japanese, even with many Latin words."""
    return not text.isascii() and 5 * len(CJK_CHARACTER.findall(text)) > len(text)


def _is_one_word(broken: "regex.Match[str]", following: str, words: Container[str]) -> bool:
    """Tell `trans-lation`, which a typesetter broke, from `well-known`."""
    rest = _LETTERS.match(following)
    if not rest or CJK_CHARACTER.match(following) or following[0].isupper() != broken["stem"].isupper():
        return False
    first, second = broken["stem"].lower(), rest[0].partition("-")[0].lower()
    if f"{first}-{second}" in words:
        return False
    if first + second in words or is_english_word(first + second):
        return True
    # Typesetters leave two letters at least, and do not break a word that has a hyphen of its own.
    if broken["chain"] or rest["chain"] or min(len(first), len(second)) < 2:
        return False
    return not all(
        half in _PREFIXES or half in words or (len(half) > 2 and is_english_word(half))
        for half in (first, second)
    )
