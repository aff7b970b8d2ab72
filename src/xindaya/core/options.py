"""How a message names an option, and how a front end spells it in its own way.

A message names an option as the Python API does, in backticks: `source=` for the option itself, and
`overwrite=True` or `format="text"` for the option with a value. A plain string survives being nested in
another message, logged, or sent from another process. The command then writes --from, and the server writes
the field of the protocol that was called.
"""

import re
from collections.abc import Callable

OPTION = re.compile(r"`(?P<keyword>[a-z][a-z_]*)=(?P<value>[^`\n]*)`")
QUOTATION = re.compile(r"""(?<!\w)'(?:[^'\\\n]|\\.)*'(?!\w)|"[^"\n]*"|“[^“”\n]*”""")
"""What a message quotes is the user's own text, in which nothing is an option."""
_OPTION_OR_QUOTATION = re.compile(f"{OPTION.pattern}|{QUOTATION.pattern}")


def respell(message: str, spell: Callable[[str, str], str]) -> str:
    """Return the message with each option replaced by `spell(keyword, value)`, and its quotations unchanged.

    The value is as Python writes it, such as `True` or `"text"`, and is empty if the message gives none.
    """
    return _OPTION_OR_QUOTATION.sub(
        lambda found: spell(found["keyword"], found["value"]) if found["keyword"] else found[0], message
    )
