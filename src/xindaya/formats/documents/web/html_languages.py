"""Decide which text stays as it is because its `lang` names a language other than the source.

A `lang` can be wrong: templates put `en` on every page, and word processors label text by the keyboard.
So a label that looks doubtful is checked against the text under it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from xindaya.core.languages import base, closest, describe, find_code, script
from xindaya.text.detection import detect_language
from xindaya.text.words import CJK_CHARACTER, LETTER

_SAMPLE_LENGTH = 400
_ENOUGH_TO_DETECT = 60
"""Fewer characters than this cannot tell two languages of one script apart."""
_MAIN_TEXT = 200
"""Fewer characters than this are a quotation, however little stands around them."""
_EAST_ASIAN_SCRIPTS = ("Hans", "Hant", "Hani", "Jpan", "Kore")


@dataclass(eq=False, slots=True)
class LangLabel:
    """One `lang` attribute, and the text that it covers."""

    language: str | None
    """The language, or None for a page that names none."""
    is_root: bool
    """Whether it labels the whole page."""
    sample: str = ""
    length: int = 0
    is_foreign: bool = False
    """Whether its text stays as it is. `LangLabels.settle` decides that."""

    def cover(self, text: str) -> None:
        """Count a text as lying under the label, and add its start to the sample."""
        if LETTER.search(text):
            self.length += len(text)
            if len(self.sample) < _SAMPLE_LENGTH:
                self.sample += f"{text[:_SAMPLE_LENGTH]} "


class LangLabels:
    """The language labels of a page or of a whole book, which are judged together."""

    def __init__(self) -> None:
        self._all: list[LangLabel] = []

    def unlabelled(self) -> LangLabel:
        """Add the label of a page's text that no `lang` covers."""
        self._all.append(label := LangLabel(None, is_root=True))
        return label

    def add(self, tag: str, *, is_root: bool = False) -> LangLabel | None:
        """Add a label, unless `tag` names no one language."""
        if (language := find_code(tag.strip())) in (None, "mul", "mis"):
            return None
        self._all.append(label := LangLabel(language, is_root))
        return label

    def settle(self, given: str | None, target: str | None) -> list[tuple[str, str]]:
        """Set each label's `is_foreign`, once all text is known. `given` is the user's source language.

        Return a notice for the document if most of its text stays.
        """
        labels = [label for label in self._all if label.length]
        named = {base(label.language) for label in labels if label.language}
        if not target or (len(named) < 2 and all(label.is_root for label in labels)):
            return []
        if not (source := given or _likely_source(labels, target)):
            return []
        total = sum(label.length for label in labels)
        # A page in another language is believable only beside text that is labelled as the source.
        trusts_roots = any(_is_same(one, source) for one in named)
        for label in labels:
            if not label.language or _is_same(label.language, source):
                continue
            if label.is_root:
                label.is_foreign = trusts_roots and _is_confirmed(label, source)
            else:
                label.is_foreign = not _is_wrong(label, source, target, total)
        kept = [label for label in labels if label.is_foreign and not _is_same(label.language, target)]
        most = _largest(kept)
        if not most.language or most.length <= max(total / 2, _MAIN_TEXT):
            return []
        message = f"Most of its text is marked as {describe(most.language)}, and stays as it is."
        return [("whole file", message)]


def _likely_source(labels: Sequence[LangLabel], target: str) -> str | None:
    """Detect the language of the page's own text, or of its main part where that has a label."""
    own = _largest([label for label in labels if label.is_root])
    part = _largest([one for one in labels if not one.is_root and not _is_same(one.language, target)])
    expected = [own.language] if own.language else ["en", *filter(None, [part.language])]
    detected = detect_language(own.sample, expected)
    is_only_a_frame = not detected or part.length > max(10 * own.length, _MAIN_TEXT)
    if part.language and (is_only_a_frame or (detected == target and part.length > own.length)):
        # Han characters alone may be a name in any of their languages, which is no text to translate.
        return detect_language(part.sample, [] if _is_east_asian(part.language) else [part.language])
    return detected


def _largest(labels: Sequence[LangLabel]) -> LangLabel:
    """Pool the labels of each language, and return the pool with the most text."""
    pools: defaultdict[str | None, LangLabel] = defaultdict(lambda: LangLabel(None, is_root=False))
    for label in labels:
        pool = pools[label.language]
        pool.language, pool.length = label.language, pool.length + label.length
        if len(pool.sample) < 10 * _SAMPLE_LENGTH:
            pool.sample += label.sample
    return max(pools.values(), key=lambda pool: pool.length, default=LangLabel(None, is_root=False))


def _is_confirmed(label: LangLabel, source: str) -> bool:
    """Tell whether a page's own text shows that it is not in the source language."""
    detected = detect_language(label.sample, [source])
    if not detected or _is_same(detected, source):
        return False
    return _is_same(detected, label.language) or _is_east_asian(detected) != _is_east_asian(source)


def _is_wrong(label: LangLabel, source: str, target: str, total: int) -> bool:
    """Tell whether a part of a page is in the source language after all."""
    assert label.language
    has_han, expects_han = bool(CJK_CHARACTER.search(label.sample)), _is_east_asian(label.language)
    if expects_han and not has_han and label.sample.isascii() and _is_same(label.language, target):
        return True
    is_long = label.length >= _ENOUGH_TO_DETECT
    # A few Latin words may be Japanese or Chinese in transcription, but Han is never English.
    is_doubtful = has_han and not expects_han
    is_doubtful |= is_long and (2 * label.length > total or (expects_han and not has_han))
    return is_doubtful and _is_same(detect_language(label.sample, [label.language]), source)


def _is_east_asian(language: str) -> bool:
    return script(language) in _EAST_ASIAN_SCRIPTS


def _is_same(one: str | None, other: str | None) -> bool:
    return bool(one and other and (base(one) == base(other) or closest(one, [other])))
