"""Convert a Moses system's tables, language models and weights into a model folder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from xindaya.compute.arrays import best_of_each
from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.engines.statistical.model import settings
from xindaya.engines.statistical.model.settings import MOST_DISTORTION, General, Settings
from xindaya.engines.statistical.model.system import TABLE_FILE, save_words
from xindaya.engines.statistical.model.table import MOST_ENTRIES, PhraseTable
from xindaya.engines.statistical.moses.configuration import PHRASE_TABLES, SIMPLE, Configuration
from xindaya.engines.statistical.moses.tables import PhraseReader
from xindaya.engines.statistical.search.lattice import score_alone
from xindaya.formats.mapped import save_arrays
from xindaya.lm.model import open_ngrams
from xindaya.lm.storage import write_ngrams
from xindaya.lm.trie import MARKERS
from xindaya.text.detection import detect_language

_UNKNOWN_PENALTY = 100
_GLOSS_PENALTY = 4
"""A dictionary's sense scores like a table entry whose every probability is exp(-this)."""
_MOST_TRIED, _BEAM = 1000, 2000
_KEPT_FOR_EACH_TRIED = 5
"""Entries past the table limit are kept too, for scoring a given translation."""
_WORDS_DETECTED = 2000


def import_moses(ini: Path, output: Path, name: str, source: str | None, target: str | None) -> None:
    """Convert a Moses system into the empty folder `output`. A language that is not given is detected."""
    configuration = Configuration(ini)
    table, models = configuration.phrase_table, configuration.language_models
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
        reader.reordering(files[one.name], len(one.weights), keys, None if "f" in one.type else target_keys)
        for one in reorderings
    ]
    entries = entries._replace(reordering=np.hstack([entries.reordering, *columns]))
    save_arrays(output / TABLE_FILE, PhraseTable.of(keys, entries).arrays())

    try:
        stored = Settings(
            family="moses",
            table_features=tuple(table.column_names),
            reordering_features=tuple(
                settings.ReorderingFeature(name=column, orientations=orientations)
                for one in reorderings
                for column, orientations in zip(one.column_names, one.orientations(), strict=True)
            ),
            language_models=tuple(
                settings.LanguageModelFeature(name=model.name, file=f"{number}.lm")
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
        kind=settings.KIND,
        sources=(source or _language(source_words, "source"),),
        targets=(target or _language(target_words, "target"),),
        licence="unknown",
        settings=asdict(stored),
        provenance={"moses": ini.name},
    ).write(output)


def _weights(configuration: Configuration, width: int) -> tuple[dict[str, float], General]:
    """Return each weight by name, and the system's own names for the general features."""
    weights: dict[str, float] = {}
    for feature in configuration.features:
        if feature.kind == "LexicalReordering":
            count = len(feature.orientations())
        else:
            count = max(width, 1) if feature.kind in PHRASE_TABLES else 1
        if len(feature.weights) != count:
            raise ModelError(
                f"{feature.place}: {feature.name} needs {count} under [weight], and has "
                f"{len(feature.weights)}. Check its name there."
            )
        weights |= dict(zip(feature.column_names, feature.weights, strict=True))
    found = ([feature.name for feature in configuration.of_kind(kind)] for kind in SIMPLE)
    general = General(*(names[0] if names else usual for names, usual in zip(found, General(), strict=False)))
    weights[general.unknown] = _UNKNOWN_PENALTY * weights.get(general.unknown, 1)
    scale = sum(map(abs, configuration.phrase_table.weights))
    return weights | {general.dictionary: _GLOSS_PENALTY * scale, general.sense: scale}, general


def _distortion_limit(configuration: Configuration) -> int:
    limit = configuration.number("distortion-limit", -1)
    if 0 <= limit <= MOST_DISTORTION:
        return limit
    log.warning("The distortion limit is lowered to %d words, the most that is supported.", MOST_DISTORTION)
    return MOST_DISTORTION


def _language(vocabulary: Vocabulary, side: str) -> str:
    commonest = np.argsort(-vocabulary.counts, kind="stable")[:_WORDS_DETECTED].tolist()
    language = detect_language(" ".join(filter(str.isalpha, (vocabulary.words[n] for n in commonest))))
    if language is None:
        raise UsageError(f"The language of the {side} cannot be told from its words. Give `{side}=`.")
    log.info("The %s seems to be %s. If it is not, import it again with `%s=`.", side, language, side)
    return language
