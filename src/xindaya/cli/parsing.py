"""Refuse an option that takes one value and is given twice, where the parser would keep only the last."""

from collections import Counter
from collections.abc import Callable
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
                flag = option.opts[0]
                raise UsageError(
                    f"{flag} is given {times} times, but takes one value. Give it once, and run the command "
                    "again for each of the others."
                )
        return super().parse_args(ctx, args)


def _names_one_thing(option: TyperOption) -> bool:
    """A later number only overrules a setting, as scripts often have it do, and drops no work."""
    return not (option.multiple or option.is_flag or option.metavar in _NUMBERS)


class Typer(typer.Typer):
    """A group whose commands all refuse such options."""

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Any], Any]:
        return super().command(name, cls=_Command, **settings)
