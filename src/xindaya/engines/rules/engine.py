"""The Engine for rule-based models."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import regex

from xindaya.core.engine import EngineInfo, Options
from xindaya.core.errors import ModelError
from xindaya.core.evidence import FULL, with_sentence_step
from xindaya.core.manifest import Manifest
from xindaya.core.types import Fault, Link, Segment, Span, Step, Translation
from xindaya.engines.rules.folders import with_languages
from xindaya.engines.rules.language_pair import Analysis, LanguagePair
from xindaya.engines.rules.notation.files import pairs_in
from xindaya.engines.rules.notation.lexicon import Sense
from xindaya.engines.rules.stages.trees import Node
from xindaya.engines.rules.tracing import Tracer, links_of
from xindaya.text.words import SPACED_CHARACTER, SPACED_LETTER, WORD, words

_LONGEST_SENTENCE, _BATCH_LENGTH = 1000, 20_000


class RuleEngine:
    """A folder of rules as an Engine. Each direction is read when it is first used."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._directions = folder, pairs_in(folder)
        manifest = with_languages(manifest, folder)
        self._pairs: dict[tuple[str, str], LanguagePair] = {}
        self._lock = threading.Lock()
        self.info = EngineInfo(
            name=manifest.name,
            sources=manifest.sources,
            targets=manifest.targets,
            max_length=_LONGEST_SENTENCE,
            batch_length=_BATCH_LENGTH,
            obeys_constraints=True,
            holds_gil=True,
        )

    def _pair(self, options: Options) -> LanguagePair:
        direction = options.source, options.target
        if direction not in self._directions:
            name = f"{options.source}-{options.target}.grammar.txt"
            raise ModelError(f"{self._folder} has no {name}. Choose another model.")
        with self._lock:
            if direction not in self._pairs:
                self._pairs[direction] = LanguagePair(self._folder, *direction)
            return self._pairs[direction]

    def translate(self, segments: Sequence[Segment], options: Options) -> list[Translation]:
        pair, results = self._pair(options), []
        for segment in segments:
            distinct: dict[str, Translation] = {}
            for translation in _translations(pair, pair.analyse(segment), options):
                distinct.setdefault(translation.text, translation)
                if len(distinct) == options.n_best:
                    break
            best, *others = distinct.values()
            results.append(replace(best, alternatives=tuple(others)) if others else best)
        return results

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> list[Translation]:
        pair = self._pair(options)
        return [_scored(pair, one, target, options) for one, target in zip(segments, targets, strict=True)]


def _translations(pair: LanguagePair, analysis: Analysis, options: Options) -> Iterator[Translation]:
    """Yield the rules' own choice, which scores 0, and then those with another sense of one word."""

    def written(score: float) -> Translation:
        output = pair.write(analysis, options.tokenized)
        translation = Translation(output.text, score=score, links=links_of(output))
        if not options.evidence:
            return translation
        is_full = options.evidence == FULL
        steps = Tracer(pair.grammar.tags, analysis, output, cites_rules=is_full).steps()
        translation = replace(translation, steps=steps)
        return with_sentence_step(translation, analysis.text, "rules") if is_full else translation

    yield written(0.0)
    others = [(word, _other_senses(word)) for word in analysis.words]
    for rank in range(max((len(senses) for _, senses in others), default=0)):
        for word, senses in others:
            if rank < len(senses):
                chosen, word.sense = word.sense, senses[rank]
                yield written(-1.0 - rank)
                word.sense = chosen


def _other_senses(word: Node) -> list[Sense]:
    return [sense for sense in word.readings[0].senses if sense.text != word.sense.text]


def _scored(pair: LanguagePair, segment: Segment, target: str, options: Options) -> Translation:
    """Score a given translation.

    Rules give no probabilities, so each word costs the rank of the sense that the target has, or more if it
    has none.
    """
    analysis = pair.analyse(segment)
    links, faults, steps = list[Link](), [], []
    lemmas = [(span, pair.target_lemmas(span.of(target))) for span in words(target)]

    def place_of(text: str) -> Span | None:
        return _place_of(text, target) or _place_of_other_form(pair, text, lemmas)

    for word, senses in _written_senses(pair, analysis).items():
        for rank, texts in enumerate(senses):
            if found := [span for text in texts if (span := place_of(text))]:
                links += (Link(word.span, span) for span in found)
                steps.append(Step("sense", word.span, found[0], word.sense.text, {"total": -rank}))
                break
        else:
            # Punctuation takes the target language's form later, outside the rules.
            if not WORD.search(word.span.of(segment.text)):
                continue
            steps.append(Step("unreachable", word.span, Span(0, 0), word.sense.text, {"total": -len(senses)}))
            message = f"No sense of {word.span.of(segment.text)!r} is in the translation."
            faults.append(Fault("unreachable", message, word.span))
    score = sum((step.scores["total"] for step in steps), 0.0)
    scored = Translation(target, score=score, links=tuple(links), warnings=tuple(faults))
    if options.evidence == FULL:
        return with_sentence_step(replace(scored, steps=tuple(steps)), segment.text, "rules")
    return scored


def _written_senses(pair: LanguagePair, analysis: Analysis) -> dict[Node, list[list[str]]]:
    """Return, for each written word, the forms of its chosen sense, and then those of each other one."""

    def forms() -> dict[Node, list[str]]:
        output, written = pair.write(analysis), defaultdict(list)
        for one, span in zip(output.words, output.spans, strict=True):
            written[one.sources[0]].append((one.text, span.of(output.text)))
        # Not the articles and auxiliaries that rules put beside it.
        return {
            word: [form for base, form in written[word.span] if base in word.sense.text.split()]
            for word in analysis.words
        }

    found = {word: [own] for word, own in forms().items() if own}
    chosen, others = {word: word.sense for word in found}, {word: _other_senses(word) for word in found}
    for rank in range(max(map(len, others.values()), default=0)):
        changed = [word for word in found if rank < len(others[word])]
        for word in changed:
            word.sense = others[word][rank]
        inflected = forms()
        for word in changed:
            whole, lemma = " ".join(inflected[word]), word.sense.text
            found[word].append([lemma] if whole in ("", lemma) else [whole, lemma])
            word.sense = chosen[word]
    return found


def _place_of(text: str, target: str) -> Span | None:
    """Find a text in the target, as whole words."""
    start = f"(?<!{SPACED_LETTER})" if SPACED_CHARACTER.match(text) and text != "n't" else ""
    end = f"(?=n['’]t|(?!{SPACED_LETTER}))" if SPACED_CHARACTER.match(text[-1:]) else ""
    match = regex.search(f"(?iV1){start}{regex.escape(text)}{end}", target)
    return Span(*match.span()) if match else None


def _place_of_other_form(
    pair: LanguagePair, text: str, target: Sequence[tuple[Span, set[str]]]
) -> Span | None:
    """Find the run of a target's words that has the lemmas of a text's words, as "eaten" has of "ate"."""
    wanted = [pair.target_lemmas(word) for word in WORD.findall(text)]
    for start in range(len(target) - len(wanted) + 1 if wanted else 0):
        run = target[start : start + len(wanted)]
        if all(own & other for own, (_, other) in zip(wanted, run, strict=True)):
            return Span(run[0][0].start, run[-1][0].end)
    return None
