"""The files of a run in progress, none of which holds code: its checkpoint, log and first settings."""

import errno
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError, ModelError, check_version
from xindaya.engines.neural.hyperparameters import RunConfig, without_length
from xindaya.engines.neural.training.data.batches import DataPosition
from xindaya.formats.chart import Panel, line_chart
from xindaya.formats.mapped import Mapped, write_arrays

CHECKPOINT_FILE, _RUN_FILE = "checkpoint.safetensors", "course.json"
FORMAT_VERSION = 1


class HistoryRow(NamedTuple):
    """One row of training.csv, whose columns these fields name. `passes` is epochs."""

    step: int
    passes: float
    seconds: float
    learning_rate: float
    loss: float
    """The mean training loss since the row before."""
    dev_loss: float | None = None
    dev_bleu: float | None = None


def write_history(history: Sequence[HistoryRow], folder: Path) -> None:
    """Write the training log as training.csv, and its learning curves as training.svg."""
    cells = (["" if value is None else f"{value:.10g}" for value in row] for row in history)
    table = "".join(",".join(row) + "\n" for row in (HistoryRow._fields, *cells))
    validated = [row for row in history if row.dev_loss is not None]
    losses = {
        "training": [(row.step, row.loss) for row in history],
        "dev": [(row.step, row.dev_loss or 0) for row in validated],
    }
    bleu = {"dev, greedy": [(row.step, row.dev_bleu or 0) for row in validated]}
    panels = [Panel("Loss", "Step", losses)]
    if any(row.dev_bleu is not None for row in validated):
        panels.append(Panel("BLEU", "Step", bleu))
    for name, text in (("training.csv", table), ("training.svg", line_chart(panels))):
        with atomic_file(folder / name) as stream:
            stream.write(text.encode())


@dataclass
class TrainingState:
    """Everything but the tensors that a stopped run needs in order to resume.

    The names of the fields are stored. In them, a round is a validation interval.
    """

    recipe: dict[str, Any]
    """The hyperparameters, by key."""
    minutes: float | None
    seconds_a_step: float
    processes: int = 1
    """The world size at which `seconds_a_step` was measured."""
    seconds_to_validate: float = 0
    seconds: float = 0
    """The time that this run has taken, also before it was stopped and resumed."""
    step: int = 0
    pairs: int = 0
    position: DataPosition = field(default_factory=DataPosition)
    pace: list[int] = field(default_factory=list)
    """The steps planned for each validation interval that has begun."""
    rounds_done: int = 0
    rounds_without_gain: int = 0
    history: list[HistoryRow] = field(default_factory=list)


def save_checkpoint(folder: Path, state: TrainingState, tensors: Mapping[str, Tensor]) -> None:
    """Replace the checkpoint. If a tensor is not finite, raise a FloatingPointError and keep the old one."""
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise FloatingPointError
    with atomic_file(folder / CHECKPOINT_FILE) as stream:
        write_arrays(stream, arrays, {"version": str(FORMAT_VERSION), "progress": json.dumps(asdict(state))})


def read_state(folder: Path) -> TrainingState:
    """Verify the checkpoint, and return its training state."""
    metadata = Mapped(folder / CHECKPOINT_FILE, checked=True).metadata
    check_version(folder / CHECKPOINT_FILE, int(metadata["version"]), FORMAT_VERSION)
    state = TrainingState(**json.loads(metadata["progress"]))
    state.position = DataPosition(*state.position)
    state.history = [HistoryRow(*row) for row in state.history]
    return state


def read_tensors(folder: Path, into: Mapping[str, Tensor]) -> None:
    """Copy the checkpoint's tensors into those of the same names."""
    stored = Mapped(folder / CHECKPOINT_FILE)
    for name, tensor in into.items():
        tensor.copy_(torch.from_numpy(stored.array(name, tensor.dim(), np.float32).reshape(tensor.shape)))


@contextmanager
def explain_damage(folder: Path) -> Iterator[None]:
    """Turn any fault that the block finds in the files of a stopped run into one InputError."""
    try:
        yield
    except (FileNotFoundError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{folder.parent} is damaged ({error}). Give `overwrite=True` to start again."
        ) from error


@contextmanager
def explain_failures(device: torch.device) -> Iterator[None]:
    """Turn divergence, or a lack of memory or of disk space, into an error that says how to resume."""
    kept = "The last good checkpoint is kept."
    try:
        yield
    except FloatingPointError as error:
        raise ModelError(
            f"The loss is no longer a finite number. {kept} Set a lower learning_rate, or arithmetic = "
            '"float32", in a `config=` file, and give `resume=True`.'
        ) from error
    except (MemoryError, RuntimeError) as error:
        # PyTorch has a class for this only for its own allocations on a GPU, and not for cuBLAS's.
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "alloc" not in str(error).lower():
            raise
        remedy = "fewer `threads=`" if device.type == "cpu" else '`device="cpu"`'
        raise ModelError(
            f"Training ran out of memory. {kept} Give `resume=True` with {remedy}, or with a lower "
            "shard_tokens in a `config=` file; or give `overwrite=True` with a smaller network."
        ) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"The disk is full. {kept} Free some space, and give `resume=True`.") from error


def remember_run(run: RunConfig, folder: Path) -> RunConfig:
    """Record what the user asked for, and return it with what was asked before a stop filled in.

    The record serves a run that stops before its first checkpoint. Its settings, and its length, each stay as
    they were unless they are given again.
    """
    if (folder / CHECKPOINT_FILE).exists():
        return run
    with explain_damage(folder):
        if (folder / _RUN_FILE).exists():
            settings, length, minutes = json.loads((folder / _RUN_FILE).read_bytes())
            given = {**(without_length(run.given) or settings), **run.given}
            if not run.has_length:
                run, given = replace(run, minutes=minutes), given | length
            run = replace(run, given=given)
        length = {"steps": run.given["steps"]} if "steps" in run.given else {}
        with atomic_file(folder / _RUN_FILE) as stream:
            stream.write(json.dumps([without_length(run.given), length, run.minutes]).encode())
    return run
