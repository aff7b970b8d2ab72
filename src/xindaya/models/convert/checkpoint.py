"""Read a Transformers checkpoint, without running code from it: its weights, and the token of each id."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from xindaya.core.errors import ModelError
from xindaya.models.convert.pytorch_files import read_tensors

Array = NDArray[np.float32]
_SAFE, _PICKLED = "model.safetensors", "pytorch_model.bin"
# M2M100's language tags follow its vocabulary in this order. Its published files do not give their ids.
_M2M100_LANGUAGES = {
    "m2m100": "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu "
    "ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl "
    "no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo "
    "zh zu",
    "wmt21": "en ha is ja cs ru zh de",
}


def weight_files(names: Collection[str]) -> list[str]:
    """Return the files that hold the weights, among a folder's or a repository's.

    Safetensors are preferred.
    """
    for whole in (_SAFE, _PICKLED):
        if whole in names:
            return [whole]
        if f"{whole}.index.json" in names:
            stem, _, suffix = whole.partition(".")
            shards = [name for name in names if name.startswith(f"{stem}-") and name.endswith(f".{suffix}")]
            return sorted(shards)
    return []


class Weights(Mapping[str, Array]):
    """A checkpoint's tensors by name, each made float32 as it is asked for. A missing one is a ValueError."""

    def __init__(self, folder: Path) -> None:
        if not (files := weight_files([path.name for path in folder.iterdir()])):
            raise ModelError(f"{folder} has no {_SAFE}, {_PICKLED} or model.bin. Name a model's own folder.")
        self._stored: dict[str, NDArray[Any]] = {}
        for name in files:
            read = _read_safetensors if name.endswith(".safetensors") else read_tensors
            self._stored |= {key.removeprefix("model."): array for key, array in read(folder / name).items()}

    def __getitem__(self, name: str) -> Array:
        if name not in self._stored:
            raise ValueError(f"the weights lack {name}")
        return self._stored[name].astype(np.float32, copy=False)

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)

    def first(self, *names: str) -> Array:
        """Return the first of these tensors that there is.

        Tied weights are stored under any one of their names.
        """
        return self[next(filter(self.__contains__, names), names[0])]


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error


def _read_safetensors(path: Path) -> dict[str, NDArray[Any]]:
    import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
    import safetensors

    try:
        with safetensors.safe_open(path, framework="numpy") as tensors:
            names = tensors.keys()
            return {name: tensors.get_tensor(name) for name in names}
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path.name} is damaged: {error}") from error


def marian_tokens(folder: Path) -> tuple[list[str], list[str]]:
    """Return Marian's source and target tokens. Their ids are those of `vocab.json`, not SentencePiece's."""
    source = _by_id(_required(folder / "vocab.json"))
    if read_json(folder / "tokenizer_config.json").get("separate_vocabs"):
        return source, _by_id(_required(folder / "target_vocab.json"))
    return source, source


def m2m100_tokens(folder: Path, size: int) -> list[str]:
    """Return the tokens of M2M100, which has a `vocab.json`, or of NLLB, which has none."""
    tokenizer = read_json(folder / "tokenizer_config.json")
    if (folder / "vocab.json").exists():
        languages = _M2M100_LANGUAGES[tokenizer.get("language_codes", "m2m100")].split()
        tokens = _by_id(read_json(folder / "vocab.json")) + [f"__{code}__" for code in languages]
    else:
        tokens = _tokenizer_json_tokens(folder)
    if not tokens:
        # fairseq puts its four special tokens in the place of SentencePiece's three.
        key = "additional_special_tokens"
        tags = tokenizer.get(key) or read_json(folder / "special_tokens_map.json").get(key, [])
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *_pieces(folder / "sentencepiece.bpe.model")[3:], *tags]
    return _filled(tokens, size, "madeupword{}")


def t5_tokens(folder: Path, size: int) -> list[str]:
    """Return the tokens of a model of the T5 family."""
    tokens = _tokenizer_json_tokens(folder) or _pieces(folder / "spiece.model")
    return _filled(tokens, size, "<unused_{}>")


def _required(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise ValueError(f"{path.name} is missing")
    return read_json(path)


def _by_id(ids: Mapping[str, int]) -> list[str]:
    return sorted(ids, key=ids.__getitem__)


def _pieces(path: Path) -> list[str]:
    model: Any = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
    return [model.id_to_piece(index) for index in range(model.get_piece_size())]


def _tokenizer_json_tokens(folder: Path) -> list[str]:
    tokenizer = read_json(folder / "tokenizer.json")
    vocabulary = tokenizer.get("model", {}).get("vocab", {})
    # A unigram model lists pieces with their scores; a BPE model maps pieces to ids.
    ids = vocabulary if isinstance(vocabulary, dict) else {one[0]: at for at, one in enumerate(vocabulary)}
    return _by_id({**ids, **{added["content"]: added["id"] for added in tokenizer.get("added_tokens", [])}})


def _filled(tokens: Iterable[str], size: int, filler: str) -> list[str]:
    """Cut or pad tokens to `size`.

    Embeddings are often padded to a round size, with rows that no token uses.
    """
    tokens = list(tokens)[:size]
    return tokens + [filler.format(index) for index in range(size - len(tokens))]
