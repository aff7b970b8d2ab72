"""The registry of trainers: from the engine that the user names to the code that trains it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from xindaya.core.errors import UsageError
from xindaya.core.progress import log
from xindaya.engines.neural.hyperparameters import MAX_STEPS, TRAINING_CONFIGS, RunConfig, without_length
from xindaya.engines.neural.settings import Device, require_pytorch
from xindaya.training.interface import Inputs, Outcome

FINE_TUNED = "base"
_MAX_MINUTES = 1_000_000


class Training(Protocol):
    """One kind of engine's part of a training job."""

    def identity(self, inputs: Inputs) -> dict[str, str]:
        """Return what else must be the same for a run to be resumed, and refuse inputs that cannot work."""

    def run(self, inputs: Inputs, folder: Path, name: str) -> Outcome:
        """Train a model called `name` in the work folder, going on from what an earlier run left there."""


@dataclass(frozen=True, kw_only=True)
class TrainingRequest(RunConfig):
    """A run's configuration, with the arguments of `train` that choose its trainer."""

    base: str | None
    steps: int | None
    device: Device

    def __post_init__(self) -> None:
        minutes, steps = self.minutes, self.steps
        if minutes is not None and steps is not None:
            raise UsageError("Give `minutes=` or `steps=`, not both.")
        if minutes is not None and not 0 < minutes <= _MAX_MINUTES:
            raise UsageError(f"`minutes=` must be above 0, and at most {_MAX_MINUTES:,}, not {minutes}.")
        if steps is not None and not 1 <= steps <= MAX_STEPS:
            raise UsageError(f"`steps=` must be from 1 to {MAX_STEPS:,}, not {steps}.")


def is_neural(engine: str) -> bool:
    """Return whether an engine's name is that of a network, or of fine-tuning."""
    return engine == FINE_TUNED or engine in TRAINING_CONFIGS


def training_for(request: TrainingRequest) -> Training:
    """Return the trainer for a request, or raise a ValueError for a fault in its settings."""
    engine, given, steps = request.engine, request.given, request.steps
    if not is_neural(engine):
        if steps:
            raise UsageError(
                f"The {engine} engine has no steps. Leave out `steps=`, or choose a neural `engine=`."
            )
        if request.minutes:
            log.warning("The %s engine takes the time that its corpus needs, whatever `minutes=` is.", engine)
        from xindaya.training.statistical import StatisticalTraining

        return StatisticalTraining(engine, given)
    require_pytorch("PyTorch is needed to " + ("fine-tune" if request.base else f"train the {engine} engine"))
    if request.minutes or steps:
        # A saved configuration holds its own length, which these replace.
        given = without_length(given) | ({"steps": steps} if steps else {})
    run = replace(request, given=given)
    if request.base:
        from xindaya.training.fine_tuning import FineTuning

        return FineTuning(request.base, run, request.device)
    from xindaya.training.neural import NeuralTraining

    return NeuralTraining(run, request.device)
