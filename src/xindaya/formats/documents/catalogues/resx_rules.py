"""What a .NET resource's name and comment say about translating it, as Microsoft's own tools read them."""

import re
from collections.abc import Iterator

from xindaya.formats.documents.codes import Code, Token, with_codes
from xindaya.formats.documents.inline import StandaloneCode
from xindaya.text.edits import blanked
from xindaya.text.protected import find_protected
from xindaya.text.words import LETTER

# A quoted text may hold braces and quotes, as in {Locked="{0}"} and {Locked="\"name\""}.
_LOCK = re.compile(r"""\{Locked *= *((["']).{0,1000}?\2|[^{}"']{1,500}) *\}""", re.IGNORECASE)
_WHOLE_LOCK = re.compile(r"\{Locked *\}", re.IGNORECASE)
_MAX_LENGTH = re.compile(r"\{MaxLen(?:gth)? *= *(\d{1,9}) *\}", re.IGNORECASE)
_LANGUAGE = re.compile(r"!?[a-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")
_MOST_LOCKS = 100

_FORM_TEXT = re.compile(
    r"(?:Text|Title|Caption|Description|Message|Header|Label|Hint|Prompt|Watermark|Placeholder|Items|Error"
    r"|Tool[Tt]ip|HelpString|AccessibleName|Filter|NullValue)\d*\Z"
)
# A key such as `User.Name` may be any program's own, so only names that are surely properties are here.
_NO_TEXT = re.compile(
    r"\.(?:\w*ImageKey|ImageLocation|ShortcutKeyDisplayString|HelpKeyword|HelpNamespace|DefaultExt|FormatString"
    r"|CustomFormat|NavigateUri|UriSource|FlowDirection|Font(?:Family|Weight|Style)|Glyph|AccessKey|Modifiers"
    r"|\w+Alignment|TextWrapping|\w*Accelerator\w*\.Key|\w*VirtualKey\w*|AutomationId)\Z"
)


def is_text_property(name: str, is_form: bool) -> bool:
    """Tell whether a name such as `button.Text` is for readers. `is_form` marks a designer's file."""
    return bool(_FORM_TEXT.search(name) if is_form else not _NO_TEXT.search(name))


def is_locked(comment: str) -> bool:
    """Tell whether a comment says `{Locked}`."""
    return bool(_WHOLE_LOCK.search(comment))


def max_length(comment: str) -> int | None:
    """Return the number in a comment's `{MaxLength=20}`."""
    return int(found[1]) if (found := _MAX_LENGTH.search(comment)) else None


def with_locks(text: str, comment: str, target: str | None) -> list[Token]:
    """Make a code of each part of a text that `{Locked="Windows"}` names, or of all for `{Locked=de,fr}`."""
    words: list[str] = []
    for rule, quote in _LOCK.findall(comment)[:_MOST_LOCKS]:
        items = re.split(rf"{quote} *, *{quote}", rule[1:-1] if quote else rule.strip())
        if not quote and target and all(map(_LANGUAGE.fullmatch, items)) and _is_locked_for(items, target):
            return [StandaloneCode(Code(text), text)]
        words += (item.replace(f"\\{quote}", quote) if quote else item for item in items)
    # Placeholders and signs are kept in any case.
    words = [word for word in words if LETTER.search(word) and word in text]
    return with_codes(text, _spans_of(words, text)) if words else [text]


def _is_locked_for(languages: list[str], target: str) -> bool:
    """Tell whether a list has the target. One that starts with `!` has the languages that it omits."""
    tags = [f"{one.lstrip('!').lower()}-" for one in languages]
    own = f"{target.lower()}-"
    return any(tag.startswith(own) or own.startswith(tag) for tag in tags) != languages[0].startswith("!")


def _spans_of(words: list[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield where some words stand in a text, unless it is within a tag, an address or a longer word."""
    visible = blanked(text, find_protected(text), "\0")
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    for found in re.finditer(rf"(?<![A-Za-z])(?:{choices})(?![A-Za-z])", text):
        start, end = found.span()
        if "\0\0" not in (visible[max(start - 1, 0) : start + 1], visible[end - 1 : end + 1]):
            yield start, end
