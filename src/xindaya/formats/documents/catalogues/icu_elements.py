"""Open ICU messages that have XML elements in their branches, as Angular's and Android's do.

The pipeline cannot copy an element into a new branch, so such a message is opened here, and its syntax
becomes codes.
"""

import re
from collections.abc import Iterator, Sequence

from xindaya.core.types import Span
from xindaya.formats.documents.catalogues.message_syntax import BOUNDARY
from xindaya.formats.documents.codes import Code, Token
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.text.edits import Rewrite
from xindaya.text.icu import find_choices, placeholders_of, syntax_of, with_nested
from xindaya.text.plural_forms import branch_edits, choice_forms

# XML has no NUL, so this can stand for an element.
_ELEMENT = re.compile(r"\0(\d+)\0")


def opened_choices(tokens: Sequence[Token], source: str | None, target: str | None) -> list[Token] | None:
    """Return the tokens with the target's plural branches, or None if no element is inside a choice."""
    if all(isinstance(token, str) for token in tokens):
        return None
    text = "".join(
        token.replace("\0", "\ufffd") if isinstance(token, str) else f"\0{index}\0"
        for index, token in enumerate(tokens)
    )
    choices = find_choices(text)
    if not any("\0" in choice.span.of(text) for choice in choices):
        return None
    if target:
        plans = {one.span: dict.fromkeys(choice_forms(one, source, target)) for one in with_nested(choices)}
        text = Rewrite(text, branch_edits(text, choices, plans)).text
        choices = find_choices(text)

    def restored(span: Span, *, is_code: bool = False, is_syntax: bool = False) -> Iterator[Token]:
        for index, piece in enumerate(_ELEMENT.split(span.of(text))):
            if index % 2:
                yield tokens[int(piece)]
            elif piece and is_code:
                yield StandaloneCode(Code(piece), BOUNDARY if is_syntax else piece, is_syntax)
            elif piece:
                yield piece

    syntax = set(syntax_of(choices))
    result: list[Token] = []
    at = 0
    for span in sorted([*syntax, *placeholders_of(choices)]):
        result += [*restored(Span(at, span.start)), *restored(span, is_code=True, is_syntax=span in syntax)]
        at = span.end
    return [*result, *restored(Span(at, len(text)))]
