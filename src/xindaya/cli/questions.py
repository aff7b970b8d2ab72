"""Ask the user a question, if they are at a terminal."""

import logging
import sys

from xindaya.core.progress import bars_hidden, log

_YES = ("y", "yes", "是", "好")


def ask_at_terminal(question: str) -> bool:
    """Return whether the user answers yes. A pipe, a log file and --quiet get no question, and mean no."""
    if not (sys.stdin.isatty() and sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        return False
    with bars_hidden():
        print(question, "[y/N]", end=" ", file=sys.stderr, flush=True)
        answer = sys.stdin.buffer.readline().decode(sys.stdin.encoding, errors="replace")
    return answer.strip().lower() in _YES
