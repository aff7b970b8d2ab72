"""Find which language pairs a model serves, and explain why when none fits."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.languages import closest, describe, parse_language

TRAINING_HINT = (
    "For another pair, train a model on your own bilingual text: `xindaya train CORPUS -o DIR` "
    "(see docs/training.md)."
)
_LANGUAGES_SHOWN = 6


class HasLanguages(Protocol):
    """A model or an engine, as far as its name and its languages go."""

    @property
    def name(self) -> str: ...
    @property
    def sources(self) -> Sequence[str]: ...
    @property
    def targets(self) -> Sequence[str]: ...


def served_pair(model: HasLanguages, source: str, target: str) -> tuple[str, str] | None:
    """Return the model's own spelling of a pair, or None if it cannot translate it."""
    own_source, own_target = closest(source, model.sources), closest(target, model.targets)
    if own_source is None or own_target is None or own_source == own_target:
        return None
    return own_source, own_target


def require_pair(model: HasLanguages, source: str, target: str) -> tuple[str, str]:
    """Return the model's own spelling of a pair, or raise a ModelError that lists its pairs."""
    pair = served_pair(model, source, target)
    if pair is None:
        raise ModelError(
            f"{model.name} does not translate {describe(source)} to {describe(target)}. "
            f"It translates {show_pairs(model)}. Leave out `model=` to use any model that does. "
            f"{TRAINING_HINT}"
        )
    return pair


def complete_pair(model: HasLanguages, source: str | None, target: str | None) -> tuple[str | None, str]:
    """Check a pair, and fill in what the model leaves no choice about. A source of None is to be detected."""
    if source is None and len(model.sources) == len(model.targets) == 1:
        source = model.sources[0]
    if target is None:
        targets = [tag for tag in model.targets if source is None or not closest(source, [tag])]
        if len(targets) != 1:
            raise UsageError(
                f"{model.name} translates {show_pairs(model)}. Choose the target with `target=`."
            )
        target = targets[0]
    if source or not closest(target, model.targets):
        require_pair(model, source or model.sources[0], target)
    return source, target


def with_defaults(
    own: tuple[str, str] | None, source: str | None, target: str | None
) -> tuple[str | None, str | None]:
    """Fill in a model's own pair if no target is given, unless the source given is that pair's target."""
    if own is None or target or (source and closest(parse_language(source), own[1:])):
        return source, target
    return source or own[0], own[1]


def show_pairs(model: HasLanguages) -> str:
    """Return a model's pairs as messages show them: `en -> de, fr, ro`."""
    return f"{_show(model.sources)} -> {_show(model.targets)}"


def _show(tags: Iterable[str]) -> str:
    tags = list(tags)
    return ", ".join(tags) if len(tags) <= _LANGUAGES_SHOWN else f"{len(tags)} languages"
