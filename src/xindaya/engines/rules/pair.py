"""The four stages, for one direction of one pair of languages."""

from pathlib import Path
from typing import NamedTuple

from xindaya.core.types import Segment, Span
from xindaya.engines.rules.files import files_of, lines_of
from xindaya.engines.rules.generation import Firing, Generator
from xindaya.engines.rules.grammar_reading import read_grammar
from xindaya.engines.rules.languages.choice import dictionary_for, language_for
from xindaya.engines.rules.lexicon import Lexicon
from xindaya.engines.rules.morphology import Morphology
from xindaya.engines.rules.parsing import Parser
from xindaya.engines.rules.reading import Reader
from xindaya.engines.rules.senses import choose_senses
from xindaya.engines.rules.transfer import TargetWords, Transfer
from xindaya.engines.rules.trees import Branch, Node, Word
from xindaya.engines.rules.writing import Writer
from xindaya.text.words import spaced

_SHORTEST_STEM = 3


class Analysis(NamedTuple):
    text: str
    words: list[Node]
    pieces: list[Node]


class Output(NamedTuple):
    text: str
    branches: list[Branch]
    firings: list[Firing]
    words: list[Word]
    spans: list[Span]


class Pair:
    def __init__(self, folder: Path, source: str, target: str) -> None:
        self.grammar = read_grammar(lines_of(*files_of(folder, f"{source}-{target}.grammar")))
        tags = self.grammar.tags
        reading, writing = language_for(source), language_for(target)
        self.lexicon = Lexicon(files_of(folder, f"{source}-{target}.words"), tags, reading.headword)
        self.morphologies = [Morphology(folder, code, tags) for code in (source, target)]
        self._language = writing(target, tags, self.lexicon)
        self.reader = Reader(
            reading(source, tags, self.lexicon),
            self.morphologies[0],
            self.lexicon,
            dictionary_for(source, target),
            tags,
            writes_numbers=writing.writes_numbers,
        )
        self._parser = Parser(self.grammar)
        self.target_words = TargetWords(self._language, self.morphologies[1], tags)
        self._transfer = Transfer(self.target_words, tags)
        self.generator = Generator(self.grammar, self._language, self.morphologies[1], self.target_words)
        self._writer = Writer(target, tags)

    def analyse(self, segment: Segment) -> Analysis:
        """Analysis, and lexical transfer."""
        words = self.reader.read(segment)
        pieces = self._parser.parse(words)
        choose_senses(words)
        return Analysis(segment.text, words, pieces)

    def target_lemmas(self, form: str) -> set[str]:
        """Return a word of the target language and each lemma of which it may be a form, in lower case."""
        form, morphology = form.lower(), self.morphologies[1]
        known = [*morphology.listed_analyses(form), *self._language.analyses(form)]
        guessed = (one for one in morphology.regular_analyses(form) if len(one[0]) >= _SHORTEST_STEM)
        return {form, *(lemma.lower() for lemma, _ in known or guessed)}

    def write(self, analysis: Analysis, tokenized: bool = False) -> Output:
        """Structural transfer, and generation."""
        branches = [self._transfer.branch(piece) for piece in analysis.pieces]
        words, firings = self.generator.rewrite([word for branch in branches for word in branch.words])
        forms = self.generator.forms(words)
        text, spans = spaced(forms) if tokenized else self._writer.write(forms, words, analysis.text)
        return Output(text, branches, firings, words, spans)
