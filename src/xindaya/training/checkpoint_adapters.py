"""Adapters from a base model's files to a network that can learn, and from that back to files."""

import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import torch

from xindaya.core.errors import ModelError
from xindaya.engines.neural.annotation import ANNOTATIONS_FILE
from xindaya.engines.neural.fine_tuning.encoding import PairEncoder
from xindaya.engines.neural.fine_tuning.lora import LayerFactory, Variables
from xindaya.engines.neural.fine_tuning.pretrained import LoraStudent, unknown_parts
from xindaya.engines.neural.fine_tuning.student import FullStudent, Student
from xindaya.engines.neural.hyperparameters import FineTuningConfig
from xindaya.engines.neural.networks.building import build_network
from xindaya.engines.neural.settings import WEIGHTS_FILE
from xindaya.engines.neural.tokenizer import ModelTokenizer, read_vocabulary
from xindaya.formats.mapped import Mapped, packed, save_arrays
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.convert.checkpoint import read_json
from xindaya.models.convert.export import export_transformer, export_tuned
from xindaya.training.base_model import BaseModel


class CheckpointAdapter(ABC):
    """The reader and writer of one way in which a base model is stored."""

    def __init__(self, base: BaseModel, tokenizer_folder: Path, seed: int) -> None:
        """Take the extended subwords and vocabularies, and any annotations, from `tokenizer_folder`."""
        self._base, self._tokenizer_folder, self._seed = base, tokenizer_folder, seed % 2**63
        self._ct2_config: dict[str, Any] = read_json(base.folder / "config.json")

    def tokens(self) -> list[list[str]]:
        """Return the token of each id, for the source and for the target."""
        return [read_vocabulary(self._tokenizer_folder, side) for side in ("source", "target")]

    @abstractmethod
    def size(self) -> int:
        """Return the number of weights that each token passes through."""

    @abstractmethod
    def require_tunable(self) -> None:
        """Raise an error if the base has a part that cannot be fine-tuned."""

    @abstractmethod
    def student(self, config: FineTuningConfig, device: torch.device) -> Student:
        """Build the network that learns, from the base's weights."""

    @abstractmethod
    def _write_weights(self, student: Student, output: Path) -> None: ...

    def export(self, student: Student, output: Path) -> None:
        """Write a fine-tuned model but for its manifest.

        The base's other files, such as its licence, are copied.
        """
        shutil.copytree(self._tokenizer_folder, output, copy_function=shutil.copyfile)
        with torch.no_grad():
            self._write_weights(student, output)
        for file in self._base.manifest.files:
            if not (output / file).exists() and "_vocabulary." not in file:
                shutil.copyfile(self._base.folder / file, output / file)

    def encoder(self) -> PairEncoder:
        """Return an encoder of pairs into the student's token ids."""
        settings = self._base.settings
        is_annotated = ANNOTATIONS_FILE in self._base.manifest.files
        tokenizer = ModelTokenizer(self._tokenizer_folder, settings, is_annotated)
        return PairEncoder(tokenizer, settings.prompt, self.tokens(), self._ct2_config)


class _CTranslate2Adapter(CheckpointAdapter):
    """A pretrained base in a `model.bin`, which is fine-tuned by LoRA."""

    def _variables(self) -> Variables:
        return ModelBinary(self._base.folder / "model.bin").variables()

    def size(self) -> int:
        return sum(array.size for name, array in self._variables().items() if "/linear_" in name)

    def require_tunable(self) -> None:
        lacks_start = self._ct2_config.get("decoder_start_token", "<s>") is None
        if unknown := unknown_parts(self._variables()) + ["no decoder_start_token"] * lacks_start:
            raise ModelError(
                f"{self._base.manifest.name} is a kind of Transformer that Xindaya can run but not tune: "
                f"it has {unknown[0]}. Choose another base."
            )

    def student(self, config: FineTuningConfig, device: torch.device) -> Student:
        factory = LayerFactory(
            self._variables(), config.rank, getattr(torch, config.arithmetic), device, self._seed
        )
        (source, target), ct2_config = self.tokens(), self._ct2_config
        start = ct2_config.get("decoder_start_token", "<s>")
        row = target.index(start if start in target else ct2_config.get("unk_token", "<unk>"))
        return LoraStudent(factory, (len(source), len(target)), row, ct2_config.get("layer_norm_epsilon"))

    def _write_weights(self, student: Student, output: Path) -> None:
        assert isinstance(student, LoraStudent)
        changed = ((name, matrix.cpu().numpy()) for name, matrix in student.changed_matrices())
        added = {name: rows.cpu().numpy() for name, rows in student.added_rows().items()}
        export_tuned(self._base.folder, changed, added, self._base.settings.precision, output)


class _OwnNetworkAdapter(CheckpointAdapter):
    """A base of our own, with float32 weights, which is fine-tuned in full."""

    def _stored(self) -> Mapped:
        return Mapped(self._base.folder / WEIGHTS_FILE)

    def tokens(self) -> list[list[str]]:
        # One embedding serves both sides, and has the target's tokens first.
        readable, writable = super().tokens()
        return [list(dict.fromkeys([*writable, *self._stored().words("tokens"), *readable])), writable]

    def size(self) -> int:
        network = build_network(self._base.settings.network_config, 1, 1)
        return sum(map(torch.numel, network.parameters()))

    def require_tunable(self) -> None:
        self.student(FineTuningConfig(), torch.device("cpu"))

    def student(self, config: FineTuningConfig, device: torch.device) -> Student:
        tokens, writable = self.tokens()
        architecture = self._base.settings.network_config
        return FullStudent(self._stored(), architecture, tokens, len(writable), self._seed).to(device)

    def _write_weights(self, student: Student, output: Path) -> None:
        assert isinstance(student, FullStudent)
        weights = {name: tensor.cpu().numpy() for name, tensor in student.network.state_dict().items()}
        tokens, settings = self.tokens()[0], self._base.settings
        save_arrays(output / WEIGHTS_FILE, {**weights, "tokens": packed(tokens)})
        if settings.family == "transformer":
            for file in output.glob("*_vocabulary.json"):
                file.unlink()
            export_transformer(weights, tokens, super().tokens()[0], settings, output)


def adapter_for(base: BaseModel, tokenizer_folder: Path, seed: int) -> CheckpointAdapter:
    """Return the adapter for the way in which a base is stored."""
    kind = _OwnNetworkAdapter if base.settings.network else _CTranslate2Adapter
    return kind(base, tokenizer_folder, seed)
