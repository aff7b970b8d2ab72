"""The four stages of translation, put together for one direction of one pair of languages."""

from pathlib import Path
from typing import NamedTuple

from xindaya.core.types import Segment, Span
from xindaya.engines.rules.languages.base import Dictionary, Language
from xindaya.engines.rules.languages.chinese import Chinese
from xindaya.engines.rules.languages.dictionaries import ChineseToEnglish, EnglishToChinese
from xindaya.engines.rules.languages.english import English
from xindaya.engines.rules.notation.files import files_of, lines_of
from xindaya.engines.rules.notation.grammar_parser import parse_grammar
from xindaya.engines.rules.notation.lexicon import BilingualLexicon
from xindaya.engines.rules.notation.morphology import Morphology
from xindaya.engines.rules.stages.chunking import Chunker
from xindaya.engines.rules.stages.generation import Detokenizer, Firing, Generator
from xindaya.engines.rules.stages.transfer import TargetWords, Transfer, choose_senses
from xindaya.engines.rules.stages.trees import Branch, Node, Word
from xindaya.engines.rules.stages.word_analysis import WordAnalyser
from xindaya.text.words import join_tokens

LANGUAGES = {"zh": Chinese, "en": English}
"""The languages that have code of their own. The base class serves any other."""
DICTIONARIES = {("zh", "en"): ChineseToEnglish(), ("en", "zh"): EnglishToChinese()}
_SHORTEST_STEM = 3


class Analysis(NamedTuple):
    """A source sentence after analysis: its words, and the largest phrases that were built from them."""

    text: str
    words: list[Node]
    pieces: list[Node]


class Output(NamedTuple):
    """A translation, with the trees, the rules and the words that made it. `spans` has each word's place."""

    text: str
    branches: list[Branch]
    firings: list[Firing]
    words: list[Word]
    spans: list[Span]


class LanguagePair:
    """The grammar, lexicon and morphologies of one direction, read from a folder."""

    def __init__(self, folder: Path, source: str, target: str) -> None:
        self.grammar = parse_grammar(lines_of(*files_of(folder, f"{source}-{target}.grammar")))
        tags = self.grammar.tags
        source_language, target_language = LANGUAGES.get(source, Language), LANGUAGES.get(target, Language)
        word_files = files_of(folder, f"{source}-{target}.words")
        self.lexicon = BilingualLexicon(word_files, tags, source_language.headword)
        self.morphologies = [Morphology(folder, code, tags) for code in (source, target)]
        self._target = target_language(target, tags, self.lexicon)
        language = source_language(source, tags, self.lexicon)
        dictionary = DICTIONARIES.get((source, target), Dictionary())
        self._analyser = WordAnalyser(language, self.morphologies[0], dictionary, self._target.writes_numbers)
        self._chunker = Chunker(self.grammar)
        self._words = TargetWords(self._target, self.morphologies[1], tags)
        self._transfer = Transfer(self._words, tags)
        self._generator = Generator(self.grammar, self._target, self.morphologies[1], self._words)
        self._detokenizer = Detokenizer(target, tags)

    def analyse(self, segment: Segment) -> Analysis:
        """Run analysis and lexical transfer."""
        words = self._analyser.read(segment)
        pieces = self._chunker.parse(words)
        choose_senses(words)
        return Analysis(segment.text, words, pieces)

    def target_lemmas(self, form: str) -> set[str]:
        """Return a word of the target language and each lemma of which it may be a form, in lower case."""
        form, morphology = form.lower(), self.morphologies[1]
        known = [*morphology.listed_analyses(form), *self._target.analyses(form)]
        guessed = (one for one in morphology.regular_analyses(form) if len(one[0]) >= _SHORTEST_STEM)
        return {form, *(lemma.lower() for lemma, _ in known or guessed)}

    def write(self, analysis: Analysis, tokenized: bool = False) -> Output:
        """Run structural transfer and generation, with the senses that the words have now."""
        branches = [self._transfer.branch(piece) for piece in analysis.pieces]
        words, firings = self._generator.rewrite([word for branch in branches for word in branch.words])
        forms = self._generator.forms(words)
        text, spans = (
            join_tokens(forms) if tokenized else self._detokenizer.write(forms, words, analysis.text)
        )
        return Output(text, branches, firings, words, spans)
