"""Choose one model among the GGUF files of a repository or a folder, which usually has many quantisations."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf import memory
from xindaya.models.gguf import too_large

# Q4_K_M is llama.cpp's own default. Those with more bits come next, since they translate no worse.
_PREFERRED = """
    Q4_K_M Q4_K Q4_K_L Q4_K_XL Q4_K_S IQ4_NL IQ4_XS Q4_1 Q4_0 MXFP4 Q5_K_M Q5_K Q5_K_L Q5_K_XL Q5_K_S Q5_1
    Q5_0 Q6_K Q6_K_L Q6_K_XL Q8_0 Q8_K_XL Q3_K_XL Q3_K_L Q3_K_M Q3_K IQ3_M Q3_K_S IQ3_S IQ3_XS IQ3_XXS
    F16 FP16 BF16 F32
""".split()
_QUANTISATION = re.compile(r"(?<![A-Z0-9])(?:[IT]?Q\d(?:_[A-Z0-9]{1,3}(?![A-Z0-9]))*|(?:B?F|FP|MXFP)\d+)")
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf\Z)", re.IGNORECASE)
# A projector for images, the statistics for quantising, and a draft model are GGUF files too.
_NO_MODEL = re.compile(r"mmproj|(?:\A|[.-])imatrix\.gguf\Z|\Amtp-", re.IGNORECASE)
# The header is not here yet, so this stands for the cache and the buffers of a usual model.
_BYTES_BESIDE_WEIGHTS = 10**9


class _Model(NamedTuple):
    name: str
    quantisation: str
    files: list[str]
    size: int

    @property
    def memory_needed(self) -> int:
        return self.size + _BYTES_BESIDE_WEIGHTS


def quantisation_of(file: str) -> str:
    """Return the quantisation that a file's path names, such as Q4_K_M, or an empty string."""
    return str(next(reversed(_QUANTISATION.findall(file.upper())), ""))


def has_only_gguf(files: Collection[str]) -> bool:
    """Return whether some files hold a GGUF model and no model to convert. Some repositories have both."""
    if not _models(dict.fromkeys(files, 0)):
        return False
    from xindaya.models.convert.folder import needed_files

    try:
        needed_files(files)
    except ModelError:
        return True
    return False


def choose_files(sizes: Mapping[str, int], wanted: str | None = None) -> list[str]:
    """Return the file, or the parts, of the model nearest to Q4_K_M that fits the memory.

    `sizes` has each file's bytes, by its path. `wanted` is a quantisation or a file's name, in any case.
    """
    models = sorted(_models(sizes), key=_preference)
    if not models:
        raise ModelError("It has no GGUF model. Leave out the colon and the quantisation.")
    if wanted:
        offered = ", ".join(dict.fromkeys(model.quantisation or model.name for model in models))
        models = [model for model in models if _is_named(model, wanted.upper())]
        if not models:
            raise ModelError(f"It has no {wanted}. After the colon, name one of {offered}.")
    if fitting := [model for model in models if model.memory_needed <= memory.total_memory()]:
        return fitting[0].files
    smallest = min(models, key=lambda model: model.size)
    raise ModelError(f"{too_large(smallest.name, smallest.memory_needed)} Choose a smaller model.")


def _models(sizes: Mapping[str, int]) -> list[_Model]:
    parts = defaultdict(list)
    for file in sorted(sizes):
        if file.lower().endswith(".gguf") and not _NO_MODEL.search(PurePosixPath(file).name):
            parts[_PART.sub("", file)].append(file)
    return [
        _Model(PurePosixPath(path).name, quantisation_of(path), files, sum(sizes[file] for file in files))
        for path, files in parts.items()
    ]


def _preference(model: _Model) -> tuple[int, int]:
    """Order the models. Most that the list lacks have under three bits a weight, so larger is better."""
    if model.quantisation in _PREFERRED:
        return _PREFERRED.index(model.quantisation), len(model.name)
    return len(_PREFERRED), -model.size


def _is_named(model: _Model, wanted: str) -> bool:
    # The last is for a maker's own prefix, as in UD-Q4_K_XL.
    name = model.name.upper()
    return wanted in (model.quantisation, name) or name.endswith((f"-{wanted}.GGUF", f".{wanted}.GGUF"))
