"""Read a limit on a translation's length from a note to translators, and check a translation against it."""

import re
from collections.abc import Iterable, Iterator

from xindaya.core.types import NOWHERE, Fault
from xindaya.text.protected import TAG

_DIGIT = re.compile(r"\d")
_UNIT = r" ?(?:char(?:acter)?s?\b|letters\b|个?字符?|個?字元?)"
_LIMIT = re.compile(
    # Android's [CHAR LIMIT=20], Weblate's max-length:20 and Microsoft's {MaxLength=20}.
    r"(?:\bchar(?:acter)?[ _-]?limit|\bmax(?:imum)?\.?[ _-]?(?:len(?:gth)?|char(?:acter)?s?))"
    r"(?: is| of)? ?[=:]? ?(\d{1,6})\b(?! ?(?:px|pixels|bytes|words|lines))"
    r"|(?:\bmax(?:imum)?\.?(?: of)?|\bat most|\bup to|\blimit(?:ed)?(?: is| of| to)?"
    r"|\bnot? (?:be )?(?:more|longer) than|\bnot exceed|\bwithin|<=|≤"
    rf"|最多|最长|最長|不(?:能|得)?超[过過]|限)[ :：]{{0,2}}(\d{{1,6}}){_UNIT}"
    rf"|(?<!\d)(\d{{1,6}})-?{_UNIT} ?(?:max|limit|or (?:less|fewer)|at most|以[内內])"
    rf"|\b(?:under|(?:less|fewer|shorter) than) (?P<below>\d{{1,6}}){_UNIT}",
    re.IGNORECASE,
)


def limit_in(note: str) -> int | None:
    """Return the most characters that a note allows, if it says so, as in "max 20 characters"."""
    found = _LIMIT.search(note) if _DIGIT.search(note) else None
    return int(found[found.lastindex or 0]) - bool(found["below"]) if found else None


def limit_faults(texts: Iterable[str], limit: int) -> Iterator[Fault]:
    """Warn if the longest wording of a translation has more characters than its limit. Tags take no room."""
    if (length := max((len(TAG.sub("", text)) for text in texts), default=0)) > limit:
        message = f"The translation has {length} characters, over its limit of {limit}. Shorten it."
        yield Fault("limit", message, NOWHERE)
