"""An engine that does what a test tells it to."""

import re

from xindaya import EngineInfo, Link, Span, Translation, Translator


class ScriptedEngine:
    """`script(text, options)` gives a text, a Translation, or a list of either, best first."""

    def __init__(self, script=lambda text, options: text.upper(), sources=("en",), targets=("de",), **info):
        self.script = script
        self.info = EngineInfo(name="scripted", sources=sources, targets=targets, **info)
        self.batches = []

    @property
    def seen(self):
        return [segment.text for batch in self.batches for segment in batch]

    def translate(self, segments, options):
        self.batches.append(list(segments))
        return [self._translation(segment.text, options) for segment in segments]

    def score(self, segments, targets, options):
        return [
            word_for_word(segment.text, target) for segment, target in zip(segments, targets, strict=True)
        ]

    def _translation(self, text, options):
        outputs = self.script(text, options)
        best, *others = (
            output if isinstance(output, Translation) else word_for_word(text, output, -1.0 - rank)
            for rank, output in enumerate(outputs if isinstance(outputs, list) else [outputs])
        )
        alternatives = tuple(others[: options.n_best - 1])
        return Translation(
            best.text, score=best.score, links=best.links, warnings=best.warnings, alternatives=alternatives
        )


def word_for_word(source, target, score=0.0):
    """Links the first word to the first, and so on."""
    spans = ([Span(*word.span()) for word in re.finditer(r"\w+", text)] for text in (source, target))
    return Translation(target, score=score, links=tuple(map(Link, *spans)))


def translator(script=lambda text, options: text.upper(), source="en", target="de", **info):
    """A Translator and its engine. The engine has Simplified Chinese only."""
    own = [("zh" if language.lower().startswith("z") else language,) for language in (source, target)]
    engine = ScriptedEngine(script, *own, **info)
    return Translator(engine, source, target), engine


def saying(text):
    return lambda source, options: text


def kinds(translation):
    return [fault.kind for fault in translation.warnings]


def linked(source, translation):
    return [(link.source.of(source), link.target.of(translation.text)) for link in translation.links]
