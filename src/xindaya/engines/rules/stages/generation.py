"""Generation: run passes of rules over the target's words, inflect each, and join them into text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import Language
from xindaya.engines.rules.notation.grammar import Grammar, Rule, TemplateItem
from xindaya.engines.rules.notation.morphology import Morphology
from xindaya.engines.rules.notation.tags import TagSet, passes
from xindaya.engines.rules.stages.matching import Matcher, Variant
from xindaya.engines.rules.stages.transfer import TargetWords
from xindaya.engines.rules.stages.trees import Word
from xindaya.text.protected import TAG
from xindaya.text.tokens import Tokenizer
from xindaya.text.words import CJK_CHARACTER

_MAX_GROWTH, _SPARE_WORDS = 10, 100
_SPACED_BY_LANGUAGE = frozenset(',.;:?!"()')


class Firing(NamedTuple):
    """One application of a rule of generation, with the words that it replaced and those that it wrote."""

    rule: Rule
    before: Sequence[Word]
    after: Sequence[Word]


class Generator:
    """The passes of generation, and the inflection of the target language."""

    def __init__(
        self, grammar: Grammar, language: Language, morphology: Morphology, words: TargetWords
    ) -> None:
        self._passes = [Matcher(one) for one in grammar.generation]
        self._language, self._morphology, self._words = language, morphology, words
        tags = grammar.tags
        self._categories, self._agreeing = tags.role("categories"), tags.role("agreeing")
        self._inherited = (self._categories | tags.role("features")) & ~tags.of("kept.unknown")
        self._fixed = tags.of("kept.unknown")
        self._start, self._end = (Word("", tags.of(edge), ()) for edge in ("START", "END"))

    def rewrite(self, words: Sequence[Word]) -> tuple[list[Word], list[Firing]]:
        """Run the passes, and return the new words and each firing.

        A pass goes on after what a rule wrote, so no rule can feed itself.
        """
        row, firings = [self._start, *words, self._end], []
        most = _MAX_GROWTH * len(words) + _SPARE_WORDS
        for matcher in self._passes:
            start, mask = matcher.start, matcher.start.mask
            at = len(row) - 2 if matcher.from_right else 1
            while 0 < at < len(row) - 1:
                written = 1
                if start[row[at].tags & mask] is not None and (found := matcher.matches(row, at)):
                    rule, before = found[0].rule, row[at : at + len(found[0].elements)]
                    after = row[at : at + len(before)] = self._apply(found[0], before)
                    firings.append(Firing(rule, before, after))
                    written = len(after)
                    if len(row) > most:
                        raise rule.line.error("With the rules before it, this adds words without end.")
                at += -1 if matcher.from_right else written
        return row[1:-1], firings

    def _apply(self, variant: Variant, matched: Sequence[Word]) -> list[Word]:
        elements = dict(zip(variant.elements, matched, strict=True))
        head, written = elements[variant.rule.head], []
        template = next(one for one in variant.rule.templates if passes(one.guard, head.tags))
        lost = tuple(span for at in template.removed if at in elements for span in elements[at].sources)
        for item in template.items:
            if item.kind == "word":
                tags = self._changed(head.tags & self._inherited if item.is_head else 0, item, elements)
                new = self._words.of(item.text, tags, lost or head.sources)[0]
            elif (model := elements.get(item.element, self._end)) is self._end:
                continue
            elif item.text and not model.tags & self._fixed:
                tags = self._changed(model.tags & self._inherited, item, elements)
                new = self._words.of(item.text, tags, model.sources + lost)[0]
            else:
                new = [Word(model.text, self._changed(model.tags, item, elements), model.sources + lost)]
            written += new
        return written

    def _changed(self, tags: int, item: TemplateItem, elements: dict[int, Word]) -> int:
        if partner := elements.get(item.agrees_with):
            tags = tags & ~self._agreeing | partner.tags & self._agreeing
        present, absent = item.change
        return (tags & ~self._categories if present & self._categories else tags) & ~absent | present

    def forms(self, words: Sequence[Word]) -> list[str]:
        """Return each word's surface form, adjusted to its neighbours."""
        forms = [word.text if word.tags & self._fixed else self.form(word.text, word.tags) for word in words]
        return self._language.adjusted(forms, [word.tags for word in words])

    def form(self, lemma: str, tags: int) -> str:
        """Inflect a lemma: by the listed forms, or else by the language's code, or else by the endings."""
        return (
            self._morphology.listed_form(lemma, tags)
            or self._language.inflected(lemma, tags)
            or self._morphology.regular_form(lemma, tags)
        )


class Detokenizer:
    """A joiner of word forms into running text, with capitals and spaces."""

    def __init__(self, language: str, tags: TagSet) -> None:
        self._tokenizer, self._kept = Tokenizer(language), tags.of("kept")
        self._mark = tags.of("punct")
        self._copied = tags.of("kept.unknown.punct.num")

    def write(self, forms: Sequence[str], words: Sequence[Word], source: str) -> tuple[str, list[Span]]:
        """Return the text, and each word's span in it."""
        text, spans = self._tokenizer.detokenize_with_spans(self._capitalised(forms, words, source))
        spaces = {
            place: space
            for place, (one, other) in enumerate(pairwise(words), 1)
            if (one.tags | other.tags) & self._copied and (space := _space(one, other, source)) is not None
        }
        if not spaces:
            return text, spans
        parts, moved, length = list[str](), [], 0
        for place, span in enumerate(spans):
            gap = spaces.get(place, text[spans[place - 1].end : span.start] if place else "")
            parts += gap, span.of(text)
            moved.append(span.shifted(length + len(gap) - span.start))
            length = moved[-1].end
        return "".join(parts), moved

    def _capitalised(self, forms: Sequence[str], words: Sequence[Word], source: str) -> Iterator[str]:
        """Yield the forms, capitalising a quoted sentence, and the start unless the source does not."""
        is_start, is_quoted, last = not (source[:1].islower() and source.isascii()), False, ""
        for form, word in zip(forms, words, strict=True):
            if form == '"':
                is_quoted = not is_quoted
                is_start = is_start or (is_quoted and last in (",", ":"))
            elif is_start and (form[:1].isalnum() or (word.tags & self._kept and not word.tags & self._mark)):
                is_start = False
                if form.islower() and not word.tags & self._kept:
                    form = form[0].upper() + form[1:]
            last = form
            yield form


def _space(one: Word, other: Word, source: str) -> str | None:
    """Return the space between two words of code or markup, as the source has it, or None for prose."""
    if one.text in _SPACED_BY_LANGUAGE or other.text in _SPACED_BY_LANGUAGE:
        return None
    left, right = (
        word.sources[0] if word.sources[0].of(source) == word.text else None for word in (one, other)
    )
    if CJK_CHARACTER.match(one.text[-1]) and other.text[0].isdigit():
        return ""
    if left and right and left.end <= right.start and not source[left.end : right.start].strip():
        return " " * (left.end < right.start) if (one.text + other.text).isascii() else None
    opens = left and TAG.fullmatch(one.text) and one.text[1] != "/" and source[left.end :][:1] != " "
    closes = right and other.text.startswith("</") and source[right.start - 1] != " "
    return "" if opens or closes else None
