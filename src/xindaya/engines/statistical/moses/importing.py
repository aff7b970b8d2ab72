"""Make a model folder of a Moses system."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.engines.statistical.moses.configuration import (
    LANGUAGE_MODELS,
    PHRASE_TABLES,
    SIMPLE,
    Configuration,
    Feature,
)
from xindaya.engines.statistical.moses.tables import PhraseReader
from xindaya.engines.statistical.search.lattice import score_alone
from xindaya.engines.statistical.settings import (
    KIND,
    LEFT,
    MONOTONE,
    MOST_DISTORTION,
    ORIENTATIONS,
    RIGHT,
    SWAP,
    General,
    LanguageModelFeature,
    ReorderingFeature,
    Settings,
)
from xindaya.engines.statistical.system import TABLE_FILE, save_words
from xindaya.engines.statistical.table import MOST_ENTRIES, PhraseTable, best_of_each
from xindaya.formats.mapped import save_arrays
from xindaya.lm.model import open_ngrams
from xindaya.lm.storage import write_ngrams
from xindaya.lm.trie import MARKERS
from xindaya.text.detection import detect_language

_KINDS_OF_ORIENTATION: dict[str, list[tuple[int, ...]]] = {
    "msd": [(MONOTONE,), (SWAP,), (LEFT, RIGHT)],
    "mslr": [(MONOTONE,), (SWAP,), (LEFT,), (RIGHT,)],
    "monotonicity": [(MONOTONE,), (SWAP, LEFT, RIGHT)],
    "leftright": [(MONOTONE, RIGHT), (SWAP, LEFT)],
}
_UNKNOWN_PENALTY = 100
_GLOSS_PENALTY = 4
"""A dictionary's sense scores as an entry whose every probability is e to the minus this."""
_MOST_TRIED, _BEAM = 1000, 2000
_KEPT_FOR_EACH_TRIED = 5
"""The others serve in scoring a given translation."""
_WORDS_DETECTED = 2000


def import_moses(ini: Path, output: Path, name: str, source: str | None, target: str | None) -> None:
    """Fill `output`, which is empty. Languages that are not given are told from the words."""
    configuration = Configuration(ini)
    (table,), models = configuration.of_kind(*PHRASE_TABLES), configuration.of_kind(*LANGUAGE_MODELS)
    reorderings = configuration.of_kind("LexicalReordering")
    files = {feature.name: configuration.file_of(feature) for feature in (table, *models, *reorderings)}
    width = table.number("num-features", len(table.weights))
    weights, general = _weights(configuration, width)

    reader = PhraseReader(width)
    keys, target_keys, entries = reader.read(files[table.name])
    if not len(keys):
        raise ModelError(f"{files[table.name]} holds no phrases. Check that it is the phrase table.")
    language_models = [open_ngrams(files[model.name])[0] for model in models]
    for number, ngrams in enumerate(language_models):
        # An unknown word is copied, and a language model may know it.
        reader.target.of(" ".join(ngrams.words[len(MARKERS) :]))
        with (output / f"{number}.lm").open("wb") as stream:
            write_ngrams(ngrams, stream)
    source_words = Vocabulary(list(reader.source), np.bincount(reader.uses, minlength=len(reader.source)))
    target_words = Vocabulary(list(reader.target), np.bincount(entries.words, minlength=len(reader.target)))
    tokens = [ngrams.find(target_words.words) for ngrams in language_models]
    save_words(output, source_words, target_words, tokens)

    tried = min(table.number("table-limit", 20) or _MOST_TRIED, _MOST_TRIED)
    merits = entries.scores @ table.weights - weights.get(general.words, 0) * np.diff(entries.starts)
    for model, ngrams, own in zip(models, language_models, tokens, strict=True):
        merits += model.weights[0] * score_alone(ngrams.trie, entries.starts, own[entries.words])
    kept = best_of_each(keys, merits, min(_KEPT_FOR_EACH_TRIED * tried, MOST_ENTRIES))
    keys, target_keys, entries = keys[kept], target_keys[kept], entries.take(kept)
    columns = [
        reader.reordering(files[one.name], len(one.weights), keys, None if "f" in _type(one) else target_keys)
        for one in reorderings
    ]
    entries = entries._replace(reordering=np.hstack([entries.reordering, *columns]))
    save_arrays(output / TABLE_FILE, PhraseTable.of(keys, entries).arrays())

    try:
        settings = Settings(
            family="moses",
            table_features=tuple(_names(table)),
            reordering_features=tuple(
                feature for one in reorderings for feature in _reordering_features(one)
            ),
            language_models=tuple(
                LanguageModelFeature(name=model.name, file=f"{number}.lm")
                for number, model in enumerate(models)
            ),
            general_features=general,
            weights=weights,
            longest_phrase=reader.longest,
            distortion_limit=_distortion_limit(configuration),
            table_limit=tried,
            beam=_BEAM,
        )
    except ValueError as error:
        raise ModelError(f"{ini}: {error}. Give each feature a name of its own.") from error
    Manifest(
        name=name,
        kind=KIND,
        sources=(source or _language(source_words, "source", "--from"),),
        targets=(target or _language(target_words, "target", "--to"),),
        licence="unknown",
        settings=asdict(settings),
        provenance={"moses": ini.name},
    ).write(output)


def _names(feature: Feature) -> list[str]:
    count = len(feature.weights)
    return [f"{feature.name}[{column}]" for column in range(count)] if count > 1 else [feature.name]


def _weights(configuration: Configuration, width: int) -> tuple[dict[str, float], General]:
    weights: dict[str, float] = {}
    for feature in configuration.features:
        is_reordering = feature.kind == "LexicalReordering"
        count = (
            len(_orientations(feature)) if is_reordering else width if feature.kind in PHRASE_TABLES else 1
        )
        feature.check_weights(max(count, 1))
        weights |= dict(zip(_names(feature), feature.weights, strict=True))
    found = ([feature.name for feature in configuration.of_kind(kind)] for kind in SIMPLE)
    general = General(*(names[0] if names else usual for names, usual in zip(found, General(), strict=False)))
    weights[general.unknown] = _UNKNOWN_PENALTY * weights.get(general.unknown, 1)
    scale = sum(map(abs, configuration.of_kind(*PHRASE_TABLES)[0].weights))
    return weights | {general.dictionary: _GLOSS_PENALTY * scale, general.sense: scale}, general


def _type(feature: Feature) -> list[str]:
    return feature.options.get("type", "").split("-")


def _orientations(feature: Feature) -> list[tuple[int, ...]]:
    """For each of a reordering table's columns."""
    parts = _type(feature)
    kinds = [_KINDS_OF_ORIENTATION[part] for part in parts if part in _KINDS_OF_ORIENTATION]
    if not kinds:
        raise ModelError(f"{feature.place}: the type must name one of {', '.join(_KINDS_OF_ORIENTATION)}.")
    directions = (0, 1) if "bidirectional" in parts else (1,) if "forward" in parts else (0,)
    return [tuple(one + ORIENTATIONS * way for one in column) for way in directions for column in kinds[0]]


def _reordering_features(feature: Feature) -> Iterator[ReorderingFeature]:
    for name, orientations in zip(_names(feature), _orientations(feature), strict=True):
        yield ReorderingFeature(name=name, orientations=orientations)


def _distortion_limit(configuration: Configuration) -> int:
    limit = configuration.number("distortion-limit", -1)
    if 0 <= limit <= MOST_DISTORTION:
        return limit
    log.warning("The distortion limit is lowered to %d words, the most that is supported.", MOST_DISTORTION)
    return MOST_DISTORTION


def _language(vocabulary: Vocabulary, side: str, flag: str) -> str:
    commonest = np.argsort(-vocabulary.counts, kind="stable")[:_WORDS_DETECTED].tolist()
    language = detect_language(" ".join(filter(str.isalpha, (vocabulary.words[n] for n in commonest))))
    if language is None:
        raise UsageError(f"The language of the {side} cannot be told from its words. Give {flag}.")
    log.info("The %s seems to be %s. If it is not, import it again with %s.", side, language, flag)
    return language
