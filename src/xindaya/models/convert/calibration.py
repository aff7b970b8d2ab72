"""Choose the layer of a model whose attention gives the best word alignment links.

Layers differ widely, and the best one differs between models, so each is measured as it is installed.
Reading a word's attention one step late, when it is the decoder's input, is from Chen et al. (2020),
"Accurate Word Alignment Induction from Neural Machine Translation".
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from xindaya.core.engine import Options
from xindaya.core.manifest import Manifest
from xindaya.core.pairs import served_pair
from xindaya.core.progress import track
from xindaya.core.types import Segment
from xindaya.engines.neural.ctranslate2_engine import CTranslate2Engine
from xindaya.engines.neural.settings import Hardware, Settings
from xindaya.models.convert.binary import ModelBinary
from xindaya.models.probes import probe_pairs, probes

_EARLY_LAYERS_TRIED = 5
_MAX_PAIRS_TRIED = 2


class LinkSource(NamedTuple):
    """Where attention is read: the layer, how many heads (0 is all), and after how many steps."""

    layer: int
    heads: int
    delay: int


def calibrate(folder: Path, manifest: Manifest) -> Manifest:
    """Set `model.bin` to its best layer, and return the manifest that goes with it."""
    binary = ModelBinary(folder / "model.bin")
    settings, pairs = Settings.of(manifest), probe_pairs(manifest)[:_MAX_PAIRS_TRIED]

    def use(candidate: LinkSource) -> Manifest:
        binary.read_attention_from(candidate.layer, candidate.heads)
        chosen = replace(settings, link_layer=candidate.layer, link_delay=candidate.delay)
        return replace(manifest, settings=asdict(chosen))

    def right_links(candidate: LinkSource) -> int:
        engine = CTranslate2Engine(folder, use(candidate), Hardware(device="cpu", threads=1))
        return sum(_right_links(engine, pair) for pair in pairs)

    candidates = list(_candidates(binary.decoder_layers))[: None if pairs else 1]
    scores = {}
    with track(f"Testing {manifest.name}", len(candidates), "layer") as advance:
        for candidate in candidates:
            scores[candidate] = right_links(candidate)
            advance(1)
    return use(max(candidates, key=scores.__getitem__))


def _candidates(layers: int) -> Iterator[LinkSource]:
    """Yield the places to try, likeliest first. That one wins a tie, and serves where there is no probe."""
    likeliest = (layers - 1) // 3
    early = range((layers + 1) // 2 + 1)[:layers]
    for layer in sorted(early, key=lambda layer: abs(layer - likeliest))[:_EARLY_LAYERS_TRIED]:
        yield LinkSource(layer, 0, 1)
    # Late layers attend to the word that they are about to write.
    for layer in sorted({layers * 2 // 3, layers * 3 // 4, max(layers - 2, 0)}):
        yield LinkSource(layer, 0, 0)
    # Guided alignment, which many OPUS-MT models had, trains the last layer's first head.
    yield LinkSource(layers - 1, 1, 0)


def _right_links(engine: CTranslate2Engine, pair: tuple[str, str]) -> int:
    """Return how many of the numbered target words are linked to their source word."""
    sources, targets = probes()[pair[0]], probes()[pair[1]]
    own_source, own_target = served_pair(engine.info, *pair) or pair
    scored = engine.score(
        [Segment(source.text) for source in sources],
        [target.text for target in targets],
        Options(source=own_source, target=own_target),
    )
    return sum(
        any(one.target.overlaps(word) and one.source.overlaps(source.words[number]) for one in result.links)
        for source, target, result in zip(sources, targets, scored, strict=True)
        for number, word in target.words.items()
    )
