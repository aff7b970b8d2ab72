"""The engine that runs a network of our own on PyTorch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from xindaya.core.engine import Options
from xindaya.core.errors import ModelError
from xindaya.core.manifest import Manifest
from xindaya.core.types import AttentionMap
from xindaya.engines.neural import subword_engine
from xindaya.engines.neural.networks.base import AttentionSite, Hooks, pad_batch
from xindaya.engines.neural.networks.building import build_network, read_weights
from xindaya.engines.neural.networks.config import UNKNOWN
from xindaya.engines.neural.runtime import chosen_device, running
from xindaya.engines.neural.search import SearchOptions, beam_search
from xindaya.engines.neural.settings import WEIGHTS_FILE, Hardware, Settings, loading
from xindaya.engines.neural.subword_engine import ROWS, RUNNERS_UP, Hypothesis, Source, SubwordEngine
from xindaya.engines.neural.tokenizer import read_vocabulary
from xindaya.formats.mapped import Mapped

# Each call from Python has a fixed cost, so these batches are larger than CTranslate2's.
_MORE_ROWS = 4


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """Keep PyTorch to one thread.

    Batches side by side cost less than threads inside one, for the same bytes.
    """
    callers_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(callers_threads)


class PyTorchEngine(SubwordEngine):
    """The engine for an RNN or a ConvS2S, and for a Transformer of our own if the user asks for it."""

    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware) -> None:
        self._device = chosen_device(hardware.device)
        with loading(folder):
            settings = Settings.of(manifest)
            workers = hardware.workers if self._device.type == "cpu" else 1
            super().__init__(folder, manifest, settings, self._device.type, workers)
            stored = Mapped(folder / WEIGHTS_FILE)
            self._tokens = stored.words("tokens")
            writable = len(read_vocabulary(folder, "target"))
            network = build_network(settings.network_config, len(self._tokens), writable)
            network.load_state_dict(read_weights(network, stored))
        with running(self.info.name):
            self._network = network.to(self._device).eval()
        self._source_ids = {token: number for number, token in enumerate(self._tokens)}
        self._target_ids = {token: number for number, token in enumerate(self._tokens[:writable])}
        self._rows = _MORE_ROWS * ROWS[self._device.type]

    @_on_one_thread()
    def _search(self, sources: Sequence[Source], beam: int, options: Options) -> list[list[Hypothesis]]:
        penalty, may_repeat = self._settings.length_penalty, "loop" not in options.avoid
        search_options = SearchOptions(beam, options.n_best, penalty, options.raw, may_repeat)
        results, size = [], max(1, self._rows // beam)
        for start in range(0, len(sources), size):
            batch = sources[start : start + size]
            limits = [self._length_limit(source) for source in batch]
            with running(self.info.name):
                found = beam_search(self._network, self._pad_sources(batch), limits, search_options)
            if not all(found):
                raise ModelError(f"The weights of {self.info.name} are not numbers. Copy or train it again.")
            owners = [source for source, best in zip(batch, found, strict=True) for _ in best]
            outputs = [[self._tokens[token] for token in one.tokens] for best in found for one in best]
            hypotheses = self._score_in_batches(owners, outputs, options)
            results += [[next(hypotheses)._replace(score=one.score) for one in best] for best in found]
        return results

    @_on_one_thread()
    def _force(
        self, sources: Sequence[Source], outputs: Sequence[list[str]], options: Options
    ) -> list[Hypothesis]:
        return list(self._score_in_batches(sources, [[*output, self._end] for output in outputs], options))

    @_on_one_thread()
    def maps_of(self, source: Source, tokens: list[str], options: Options) -> tuple[AttentionMap, ...]:
        """Return the attention of every head and layer, for a given translation of one source."""
        return next(self._score_in_batches([source], [tokens], options)).maps

    def _pad_sources(self, sources: Sequence[Source]) -> torch.Tensor:
        shown = (source.tokens[: self._settings.max_tokens] for source in sources)
        ids = [[self._source_ids.get(token, UNKNOWN) for token in tokens] for tokens in shown]
        return pad_batch(ids, self._device)

    def _score_in_batches(
        self, sources: Sequence[Source], outputs: Sequence[list[str]], options: Options
    ) -> Iterator[Hypothesis]:
        """Force-decode whole translations. That gives their attention, so the search need not carry any."""
        size = max(1, 16 * self._rows // max(map(len, outputs)))
        for start in range(0, len(sources), size):
            part = slice(start, start + size)
            with running(self.info.name):
                hypotheses = self._score_batch(sources[part], outputs[part], options)
            yield from hypotheses

    @torch.inference_mode()
    def _score_batch(
        self, sources: Sequence[Source], outputs: Sequence[list[str]], options: Options
    ) -> list[Hypothesis]:
        ids = [[self._target_ids.get(token, UNKNOWN) for token in output] for output in outputs]
        target, recorded = pad_batch(ids, self._device), dict[AttentionSite, torch.Tensor]()
        vectors = self._network(self._pad_sources(sources), target, Hooks(attention=recorded))
        linked = AttentionSite("cross", self._settings.link_layer)
        wanted = (site for site in recorded if options.evidence or site == linked)
        attention = {site: recorded[site].cpu().numpy() for site in wanted}
        hypotheses = []
        for row, (source, tokens) in enumerate(zip(sources, outputs, strict=True)):
            scores = self._network.log_probabilities(vectors[row, : len(tokens)])
            chosen = target[row, : len(tokens), None]
            each = scores.gather(1, chosen)[:, 0].tolist()
            score = sum(each) / len(each) ** self._settings.length_penalty
            steps = attention[linked][row, :, : len(tokens)].mean(0) if linked in attention else ()
            hypothesis = Hypothesis(tokens, score, steps, each)
            if options.evidence:
                runners_up = self._runners_up(scores.scatter(1, chosen, -torch.inf))
                maps = _maps(attention, row, source.tokens[: self._settings.max_tokens], tokens)
                hypothesis = hypothesis._replace(runners_up=runners_up, maps=tuple(maps))
            hypotheses.append(hypothesis)
        return hypotheses

    def _runners_up(self, scores: torch.Tensor) -> list[list[tuple[str, float]]]:
        values, ids = scores.topk(min(RUNNERS_UP, scores.shape[1] - 1))
        return [
            [(self._tokens[token], value) for token, value in zip(*step, strict=True)]
            for step in zip(ids.tolist(), values.tolist(), strict=True)
        ]


def _maps(
    attention: dict[AttentionSite, NDArray[np.float32]], row: int, source: list[str], target: list[str]
) -> Iterator[AttentionMap]:
    """Yield a sentence's attention maps.

    A decoder's row is labelled with the token that it writes, and a column with the token that it read.
    """
    axes = {
        "encoder": ("self-attention, encoder", source, source),
        "decoder": ("self-attention, decoder", target, ["<s>", *target[:-1]]),
        "cross": ("cross-attention, decoder", target, source),
    }
    for site in sorted(attention):
        title, rows, columns = axes[site.kind]
        heads = attention[site][row, :, : len(rows), : len(columns)]
        for head, weights in enumerate(heads, 1):
            label = f"{title} layer {site.layer + 1}" + f", head {head}" * (len(heads) > 1)
            yield subword_engine.attention_map(label, rows, columns, weights)
