"""The settings that a model folder stores for a neural engine, and the hardware that it runs on."""

import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.manifest import REINSTALL_HINT, Manifest
from xindaya.core.settings import parse_settings
from xindaya.core.threads import check_threads, core_count
from xindaya.engines.neural.networks.config import NETWORK_CONFIGS, NetworkConfig

KIND, PYTORCH_KIND = "ctranslate2", "pytorch"
WEIGHTS_FILE = "weights.safetensors"
Runtime = Literal["auto", "pytorch"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["int8", "float32"]
_MAX_DEFAULT_THREADS = 8


class SourceMarks(NamedTuple):
    """A model's start and end tokens, and whether CTranslate2 puts each on the source by itself."""

    start: str = "<s>"
    end: str = "</s>"
    runtime_adds_start: bool = False
    runtime_adds_end: bool = False

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """Read them from CTranslate2's config.json."""
        tokens = config.get("bos_token", "<s>"), config.get("eos_token", "</s>")
        return cls(*tokens, bool(config.get("add_source_bos")), bool(config.get("add_source_eos")))


@dataclass(frozen=True, kw_only=True)
class Prompt:
    """The tokens that go around a text: those that name its languages, and those that mark its ends.

    Each table is keyed by language, and may be empty.
    """

    source_tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that name the source language, before the text."""
    source_tag_last: bool = False
    """NLLB's legacy order: the source tag follows the end token."""
    target_requests: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that ask for the target language, between the source tag and the text."""
    target_tags: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tokens that the output is forced to start with."""
    has_start_token: bool = False
    """Whether the source gets the start token. CTranslate2 adds it anyway if its config.json says so."""
    has_end_token: bool = True
    """The same for the end token."""

    def around(self, source: str, target: str, marks: SourceMarks) -> tuple[list[str], list[str]]:
        """Return the tokens that go before and after a source text, but for those that the runtime adds."""
        start = [marks.start] if self.has_start_token and not marks.runtime_adds_start else []
        end = [marks.end] if self.has_end_token and not marks.runtime_adds_end else []
        tag, request = self.source_tags.get(source, ()), self.target_requests.get(target, ())
        if self.source_tag_last:
            return [*start, *request], [*end, *tag]
        return [*start, *tag, *request], [*end]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A neural model's entry in its manifest. The names of the fields are stored."""

    family: str
    precision: Precision
    source_subwords: str
    target_subwords: str
    prompt: Prompt
    max_tokens: int = 512
    beam: int = 4
    link_layer: int = -1
    """The decoder layer whose attention `model.bin` is set to return."""
    link_delay: int = 1
    """The steps from writing a token to reading its attention. At 1, the token is the decoder's input."""
    length_penalty: float = 1.0
    patience: float = 1.0
    """CTranslate2's search ends once this many times `beam` hypotheses have finished."""
    tokenized: bool = False
    """Whether it was trained on tokenised text, so that its output is tokenised already."""
    network: Mapping[str, Any] = field(default_factory=dict)
    """The architecture configuration of a network of our own, which `family` names. Empty if pretrained."""

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        """Read the settings from a manifest."""
        return cls(**{**manifest.settings, "prompt": Prompt(**manifest.settings["prompt"])})

    @property
    def network_config(self) -> NetworkConfig:
        """The architecture and size of a network of our own."""
        return parse_settings(NETWORK_CONFIGS[self.family], self.network)


@dataclass(frozen=True, kw_only=True)
class Hardware:
    """The device, threads and runtime that the user asked for."""

    device: Device = "auto"
    threads: int | None = None
    runtime: Runtime = "auto"

    def __post_init__(self) -> None:
        if self.runtime not in get_args(Runtime):
            raise UsageError(f"The runtime must be auto or pytorch, not {self.runtime!r}.")
        if self.device not in get_args(Device):
            raise UsageError(f"The device must be auto, cpu or cuda, not {self.device!r}.")
        check_threads(self.threads)

    @property
    def workers(self) -> int:
        """The number of threads to use."""
        # Each worker holds a batch in memory, so a large machine is not filled unasked.
        return self.threads or min(core_count(), _MAX_DEFAULT_THREADS)


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Turn any fault that the block finds in a model's files into one ModelError."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"The model in {folder} cannot be loaded ({cause}). {REINSTALL_HINT}") from error


def require_pytorch(reason: str) -> None:
    """Raise a ModelError that gives `reason` and the remedy, if PyTorch is not installed."""
    if not importlib.util.find_spec("torch"):
        raise ModelError(
            f"{reason}. Install Xindaya with the neural extra: pip install '.[neural]' in its folder."
        )
