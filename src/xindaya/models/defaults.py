"""Fetch the model that `fast`, `best` or no name at all stands for, and say which it is and why."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from xindaya.core.errors import ModelError, UnreachableError
from xindaya.core.home import home
from xindaya.core.languages import base, describe
from xindaya.core.pairs import TRAINING_HINT
from xindaya.core.progress import log
from xindaya.models import catalogue, gguf
from xindaya.models.catalogue import BEST, FAST, ROLES, Role
from xindaya.models.consent import ASK
from xindaya.models.listing import ModelInfo, built_in_rules, list_models
from xindaya.models.selection import (
    candidates,
    default_among,
    fits_memory,
    is_eligible,
    memory_needed,
    preferred,
    serves,
)
from xindaya.models.verdicts import FAILED

Fetch = Callable[[str], ModelInfo]
"""A function that installs a model of the catalogue, given its name."""

_MOST_MEGABYTES_UNASKED = 1000
_LANGUAGES_SHOWN = 12


def model_for_role(role: Role, source: str | None, target: str | None, fetch: Fetch) -> ModelInfo:
    """Return the model that `fast` or `best` stands for, which is fetched if none is installed."""
    if not (models := candidates(role, source, target)):
        raise _no_candidate(role, source, target)
    model = next(filter(is_eligible, models), None)
    if model and model.path:
        log.info("Using %s as `%s`.", model.name, role)
        return model
    try:
        return _first_usable(models, fetch)
    except ModelError as error:
        if role == FAST and (best := _best_on_modelscope(error, source, target)):
            raise type(error)(f"{_modelscope_advice(best, source, target)} {error}") from error
        raise


def default_model(source: str, target: str, fetch: Fetch, *, is_fetch_asked_for: bool = False) -> ModelInfo:
    """Return the model for a pair where none is named: an installed one, or else `fast`.

    For a user who has asked only for a translation, no large model is fetched without their consent, a hub
    that has just failed is left alone, and the built-in rules are the last resort.
    """
    rules = built_in_rules()
    model = default_among(list_models(), source, target)
    if model and model != rules:
        log.info("Using %s: it is installed, and translates %s to %s.", model.name, source, target)
    else:
        try:
            model = _fetched_default(source, target, fetch, is_fetch_asked_for)
        except ModelError as error:
            if is_fetch_asked_for or not serves(rules, source, target):
                raise
            again = f" To try again, run `{_get_command(None, source, target)}`."
            log.warning(
                "This is a rough translation by the built-in rules, since no better model could be had. %s%s",
                error,
                "" if f"xindaya models get {BEST}" in str(error) else again,
            )
            return rules
    if model.role == FAST:
        _mention_best_once(source, target)
    return model


def _fetched_default(source: str, target: str, fetch: Fetch, is_asked_for: bool) -> ModelInfo:
    """Fetch `fast`. Where that is large, or only ModelScope answers, offer `best`."""
    if base(source) == base(target):
        raise _no_model(source, target)
    models = candidates(FAST, source, target)
    if not is_asked_for:
        models = [model for model in models if model.megabytes <= _MOST_MEGABYTES_UNASKED]
    if not models:
        return _large_model(source, target, fetch, is_asked_for)
    try:
        if not is_asked_for and any(map(is_eligible, models)):
            from xindaya.models.download import raise_recent_failure

            raise_recent_failure()
        return _first_usable(models, fetch)
    except ModelError as error:
        if not (best := _best_on_modelscope(error, source, target)):
            raise
        if not ASK.get()(
            f"Hugging Face cannot be reached, but ModelScope has {_described(best)}. Download it?"
        ):
            raise type(error)(f"{_modelscope_advice(best, source, target)} {error}") from error
    return model_for_role(BEST, source, target, fetch)


def _large_model(source: str, target: str, fetch: Fetch, is_asked_for: bool) -> ModelInfo:
    """Offer the models for a pair that no small one translates."""
    offers = [(role, model) for role in ROLES if (model := preferred(role, source, target))]
    if not offers:
        if unusable := [*candidates(BEST, source, target), *candidates(FAST, source, target)]:
            return _first_usable(unusable, fetch)
        raise _no_model(source, target)
    role, model = offers[0]
    lack = f"No small model translates {_pair(source, target)}."
    if is_asked_for or ASK.get()(f"{lack} Download {_described(model)}?"):
        return model_for_role(role, source, target, fetch)
    ways = (f"`{_get_command(role, source, target)}` for {_described(model)}" for role, model in offers)
    raise ModelError(f"{lack} Run {', or '.join(ways)}.")


def _first_usable(models: Sequence[ModelInfo], fetch: Fetch) -> ModelInfo:
    """Install the first model that can be had and passes its self-check.

    A fault that may pass ends the search. Otherwise a worse model would arrive, and stay the default.
    """
    reasons: dict[str, list[str]] = {}
    last_error = None
    for model in models:
        if is_eligible(model):
            log.info("Fetching %s.", _described(model))
            try:
                model = fetch(model.name)
            except UnreachableError:
                raise
            except ModelError as error:
                last_error = error
                reasons.setdefault(str(error).removeprefix(f"{model.name}: "), []).append(model.name)
                continue
            if is_eligible(model):
                for sentence in _by_reason(reasons):
                    log.info("Skipping %s", sentence)
                log.info("Using %s: it is the first candidate that could be had.", model.name)
                return model
        reasons.setdefault(_why_not(model), []).append(model.name)
    smaller = ["The model `fast` is smaller."] * (models[0].role == BEST and not last_error)
    raise ModelError(" ".join([*_by_reason(reasons), *smaller])) from last_error


def _by_reason(reasons: Mapping[str, Sequence[str]]) -> list[str]:
    """Give each reason once, after the models that it holds for."""
    return [f"{', '.join(names)}: {reason}" for reason, names in reasons.items()]


def _why_not(model: ModelInfo) -> str:
    if model.self_check == FAILED:
        return "It failed its self-check, which `xindaya models check` repeats."
    if not fits_memory(model.name):
        return gguf.too_large("It", memory_needed(model.name) or 0)
    return "Its licence is non-commercial, so it is used only by name."


def _best_on_modelscope(error: ModelError, source: str | None, target: str | None) -> ModelInfo | None:
    """Return `best`, if Hugging Face is shut to this network and ModelScope has it.

    A hub that is only busy or failing will soon have `fast` again, so nothing is offered in its place.
    """
    from xindaya.models.download import Cause, cause_of, is_blocked, is_on_modelscope

    if not (is_blocked(error) or cause_of(error) is Cause.REFUSED):
        return None
    best = preferred(BEST, source, target)
    entry = catalogue.find_entry(best.name) if best and not best.path else None
    if entry and entry.gguf and entry.modelscope and is_on_modelscope(entry.modelscope, entry.gguf.file):
        return best
    return None


def _modelscope_advice(best: ModelInfo, source: str | None, target: str | None) -> str:
    command = _get_command(BEST, source, target)
    return f"Only ModelScope answers: run `{command}` to get {_described(best)} from it."


def _mention_best_once(source: str, target: str) -> None:
    """Say how to get `best`, unless that has been said to this user, or they would not see it now."""
    note = home() / "notices" / BEST
    if note.exists() or not log.isEnabledFor(logging.INFO):
        return
    best = preferred(BEST, source, target)
    if best and not best.path:
        # Where no note can be kept, silence is better than the same advice from every command.
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch(exist_ok=False)
            command = _get_command(BEST, source, target)
            log.info(
                "For better but slower translations, run `%s`: it installs %s.", command, _described(best)
            )


def _get_command(role: Role | None, source: str | None, target: str | None) -> str:
    """Return the shortest command that installs a role's model for a pair, or with no role, the default."""
    if role == BEST and preferred(BEST) == preferred(BEST, source, target):
        return "xindaya models get best"
    if role:
        return f"xindaya models get {role} --from {source} --to {target}"
    return f"xindaya models get --from {source} --to {target}"


def _described(model: ModelInfo) -> str:
    size = f"{model.megabytes / 1000:.1f} GB" if model.megabytes >= 1000 else f"{model.megabytes} MB"
    return f"{model.name} ({size}, {model.licence}{'' if model.tested else ', untested'})"


def _pair(source: str | None, target: str | None) -> str:
    if source and target:
        return f"{describe(source)} to {describe(target)}"
    return f"from {describe(source)}" if source else f"into {describe(target or '')}"


def _no_candidate(role: Role, source: str | None, target: str | None) -> ModelError:
    other: Role = FAST if role == BEST else BEST
    if source and target and not candidates(other, source, target):
        return _no_model(source, target)
    remedy = f'Give `model="{other}"`.' if candidates(other, source, target) else TRAINING_HINT
    return ModelError(f"No model that `{role}` stands for translates {_pair(source, target)}. {remedy}")


def _no_model(source: str, target: str) -> ModelError:
    pair = _pair(source, target)
    if base(source) == base(target):
        return ModelError(
            f"No model translates {pair}, which are one language. Check `source=` and `target=`."
            + (" To change only the script, use OpenCC." if base(source) == "zh" else "")
        )

    def show(tags: Iterable[str]) -> str:
        tags = list(dict.fromkeys(tags))
        rest = f" and {len(tags) - _LANGUAGES_SHOWN} more" if len(tags) > _LANGUAGES_SHOWN else ""
        return (", ".join(tags[:_LANGUAGES_SHOWN]) or "no language") + rest

    targets = (tag for model in list_models(source=source) for tag in model.targets if tag != source)
    sources = (tag for model in list_models(target=target) for tag in model.sources if tag != target)
    return ModelError(
        f"No model translates {pair}. There are models from {source} to {show(targets)}, and to {target} "
        f"from {show(sources)}; `xindaya models list` shows them. {TRAINING_HINT}"
    )
