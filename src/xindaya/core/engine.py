"""The one interface that every family of engine stands behind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from xindaya.core.errors import UsageError
from xindaya.core.types import Segment, Span, Translation

MAX_BEAM = 100
MAX_STYLE = 2000
NO_STYLE = 'Only a large language model takes a style. Leave out `style=`, or give `model="best"`.'
DEFAULT_SEED = 12345
PLACEHOLDER = "X{}"
"""The placeholder that an engine which does not obey constraints sees for each, numbered from 1."""
TokenVectors = Callable[[str], tuple[Sequence[Span], Any]]
"""A function from a text to the span of each of its tokens, and an array with a vector for each."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings of one call to an engine. `source` and `target` are spelt as in its `info`."""

    source: str
    target: str
    beam: int | None = None
    """The width of the beam, or None to leave it to the engine."""
    n_best: int = 1
    tokenized: bool = False
    raw: bool = False
    """Whether to give the model's own output, with no help or safeguards, to compare with other tools."""
    evidence: bool | Literal["full"] = False
    """Whether to give the steps. `full` is what an explanation asks for. It may be taken for True."""
    seed: int = DEFAULT_SEED
    style: str | None = None
    """How to write, in the user's words. Only an engine that reads context is given one."""
    avoid: frozenset[str] = frozenset()
    """On a retry, the faults to steer away from, if the engine can: `loop`, `omission`, `untranslated`."""
    first_rank: int = 0
    """How many candidates to skip, since earlier calls gave them. It is 0 unless the engine reads context."""

    @property
    def is_verbatim(self) -> bool:
        """Whether the engine's output is wanted with no change to its spacing, numbers or capitals."""
        return self.raw or self.tokenized

    def __post_init__(self) -> None:
        for name, value in (("`beam=`", 1 if self.beam is None else self.beam), ("`n_best=`", self.n_best)):
            if value not in range(1, MAX_BEAM + 1):
                raise UsageError(f"{name} must be from 1 to {MAX_BEAM}, not {value!r}.")
        if self.style is not None and not (isinstance(self.style, str) and len(self.style) <= MAX_STYLE):
            raise UsageError(f"A style is a text of up to {MAX_STYLE:,} characters, such as literary.")


def _any_character(character: str) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class EngineInfo:
    """The facts that the pipeline needs about an engine. Lengths count a Han character as 3 characters."""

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
    """Whether it places constraints itself. If not, it sees placeholders, which the pipeline replaces."""
    reads_context: bool = False
    """Whether it is given each Segment's `context`, and perhaps a `style`."""
    lines_are_context: bool = True
    """Whether a line of plain text, or a text of a list, is context for the next. They may be unrelated."""
    aligns: bool = True
    """Whether it links all words. If not, the pipeline adds the other links, and it need not score."""
    token_vectors: TokenVectors | None = None
    """Helps to align the translations that come without links. It is set if the embedder is installed."""
    holds_gil: bool = False
    """Whether only processes can speed it up. It must then be picklable, and unaffected by batching."""
    version: str = ""
    """Tells apart models of one name. An interrupted run resumes only with the same name and version."""


class Engine(Protocol):
    """A translator of sentences: the one interface of the rules, statistical, neural and language models.

    The engine owns its model and its tokenizer, and must be safe across threads. The pipeline owns all else:
    it splits documents into sentences, batches them, enforces terms, checks and retries. So an engine should
    not split sentences, cache results or look at markup, and every span that it gives counts characters of
    the text that it got or wrote, never tokens.

        class Shouting:
            info = EngineInfo(name="shouting", sources=("en",), targets=("de",))

            def translate(self, segments, options):
                return [Translation(segment.text.upper()) for segment in segments]

            def score(self, segments, targets, options):
                return [Translation(target) for target in targets]
    """

    @property
    def info(self) -> EngineInfo: ...

    def translate(self, segments: Sequence[Segment], options: Options) -> Sequence[Translation]:
        """Return a Translation for each segment, with up to `n_best - 1` alternatives, best first."""

    def score(
        self, segments: Sequence[Segment], targets: Sequence[str], options: Options
    ) -> Sequence[Translation]:
        """Return the score and links of a given target for each segment, by forced decoding."""
