"""Shorten a user's text, so that a message can quote it."""


def excerpt(text: str, longest: int) -> str:
    """Return the first characters of a text, with an ellipsis if it has more."""
    return text[:longest] + "…" * (len(text) > longest)


def printable(text: str) -> str:
    """Return a text on one line, with a space for each character that a terminal would obey."""
    return "".join(one if one.isprintable() else " " for one in text)
