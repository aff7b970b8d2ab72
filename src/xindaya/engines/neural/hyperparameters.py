"""The hyperparameters of training and fine-tuning, and a run's configuration. Nothing heavy is imported.

Field names are the keys of a config file, and are stored in checkpoints. In them, a round is a validation
interval, a shard is a micro-batch, and rehearsal is replay. docs/neural.md and docs/fine-tuning.md explain
each.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from xindaya.core.errors import InputError
from xindaya.core.settings import check_range, parse_settings
from xindaya.engines.neural.networks import config as networks
from xindaya.engines.neural.networks.config import ConvConfig, NetworkConfig, RnnConfig, TransformerConfig
from xindaya.engines.neural.settings import Precision

UserSettings = Mapping[str, Any]
"""The hyperparameters that the user gave, by key. The rest are chosen to suit the corpus and the time."""
MAX_STEPS, MAX_BATCH_TOKENS = 10**9, 1_000_000
# Vaswani et al. (2017), section 5 and table 3.
_BASE = {
    "width": 512,
    "encoder_layers": 6,
    "decoder_layers": 6,
    "heads": 8,
    "feed_forward": 2048,
    "norm": "post",
    "batch_tokens": 25_000,
    "optimiser": "adam",
    "learning_rate": 7e-4,
    "warm_up": 4000,
    "schedule": "inverse_sqrt",
    "weight_decay": 0.0,
    "dropout": 0.1,
    "token_dropout": 0.0,
    "splitting": 0.0,
    "output_sample": 0,
    "beam": 4,
}
TEXT_KEYS = ("clean", "dictionary", "merges", "longest_sentence")
"""The keys that decide the encoded corpus."""


@dataclass(frozen=True, kw_only=True)
class LoopConfig:
    """The hyperparameters of the training loop, which training from scratch and fine-tuning share."""

    clean: bool = True
    longest_sentence: int = 256
    steps: int = 1
    pace: tuple[int, ...] = ()
    """The steps planned for each validation interval. Each interval takes an equal part of the schedule."""
    rounds: int = 20
    batch_tokens: int = 2560
    shard_tokens: int = 640
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = 0.011
    warm_up: int = 150
    schedule: Literal["linear", "inverse_sqrt"] = "linear"
    clip_norm: float = 1.0
    dropout: float = 0.1
    validation_pairs: int = 1000
    patience: int = 5
    checkpoint_seconds: float = 60
    arithmetic: Literal["float32", "bfloat16"] = "float32"

    def __post_init__(self) -> None:
        check_range(
            self,
            longest_sentence=(1, networks.MAX_TOKENS - 32),
            steps=(1, MAX_STEPS),
            rounds=(1, 10_000),
            batch_tokens=(1, MAX_BATCH_TOKENS),
            shard_tokens=(1, 100_000),
            learning_rate=(0, 10),
            warm_up=(0, MAX_STEPS),
            clip_norm=(1e-6, 1e6),
            dropout=(0, 0.9),
            validation_pairs=(1, 100_000),
            patience=(0, 10_000),
            checkpoint_seconds=(0, 86_400),
        )
        if self.pace and (min(self.pace) < 1 or len(self.pace) > self.rounds):
            raise ValueError("pace must have at most one number for each of the rounds, and none below 1")

    def check_pace(self, given: UserSettings) -> None:
        """Raise a ValueError if the user gave a `pace` that disagrees with `steps` and `rounds`."""
        most = sum(self.pace) if len(self.pace) == self.rounds else MAX_STEPS
        fits = given.keys() >= {"steps", "rounds"} and sum(self.pace[:-1]) <= self.steps <= most
        if self.pace and not fits:
            raise ValueError("pace does not fit steps and rounds. Remove it")

    @property
    def micro_batches(self) -> int:
        """The number of micro-batches whose gradients are accumulated for one optimiser step."""
        return max(1, round(self.batch_tokens / self.shard_tokens))

    @property
    def micro_batch_tokens(self) -> int:
        """The most tokens in a micro-batch: the mean of its two sides, with padding."""
        return self.batch_tokens // self.micro_batches

    def as_toml(self) -> str:
        """Return every value as the text of a config file."""
        given = asdict(self)
        given.pop("preset", None)
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in given.items())


@dataclass(frozen=True, kw_only=True)
class TrainingConfig(NetworkConfig, LoopConfig):
    """An architecture, and the hyperparameters for training it from scratch."""

    dictionary: bool = True
    merges: int = 6000
    weight_decay: float = 0.1
    token_dropout: float = 0
    splitting: float = 0
    swapping: float = 0
    joining: float = 0
    kinship: bool = False
    label_smoothing: float = 0.1
    output_sample: int = 700
    stand_ins: float = 0.03
    averaging: float = 0.05
    beam: int = 5
    length_penalty: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        LoopConfig.__post_init__(self)
        check_range(
            self,
            merges=(0, 200_000),
            weight_decay=(0, 10),
            token_dropout=(0, 0.9),
            splitting=(0, 1),
            swapping=(0, 1),
            joining=(0, 1),
            label_smoothing=(0, 0.9),
            output_sample=(0, 200_000),
            stand_ins=(0, 1),
            averaging=(0, 1),
            beam=(1, 100),
            length_penalty=(0, 5),
        )


@dataclass(frozen=True, kw_only=True)
class RnnTrainingConfig(TrainingConfig, RnnConfig):
    """The keys of the `rnn` engine."""


@dataclass(frozen=True, kw_only=True)
class ConvTrainingConfig(TrainingConfig, ConvConfig):
    """The keys of the `conv` engine."""


@dataclass(frozen=True, kw_only=True)
class TransformerTrainingConfig(TrainingConfig, TransformerConfig):
    """The keys of the `transformer` engine."""

    preset: Literal["none", "base"] = "none"
    precision: Precision = "int8"


TRAINING_CONFIGS: dict[str, type[TrainingConfig]] = {
    "rnn": RnnTrainingConfig,
    "conv": ConvTrainingConfig,
    "transformer": TransformerTrainingConfig,
}


def check_settings(engine: str, given: UserSettings) -> UserSettings:
    """Return the user's settings with any preset expanded, or raise a ValueError that names a bad key."""
    if engine == "transformer" and given.get("preset") == "base":
        given = {**_BASE, **given}
    parse_settings(TRAINING_CONFIGS[engine], given).check_pace(given)
    return given


def network_keys(engine: str) -> list[str]:
    """Return the keys that describe an engine's architecture."""
    return [field.name for field in fields(networks.NETWORK_CONFIGS[engine])]


@dataclass(frozen=True, kw_only=True)
class FineTuningConfig(LoopConfig):
    """The hyperparameters of fine-tuning, with its own defaults for the loop."""

    most_pairs: int = 500_000
    new_characters: bool = True
    rank: int = 16
    rehearsal: float = 0.3
    rehearsal_weight: float = 2
    rehearsal_texts: int = 2000
    rounds: int = 8
    batch_tokens: int = 1024
    shard_tokens: int = 512
    learning_rate: float = 0.004
    warm_up: int = 10
    dropout: float = 0
    validation_pairs: int = 200
    patience: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(
            self,
            most_pairs=(1, 10_000_000),
            rank=(1, 1024),
            rehearsal=(0, 0.9),
            rehearsal_weight=(0, 100),
            rehearsal_texts=(0, 1_000_000),
        )


def without_length(given: UserSettings) -> dict[str, Any]:
    """Return the settings without those that fix the number of steps."""
    return {key: value for key, value in given.items() if key not in ("steps", "pace")}


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    """What the user asked of one run: the engine, the settings, the time limit and the seed."""

    engine: str
    given: UserSettings
    minutes: float | None
    began: float
    """When the command began, by `time.monotonic`."""
    seed: int

    @property
    def has_length(self) -> bool:
        """Whether the user gave a time limit or a number of steps."""
        return bool(self.minutes) or "steps" in self.given

    def require_as_before(self, earlier: UserSettings) -> None:
        """Refuse to resume if the user changed a setting that the weights or the encoded corpus depend on."""
        is_fine_tuning = self.engine not in networks.NETWORK_CONFIGS
        own = ("rank", "most_pairs", "new_characters") if is_fine_tuning else network_keys(self.engine)
        for key in (*own, *TEXT_KEYS, "optimiser", "kinship", "rounds"):
            if key in earlier and self.given.get(key, earlier[key]) != earlier[key]:
                raise InputError(
                    f"The run was begun with {key} = {json.dumps(earlier[key])}, which cannot change. "
                    "Give the same, or `overwrite=True`."
                )
