"""The architecture configuration of each network, and the special token ids. Nothing heavy is imported."""

from dataclasses import dataclass
from typing import Literal

from xindaya.core.settings import check_range

MAX_TOKENS = 512
UNKNOWN, END = 0, 1
"""The first two ids. The end token also starts the decoder."""
PADDING = -1


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """The sizes that every architecture has."""

    width: int = 128
    """The dimension of the embeddings."""
    encoder_layers: int = 2
    decoder_layers: int = 2

    def __post_init__(self) -> None:
        check_range(self, width=(4, 4096), encoder_layers=(1, 48), decoder_layers=(1, 48))
        if self.width % 2:
            raise ValueError(f"width must be even, not {self.width}")


@dataclass(frozen=True, kw_only=True)
class RnnConfig(NetworkConfig):
    """The architecture of a recurrent encoder-decoder."""

    hidden: int = 256
    cell: Literal["lstm", "gru"] = "lstm"
    attention: Literal["none", "dot", "bilinear", "additive"] = "bilinear"
    bidirectional: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, hidden=(4, 4096))
        if self.hidden % 2:
            raise ValueError(f"hidden must be even, not {self.hidden}")


@dataclass(frozen=True, kw_only=True)
class ConvConfig(NetworkConfig):
    """The architecture of a ConvS2S network."""

    kernel: int = 3
    positions: Literal["learned", "sinusoidal"] = "learned"
    norm: Literal["pre", "none"] = "pre"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, kernel=(1, 31))
        if not self.kernel % 2:
            raise ValueError(f"kernel must be odd, not {self.kernel}")


@dataclass(frozen=True, kw_only=True)
class TransformerConfig(NetworkConfig):
    """The architecture of a Transformer."""

    heads: int = 4
    feed_forward: int = 384
    norm: Literal["pre", "post"] = "pre"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, heads=(1, 64), feed_forward=(4, 16384))
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")


NETWORK_CONFIGS: dict[str, type[NetworkConfig]] = {
    "rnn": RnnConfig,
    "conv": ConvConfig,
    "transformer": TransformerConfig,
}
