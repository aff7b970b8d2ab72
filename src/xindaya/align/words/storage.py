"""An aligner's folder: a JSON description, and arrays in safetensors, which can hold no code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xindaya.align.words.classic.em import ClassicAligner
from xindaya.align.words.data.bitext import Vocabularies
from xindaya.align.words.joint.model import JointAligner
from xindaya.align.words.methods import Trained
from xindaya.align.words.shared.history import Iteration
from xindaya.align.words.shared.options import Direction, Method, check_choice, directions_of
from xindaya.align.words.shared.stored import StoredArrays, under
from xindaya.compute.sentences import Vocabulary
from xindaya.core.errors import ModelError, UsageError, check_version
from xindaya.core.languages import parse_language
from xindaya.core.manifest import FileRecord
from xindaya.formats.mapped import Mapped, packed, save_arrays
from xindaya.formats.outputs import check_output_folder, open_output_folder

FORMAT_VERSION = 1
DESCRIPTION_FILE, ARRAYS_FILE = "aligner.json", "aligner.safetensors"
_FILES = (DESCRIPTION_FILE, ARRAYS_FILE)


@dataclass(frozen=True)
class Description:
    """What `aligner.json` records: how the aligner was trained, and how it splits text into words."""

    method: str
    direction: str
    source: str | None
    target: str | None
    tokenized: bool
    lowercase: bool
    history: tuple[Iteration, ...] = ()


def check_free(folder: Path, overwrite: bool) -> None:
    """Check that an aligner may be saved here. Saving replaces the folder, so it may hold nothing else."""
    check_output_folder(folder, "an aligner", _FILES, overwrite=overwrite)


def save(folder: Path, description: Description, trained: Trained, overwrite: bool) -> None:
    """Write an aligner's folder, atomically."""
    arrays = under("model", trained.arrays())
    for side, vocabulary in trained.vocabularies._asdict().items():
        arrays |= under(side, {"words": packed(vocabulary.words), "counts": vocabulary.counts})
    with open_output_folder(folder, "an aligner", _FILES, overwrite=overwrite) as partial:
        save_arrays(partial / ARRAYS_FILE, arrays)
        record = asdict(FileRecord.of(partial / ARRAYS_FILE))
        fields = {"format_version": FORMAT_VERSION, "arrays": record, **asdict(description)}
        (partial / DESCRIPTION_FILE).write_text(json.dumps(fields, indent=1) + "\n", encoding="utf-8")


def load(folder: Path) -> tuple[Description, Trained]:
    """Read an aligner's folder. Raise ModelError if it is missing, damaged or of a later version."""
    if not (folder / DESCRIPTION_FILE).is_file():
        raise ModelError(
            f"{folder} is not an aligner: it has no {DESCRIPTION_FILE}. Name a folder made by "
            "`xindaya align words --save DIR`."
        )
    try:
        fields: dict[str, Any] = dict(json.loads((folder / DESCRIPTION_FILE).read_bytes()))
        check_version(folder, fields.pop("format_version"), FORMAT_VERSION)
        if FileRecord(**fields.pop("arrays")) != FileRecord.of(folder / ARRAYS_FILE):
            raise ValueError(f"{ARRAYS_FILE} was cut short or changed")
        fields["history"] = tuple(Iteration(**iteration) for iteration in fields["history"])
        description = Description(**fields)
        check_choice("method", description.method, Method)
        check_choice("direction", description.direction, Direction)
        for language in (description.source, description.target):
            if language is not None and parse_language(str(language)) != language:
                raise ValueError(f"{language!r} is not a language code")
        file = Mapped(folder / ARRAYS_FILE)
        words = Vocabularies(_vocabulary(file, "source"), _vocabulary(file, "target"))
        stored, directions = StoredArrays(file).under("model"), directions_of(description.direction)
        if description.method == "best":
            return description, JointAligner.from_stored(stored, words)
        return description, ClassicAligner.from_stored(stored, description.method, directions, words)
    except ModelError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError, UsageError) as error:
        raise ModelError(f"The aligner in {folder} is damaged ({error}). Copy or train it again.") from error


def _vocabulary(file: Mapped, side: str) -> Vocabulary:
    words = file.words(f"{side}.words")
    return Vocabulary(words, StoredArrays(file).take(f"{side}.counts", np.int64, len(words)))
