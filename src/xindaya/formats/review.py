"""The review format: what a row records beside its two texts, and what that means when the row comes back.

Version 1 had a row for each paragraph, with its place, warnings and matches. Version 2 has one for each
sentence, and adds a key, a context, a state and a checksum. People edit the text and seldom the state, so the
checksum is what tells a post-edit from untouched machine output. Any of these may be lost on the way through
a spreadsheet or a CAT tool, and a row is read from whatever is left.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from xindaya.core.errors import InputError
from xindaya.core.types import Fault, Link, Span
from xindaya.core.units import CONFIRMED, State, text_key

FORMAT_VERSION = 2
COLUMNS = ("where", "warnings", "matches", "key", "context", "state", "checksum")
"""The headings after those of the source and the target."""

_STATE_NAMES = {
    State.NEW: "new needs-translation",
    State.MACHINE: "machine",
    State.NEEDS_REVIEW: "needs-review needs-review-translation needs-review-adaptation needs-review-l10n "
    "needs-adaptation needs-l10n initial xindaya:needs-review",
    State.TRANSLATED: "translated confirmed checked done ok 已翻译 已翻譯 已确认 已確認",
    State.APPROVED: "approved final signed-off reviewed 已批准 已审核 已審核",
}
STATES = {name: state for state, names in _STATE_NAMES.items() for name in names.split()}
"""Every name of a state: those of XLIFF 1.2 and 2, our own, and what a reviewer may type."""

# A checksum is the version, the state that the row was written with, and a hash of its target. With its
# letters and hyphens, no spreadsheet takes it for a number or a date.
_CHECKSUM = re.compile(r"v(\d{1,4})-([a-z])-[0-9a-f]{10}")
_LETTERS = dict(zip(State, "emnta", strict=True))
_WRITTEN_STATES = {letter: state for state, letter in _LETTERS.items()}
_ROW_KEY = re.compile(r"(?:(.*)::)?(.*)@(\d{1,9})", re.DOTALL)
_TAG = re.compile(r"\b(\d{1,9})-(\d{1,9})>(\d{1,9})-(\d{1,9})\b")
_WARNING = re.compile(r"(?:\A|(?<=[.!?'\"] ))\[([\w-]+)\] ")


class ReviewRow(NamedTuple):
    """One sentence of a review, ready to be written."""

    source: str
    target: str
    place: str
    warnings: str
    matches: str
    key: str
    context: str
    state: State
    tags: tuple[Link, ...]
    """The span of each inline tag in the source, with its span in the target."""

    @property
    def checksum(self) -> str:
        return _checksum(self.target, self.state)

    def cells(self) -> list[str]:
        """Return the row of a table. The tags' offsets share a cell with the checksum that guards them."""
        offsets = ("{}-{}>{}-{}".format(*source, *target) for source, target in self.tags)
        return [*map(str, self[:-1]), " ".join([self.checksum, *offsets])]


class Metadata(NamedTuple):
    """What a file records about a pair. The defaults are those of a person's translation with no context."""

    key: str = ""
    """The key of the text unit."""
    context: str = ""
    """A `msgctxt`, a `resname` or a note, one on each line."""
    state: State = State.TRANSLATED
    is_human: bool = True
    """Whether it ranks as a person's work among the pairs of a memory."""
    file: str = ""
    """The unit's file, in the review of a folder."""
    sentence: int = 0
    """The number of the sentence in its unit, from 1. Only the row of a review has one."""
    place: str = ""
    """Where the unit was when the review was written."""
    checksum: str = ""
    is_edited: bool = False
    """Whether a person changed or confirmed the row after the checksum was written."""
    tags: tuple[Link, ...] = ()
    warnings: str | None = None
    """The warnings of an unedited row, as `warnings_text` wrote them, or None if they are not known."""
    memory: str = ""
    """The name of the review that the row was read from."""


class MemoryPair(NamedTuple):
    """A pair of a translation memory, with what its file recorded about it."""

    source: str
    target: str
    metadata: Metadata


def row_key(file: str, key: str, sentence: int) -> str:
    """Return the key of a row: `verb|Open@1`, or in a folder `po/app.pot::verb|Open@1`."""
    return f"{file}::" * bool(file) + f"{key.replace(':', '%3A') if '::' in f':{key}' else key}@{sentence}"


def warnings_text(faults: Iterable[Fault]) -> str:
    """Join the messages of some warnings, each after its kind in brackets."""
    return " ".join(f"[{fault.kind}] {fault.message}" for fault in faults)


def parse_warnings(text: str) -> list[tuple[str, str]]:
    """Return the kind and the message of each warning that `warnings_text` joined."""
    pieces = _WARNING.split(text)
    return [(kind, message.strip()) for kind, message in zip(pieces[1::2], pieces[2::2], strict=True)]


def has_checksum(text: str) -> bool:
    """Tell whether a cell or an XLIFF id holds the checksum of a review."""
    return bool(_CHECKSUM.search(text))


def row_metadata(target: str, cells: Mapping[str, str], origin: str) -> Metadata:
    """Read what a row says of its target. `cells` has any of `COLUMNS`, and `origin` begins an error."""
    stamp = _CHECKSUM.search(cells.get("checksum", ""))
    if stamp and int(stamp[1]) > FORMAT_VERSION:
        raise InputError(
            f"{origin}: this review has format version {stamp[1]}, and this Xindaya reads up to "
            f"{FORMAT_VERSION}. Upgrade Xindaya."
        )
    marked = STATES.get("-".join(cells.get("state", "").lower().replace("_", " ").split()))
    written = _WRITTEN_STATES.get(stamp[2]) if stamp else None
    is_same_text = bool(stamp and written and stamp[0] == _checksum(target, written))
    if not target.strip():
        state = State.NEW
    elif written and is_same_text:
        state = marked if marked in CONFIRMED else written
    elif not stamp and marked in (State.MACHINE, State.NEEDS_REVIEW):
        # With no checksum, nothing shows whether a person has been at work on it.
        state = State.NEEDS_REVIEW
    else:
        state = marked if marked in CONFIRMED and marked != written else State.TRANSLATED
    key = cells.get("key", "").strip()
    file, key, sentence = parts.groups("") if (parts := _ROW_KEY.fullmatch(key)) else ("", key, "0")
    offsets = [list(map(int, tag)) for tag in _TAG.findall(cells["checksum"])] if is_same_text else []
    return Metadata(
        key=key.replace("%3A", ":") if parts else key,
        context=cells.get("context", "").strip(),
        state=state,
        is_human=state in CONFIRMED,
        file=file,
        sentence=int(sentence),
        place=cells.get("where", "").strip().removeprefix(f"{file}, "),
        checksum=stamp[0] if stamp else "",
        is_edited=bool(stamp) and state in CONFIRMED and not (is_same_text and state == written),
        tags=tuple(Link(Span(*tag[:2]), Span(*tag[2:])) for tag in offsets),
        warnings=cells.get("warnings") if is_same_text else None,
    )


def _checksum(target: str, state: State) -> str:
    """Hash a target, but for what programs change unasked: white space, and a formula's apostrophe."""
    text = " ".join(unicodedata.normalize("NFC", target).split()).lstrip("'")
    return f"v{FORMAT_VERSION}-{_LETTERS[state]}-{text_key(text)}"
