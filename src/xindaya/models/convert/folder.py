"""Make a Xindaya model folder from a Transformers checkpoint or a ready CTranslate2 folder."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import MANIFEST_FILE, Manifest
from xindaya.engines.neural.settings import KIND, Precision, Settings
from xindaya.engines.neural.tokenizer import read_vocabulary
from xindaya.engines.rules import folders as rules
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.calibration import calibrate
from xindaya.models.convert.checkpoint import weight_files
from xindaya.models.convert.families import Claims, ModelFiles, card_values, find_subword_files, identify
from xindaya.models.convert.networks import convert_network
from xindaya.models.convert.ready import convert_ready
from xindaya.models.convert.source_tokens import expected_prompt, settle_source_tokens
from xindaya.text.subwords import Subwords

_BESIDE_READY_WEIGHTS = [
    "config.json",
    *(f"{side}_vocabulary.{suffix}" for side in ("shared", "source", "target") for suffix in ("json", "txt")),
]
_CREDIT_FILES = ["README.md", "LICENSE"]
_TOKENIZER_FILES = ["tokenizer_config.json", "special_tokens_map.json"]
_TOKEN_ID_FILES = ["vocab.json", "target_vocab.json", "tokenizer.json"]
_LFS_POINTER = b"version https://git-lfs"


def needed_files(names: Collection[str]) -> list[str]:
    """Return the files of a repository that make the model, or raise before any download if they cannot."""
    if MANIFEST_FILE in names:
        return [name for name in names if "/" not in name]
    weights = ["model.bin", *_BESIDE_READY_WEIGHTS] if "model.bin" in names else weight_files(names)
    if not weights or not ("model.bin" in names or "config.json" in names):
        raise ModelError(
            "It is not a model: it needs config.json with model.safetensors, pytorch_model.bin or model.bin."
        )
    subwords = find_subword_files(names)
    if subwords is None:
        raise ModelError(
            "It has no SentencePiece model, so it is not a translation model that Xindaya can run. If one "
            "exists, put it beside the weights as source.spm and target.spm, or as spm.model."
        )
    ids = [] if "model.bin" in names else _TOKEN_ID_FILES
    wanted = ["config.json", *_TOKENIZER_FILES, *_CREDIT_FILES, *subwords, *ids, *weights]
    return [name for name in dict.fromkeys(wanted) if name in names]


def build_folder(
    origin: Path, output: Path, name: str, claims: Claims, precision: Precision, provenance: Mapping[str, str]
) -> None:
    """Fill the empty folder `output` with the model in `origin`, converted if need be.

    `origin` is unchanged.
    """
    if (origin / MANIFEST_FILE).exists():
        copy_own_folder(origin, output, name)
        return
    try:
        _convert(origin, output, name, claims, precision, provenance)
    except UsageError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        cause = f"a setting is missing: {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"It cannot be converted ({cause}). Check that all its files are whole.") from error


def copy_own_folder(origin: Path, output: Path, name: str) -> None:
    """Copy a Xindaya model under a new name, after checking its hashes."""
    manifest = Manifest.read(origin)
    if manifest.kind == rules.KIND:
        rules.copy_rules(origin, output, name)
        return
    manifest.check(origin, hashes=True)
    for file in manifest.files:
        shutil.copyfile(origin / file, output / file)
    replace(manifest, name=name).write(output)


def _convert(
    origin: Path, output: Path, name: str, claims: Claims, precision: Precision, provenance: Mapping[str, str]
) -> None:
    names = needed_files([path.name for path in origin.iterdir()])
    subwords = find_subword_files(names)
    assert subwords is not None
    for file in names:
        _require_content(origin / file)
    is_ready = "model.bin" in names
    for file in {*subwords, *_CREDIT_FILES, *(_BESIDE_READY_WEIGHTS if is_ready else ())}.intersection(names):
        shutil.copyfile(origin / file, output / file)
    (convert_ready if is_ready else convert_network)(origin, output, precision)
    vocabulary = read_vocabulary(output, "source")
    known_as = f"{name} {provenance.get('repository', origin.name)}"
    family = identify(ModelFiles(origin, known_as, vocabulary, Subwords(origin / subwords[0], ())), claims)
    if not family.sources or not family.targets:
        raise UsageError(
            f"The files of {name} do not say which languages it translates. Give `source=` and `target=`."
        )
    settings = Settings(
        family=family.name,
        precision=precision,
        source_subwords=subwords[0],
        target_subwords=subwords[1],
        prompt=expected_prompt(output, family.name, family.prompt),
        max_tokens=min([Settings.max_tokens, *ModelBinary(output / "model.bin").positions]),
    )
    manifest = Manifest(
        name=name,
        kind=KIND,
        sources=tuple(family.sources),
        targets=tuple(family.targets),
        licence=", ".join(card_values(origin, "license")) or claims.licence or "unknown",
        settings=asdict(settings),
        provenance=provenance,
    )
    calibrate(output, settle_source_tokens(output, manifest) if is_ready else manifest).write(output)


def _require_content(path: Path) -> None:
    """Refuse the pointer that a clone has in a large file's place if Git LFS is not installed."""
    with path.open("rb") as stream:
        if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
            raise ModelError(
                f"{path.name} is only a Git LFS pointer. Run `git lfs pull` in its folder to fetch the file."
            )
