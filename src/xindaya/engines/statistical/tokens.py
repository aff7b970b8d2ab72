"""Text to words, in the same way for training and for translating.

What is copied and not translated, such as a placeholder or a rare name, is learnt as a symbol for its kind.
So phrases and language models know the words around it, whatever it is.
"""

import re
from collections.abc import Sequence

from xindaya.compute.numbering import BLANKS
from xindaya.core.types import Span
from xindaya.text.edits import gaps
from xindaya.text.protected import find_protected, without_escapes
from xindaya.text.syntax import Level
from xindaya.text.tokens import Tokenizer

MARKER = "\ufffc"
KEPT, NUMBER, NAME, WORD = SYMBOLS = tuple(MARKER + kind for kind in ("kept", "number", "name", "word"))
_TOKEN = re.compile(f"[^{BLANKS}]+")
_BLANK = re.compile(f"[{BLANKS}]")


def symbol_for(word: str) -> str:
    if word.startswith(MARKER):
        return KEPT
    return NUMBER if word[:1].isdigit() else NAME if word[:1].isupper() else WORD


def split_around(
    text: str, kept: Sequence[Span], tokenizer: Tokenizer | None
) -> tuple[list[str], list[Span]]:
    """Words and their spans. Each kept span is the one word KEPT. With no tokeniser, blanks part words."""
    found = [(span, KEPT) for span in kept]
    for gap in gaps(kept, len(text)):
        if tokenizer:
            words, spans = tokenizer.words_with_spans(gap.of(text))
        else:
            words = _TOKEN.findall(gap.of(text))
            spans = [Span(*token.span()) for token in _TOKEN.finditer(gap.of(text))]
        if not kept:
            return words, spans
        found += zip((span.shifted(gap.start) for span in spans), words, strict=True)
    found.sort()
    return [word for _, word in found], [span for span, _ in found]


def whole_tokens(spans: Sequence[Span], text: str) -> list[Span]:
    """In tokenised text nothing is split, so what is kept takes the rest of its tokens with it."""
    widened: list[Span] = []
    for start, end in spans:
        if widened and end <= widened[-1].end:
            continue
        if widened and start < widened[-1].end:
            start = widened.pop().start
        while start and text[start - 1] not in BLANKS:
            start -= 1
        rest = _TOKEN.match(text, end)
        widened.append(Span(start, rest.end() if rest else end))
    return widened


def protected_in(text: str, tokenized: bool, level: Level = Level.PROSE) -> list[Span]:
    """What the pipeline would make constraints of."""
    found = find_protected(text, level)
    return whole_tokens(without_escapes(found, text), text) if tokenized else found


def training_words(text: str, tokenizer: Tokenizer | None) -> list[str]:
    """A protected item is one word, which keeps its text behind a MARKER."""
    kept = protected_in(text, tokenized=not tokenizer, level=Level.CORPUS)
    if not kept:
        return tokenizer.words(text) if tokenizer else _TOKEN.findall(text)
    words, spans = split_around(text, kept, tokenizer)
    return [
        f"{MARKER}={_BLANK.sub(MARKER, span.of(text))}" if word is KEPT else word
        for word, span in zip(words, spans, strict=True)
    ]
