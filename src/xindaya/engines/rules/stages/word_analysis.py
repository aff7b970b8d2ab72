"""Morphological analysis: cut a Segment into words, and give each its possible readings."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from xindaya.core.types import Segment, Span
from xindaya.engines.rules.languages.base import Dictionary, Language, Token
from xindaya.engines.rules.notation.lexicon import LONGEST_PHRASE, LexiconEntry, Sense
from xindaya.engines.rules.notation.morphology import Morphology
from xindaya.engines.rules.stages.trees import Node, WordReading
from xindaya.text.edits import blanked
from xindaya.text.protected import TAG

_WORDS_REMEMBERED, _DICTIONARY_RANK = 100_000, 1000
_NUMBER_FORMAT = re.compile(r"%[^a-z]*(?:\(\w+\))?[\d.]*l*[diuf]|\{+\s*(?:n|count|num\w*)\s*\}+")
_AMOUNT = re.compile(r"\d[\d.,]*(?:[万亿]+| [mb]illion| trillion)?|数?[两一二三四五六七八九十百千万亿]+")
_YEARS = range(1000, 2100)
Readings = tuple[WordReading, ...]


def _is_letter_as_name(tokens: Sequence[Token], at: int) -> bool:
    """Tell the letter of "vitamin A" or "size S" from the article of a title: "Open A File"."""
    letter, following = tokens[at].text, tokens[at + 1].text if at + 1 < len(tokens) else ""
    if letter == "A":
        return tokens[at - 1].text.isalpha() and not following[:1].isupper()
    return bool(re.fullmatch("[B-HJ-Z]", letter))


class WordAnalyser:
    """A cached look-up of source words, in the lexicon and then in the public dictionary."""

    def __init__(
        self, language: Language, morphology: Morphology, dictionary: Dictionary, writes_numbers: bool
    ) -> None:
        self._language, self._morphology, self._dictionary = language, morphology, dictionary
        self._lexicon = language.lexicon
        self._tags = tags = language.tags
        self._categories, self._word = tags.role("categories"), tags.of("word")
        self._writes_numbers, self._echo = writes_numbers, tags.of("echo")
        self._open = tags.of("n.v.adj")
        remembered = lru_cache(_WORDS_REMEMBERED)
        self._known, self._lemmas = remembered(self._look_up), remembered(self._analyses)
        self._starts, self._phrase_of = remembered(self._starts_phrase), remembered(self._look_up_phrase)
        self._possible = remembered(tags.possible)

    def read(self, segment: Segment) -> list[Node]:
        """Return a segment's words in order. Each constraint is one word, which is kept as it must be."""
        text = blanked(segment.text, [constraint.span for constraint in segment.constraints])
        tokens = [part for token in self._language.tokens(text) for part in self._parts(token)]
        nodes, at, is_first = [], 0, True
        while at < len(tokens):
            token, length = tokens[at], 1
            if self._starts(token.text) and (phrase := self._phrase(tokens, at, segment)):
                length, (tags, readings) = phrase
            elif token.number and (self._writes_numbers or not self._is_word_first(token)):
                tags, readings = self._number(token)
            elif not is_first and _is_letter_as_name(tokens, at):
                tags, readings = self._with_tags((self._copied(token.text),))
            else:
                tags, readings = self._known(token.text, is_first)
            if at > 1 and tokens[at - 2].text == token.text:
                tags |= self._echo
            nodes.append(Node(tags, Span(token.span.start, tokens[at + length - 1].span.end), readings))
            is_first = token.text in '"“:' or (is_first and not token.text[0].isalnum())
            at += length
        for constraint in segment.constraints:
            nodes.append(self._kept(constraint.span, constraint.required(segment.text), segment.text))
        return sorted(nodes, key=lambda node: node.span) if segment.constraints else nodes

    def _is_word_first(self, token: Token) -> bool:
        """Return whether a number is better read as a word, for a target that can write only digits.

        Digits would lose the sense of "first".
        """
        is_ordinal = token.number and "ordinal" in token.number.features
        return token.text.lower() in self._lexicon or bool(is_ordinal)

    def _parts(self, token: Token) -> Iterator[Token]:
        parts, start = self._lexicon.parts.get(token.text.lower()), token.span.start
        if not parts or len(token.text) != token.span.end - start:
            yield token
            return
        for part in parts:
            yield Token(part, Span(start, start + len(part)))
            start += len(part)

    def _kept(self, span: Span, required: str, text: str) -> Node:
        """Return a constraint's node.

        A term acts as the word that it replaces; anything else as a name or number.
        """
        known = self._readings(span.of(text).lower()) if required != span.of(text) else ()
        category = known[0].tags & (self._open | self._tags.of("adv")) if known else 0
        # Nothing moves across a tag, so tags stay nested.
        is_mark = TAG.fullmatch(required) or not any(map(str.isalnum, required.replace("{}", "0")))
        is_number = _NUMBER_FORMAT.fullmatch(required) or _AMOUNT.fullmatch(required)
        kind = "punct" if is_mark else "num" if is_number else "name"
        if required.endswith("% off"):
            kind = "adj"
        tags = (category or self._tags.of(kind)) | self._tags.of("word.kept")
        return Node(tags, span, (WordReading(span.of(text), tags, (Sense(required),), "constraint"),))

    def _number(self, token: Token) -> tuple[int, Readings]:
        assert token.number
        value, features, _ = token.number
        text = token.text if value is None else f"{value.normalize():f}"
        is_year = value is None and text.isdecimal() and len(text) == 4 and int(text) in _YEARS
        tags = self._tags.of(f"word.num.{features}{'.one' * (text == '1')}{'.year' * is_year}")
        reading = WordReading(text, tags | self._tags.of_word(text), (Sense(text),), "number")
        return self._with_tags((reading, *self._readings(token.text.lower())))

    def _with_tags(self, readings: Readings) -> tuple[int, Readings]:
        return readings[0].tags | self._possible(tuple(one.tags for one in readings)), readings

    def _look_up(self, text: str, is_first: bool) -> tuple[int, Readings]:
        readings = self._readings(text)
        if (lower := text.lower()) != text:
            common = self._readings(lower)
            if not is_first and common and common[0].tags & self._open:
                common = tuple(one._replace(tags=one.tags | self._tags.of("capital")) for one in common)
            is_known = bool(common) and common[0].lemma in self._lexicon and text not in self._lexicon
            is_common = is_known and (is_first or (text.istitle() and not common[0].tags & self._open))
            readings = common + readings if is_common else readings + common
        if not any(one.tags & self._tags.of("name") for one in readings) and (not readings or lower != text):
            readings += (self._copied(text),)
        return self._with_tags(readings)

    def _copied(self, text: str) -> WordReading:
        tags = self._tags.of("word.name.unknown" if any(map(str.isalnum, text)) else "word.punct")
        tags |= self._tags.of_word(text) | self._morphology.classes(text, tags)
        return WordReading(text, tags, (Sense(text),), "copied")

    def _analyses(self, form: str) -> list[tuple[str, int]]:
        found = [*self._morphology.listed_analyses(form), *self._language.analyses(form)]
        found = found or [one for one in self._morphology.regular_analyses(form) if self._entries(one[0])]
        return [(lemma, tags) for lemma, tags in found if lemma != form]

    def _entries(self, lemma: str) -> Sequence[LexiconEntry]:
        return self._lexicon.entries(lemma) or [
            LexiconEntry(
                self._tags.of(gloss.tags), tuple(map(Sense, gloss.senses)), gloss.origin, _DICTIONARY_RANK
            )
            for gloss in self._dictionary.glosses(lemma)
        ]

    def _readings(self, form: str) -> Readings:
        """Return a form's readings, likeliest first.

        A dictionary lists "books" too, which is seldom other than a form of "book". But "my" is a word of its
        own.
        """
        listed = set(self._morphology.listed_analyses(form))
        return self._ranked(sorted([*self._lemmas(form), (form, 0)], key=listed.__contains__))

    def _ranked(self, analyses: Sequence[tuple[str, int]]) -> Readings:
        """Return the analyses' readings, by the rank of their files, then in the order of their entries."""
        ranked: dict[tuple[str, int], tuple[tuple[int, int], WordReading]] = {}
        for lemma, given in analyses:
            for place, entry in enumerate(self._entries(lemma)):
                if not given & self._categories & ~entry.tags:
                    key = lemma, entry.tags
                    tags = entry.tags | given | self._word | self._tags.of_word(lemma)
                    tags |= self._morphology.classes(lemma, tags)
                    # "walked" is past and participle at once, and rules tell which.
                    tags |= ranked[key][1].tags if key in ranked else 0
                    ranked[key] = (entry.rank, place), WordReading(lemma, tags, entry.senses, entry.origin)
        return tuple(reading for _, reading in sorted(ranked.values(), key=lambda found: found[0]))

    def _starts_phrase(self, text: str) -> bool:
        forms = {text, text.lower(), *(lemma for lemma, _ in self._lemmas(text.lower()))}
        return any(one in self._lexicon.phrase_starts or self._dictionary.starts_phrase(one) for one in forms)

    def _phrase(
        self, tokens: Sequence[Token], at: int, segment: Segment
    ) -> tuple[int, tuple[int, Readings]] | None:
        """Return the length and readings of the longest phrase that starts here.

        Either end may be inflected.
        """
        words = tuple(token.text for token in tokens[at : at + LONGEST_PHRASE])
        for length in range(len(words), 1, -1):
            span = Span(tokens[at].span.start, tokens[at + length - 1].span.end)
            readings = self._phrase_of(words[:length])
            # An entry has "user's guide" and "e-mail address" as they are written, not as they are cut.
            if not readings and 1 < len(written := span.of(segment.text).split()) < length:
                readings = self._phrase_of(tuple(written))
            if readings and not any(span.overlaps(constraint.span) for constraint in segment.constraints):
                return length, self._with_tags(readings)
        return None

    def _look_up_phrase(self, words: tuple[str, ...]) -> Readings:
        first, *middle, last = lower = [word.lower() for word in words]
        analyses = [(" ".join(words), 0), (" ".join(lower), 0)]
        analyses += [(" ".join([lemma, *middle, last]), tags) for lemma, tags in self._lemmas(first)]
        heads = [(lemma, tags) for lemma, tags in self._lemmas(last) if tags & self._tags.of("n")]
        analyses += [(" ".join([first, *middle, lemma]), tags) for lemma, tags in heads]
        return self._ranked(analyses)
