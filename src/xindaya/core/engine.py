"""The one interface that every family of engine stands behind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from xindaya.core.errors import UsageError
from xindaya.core.types import Segment, Translation

MAX_BEAM = 100
MAX_STYLE = 2000
NO_STYLE = 'Only a large language model takes a style. Leave out `style=`, or give `model="llm:NAME"`.'
DEFAULT_SEED = 12345
STAND_IN = "X{}"
"""What an engine that does not obey constraints is first shown in their place, numbered from 1."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What an engine is asked for. `source` and `target` are spelt as in its `info`."""

    source: str
    target: str
    beam: int | None = None
    """None leaves the width to the engine."""
    n_best: int = 1
    tokenized: bool = False
    raw: bool = False
    """The user wants the model's own output, to compare with other tools: no help, no safeguards."""
    evidence: bool | Literal["full"] = False
    """`full` is what an explanation asks for. An engine may take it for True."""
    seed: int = DEFAULT_SEED
    style: str | None = None
    """How to write, in the user's words. Only an engine that reads context is given one."""
    avoid: frozenset[str] = frozenset()
    """On a retry, the faults to steer away from, if the engine can: `loop`, `omission`, `untranslated`."""

    @property
    def is_verbatim(self) -> bool:
        """Whether the engine's output is wanted with no change to its spacing, numbers or capitals."""
        return self.raw or self.tokenized

    def __post_init__(self) -> None:
        for name, value in (("beam", 1 if self.beam is None else self.beam), ("n-best", self.n_best)):
            if value not in range(1, MAX_BEAM + 1):
                raise UsageError(f"{name} must be from 1 to {MAX_BEAM}, not {value!r}.")
        if self.style is not None and not (isinstance(self.style, str) and len(self.style) <= MAX_STYLE):
            raise UsageError(f"A style is a text of up to {MAX_STYLE:,} characters, such as literary.")


def _any_character(character: str) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class EngineInfo:
    """What the pipeline must know of an engine. Lengths are in characters; a Han character counts as 3."""

    name: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    """Each source can be translated into each target other than itself."""
    max_length: int = 500
    """Longer sentences reach the engine in pieces."""
    batch_length: int = 3000
    """The most that one call is given: its number of segments times the length of the longest."""
    concurrency: int = 1
    """How many calls at once keep the engine busy."""
    can_handle: Callable[[str], bool] = _any_character
    """Whether a source character can be read. The others are carried over."""
    obeys_constraints: bool = False
    """If not, constraints reach the engine as short stand-in words, and the pipeline puts them back."""
    reads_context: bool = False
    """If so, each Segment has its `context`, and the options may have a `style`."""
    aligns: bool = True
    """If not, it links only its context's marked words, and is never asked to score for the pipeline."""
    holds_gil: bool = False
    """If so, worker processes are sent the engine, pickled. No batch may change a sentence's result."""
    version: str = ""
    """Tells apart models of one name. An interrupted run resumes only with the same name and version."""


class Engine(Protocol):
    """Turns sentences into translations. It owns its tokeniser and is safe across threads."""

    @property
    def info(self) -> EngineInfo: ...

    def translate(self, segments: Sequence[Segment], options: Options) -> Sequence[Translation]:
        """One Translation for each segment, with up to `n_best - 1` alternatives, best first."""
        ...

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> Sequence[Translation]:
        """The same, for targets that the caller gives."""
        ...
