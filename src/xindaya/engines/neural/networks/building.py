"""Build a network from its configuration, and read its stored weights."""

import numpy as np
import torch

from xindaya.engines.neural.networks.base import Network
from xindaya.engines.neural.networks.config import ConvConfig, NetworkConfig, RnnConfig, TransformerConfig
from xindaya.engines.neural.networks.conv import ConvS2S
from xindaya.engines.neural.networks.rnn import RnnNetwork
from xindaya.engines.neural.networks.transformer import Transformer
from xindaya.formats.mapped import Mapped


def build_network(config: NetworkConfig, tokens: int, writable: int, seed: int = 0) -> Network:
    """Return a network with random weights, leaving the caller's random number generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed % 2**63)
        if isinstance(config, RnnConfig):
            return RnnNetwork(tokens, writable, config)
        if isinstance(config, ConvConfig):
            return ConvS2S(tokens, writable, config)
        assert isinstance(config, TransformerConfig)
        return Transformer(tokens, writable, config)


def read_weights(network: Network, stored: Mapped) -> dict[str, torch.Tensor]:
    """Return the stored tensor for each entry of a network's state dict."""
    tensors = network.state_dict().items()
    return {name: torch.from_numpy(stored.array(name, tensor.dim(), np.float32)) for name, tensor in tensors}
