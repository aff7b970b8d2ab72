"""Preprocess a segment into the words that the phrase table is searched for."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from xindaya.core.engine import Options
from xindaya.core.errors import InputError
from xindaya.core.types import Constraint, Segment, Span
from xindaya.engines.statistical.model.system import System
from xindaya.engines.statistical.text import tokens
from xindaya.engines.statistical.text.brackets import zones
from xindaya.engines.statistical.text.compounds import CompoundSplitter, WordPart
from xindaya.engines.statistical.text.moses_spelling import escaped, moses_words
from xindaya.engines.statistical.text.oov import ExtraOption, OovBackoff
from xindaya.engines.statistical.text.tokens import KEPT, MARKER
from xindaya.text.edits import Edit, Rewrite
from xindaya.text.protected import TAG
from xindaya.text.tokens import Tokenizer
from xindaya.text.truecasing import Truecaser
from xindaya.text.words import HAN_RUN

MOST_WORDS = 10_000
_POSITIONAL = re.compile(r"\{(?:[:!][^{}]*)?\}|%[-+#.\d]*[a-zA-Z@]+")
_RARE = 3
"""The highest count at which a known word also gets the dictionary's senses."""
_LEAST_COUNT_OF_A_PART = 1


@dataclass
class SourceSentence:
    """A source sentence as the search needs it: its words, their extra options, and reordering limits."""

    text: str
    words: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    copies: dict[int, str] = field(default_factory=dict)
    """The text to write for each word that is copied and not translated, by the word's place."""
    extras: dict[tuple[int, int], tuple[ExtraOption, ...]] = field(default_factory=dict)
    """The extra options of each span, by its start and end."""
    walls: list[int] = field(default_factory=list)
    """The places of the words that have a reordering wall before them, as in Moses."""
    zones: list[tuple[int, int]] = field(default_factory=list)
    """The places of paired brackets and quotes. Nothing moves into or out of those."""
    is_helped: bool = True
    """Whether unknown words are split and looked up, and brackets kept together."""

    def add(self, word: str, number: int, span: Span) -> None:
        """Append a word, with its number in the model (0 if unknown) and its span in the text."""
        self.words.append(word)
        self.numbers.append(number)
        self.spans.append(span)


class Preprocessor:
    """A tokenizer and truecaser of source text for one model, which also backs off for unknown words."""

    def __init__(self, system: System, source: str, target: str) -> None:
        self._system, self._numbers = system, system.source.numbers
        self._is_moses = system.settings.family == "moses"
        self._tokenizers = Tokenizer(source), Tokenizer(target)
        self._backoff, self._capitals = OovBackoff(source, target), Truecaser((), (), target)
        self._splitter = CompoundSplitter(system.source, source, _LEAST_COUNT_OF_A_PART)
        self._analysis = lru_cache(maxsize=20_000)(self._analyse)
        self._is_rare = (system.source.counts <= _RARE).tolist()

    def read(self, segment: Segment, options: Options) -> SourceSentence:
        """Turn a segment into words, with a fixed option for each constraint."""
        text, required = segment.text, _required(segment, options.tokenized)
        words, spans = self._split(text, list(required), options, is_target=False)
        if len(words) > MOST_WORDS:
            raise InputError(
                f"A sentence has {len(words):,} words, and the limit is {MOST_WORDS:,}. Leave out "
                "`raw=True`, or break it between sentences."
            )
        if self._system.truecaser and not options.tokenized:
            words = self._system.truecaser.apply(words)
        # Tokenised text gets from an imported system what it got from Moses.
        is_helped = not options.raw and not (self._is_moses and options.tokenized)
        sentence = SourceSentence(text, is_helped=is_helped)
        for word, span in zip(words, spans, strict=True):
            number = self._numbers.get(word, 0)
            if required and span in required:
                self._add_constraint(sentence, span, required[span], options)
            elif number and not self._is_rare[number] and not word.startswith(MARKER):
                sentence.add(word, number, span)
            else:
                self._add_rare(sentence, word, span)
        positional = [place for place, copy in sentence.copies.items() if _POSITIONAL.fullmatch(copy)]
        sentence.walls += positional[1:]
        if sentence.is_helped:
            sentence.zones = zones(sentence.words)
        return sentence

    def read_pair(
        self, segment: Segment, target: str, options: Options
    ) -> tuple[SourceSentence, list[str], list[Span]]:
        """Read a segment and a given translation. Return also the target's words and their spans."""
        kept = {text: tokens.protected_in(text, options.tokenized) for text in (segment.text, target)}
        if not segment.constraints and not options.raw:
            segment = Segment(segment.text, tuple(map(Constraint, kept[segment.text])))
        sentence = self.read(segment, options)
        symbols = {
            copy: sentence.words[place] for place, copy in sentence.copies.items() if sentence.numbers[place]
        }
        copied = [span for span in kept[target] if span.of(target) in symbols]
        words, spans = self._split(target, copied, options, is_target=True)
        if not options.tokenized:
            words = self._before_capitals(words, sentence)
        words = [symbols.get(span.of(target), word) for word, span in zip(words, spans, strict=True)]
        return sentence, words, spans

    def _before_capitals(self, words: list[str], sentence: SourceSentence) -> list[str]:
        """Lower the capitals in a given translation that only start a sentence."""

        def merit(form: str) -> tuple[int, bool]:
            count = self._system.target.count(form)
            lists = chain(sentence.extras.values(), map(self._backoff.senses, sentence.words))
            return count, not count and any(form in extra.words for extras in lists for extra in extras)

        lowered = [word[:1].lower() + word[1:] for word in words]
        return [
            max(word, low, key=merit) if restored == word != low else word
            for word, low, restored in zip(words, lowered, self._capitals.restore(lowered), strict=True)
        ]

    def _split(
        self, text: str, kept: list[Span], options: Options, *, is_target: bool
    ) -> tuple[list[str], list[Span]]:
        tokenizer = None if options.tokenized else self._tokenizers[is_target]
        words, spans = tokens.split_around(text, kept, tokenizer)
        if not self._is_moses:
            return words, spans
        vocabulary = self._system.target if is_target else self._system.source
        if not options.tokenized:
            return moses_words(words, spans, vocabulary)
        known = vocabulary.numbers
        words = [escaped(word) if word not in known and escaped(word) in known else word for word in words]
        return words, spans

    def _add_constraint(self, sentence: SourceSentence, span: Span, required: str, options: Options) -> None:
        place = len(sentence.words)
        sentence.copies[place] = required
        if TAG.fullmatch(required):
            sentence.walls += [place, place + 1]
        if required == span.of(sentence.text) and KEPT in self._numbers:
            sentence.add(KEPT, self._numbers[KEPT], span)
        else:
            # The language model reads a term's words, so those around it suit it.
            words = self._split(required, [], options, is_target=True)[0] or [required]
            sentence.add(required, 0, span)
            sentence.extras[place, place + 1] = (ExtraOption("constraint", tuple(words)),)

    def _add_rare(self, sentence: SourceSentence, word: str, span: Span) -> None:
        start = len(sentence.words)
        parts, extras = self._analysis(word) if sentence.is_helped else ([], ())
        for part in parts or [WordPart(word, Span(0, len(word)))]:
            # Normalising may have changed the word's length.
            own = part.span.shifted(span.start) if span.end - span.start == len(word) else span
            number = 0 if part.word.startswith(MARKER) else self._numbers.get(part.word, 0)
            symbol = tokens.symbol_for(part.word)
            if not number and symbol in self._numbers and self._backoff.written(part.word) == part.word:
                sentence.copies[len(sentence.words)] = part.word
                sentence.add(symbol, self._numbers[symbol], own)
            else:
                sentence.add(part.word, number, own)
        if extras:
            sentence.extras[start, len(sentence.words)] = extras

    def _analyse(self, word: str) -> tuple[list[WordPart], tuple[ExtraOption, ...]]:
        """Return the known words that a rare word is read as, and extra options for all of them together."""
        whole = Span(0, len(word))
        senses = self._backoff.senses(word)
        if word in self._numbers:
            return [], senses
        copy = ExtraOption("unknown", (self._backoff.written(word),))
        if (usual := self._splitter.usual_form(word)) != word:
            return [WordPart(usual, whole)], (copy,)
        if word in self._system.target.numbers:
            return [], senses
        if not senses and (name := self._backoff.name(word)):
            return [], name
        if relative := self._splitter.relative(word):
            return [WordPart(relative, whole)], (*senses, copy)
        parts = self._splitter.parts(word)
        return parts, senses or (copy,) * bool(parts)

    def fallback(self, sentence: SourceSentence, place: int) -> tuple[ExtraOption, ...]:
        """Return the options for a word that has no phrase of its own."""
        word, given = sentence.words[place], sentence.extras.get((place, place + 1), ())
        if place in sentence.copies:
            is_symbol = word.startswith(MARKER) and sentence.numbers[place]
            return (*given, ExtraOption("constraint", (word,))) if is_symbol else given
        if not sentence.is_helped:
            return (ExtraOption("unknown", (word,)),)
        senses = given or self._backoff.senses(word)
        if senses and HAN_RUN.search(word) and len(word) > 1:
            return senses
        return tuple(dict.fromkeys([*senses, ExtraOption("unknown", (self._backoff.written(word),))]))


def _required(segment: Segment, tokenized: bool) -> dict[Span, str]:
    """Return the text that each constrained span must become."""
    text = segment.text
    if not tokenized or not segment.constraints:
        return {constraint.span: constraint.required(text) for constraint in segment.constraints}
    edits = [Edit(constraint.span, constraint.required(text)) for constraint in segment.constraints]
    done = Rewrite(text, edits)
    spans = tokens.whole_tokens([constraint.span for constraint in segment.constraints], text)
    return {span: done.forward(span).of(done.text) for span in spans}
