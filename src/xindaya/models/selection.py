"""Choose a model for a language pair, and say which and why."""

from collections.abc import Callable, Iterable

from xindaya.core.errors import ModelError, UnreachableError
from xindaya.core.languages import base, describe
from xindaya.core.pairs import TRAINING_HINT, served_pair
from xindaya.core.progress import log
from xindaya.models import catalogue, store
from xindaya.models.listing import ModelInfo, built_in_rules, list_models

_LANGUAGES_SHOWN = 12


def choose_model(
    source: str, target: str, fetch: Callable[[str], ModelInfo], *, or_rules: bool = False
) -> ModelInfo:
    """Return an installed model for a pair, or else the first of the catalogue that `fetch` can install.

    With `or_rules`, the built-in rules are the last resort.
    """
    rules = built_in_rules()
    usable = (model for model in list_models() if model.path and model != rules and not model.by_name_only)
    if installed := [model for model in usable if served_pair(model, source, target)]:
        model = min(installed, key=lambda model: _is_tuned_on_another_pair(model, source, target))
        log.info("Using %s: it is installed, and translates %s to %s.", model.name, source, target)
        return model
    if not or_rules or not served_pair(rules, source, target):
        return _fetched(source, target, fetch, is_quiet=False)
    try:
        return _fetched(source, target, fetch, is_quiet=True)
    except ModelError:
        log.warning(
            "This is a rough translation by the built-in rules, since no better model could be fetched. "
            "For one, run `xindaya models get --from %s --to %s` when online, or `xindaya train`.",
            source,
            target,
        )
        return rules


def _is_tuned_on_another_pair(model: ModelInfo, source: str, target: str) -> bool:
    return store.read(model.name).tuned_pair not in (None, served_pair(model, source, target))


def _fetched(source: str, target: str, fetch: Callable[[str], ModelInfo], *, is_quiet: bool) -> ModelInfo:
    """Install the catalogue's first candidate that can be had. With `is_quiet`, only a download is logged."""
    inform, warn = (log.debug, log.debug) if is_quiet else (log.info, log.warning)
    pair = f"{describe(source)} to {describe(target)}"
    candidates = catalogue.candidates(source, target)
    if not candidates and base(source) == base(target):
        raise ModelError(
            f"No model translates {pair}, which are one language. Check `source=` and `target=`."
            + (" To change only the script, use OpenCC." if base(source) == "zh" else "")
        )
    if not candidates:
        raise ModelError(f"No model translates {pair}. {_pairs_near(source, target)} {TRAINING_HINT}")
    inform("No installed model translates %s, so the catalogue's are tried, best first.", pair)
    for entry in candidates:
        untested = "" if entry.tested else ", untested"
        inform("Fetching %s (%d MB, %s%s).", entry.name, entry.megabytes, entry.licence, untested)
        try:
            model = fetch(entry.name)
        except UnreachableError:
            raise
        except ModelError as error:
            warn("Skipping %s", error)
        else:
            terms = entry.licence + untested
            log.info("Using %s (%s): it is the first candidate that could be had.", entry.name, terms)
            return model
    raise ModelError(
        f"No model for {pair} could be fetched (tried {', '.join(entry.name for entry in candidates)}). "
        "Mend a cause above, or copy a model here and add it with `xindaya models import DIR`."
    )


def _pairs_near(source: str, target: str) -> str:
    def show(tags: Iterable[str]) -> str:
        tags = list(dict.fromkeys(tags))
        rest = f" and {len(tags) - _LANGUAGES_SHOWN} more" if len(tags) > _LANGUAGES_SHOWN else ""
        return (", ".join(tags[:_LANGUAGES_SHOWN]) or "no language") + rest

    targets = (tag for model in list_models(source=source) for tag in model.targets if tag != source)
    sources = (tag for model in list_models(target=target) for tag in model.sources if tag != target)
    return (
        f"There are models from {source} to {show(targets)}, and to {target} from {show(sources)}; "
        "`xindaya models list` shows them."
    )
