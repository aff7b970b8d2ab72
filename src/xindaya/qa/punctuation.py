"""Find the marks of a Chinese text that are half-width, or that lack their partner."""

from collections.abc import Iterator

import regex

from xindaya.core.types import NOWHERE, Fault

_FULL_WIDTH = {",": "，", ";": "；", ":": "：", "?": "？", "!": "！", ".": "。", "(": "（）"}
_HALF_WIDTH = regex.compile(
    r"(?<=\p{Han}[”’）》]?)(?:[,;?!]|:(?![:/\\])|\.(?![.\w*])|\.(?=\p{Han}\p{Han}+[，。]))"
    r"|[,;?!](?= ?\p{Han})(?<=\w.)"
    # An access key, as in 打开(O), has its own convention.
    r"|\((?=\p{Han}[^()]{0,200}\))(?<=\p{Han}\()"
)
_PAIRS = ("“”", "‘’", "「」", "『』", "（）", "《》", "〈〉", "【】")
_MARK = regex.compile(f"[{''.join(_PAIRS)}]")
# An apostrophe, and the label of an item: 1）
_UNPAIRED_BY_NATURE = regex.compile(
    r"(?<=\p{Latin})’(?=\p{Latin})|(?<=(?:^|[\s：；。，])\w{1,2})）(?<!（[^）]{0,200}）)"
)
_SOURCE_PAIRS = (("(", ")"), ("“", "”"), ("[", "]"))
_AROUND = 8


def punctuation_faults(source: str, target: str) -> Iterator[Fault]:
    """Yield at most one warning of each sort for a Chinese translation. Its placeholders are blank."""
    if found := _HALF_WIDTH.search(target):
        shown = " ".join(target[max(found.start() - _AROUND, 0) : found.end()].split())
        yield Fault(
            "punctuation", f"{shown!r} has a half-width {found[0]!r}. Write {_FULL_WIDTH[found[0]]}", NOWHERE
        )
    # A sentence may be part of a longer quotation, and a message part of a sentence.
    is_fragment = source.count('"') % 2 or any(
        source.count(start) != source.count(end) for start, end in _SOURCE_PAIRS
    )
    if _MARK.search(target) and not is_fragment and (mark := _unpaired(_UNPAIRED_BY_NATURE.sub("", target))):
        partner = next(pair for pair in _PAIRS if mark in pair).replace(mark, "")
        yield Fault("punctuation", f"{mark} has no {partner} to match it. Add one, or take it out.", NOWHERE)


def _unpaired(text: str) -> str | None:
    for start, end in map(tuple, _PAIRS):
        depth = 0
        for mark in _MARK.findall(text):
            depth += (mark == start) - (mark == end)
            if depth < 0:
                return end
        if depth:
            return start
    return None
