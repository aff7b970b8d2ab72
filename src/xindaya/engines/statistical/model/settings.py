"""What a model folder's manifest stores for the statistical engines. Nothing heavy is imported."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from xindaya.core.settings import check_range

KIND = "statistical"
MOST_DISTORTION = 60
"""The highest distortion limit. The coverage past the first gap must fit in one integer."""
LONGEST_PHRASE = 20
MONOTONE, SWAP, LEFT, RIGHT = range(ORIENTATIONS := 4)
"""Where a phrase lies from the one before it: just after, just before, further left or further right."""


class General(NamedTuple):
    """The names of the features that are in no table. An imported Moses system has its own for some."""

    distortion: str = "distortion"
    words: str = "words"
    phrases: str = "phrases"
    unknown: str = "unknown"
    dictionary: str = "dictionary"
    sense: str = "sense"
    unseen: str = "unseen"


@dataclass(frozen=True, kw_only=True)
class ReorderingFeature:
    """One column of the lexicalised reordering scores."""

    name: str
    orientations: tuple[int, ...]
    """The orientations that it scores: from the previous phrase or, plus ORIENTATIONS, to the next."""
    default: float = 0.0
    """The value for a phrase that is not in the table."""

    def __post_init__(self) -> None:
        if not all(0 <= orientation < 2 * ORIENTATIONS for orientation in self.orientations):
            raise ValueError(f"{self.name} has an unknown orientation")


@dataclass(frozen=True, kw_only=True)
class LanguageModelFeature:
    """One language model: the name of its weight, and its file in the model's folder."""

    name: str
    file: str


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A statistical model's features, their weights, and the limits of its search."""

    family: Literal["phrase", "word", "moses"]
    table_features: tuple[str, ...]
    reordering_features: tuple[ReorderingFeature, ...] = ()
    language_models: tuple[LanguageModelFeature, ...]
    general_features: tuple[str, ...] = General()
    weights: Mapping[str, float]
    """The weight of each feature. One that is left out has the weight 0."""
    longest_phrase: int
    distortion_limit: int
    table_limit: int
    """How many candidates of each source phrase are tried."""
    beam: int
    jump_scores: tuple[float, ...] = ()
    """The score of each jump, with that of 0 in the middle. By default it is minus the length."""
    capitalizes: bool = True
    """Whether sentences start with a capital, where the source has no case to tell by."""

    def __post_init__(self) -> None:
        check_range(
            self,
            longest_phrase=(1, LONGEST_PHRASE),
            distortion_limit=(0, MOST_DISTORTION),
            table_limit=(1, 10_000),
            beam=(1, 2000),
        )
        if not self.language_models:
            raise ValueError("there is no language model")
        if len(self.general_features) != len(General._fields) or len(set(self.features)) < len(self.features):
            raise ValueError("the features' names are not valid")
        if strange := self.weights.keys() - set(self.features):
            raise ValueError(f"there is no feature {min(strange)!r} (there are {', '.join(self.features)})")

    @property
    def features(self) -> tuple[str, ...]:
        """The names of all the features, in the order of their columns."""
        return (
            *self.table_features,
            *(feature.name for feature in self.reordering_features),
            *(model.name for model in self.language_models),
            *self.general_features,
        )
