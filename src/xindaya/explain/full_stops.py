"""People leave out the full stop of a sentence that they type, so a comparison does not go by it."""

import regex

# Read from the end, so that a text full of stops costs no more than any other.
_ENDING = regex.compile(r"""(?r)(?P<stop>\p{Sentence_Terminal}*)(?P<closing>[\p{Pe}\p{Pf}"']*)\Z""")
_FULL_STOPS = (".", "。", "．", "।")


def with_stop_of(own: str, yours: str) -> str:
    """End the user's translation as the model's ends, unless it ends in a mark that says something else."""
    mine, theirs = _ENDING.search(own), _ENDING.search(yours)
    assert mine and theirs
    is_plain = theirs["stop"] in _FULL_STOPS and mine["stop"] in ("", *_FULL_STOPS)
    if not theirs.start() or (theirs["stop"] and not is_plain):
        return yours
    if not theirs["stop"] and not mine["closing"]:
        return yours + mine["stop"]
    return yours[: theirs.start()] + mine["stop"] + theirs["closing"]
