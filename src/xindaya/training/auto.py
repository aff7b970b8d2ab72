"""Train each engine that is worth it, and keep the best on the dev set."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError, ModelError, XindayaError
from xindaya.core.manifest import Manifest
from xindaya.core.progress import log
from xindaya.corpus.deduplication import deduplication_key
from xindaya.training import data
from xindaya.training.interface import Inputs, Outcome
from xindaya.training.planning import Candidate, plan
from xindaya.training.registry import Training, TrainingRequest, training_for
from xindaya.training.report import TrainingCandidate
from xindaya.training.scoring import scores_of

_RECORD_FILE = "candidates.json"
_MIN_SHARE_OF_TIME = 0.2


class AutoTraining:
    """The `auto` engine, which trains the planned candidates in turn and keeps the best."""

    def __init__(self, request: TrainingRequest) -> None:
        self._request = request
        self._phrase = training_for(replace(request, engine="phrase", minutes=None, steps=None))

    def identity(self, inputs: Inputs) -> dict[str, str]:
        """Return what a resumed run must share. The version is left out: a checkpoint outlives an upgrade."""
        given = json.dumps(self._request.given, sort_keys=True)
        return {"configuration": given, "monolingual text": inputs.monolingual_fingerprint()}

    def run(self, inputs: Inputs, folder: Path, name: str) -> Outcome:
        record = _Record(folder, self._request, inputs)
        waiting = [choice for choice in record.choices if choice.is_trained]
        for choice in waiting[1:]:
            # A fault in the corpus is found before the first one's work. A fault in a base is given below.
            with suppress(ModelError):
                self._training(choice, self._request).identity(inputs)
        if len(waiting) > 1:
            log.info("Trying %s, to keep the best.", " and ".join(choice.engine for choice in waiting))
        outcomes: dict[str, Outcome] = {}
        for index, choice in enumerate(waiting):
            if choice.engine not in record.finished:
                began = time.monotonic()
                minutes = record.minutes_left() / (len(waiting) - index)
                if outcomes and (obstacle := _obstacle(record, minutes, outcomes)):
                    record.give_up(choice, obstacle)
                    continue
                request = replace(self._request, began=began, minutes=minutes or None, steps=record.steps)
                try:
                    outcome = self._trained(choice, request, inputs, folder, name)
                except XindayaError as error:
                    if not outcomes:
                        raise
                    record.give_up(choice, f"Not trained: {error}")
                    continue
                record.finish(choice.engine, outcome, time.monotonic() - began)
            outcomes[choice.engine] = record.outcome(choice.engine)
            if not index and len(waiting) > 1:
                inputs = _with_dev(inputs, outcomes[choice.engine].dev)
        return _best(record.choices, outcomes, inputs)

    def _training(self, choice: Candidate, request: TrainingRequest) -> Training:
        if choice.engine == "phrase":
            return self._phrase
        given = {key: value for key, value in request.given.items() if key == "clean"}
        return training_for(replace(request, engine=choice.engine, base=choice.base, given=given))

    def _trained(
        self, choice: Candidate, request: TrainingRequest, inputs: Inputs, folder: Path, name: str
    ) -> Outcome:
        training = self._training(choice, request)
        # A candidate starts again if what its stopped work rests on has changed, such as its base.
        mark = data.fingerprint(training.identity(inputs).values())[:8]
        own = folder.with_name(f"{folder.name}-{choice.engine}-{mark}")
        own.mkdir(exist_ok=True)
        return training.run(inputs, own, name)


def _obstacle(record: "_Record", minutes: float, outcomes: dict[str, Outcome]) -> str | None:
    """Return why a later candidate is not worth training after all, or None if it is."""
    if not any(outcome.dev for outcome in outcomes.values()):
        return "Not trained: there are no dev pairs to choose by. Give a dev set."
    if record.minutes and minutes < _MIN_SHARE_OF_TIME * record.minutes:
        return "Not trained: too little time was left. Give more minutes."
    return None


def _with_dev(inputs: Inputs, dev: Sequence[data.Pair]) -> Inputs:
    """Make the first candidate's dev pairs those of all, and take them out of the corpus."""
    if inputs.dev or not dev:
        return inputs
    held = {deduplication_key(text) for pair in dev for text in pair}
    indices = {
        index for index, pair in enumerate(inputs.pairs) if not held.isdisjoint(map(deduplication_key, pair))
    }
    return replace(inputs, pairs=data.Without(inputs.pairs, indices), dev=list(dev))


def _best(choices: Sequence[Candidate], outcomes: dict[str, Outcome], inputs: Inputs) -> Outcome:
    """Return the outcome with the best BLEU, on the dev pairs that every candidate had time to translate."""
    texts = {engine: dict(zip(one.dev, one.translations, strict=False)) for engine, one in outcomes.items()}
    first = next(iter(outcomes.values()))
    shared = [pair for pair in first.dev if all(pair in each for each in texts.values())]
    scores = {name: scores_of([one[pair] for pair in shared], shared, inputs) for name, one in texts.items()}
    best = max(outcomes, key=lambda engine: scores[engine].get("BLEU", 0))
    candidates = (
        TrainingCandidate(engine=choice.engine, reason=choice.reason, scores=scores.get(choice.engine, {}))
        for choice in choices
    )
    return outcomes[best]._replace(engine=best, candidates=tuple(candidates))


class _Record:
    """The plan and the finished candidates, on disk, so that a stopped run resumes as it began."""

    def __init__(self, folder: Path, request: TrainingRequest, inputs: Inputs) -> None:
        self._path = folder / _RECORD_FILE
        self.minutes, self.steps = request.minutes, request.steps
        self.finished: dict[str, dict[str, Any]] = {}
        if self._path.exists():
            self._read()
        else:
            self.choices = plan(request, inputs)
            self._seconds = time.monotonic() - request.began
        self._write()

    def minutes_left(self) -> float:
        """Return the time that is left for the candidates, or 0 if there is no limit."""
        return max(self.minutes - self._seconds / 60, self.minutes / 100) if self.minutes else 0

    def give_up(self, choice: Candidate, reason: str) -> None:
        self.choices[self.choices.index(choice)] = Candidate(choice.engine, False, reason)

    def finish(self, engine: str, outcome: Outcome, seconds: float) -> None:
        outcome.manifest.write(outcome.model)
        place = outcome.model.relative_to(self._path.parents[1]).as_posix()
        self.finished[engine] = outcome._asdict() | {"model": place, "manifest": None}
        self._seconds += seconds
        self._write()

    def outcome(self, engine: str) -> Outcome:
        stored = Outcome(**self.finished[engine])
        model = self._path.parents[1] / stored.model
        dev = [(source, target) for source, target in stored.dev]
        return stored._replace(model=model, manifest=Manifest.read(model), dev=dev)

    def _read(self) -> None:
        try:
            stored = json.loads(self._path.read_bytes())
            self.choices = [Candidate(*choice) for choice in stored["choices"]]
            self.finished, self._seconds = dict(stored["finished"]), float(stored["seconds"])
            if not self.minutes and not self.steps:
                self.minutes, self.steps = stored["minutes"], stored["steps"]
            for engine in self.finished:
                self.outcome(engine)
        except (ValueError, KeyError, TypeError) as error:
            cause = f"{self._path} is damaged ({error})."
            raise InputError(f"{cause} Give `overwrite=True` to start again.") from error

    def _write(self) -> None:
        stored: dict[str, Any] = {"choices": self.choices, "minutes": self.minutes, "steps": self.steps}
        stored |= {"seconds": self._seconds, "finished": self.finished}
        with atomic_file(self._path) as stream:
            stream.write(json.dumps(stored).encode())
