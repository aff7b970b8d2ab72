"""The hyperparameters that a training configuration can set. Nothing heavy is imported."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xindaya.align.words.shared.options import Method, Symmetrization
from xindaya.core.settings import check_range
from xindaya.engines.statistical.model.settings import LONGEST_PHRASE, MOST_DISTORTION

_MOST_ORDER, _MOST_WEIGHT = 20, 1000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The hyperparameters that both statistical engines have."""

    clean: bool = True
    longest_sentence: int = 100
    """The most words on a side of a pair. A longer one teaches only the language models."""
    split_below: int = 6
    """The count below which a source word is learnt as its parts, if it is a compound."""
    order: int = 5
    prune: tuple[int, ...] = ()
    distortion_limit: int = 10
    table_limit: int = 20
    beam: int = 25
    tuning_rounds: int = 6
    weights: Mapping[str, float] = field(default_factory=dict)
    """Feature weights that replace the usual ones, from which tuning starts."""

    def __post_init__(self) -> None:
        check_range(
            self,
            longest_sentence=(1, 256),
            split_below=(0, 1000),
            order=(1, _MOST_ORDER),
            distortion_limit=(0, MOST_DISTORTION),
            table_limit=(1, 1000),
            beam=(1, 2000),
            tuning_rounds=(0, 100),
        )
        if [0, *self.prune] != sorted([0, *self.prune]) or len(self.prune) > self.order:
            raise ValueError("prune must have at most a count for each order, and not fall: [0, 0, 1]")
        if any(abs(weight) > _MOST_WEIGHT for weight in self.weights.values()):
            raise ValueError(f"weights must be from -{_MOST_WEIGHT} to {_MOST_WEIGHT}")
        if strange := self.weights.keys() - self.usual_weights().keys():
            raise ValueError(
                f"there is no weight {min(strange)!r} (there are {', '.join(self.usual_weights())})"
            )

    @staticmethod
    def usual_weights() -> dict[str, float]:
        """Return the engine's default weight for each feature."""
        return {}

    @property
    def first_weights(self) -> dict[str, float]:
        """The weights before tuning: the usual ones, and those that were given."""
        return self.usual_weights() | dict(self.weights)


@dataclass(frozen=True, kw_only=True)
class WordRecipe(Recipe):
    """The hyperparameters of the word engine."""

    table_limit: int = 40
    beam: int = 100
    distortion_limit: int = 6
    tuning_rounds: int = 0
    """The noisy channel has no weights to tune."""

    @staticmethod
    def usual_weights() -> dict[str, float]:
        """Return the weight 1 for each factor of the channel, and penalties for unknown words."""
        exact = ("translation", "fertility", "null", "later_distortion", "language_model", "distortion")
        return dict.fromkeys(exact, 1.0) | {"words": 0.0, "unknown": 8.0, "dictionary": 4.0, "sense": 1.0}


@dataclass(frozen=True, kw_only=True)
class PhraseRecipe(Recipe):
    """The hyperparameters of the phrase engine."""

    aligner: Method = "best"
    symmetrize: Symmetrization = "grow-diag-final-and"
    longest_phrase: int = 7
    copy_below: int = 3
    """The count below which a word that both sides of a pair have is learnt as one to copy."""
    classes: int = 100
    class_order: int = 7

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(
            self,
            longest_phrase=(1, LONGEST_PHRASE),
            copy_below=(0, 1000),
            classes=(1, 2000),
            class_order=(0, _MOST_ORDER),
        )
        if self.symmetrize == "posterior" and self.aligner != "best":
            raise ValueError("only the aligner best can symmetrize by posterior")

    @staticmethod
    def usual_weights() -> dict[str, float]:
        """Return weights near the mean of those tuned for captions, talk and technical text."""
        return {
            "source_given_target": 1.5,
            "lexical_source_given_target": 0.1,
            "target_given_source": 0.8,
            "lexical_target_given_source": 0.5,
            "reliability": 1.3,
            "rarity": 1.1,
            "unlinked_source": 0.9,
            "unlinked_target": -0.3,
            "monotone_backward": 1.25,
            "swap_backward": 0.85,
            "left_backward": 0.95,
            "right_backward": 1.0,
            "monotone_forward": 0.95,
            "swap_forward": 0.25,
            "left_forward": 0.1,
            "right_forward": 0.5,
            "language_model": 1.4,
            "monolingual_model": 0.3,
            "class_model": 0.9,
            "distortion": 0.25,
            "words": -4.2,
            "phrases": 1.2,
            "unknown": 24.0,
            "dictionary": 2.5,
            "sense": 1.0,
            "unseen": 0.5,
        }
