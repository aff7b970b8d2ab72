"""The names of the engines that can be trained, and the type of their settings. Nothing heavy is imported."""

import os
from collections.abc import Mapping
from typing import Any, Literal, get_args

from xindaya.core.errors import UsageError

EngineName = Literal["auto", "word", "phrase", "rnn", "conv", "transformer"]
Config = str | os.PathLike[str] | Mapping[str, Any]
"""A TOML file, or what it would hold."""


def check_engine(engine: str, *, has_base: bool) -> None:
    """Raise a UsageError for an unknown engine, or for an engine that is named beside a base."""
    if engine not in get_args(EngineName):
        raise UsageError(f"Unknown engine {engine!r}. Choose among {', '.join(get_args(EngineName))}.")
    if has_base and engine != "auto":
        raise UsageError("A fine-tuned model has the engine of its `base=`. Leave out `engine=`.")
