"""Read a moses.ini, and name what in it is not supported."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from xindaya.core.errors import ModelError
from xindaya.core.progress import log
from xindaya.engines.statistical.model.settings import LEFT, MONOTONE, ORIENTATIONS, RIGHT, SWAP
from xindaya.formats.plain import parted_at_cr, read_lines

PHRASE_TABLES = ("PhraseDictionaryMemory",)
_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
SIMPLE = ("Distortion", "WordPenalty", "PhrasePenalty", "UnknownWordPenalty")
_SUPPORTED = (*PHRASE_TABLES, *_LANGUAGE_MODELS, *SIMPLE, "LexicalReordering")
_BINARY_TABLES = ("PhraseDictionaryCompact", "PhraseDictionaryBinary", "PhraseDictionaryOnDisk", "ProbingPT")
_OLD_SECTIONS = ("ttable-file", "lmodel-file", "weight-t", "weight-l")
_ORIENTATIONS_BY_TYPE: dict[str, list[tuple[int, ...]]] = {
    "msd": [(MONOTONE,), (SWAP,), (LEFT, RIGHT)],
    "mslr": [(MONOTONE,), (SWAP,), (LEFT,), (RIGHT,)],
    "monotonicity": [(MONOTONE,), (SWAP, LEFT, RIGHT)],
    "leftright": [(MONOTONE, RIGHT), (SWAP, LEFT)],
}
_DEEPEST_FOLDER = 20
_KNOWN_OPTIONS = frozenset(
    "name path num-features input-factor output-factor factor order type table-limit lazyken load tuneable "
    "tuneable-components".split()
)
_KNOWN_SECTIONS = frozenset(
    "feature weight input-factors mapping distortion-limit stack s cube-pruning-pop-limit search-algorithm "
    "threads v verbose".split()
)


@dataclass(frozen=True)
class Feature:
    """One line under [feature], with its weights from under [weight]."""

    kind: str
    name: str
    options: dict[str, str]
    weights: list[float]
    place: str
    """The file and the line, for messages."""

    def number(self, option: str, default: int) -> int:
        """Return the value of an option that must be a whole number."""
        if not re.fullmatch(r"\d{1,9}", value := self.options.get(option, str(default))):
            raise ModelError(f"{self.place}: {option} must be a whole number, not {value!r}.")
        return int(value)

    @property
    def column_names(self) -> list[str]:
        """The name of each of the feature's weights."""
        count = len(self.weights)
        return [f"{self.name}[{column}]" for column in range(count)] if count > 1 else [self.name]

    @property
    def type(self) -> list[str]:
        """The parts of a reordering model's type, such as `msd-bidirectional-fe`."""
        return self.options.get("type", "").split("-")

    def orientations(self) -> list[tuple[int, ...]]:
        """Return the orientations that each column of a reordering table scores."""
        kinds = [_ORIENTATIONS_BY_TYPE[part] for part in self.type if part in _ORIENTATIONS_BY_TYPE]
        if not kinds:
            raise ModelError(f"{self.place}: the type must name one of {', '.join(_ORIENTATIONS_BY_TYPE)}.")
        ways = (0, 1) if "bidirectional" in self.type else (1,) if "forward" in self.type else (0,)
        return [tuple(one + ORIENTATIONS * way for one in column) for way in ways for column in kinds[0]]


class Configuration:
    """A moses.ini that has been read, and found to use only what is supported."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._sections: dict[str, list[tuple[str, str]]] = {}
        lines = None
        for number, written in enumerate(parted_at_cr(read_lines(path)), 1):
            line = written.partition("#")[0].strip()
            if line.startswith("[") and line.endswith("]"):
                lines = self._sections.setdefault(line[1:-1].strip().lower(), [])
            elif line and lines is not None:
                lines.append((f"{path}, line {number}", line))
        if any(section in self._sections for section in _OLD_SECTIONS):
            raise ModelError(
                f"{path} is in the style of Moses 1.0, with [ttable-file] and [weight-t]. Convert it with "
                "Moses's scripts/training/convert-moses-ini-to-v2.perl."
            )
        if not self._sections.get("feature"):
            raise ModelError(f"{path} has no [feature] section. Name a moses.ini, or a model's folder.")
        self.features = self._read_features(self._read_weights())
        self._check_support()
        (self.phrase_table,) = self.of_kind(*PHRASE_TABLES)
        self.language_models = self.of_kind(*_LANGUAGE_MODELS)

    def number(self, section: str, default: int) -> int:
        """Return the value of a section that holds one whole number."""
        for place, line in self._sections.get(section, []):
            if not re.fullmatch(r"-?\d{1,9}", line):
                raise ModelError(f"{place}: [{section}] must be a whole number, not {line!r}.")
            return int(line)
        return default

    def of_kind(self, *kinds: str) -> list[Feature]:
        """Return the features of any of these kinds, in the file's order."""
        return [feature for feature in self.features if feature.kind in kinds]

    def file_of(self, feature: Feature) -> Path:
        """Find a feature's file. Old systems have moved, so it is also sought near the moses.ini."""
        if not feature.options.get("path"):
            raise ModelError(f"{feature.place}: {feature.name} has no file. Add path=FILE.")
        written = Path(feature.options["path"].replace("\\", "/"))
        folder = self.path.absolute().parent
        parts = written.parts[bool(written.anchor) :][-_DEEPEST_FOLDER:]
        tails = [Path(*parts[start:]) for start in range(len(parts))]
        for path in [folder / written, *(root / tail for root in (folder, folder.parent) for tail in tails)]:
            for found in (path, Path(f"{path}.gz")):
                if os.path.isfile(found):  # noqa: PTH113  (it takes any name, where Path raises)
                    return found
        raise ModelError(f"{feature.place}: {written} does not exist. Put it beside {self.path.name}.")

    def _read_weights(self) -> dict[str, list[float]]:
        weights = {}
        for place, line in self._sections.get("weight", []):
            name, _, values = line.partition("=")
            try:
                weights[name.strip()] = found = list(map(float, values.split()))
                if not found or not all(abs(weight) < 1e6 for weight in found):
                    raise ValueError
            except ValueError as error:
                raise ModelError(
                    f"{place}: this is not a name and its weights, such as `LM0= 0.5`."
                ) from error
        return weights

    def _read_features(self, weights: dict[str, list[float]]) -> list[Feature]:
        features, unnamed = [], Counter[str]()
        for place, line in self._sections["feature"]:
            kind, *fields = line.split()
            options = {key.lower(): value for key, _, value in (field.partition("=") for field in fields)}
            name = options.get("name") or f"{kind}{unnamed[kind]}"
            unnamed[kind] += "name" not in options
            usual = [1.0] if kind == "UnknownWordPenalty" else []
            features.append(Feature(kind, name, options, weights.get(name, usual), place))
        return features

    def _check_support(self) -> None:
        lacking = []
        remedy = "Remove those lines and their weights to import the rest, which was tuned with them."
        for feature in self.features:
            factors = [value for key, value in feature.options.items() if key.endswith("factor")]
            if feature.kind not in _SUPPORTED:
                lacking.append(f"the feature {feature.kind}")
            elif set(factors) - {"0"}:
                lacking.append(f"factors ({feature.name})")
            elif "hier" in feature.options.get("type", "") or "collapseff" in feature.options.get("type", ""):
                lacking.append(f"the reordering type {feature.options['type']}")
            else:
                strange = sorted(feature.options.keys() - _KNOWN_OPTIONS)
                lacking += [f"the option {option} of {feature.name}" for option in strange]
        lacking += [f"more than one {kind}" for kind in (*PHRASE_TABLES, *SIMPLE) if self.of_kind(kind)[1:]]
        if self.number("search-algorithm", 0) > 1:
            lacking.append("hierarchical and syntactic search")
        if self.of_kind(*_BINARY_TABLES):
            remedy = "Name the text table that the binary one was made from, as PhraseDictionaryMemory."
        if lacking:
            raise ModelError(
                f"{self.path} uses what Xindaya does not support: {', '.join(lacking)}. {remedy}"
            )
        for kinds, what in ((PHRASE_TABLES, "phrase table"), (_LANGUAGE_MODELS, "language model")):
            if not self.of_kind(*kinds):
                raise ModelError(f"{self.path} has no {what}. Add a {kinds[0]} line under [feature].")
        if ignored := sorted(self._sections.keys() - _KNOWN_SECTIONS):
            log.warning(
                "These sections of %s are not supported, and are ignored: %s.", self.path, ", ".join(ignored)
            )
