"""The verdict of a model's self-check, as its manifest stores it."""

from dataclasses import replace
from typing import Final, Literal

from xindaya.core.manifest import Manifest

Verdict = Literal["passed", "failed"]
PASSED: Final = "passed"
FAILED: Final = "failed"
_VERDICT, _REPORT = "self_check", "self_check_report"


def verdict_of(manifest: Manifest) -> Verdict | None:
    """Return the stored verdict, or None if the model was never judged."""
    verdict = manifest.provenance.get(_VERDICT)
    return PASSED if verdict == PASSED else FAILED if verdict == FAILED else None


def report_of(manifest: Manifest) -> str | None:
    """Return the stored report, which only a model that failed has."""
    return manifest.provenance.get(_REPORT)


def with_verdict(manifest: Manifest, passed: bool | None, report: str) -> Manifest:
    """Return the manifest with a new verdict, or with none."""
    provenance = {key: value for key, value in manifest.provenance.items() if key not in (_VERDICT, _REPORT)}
    if passed is not None:
        provenance |= {_VERDICT: PASSED} if passed else {_VERDICT: FAILED, _REPORT: report}
    return replace(manifest, provenance=provenance)
