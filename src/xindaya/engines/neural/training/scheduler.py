"""The learning-rate schedule, the length of each validation interval, and early stopping."""

import math
import time
from dataclasses import dataclass

from xindaya.engines.neural.hyperparameters import LoopConfig
from xindaya.engines.neural.training.checkpoint import TrainingState

# Exporting the model and scoring it with a beam take some seconds, and as long as some validations.
_CLOSING_SECONDS, _CLOSING_VALIDATIONS = 3, 3


@dataclass(frozen=True)
class Scheduler:
    """The plan of a run's steps, which it keeps in the training state and adjusts to meet a deadline."""

    config: LoopConfig
    state: TrainingState
    deadline: float
    """When the run must be over, by `time.monotonic`."""

    @property
    def is_in_interval(self) -> bool:
        """Whether a validation interval is planned, and not yet validated."""
        return len(self.state.pace) > self.state.rounds_done

    @property
    def is_out_of_patience(self) -> bool:
        """Whether so many validations in a row have shown no gain that the run stops early."""
        return 0 < self.config.patience <= self.state.rounds_without_gain

    def is_over(self) -> bool:
        """Return whether no further validation interval should begin."""
        state = self.state
        if self.is_in_interval or not state.step:
            return False
        was_cut_short, was_last = state.step < sum(state.pace), len(state.pace) >= self.config.rounds
        return was_cut_short or was_last or self.is_out_of_patience or not self.may_step()

    def may_step(self) -> bool:
        """Return whether there are steps and time left for another step. The first is always taken."""
        has_time = self._seconds_for_steps(validations=1) > self.state.seconds_a_step
        return self.state.step < self.config.steps and (has_time or not self.state.step)

    def plan_interval(self) -> None:
        """Fix the steps of the next validation interval, or plan the present one again.

        A machine's speed drifts, so each interval is planned only as it begins.
        """
        state, config = self.state, self.config
        del state.pace[state.rounds_done :]
        if state.rounds_done < len(config.pace):
            state.pace.append(config.pace[state.rounds_done])
            return
        rounds, steps = config.rounds - state.rounds_done, float(config.steps - state.step)
        if state.minutes and state.seconds_a_step:
            steps = min(steps, self._seconds_for_steps(rounds) / state.seconds_a_step)
        taken = max(0, state.step - sum(state.pace))
        state.pace.append(max(1, taken, math.ceil((taken + steps) / rounds)))

    def rescale(self, processes: int) -> None:
        """Adjust the time of a step, and so the plan, for a run that resumes on another world size."""
        state = self.state
        before, now = (math.ceil(self.config.micro_batches / count) for count in (state.processes, processes))
        state.processes, state.seconds_a_step = processes, state.seconds_a_step * now / before
        if now != before and state.minutes and self.is_in_interval:
            self.plan_interval()

    def rate(self, step: int) -> float:
        """Return the learning rate for a step of the present interval: a linear warm-up, and then decay."""
        config, pace = self.config, self.state.pace
        if config.schedule == "inverse_sqrt":
            decay = math.sqrt(min(1, max(1, config.warm_up) / step))
        else:
            decay = 1 - (len(pace) - (sum(pace) - step + 1) / pace[-1]) / config.rounds
        return config.learning_rate * min(1, step / max(1, config.warm_up)) * decay

    def seconds_left(self) -> float:
        """Return an estimate of the time that the remaining steps will take."""
        for_steps = (self.config.steps - self.state.step) * self.state.seconds_a_step
        return max(0, min(for_steps, self.deadline - time.monotonic()))

    def _seconds_for_steps(self, validations: int) -> float:
        closing = _CLOSING_SECONDS + (validations + _CLOSING_VALIDATIONS) * self.state.seconds_to_validate
        return self.deadline - time.monotonic() - closing
