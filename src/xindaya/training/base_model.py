"""Find the base model of a fine-tuning job, and check that it suits the corpus. Nothing heavy is imported."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from xindaya.core import languages
from xindaya.core.errors import InputError, ModelError, UsageError
from xindaya.core.languages import closest, describe
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import HasLanguages, served_pair, show_pairs
from xindaya.engines.llm.remote.names import is_llm
from xindaya.engines.neural.settings import KIND, PYTORCH_KIND, Settings, loading
from xindaya.models import catalogue, gguf, names, store
from xindaya.models.loading import locate
from xindaya.models.opening import kind_of
from xindaya.text.detection import detect_language
from xindaya.training import data
from xindaya.training.interface import Inputs

_PAIRS_SAMPLED, _LONGEST_SAMPLED = 100, 100


class BaseModel(NamedTuple):
    """The model that is to be fine-tuned."""

    folder: Path
    manifest: Manifest
    settings: Settings
    languages: tuple[str, str]
    """The corpus's source and target, as the base spells them."""


def base_languages(base: str, source: str | None, target: str | None) -> tuple[str | None, str | None]:
    """Return the source and the target, with any filled in that the base leaves no choice about."""
    if source and target:
        return source, target
    _, manifest = _located(base, source, target)

    def only(tags: Iterable[str], other: str | None) -> str | None:
        left = [tag for tag in tags if not other or not closest(other, [tag])]
        return left[0] if len(left) == 1 else None

    source = source or only(manifest.sources, target)
    return source, target or only(manifest.targets, source)


def open_base(base: str, inputs: Inputs) -> BaseModel:
    """Find or fetch a base, and raise an error if it cannot learn from these inputs."""
    source, target = inputs.source, inputs.target
    for name, pairs in (("corpus", inputs.pairs), ("dev set", inputs.dev)):
        _require_direction(name, pairs, source, target)
    entry, is_here = catalogue.find_entry(base), store.is_installed(base) or Path(base).exists()
    if entry and entry.sources and not is_here:
        # It need not be downloaded to be refused.
        _own_pair(entry, source, target)
    folder, manifest = _located(base, source, target)
    pair = _own_pair(manifest, source, target)
    manifest.check(folder)
    with loading(folder):
        settings = Settings.of(manifest)
    if settings.tokenized and not inputs.tokenized:
        raise UsageError(
            f"{manifest.name} learnt from tokenised text. Give it such text, with `tokenized=True`."
        )
    return BaseModel(folder, manifest, settings, pair)


def _located(base: str, source: str | None, target: str | None) -> tuple[Path, Manifest]:
    if is_llm(base):
        raise UsageError(
            f"{base} runs on its own server, so Xindaya cannot tune it. Translate with your pairs as a "
            "`memory=`, which it is shown as examples, or name a neural model."
        )
    if names.names_gguf(base) or kind_of(folder := locate(base, source, target)) == gguf.KIND:
        raise UsageError(
            f"{base} is a GGUF model, which Xindaya cannot fine-tune. Translate with your pairs as a "
            '`memory=`, which it is shown as examples, or give `base="fast"`.'
        )
    manifest = Manifest.read(folder)
    manifest = replace(manifest, name=folder.name) if store.is_installed(base) else manifest
    if manifest.kind not in (KIND, PYTORCH_KIND):
        raise UsageError(
            f"{manifest.name} is a {manifest.kind} model, and only a neural one can be fine-tuned. Leave out "
            "`base=` and train on the old corpus and the new together, or translate with a `memory=`."
        )
    return folder, manifest


def _own_pair(model: HasLanguages, source: str, target: str) -> tuple[str, str]:
    if pair := served_pair(model, source, target):
        return pair
    remedy = (
        f'To tune that direction, give `source="{target}"` `target="{source}"`.'
        if served_pair(model, target, source)
        else f"Choose a base from `xindaya models list --from {source} --to {target}`, or leave out `base=`."
    )
    raise ModelError(
        f"{model.name} does not translate {describe(source)} to {describe(target)}, but "
        f"{show_pairs(model)}. {remedy}"
    )


def _require_direction(name: str, pairs: data.Pairs, source: str, target: str) -> None:
    """Raise an InputError if the two sides of some pairs are swapped."""
    sample = islice(pairs, 0, None, len(pairs) // _PAIRS_SAMPLED + 1)
    sides = ("\n".join(text[:_LONGEST_SAMPLED] for text in side) for side in zip(*sample, strict=True))
    found = [languages.base(detect_language(side, [source, target]) or "") for side in sides]
    if found == [languages.base(target), languages.base(source)] and found[0] != found[1]:
        raise InputError(
            f"The {name} is in the wrong direction: its source side is {describe(target)}, and its target "
            f"side {describe(source)}. Swap its columns or its files, or check `source=` and `target=`."
        )
