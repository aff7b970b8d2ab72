"""What every family of language model provides: its prompt, its settings, and the reading of its replies."""

import re
import tomllib
from abc import ABC, abstractmethod
from functools import cache
from importlib import resources
from typing import Any, ClassVar

from xindaya.core.engine import Options
from xindaya.core.languages import script
from xindaya.core.types import Segment, Translation
from xindaya.engines.llm.completion import CompletionRequest, Prompt, Reply, Sampling
from xindaya.text.words import width

# A general model does not tell which languages it knows, so these are offered.
_USUAL_LANGUAGES = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it "
    "ja ka kk km kn ko ky la lo lt lv mk ml mn mr ms mt my ne nl no pa pl ps pt ro ru si sk sl sq sr sv sw "
    "ta te th tr ug uk ur uz vi zh zu"
).split()
# A tokenizer may spell the other scripts byte by byte, which takes several times as many tokens.
_COMMON_SCRIPTS = frozenset({"Arab", "Cyrl", "Hans", "Hant", "Jpan", "Kore", "Latn"})
_ROOM_FOR_RARE_SCRIPT = 4


class Family(ABC):
    """The way to ask the models that were trained on the same prompts."""

    name: ClassVar[str]
    """Also the name of the family's TOML file."""

    def __init__(self, model_name: str = "") -> None:
        """Read the family's data. `model_name` chooses the settings, where they differ by model."""
        self._data = _read_data(self.name)
        variants = (one for one in self._data.get("variants", ()) if re.search(one["pattern"], model_name))
        settings = next(variants, self._data)
        self.sampling = Sampling(**settings["sampling"])
        """The settings for a sentence's first candidate."""
        self.resampling = Sampling(**settings.get("resampling", settings["sampling"]))
        """The settings for its other candidates."""
        self.languages: tuple[str, ...] = tuple(
            [row[0] for row in self._data.get("languages", ())] or _USUAL_LANGUAGES
        )
        """The tags of the languages that the models translate among."""

    def has_model(self, model_name: str) -> bool:
        """Return whether a model's name shows that it is of this family."""
        return "pattern" in self._data and bool(re.search(self._data["pattern"], model_name))

    def request(self, segment: Segment, options: Options) -> CompletionRequest:
        """Return the request for a sentence's first candidate."""
        return CompletionRequest(
            prompt=self.prompt(segment, options),
            prefix_length=len(self._prefix(options)),
            fields=self._fields(segment, options),
            max_tokens=self._max_tokens(segment, options),
            sampling=self.sampling,
            seed=options.seed,
            stop=tuple(self._data.get("stop", ())),
            with_probabilities=bool(options.evidence),
        )

    def _prefix(self, options: Options) -> str:
        """Return the start that all sentences' prompts share, where a prompt is a text and not a chat."""
        return ""

    def _fields(self, segment: Segment, options: Options) -> dict[str, Any]:
        """Return what the model takes as fields of the request, and not in its prompt."""
        return {}

    def _max_tokens(self, segment: Segment, options: Options) -> int:
        """Return a limit that a translation fits in with room to spare, and that soon ends a loop."""
        limit = self._data["max_tokens"]
        room = 1 if script(options.target) in _COMMON_SCRIPTS else _ROOM_FOR_RARE_SCRIPT
        # Most tokenizers give each digit a token of its own.
        digits = sum(map(str.isdigit, segment.text))
        return int(room * limit["per_character"] * (width(segment.text) + digits) + limit["spare"])

    @abstractmethod
    def prompt(self, segment: Segment, options: Options) -> Prompt:
        """Return the prompt for a sentence.

        What is the same for every sentence, or only grows, comes first, so that the model's cache is reused.
        """

    @abstractmethod
    def read(self, content: str, segment: Segment, options: Options) -> Translation:
        """Return the translation in a reply. Its text is empty if there is none."""

    def is_echo(self, content: str, segment: Segment, options: Options) -> bool:
        """Return whether a reply seems to repeat or translate the context, beyond what `read` can mend."""
        return False

    def is_cut_off(self, reply: Reply) -> bool:
        """Return whether a reply ends before its translation does."""
        return reply.is_cut_off

    def is_refusal(self, reply: Reply, text: str, source: str) -> bool:
        """Return whether the model declined to translate. `text` is what was read from the reply."""
        return reply.is_refusal


@cache
def _read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))
