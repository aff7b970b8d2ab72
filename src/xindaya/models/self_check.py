"""Have a model translate the built-in sentences, and score it against their references.

The check tells a working model from a broken one, and is far too short to rank two that work. The model gets
no help from the pipeline, whose retries and mending would hide its faults.
"""

import os
import platform
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from xindaya.core.engine import Engine, Options
from xindaya.core.errors import ModelError
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import require_pair
from xindaya.core.progress import log, track
from xindaya.core.types import Segment, Translation
from xindaya.core.version import VERSION
from xindaya.engines.llm.gguf import memory
from xindaya.engines.neural import settings as neural
from xindaya.engines.neural.settings import Hardware
from xindaya.models import gguf
from xindaya.models.opening import open_checked
from xindaya.models.probes import probe_pairs, probes
from xindaya.models.verdicts import with_verdict

_MOST_PAIRS = 2
# docs/models.md has the scores of working and broken models, between which these lie. A character of Chinese,
# Japanese or Korean says more than a letter, so fewer runs of them match, by chance or in a good translation.
_PASS_MARK, _PASS_MARKS = 35, {"zh": 20, "ja": 20, "ko": 20}
# chrF favours recall, so a right translation that runs on into a loop or a chat would still pass.
_MOST_TIMES_LONGER = 2.5
_CHARACTERS_SHOWN = 80
_RUNTIMES = {gguf.KIND: "xllamacpp", neural.KIND: "ctranslate2"}


@dataclass(frozen=True, kw_only=True)
class ModelCheck:
    """The result of a model's self-check."""

    name: str
    passed: bool | None
    """None if the model is not judged: it is not pretrained, or its languages have no references."""
    scores: Mapping[tuple[str, str], float]
    """The mean chrF of the sentences, for each source and target that was tried."""
    report: str
    """The verdict, the outputs, and the facts that a bug report needs. It holds no path or user's text."""


class _Trial(NamedTuple):
    """The translations for one language pair."""

    source: str
    target: str
    outputs: list[Translation]
    score: float
    error: str = ""


def is_pretrained(manifest: Manifest) -> bool:
    """Return whether a model is meant for any text, and not trained by Xindaya on a user's own."""
    return manifest.kind in _RUNTIMES and "pairs" not in manifest.provenance


def judged_on_install(folder: Path, manifest: Manifest) -> Manifest:
    """Return a new model's manifest with its verdict, and warn with the report if it fails."""
    if not is_pretrained(manifest):
        return manifest
    check = run_self_check(folder, manifest, Hardware())
    if check.passed is False:
        log.warning("%s\n%s", check.report, failure_advice(manifest.name))
    else:
        log.info("%s", check.report.partition("\n")[0])
    return with_verdict(manifest, check.passed, check.report)


def failure_advice(name: str) -> str:
    """Return what a failed check means for the user, and what they can do."""
    return (
        f'{name} is not made the default, but `model="{name}"` still uses it. If it should work, send the '
        "report above to Xindaya's maintainers."
    )


def run_self_check(folder: Path, manifest: Manifest, hardware: Hardware) -> ModelCheck:
    """Check the model that a manifest describes. The folder need not hold the manifest yet."""
    # Even with no sentence to try, this shows that the model can be loaded.
    engine = open_checked(folder, manifest, hardware)
    pairs, trials = probe_pairs(manifest)[:_MOST_PAIRS], []
    with track("Self-check", sum(len(probes()[source]) for source, _ in pairs), "sentence") as advance:
        for source, target in pairs:
            trials.append(_trial(engine, source, target))
            advance(len(probes()[source]))
    is_judged = bool(trials) and is_pretrained(manifest)
    passed = all(trial.score >= pass_mark(trial.target) for trial in trials) if is_judged else None
    lines = [_summary(manifest.name, trials, passed), *_facts(manifest, hardware), *_outputs(trials, folder)]
    scores = {(trial.source, trial.target): trial.score for trial in trials}
    return ModelCheck(name=manifest.name, passed=passed, scores=scores, report="\n".join(lines))


def pass_mark(target: str) -> int:
    """Return the least score of a working model, for translations into a language."""
    return _PASS_MARKS.get(target, _PASS_MARK)


def score_outputs(outputs: Sequence[str], references: Sequence[str], sources: Collection[str] = ()) -> float:
    """Return the mean of the sentences' chrF. A copy of a source, or an output far too long, scores 0."""
    from sacrebleu.metrics.chrf import CHRF

    return mean(
        CHRF().sentence_score(output, [reference]).score
        if output not in sources and len(output) <= _MOST_TIMES_LONGER * len(reference)
        else 0.0
        for output, reference in zip(outputs, references, strict=True)
    )


def _trial(engine: Engine, source: str, target: str) -> _Trial:
    from xindaya.text.chinese import in_script_of

    own_source, own_target = require_pair(engine.info, source, target)
    # A model may know only Traditional Chinese.
    segments = [Segment(in_script_of(probe.text, own_source)) for probe in probes()[source]]
    references = [in_script_of(probe.text, own_target) for probe in probes()[target]]
    options = Options(source=own_source, target=own_target, raw=True, evidence=engine.info.reads_context)
    try:
        outputs = list(engine.translate(segments, options))
    except ModelError as error:
        # A model that loads may still translate other text, so it fails, and is not refused.
        return _Trial(source, target, [], 0, str(error))
    score = score_outputs([one.text for one in outputs], references, [one.text for one in segments])
    return _Trial(source, target, outputs, score)


def _summary(name: str, trials: Sequence[_Trial], passed: bool | None) -> str:
    if not trials:
        return f"{name} has no self-check: the built-in sentences are only in {', '.join(probes())}."
    scores = "; ".join(
        f"{one.source} to {one.target} {one.score:.0f}"
        + f", needs {pass_mark(one.target)}" * (passed is not None)
        for one in trials
    )
    if passed is None:
        return f"{name} is no pretrained model, so its self-check has no pass mark (chrF: {scores})."
    return f"{name} {'passed' if passed else 'failed'} its self-check (chrF: {scores})."


def _facts(manifest: Manifest, hardware: Hardware) -> Iterator[str]:
    versions = [f"Xindaya {VERSION}", f"Python {platform.python_version()}"]
    if runtime := _RUNTIMES.get(manifest.kind):
        versions.append(f"{runtime} {metadata.version(runtime)}")
    yield f"  Versions: {', '.join(versions)}"
    yield (
        f"  Machine: {platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{memory.total_memory() / 1e9:.0f} GB, device {hardware.device}"
    )
    facts = {"kind": manifest.kind} | {key: manifest.settings.get(key) for key in ("family", "precision")}
    facts |= {key: manifest.provenance.get(key) for key in ("repository", "revision")}
    if manifest.kind == neural.KIND:
        prompt = neural.Settings.of(manifest).prompt
        facts |= {"start token": str(prompt.has_start_token), "end token": str(prompt.has_end_token)}
    yield f"  Model: {', '.join(f'{key} {value}' for key, value in facts.items() if value)}"
    if weights := max(manifest.files.values(), key=lambda file: file.size, default=None):
        yield f"  Weights: {weights.size:,} bytes, SHA-256 {weights.sha256}"


def _outputs(trials: Sequence[_Trial], folder: Path) -> Iterator[str]:
    for trial in trials:
        if trial.error:
            error = trial.error.replace(f"{folder}{os.sep}", "") if folder.name else trial.error
            yield f"  {trial.source} to {trial.target}: {error}"
            continue
        for probe, output in zip(probes()[trial.source], trial.outputs, strict=True):
            # A language model's engine gives the source in place of a bad reply, which would tell nothing.
            written = next((step.label for step in output.steps if step.kind == "reply"), output.text)
            faults = "".join(f" [{warning.kind}]" for warning in output.warnings)
            yield f"  {probe.text} -> {_shown(written)}{faults}"


def _shown(text: str) -> str:
    """Return the start of a text, with no control character, which would act on the terminal."""
    start = "".join(one if one.isprintable() else " " for one in text[:_CHARACTERS_SHOWN])
    return start + "..." * (len(text) > _CHARACTERS_SHOWN)
