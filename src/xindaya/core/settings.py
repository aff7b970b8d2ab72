"""Read JSON or TOML settings into a frozen dataclass, with every key and type checked."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

Settings = TypeVar("Settings")
_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def parse_settings(kind: type[Settings], given: object) -> Settings:
    """Build a dataclass from a table, or raise a ValueError that names the key at fault."""
    assert is_dataclass(kind)
    if not isinstance(given, Mapping):
        raise ValueError(f"{given!r} is not a table of settings")
    hints = get_type_hints(kind)
    for key in given:
        if key not in hints:
            nearest = difflib.get_close_matches(str(key), hints, n=1)
            hint = f"did you mean {nearest[0]}?" if nearest else f"the settings are {', '.join(hints)}"
            raise ValueError(f"there is no setting {key!r} ({hint})")
    for field in fields(kind):
        if field.name not in given and field.default is field.default_factory is MISSING:
            raise ValueError(f"{field.name} is missing")
    return kind(**{key: _parse(key, hints[key], value) for key, value in given.items()})


def check_range(settings: object, **ranges: tuple[float, float]) -> None:
    """Raise a ValueError unless each named setting lies within its least and greatest value."""
    for key, (least, most) in ranges.items():
        if not least <= (value := getattr(settings, key)) <= most:
            raise ValueError(f"{key} must be from {least:,} to {most:,}, not {value}")


def _parse(key: str, hint: Any, value: object) -> object:
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(hint, type) and is_dataclass(hint):
        return parse_settings(hint, value)
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_parse(key, arguments[0], item) for item in value)
    if origin is Mapping and isinstance(value, Mapping):
        return {str(name): _parse(f"{key}.{name}", arguments[1], item) for name, item in value.items()}
    if origin is Literal and value in arguments:
        return value
    if hint is float and isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) < 1e30 and math.isfinite(value):
            return float(value)
    elif type(value) is hint:
        return value
    wanted = " or ".join(arguments) if origin is Literal else "a list" if origin is tuple else "a table"
    raise ValueError(f"{key} must be {_NAMES.get(hint, wanted)}, not {value!r}")
