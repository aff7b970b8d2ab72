"""An aligner's folder: a JSON description, and arrays in safetensors, which can hold no code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xindaya.align.words.arrays import Arrays, Stored, under
from xindaya.align.words.best.joint import Joint
from xindaya.align.words.bitext import Vocabularies
from xindaya.align.words.classic.directions import Directions
from xindaya.align.words.methods import Trained
from xindaya.align.words.options import Direction, Method, check_choice, directions_of
from xindaya.align.words.training import Iteration
from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError, UsageError, check_version
from xindaya.core.languages import parse_language
from xindaya.core.manifest import FileRecord
from xindaya.formats.mapped import packed
from xindaya.formats.outputs import check_output_folder, open_output_folder

FORMAT_VERSION = 1
DESCRIPTION_FILE, ARRAYS_FILE = "aligner.json", "aligner.safetensors"
_FILES = (DESCRIPTION_FILE, ARRAYS_FILE)


@dataclass(frozen=True, kw_only=True)
class Description:
    method: str
    direction: str
    source: str | None
    target: str | None
    tokenized: bool
    lowercase: bool
    history: tuple[Iteration, ...] = ()


def check_free(folder: Path, overwrite: bool) -> None:
    """Saving replaces the whole folder, so it may hold nothing but an aligner."""
    check_output_folder(folder, "an aligner", _FILES, overwrite=overwrite)


def save(folder: Path, description: Description, trained: Trained, overwrite: bool) -> None:
    from safetensors.numpy import save as serialised

    arrays = under("model", trained.arrays())
    for side, vocabulary in trained.vocabularies._asdict().items():
        arrays |= under(side, _vocabulary_arrays(vocabulary))
    with open_output_folder(folder, "an aligner", _FILES, overwrite=overwrite) as partial:
        (partial / ARRAYS_FILE).write_bytes(
            serialised({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        )
        record = asdict(FileRecord.of(partial / ARRAYS_FILE))
        fields = {"format_version": FORMAT_VERSION, "arrays": record, **asdict(description)}
        (partial / DESCRIPTION_FILE).write_text(json.dumps(fields, indent=1) + "\n", encoding="utf-8")


def load(folder: Path) -> tuple[Description, Trained]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    if not (folder / DESCRIPTION_FILE).is_file():
        raise ModelError(
            f"{folder} is not an aligner: it has no {DESCRIPTION_FILE}. Name a folder made by --save."
        )
    try:
        fields: dict[str, Any] = dict(json.loads((folder / DESCRIPTION_FILE).read_bytes()))
        check_version(folder, fields.pop("format_version"), FORMAT_VERSION)
        if FileRecord(**fields.pop("arrays")) != FileRecord.of(folder / ARRAYS_FILE):
            raise ValueError(f"{ARRAYS_FILE} was cut short or changed")
        fields["history"] = tuple(Iteration(**iteration) for iteration in fields["history"])
        description = _checked(Description(**fields))
        stored = Stored(load_file(folder / ARRAYS_FILE))
        words = Vocabularies(*(_vocabulary(stored.under(side)) for side in Vocabularies._fields))
        if description.method == "best":
            return description, Joint.from_stored(stored.under("model"), words)
        directions = directions_of(description.direction)
        return description, Directions.from_stored(
            stored.under("model"), description.method, directions, words
        )
    except ModelError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError, UsageError, SafetensorError) as error:
        raise ModelError(f"The aligner in {folder} is damaged ({error}). Copy or train it again.") from error


def _checked(description: Description) -> Description:
    check_choice("method", description.method, Method)
    check_choice("direction", description.direction, Direction)
    for language in (description.source, description.target):
        if language is not None and parse_language(str(language)) != language:
            raise ValueError(f"{language!r} is not a language code")
    return description


def _vocabulary_arrays(vocabulary: Vocabulary) -> Arrays:
    return {"words": packed(vocabulary.words), "counts": vocabulary.counts}


def _vocabulary(stored: Stored) -> Vocabulary:
    words = stored.take("words", np.uint8, None).tobytes().decode(errors="surrogatepass").split("\n")
    return Vocabulary(words, stored.take("counts", np.int64, len(words)))
