"""Tokenise text in the same way for training and for translating.

What is copied and not translated, such as a placeholder or a rare name, is learnt as a symbol for its kind.
So phrases and language models know the words around it, whatever it is.
"""

import re
from collections.abc import Sequence

from xindaya.compute.sentences import BLANKS, TOKEN
from xindaya.core.types import Span
from xindaya.text.edits import gaps
from xindaya.text.protected import find_protected, without_escapes
from xindaya.text.syntax import Level
from xindaya.text.tokens import Tokenizer

MARKER = "\ufffc"
KEPT, NUMBER, NAME, WORD = SYMBOLS = tuple(MARKER + kind for kind in ("kept", "number", "name", "word"))
_BLANK = re.compile(f"[{BLANKS}]")


def symbol_for(word: str) -> str:
    """Return the symbol for a copied word's kind: protected text, a number, a name or another word."""
    if word.startswith(MARKER):
        return KEPT
    return NUMBER if word[:1].isdigit() else NAME if word[:1].isupper() else WORD


def split_around(
    text: str, kept: Sequence[Span], tokenizer: Tokenizer | None
) -> tuple[list[str], list[Span]]:
    """Return a text's words and their spans, with the one word KEPT for each kept span.

    With no tokenizer, words are split at blanks.
    """
    found = [(span, KEPT) for span in kept]
    for gap in gaps(kept, len(text)):
        if tokenizer:
            words, spans = tokenizer.words_with_spans(gap.of(text))
        else:
            words = TOKEN.findall(gap.of(text))
            spans = [Span(*token.span()) for token in TOKEN.finditer(gap.of(text))]
        if not kept:
            return words, spans
        found += zip((span.shifted(gap.start) for span in spans), words, strict=True)
    found.sort()
    return [word for _, word in found], [span for span, _ in found]


def whole_tokens(spans: Sequence[Span], text: str) -> list[Span]:
    """Widen spans to whole tokens, since in tokenised text no token may be split."""
    widened: list[Span] = []
    for start, end in spans:
        if widened and end <= widened[-1].end:
            continue
        if widened and start < widened[-1].end:
            start = widened.pop().start
        while start and text[start - 1] not in BLANKS:
            start -= 1
        rest = TOKEN.match(text, end)
        widened.append(Span(start, rest.end() if rest else end))
    return widened


def protected_in(text: str, tokenized: bool, level: Level = Level.PROSE) -> list[Span]:
    """Return the spans that the pipeline would protect as constraints, such as placeholders and URLs."""
    found = find_protected(text, level)
    return whole_tokens(without_escapes(found, text), text) if tokenized else found


def training_words(text: str, tokenizer: Tokenizer | None) -> list[str]:
    """Tokenise a line of a corpus. A protected item is one word, with its text behind a MARKER."""
    kept = protected_in(text, tokenized=not tokenizer, level=Level.CORPUS)
    if not kept:
        return tokenizer.words(text) if tokenizer else TOKEN.findall(text)
    words, spans = split_around(text, kept, tokenizer)
    return [
        f"{MARKER}={_BLANK.sub(MARKER, span.of(text))}" if word is KEPT else word
        for word, span in zip(words, spans, strict=True)
    ]
