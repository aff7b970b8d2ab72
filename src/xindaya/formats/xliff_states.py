"""Read and set the state of an XLIFF segment, as versions 1.2 and 2, Trados and memoQ each record it."""

from xindaya.core.units import CONFIRMED, State
from xindaya.formats.review import STATES
from xindaya.formats.xml import Element

TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
MEMOQ = "{MQXliff}"
_STATUS = f"{MEMOQ}status"
# Trados's other levels are Draft, RejectedTranslation and RejectedSignOff.
_TRADOS_STATES = {
    "Translated": State.TRANSLATED,
    "ApprovedTranslation": State.APPROVED,
    "ApprovedSignOff": State.APPROVED,
}
# memoQ's others include PartiallyEdited, PreTranslated, MachineTranslated and Rejected.
_MEMOQ_STATES = {
    "NotStarted": State.NEW,
    "ManuallyConfirmed": State.TRANSLATED,
    "Reviewer1Confirmed": State.APPROVED,
    "Proofread": State.APPROVED,
}
# These describe a memory's match, which a new text is not.
_TRADOS_MATCH = ("percent", "struct-match", "text-match", "origin-system")
_LOCKED = ("true", "locked", "yes", "1")


def trados_definitions(segment: Element) -> dict[str, Element]:
    """Return the <sdl:seg> of each sentence of a <trans-unit>, by the `mid` of its mark."""
    definitions = (
        one for holder in segment.iterchildren("{*}seg-defs") for one in holder.iterchildren("{*}seg")
    )
    # Trados calls the first half of a split segment "1 a", and its mark "1_x0020_a".
    return {one.get("id", "").replace(" ", "_x0020_"): one for one in definitions}


def is_locked(segment: Element, definition: Element | None = None) -> bool:
    """Tell whether a segment is locked, as by memoQ and Phrase, or a sentence of it, as by Trados."""
    if definition is not None and definition.get("locked", "").lower() in _LOCKED:
        return True
    return any(
        str(value).lower() in _LOCKED for name, value in segment.items() if str(name).endswith("}locked")
    )


def tool_state(segment: Element, definition: Element | None) -> State | None:
    """Return the state that Trados or memoQ gives a sentence, or None in any other file."""
    if definition is not None:
        level = definition.get("conf")
        if level in (None, "Unspecified") or (level == "Draft" and definition.get("origin") == "source"):
            return State.NEW
        return _TRADOS_STATES.get(level or "", State.NEEDS_REVIEW)
    status = segment.get(_STATUS)
    return None if status is None else _MEMOQ_STATES.get(status, State.NEEDS_REVIEW)


def state_name(segment: Element, target: Element | None) -> str:
    """Return a segment's state, which version 1.2 puts on the target and version 2 on the segment."""
    if segment.get("approved") == "yes":
        return "approved"
    state = ("" if target is None else target.get("state")) or segment.get("state", "")
    return detail if state == "translated" and (detail := segment.get("subState", "")) in STATES else state


def state_of(segment: Element, target: Element | None, definition: Element | None = None) -> State:
    """Return the state of a sentence that has a translation. With none in the file, it is a person's."""
    return tool_state(segment, definition) or STATES.get(state_name(segment, target), State.TRANSLATED)


def set_state(segment: Element, target: Element, definition: Element | None, state: State) -> None:
    """Mark a sentence that has a new text or a new state. MACHINE also says where the text came from."""
    # A text with no words is NEW, and no person wrote it either.
    is_machine, is_confirmed = state in (State.NEW, State.MACHINE), state in CONFIRMED
    if definition is not None:
        level = {State.TRANSLATED: "Translated", State.APPROVED: "ApprovedTranslation"}.get(state, "Draft")
        if is_machine:
            _update(definition, **dict.fromkeys(_TRADOS_MATCH))
            definition.attrib.update({"conf": level, "origin": "mt", "origin-system": "Xindaya"})
        else:
            definition.attrib.update({"conf": level, "origin": definition.get("origin", "interactive")})
    elif segment.get(_STATUS) is not None:
        names = {State.TRANSLATED: "ManuallyConfirmed", State.APPROVED: "Proofread"}
        segment.set(_STATUS, "MachineTranslated" if is_machine else names.get(state, "PartiallyEdited"))
        if is_machine:
            segment.attrib.pop(f"{MEMOQ}percent", "")
    elif segment.tag.endswith("segment"):
        # The next state, "reviewed", is a person's to give.
        name = "reviewed" if state == State.APPROVED else "translated"
        _update(segment, state=name, subState=None if is_confirmed else "xindaya:needs-review")
    else:
        name = {State.TRANSLATED: "translated", State.APPROVED: "signed-off"}.get(
            state, "needs-review-translation"
        )
        _update(target, state=name, **{"state-qualifier": "mt-suggestion" if is_machine else None})
        if segment.get("approved") == "yes" and state != State.APPROVED:
            segment.set("approved", "no")


def clear_state(segment: Element, definition: Element | None) -> None:
    """Mark a sentence as one that has no translation."""
    if definition is not None:
        _update(definition, conf=None, origin=None, **dict.fromkeys(_TRADOS_MATCH))
    elif segment.get(_STATUS) is not None:
        segment.set(_STATUS, "NotStarted")
    _update(segment, approved=None, state=None, subState=None)


def _update(element: Element, **attributes: str | None) -> None:
    for name, value in attributes.items():
        if value is None:
            element.attrib.pop(name, "")
        else:
            element.set(name, value)
