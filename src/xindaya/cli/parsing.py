"""Parse the command line more strictly than Typer, which keeps only the last of a repeated option."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from xindaya.core.errors import UsageError

_NUMBERS = ("N", "P", "X")
"""What the help calls the value of an option that takes a number."""


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and _names_one_thing(option):
                raise UsageError(
                    f"{option.opts[0]} is given {times} times, but takes one value. Give it once, and run "
                    "the command again for each of the others."
                )
        return super().parse_args(ctx, args)


def _names_one_thing(option: TyperOption) -> bool:
    """Tell whether to repeat an option would drop work. A later number only overrules a setting."""
    return not (option.multiple or option.is_flag or option.metavar in _NUMBERS)


class Typer(typer.Typer):
    """A group of commands, with plain help. Each of its commands refuses a repeated option."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(no_args_is_help=True, rich_markup_mode=None, **settings)

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Any], Any]:
        return super().command(name, cls=_Command, **settings)


def unless_dash(path: Path | None) -> Path | None:
    """Return an output's path, or None if it is `-`, which means standard output."""
    return None if str(path) == "-" else path
