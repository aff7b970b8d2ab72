"""Ask the user before a large download. Only the command can, and only at a terminal."""

from collections.abc import Callable
from contextvars import ContextVar

ASK: ContextVar[Callable[[str], bool]] = ContextVar("ask", default=lambda question: False)
"""The function that puts a question to the user, and returns whether they agree."""
