"""Batched beam search, which sees a network only as start, advance and reorder."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from xindaya.engines.neural.networks.base import Hooks, Network
from xindaya.engines.neural.networks.config import END, UNKNOWN


class ScoredTokens(NamedTuple):
    """A finished hypothesis of the search."""

    score: float
    """The log-probability over length ** length_penalty. The end token counts in both."""
    tokens: list[int]
    """The ids, ending in the end token unless the hypothesis was cut off at the length limit."""


class SearchOptions(NamedTuple):
    """The width of the beam, how many results are wanted, and what may be written."""

    beam: int = 1
    """The beam size. 1 is greedy: the likeliest token at each step, up to the first end token."""
    n_best: int = 1
    length_penalty: float = 1.0
    writes_unknown: bool = False
    repeats_trigrams: bool = True


@torch.inference_mode()
def beam_search(
    network: Network, source: Tensor, limits: Sequence[int], options: SearchOptions
) -> list[list[ScoredTokens]]:
    """Return the best hypotheses of each sentence, best first. No hypothesis is empty.

    `source` is [B, S], and `limits` has the most tokens that each sentence's translation may have.
    """
    beam, hooks, device = options.beam, Hooks(), source.device
    found: list[list[ScoredTokens]] = [[] for _ in limits]
    active = list(range(len(limits)))
    # Each active sentence has the same number of rows: one at first, and then up to `beam`.
    state = network.start(source, hooks)
    written = torch.full((len(limits), 1), END, device=device)  # [sentences * rows, length]
    totals = torch.zeros(len(limits), 1, device=device)  # [sentences, rows]
    while active:
        vectors, state = network.advance(written[:, -1:], state, hooks)
        scores = network.log_probabilities(vectors[:, 0])  # [sentences * rows, vocabulary]
        _forbid(scores, written, options)
        length, rows, choices = written.shape[1], totals.shape[1], scores.shape[1]
        scores = scores.add_(totals.view(-1, 1)).view(len(active), -1)  # [sentences, rows * vocabulary]
        # Each row can end only once, so `beam` of these go on.
        totals, best = scores.topk(min(beam + rows, scores.shape[1]))
        origins = best // choices + rows * torch.arange(len(active), device=device)[:, None]
        tokens = best % choices

        is_cut = torch.tensor([limits[sentence] <= length for sentence in active], device=device)
        ends = ((tokens == END) | is_cut[:, None]) & totals.isfinite()
        for index, rank in ends[:, :beam].nonzero().tolist():
            hypothesis = [*written[origins[index, rank], 1:].tolist(), int(tokens[index, rank])]
            score = float(totals[index, rank]) / length**options.length_penalty
            _keep(found[active[index]], ScoredTokens(score, hypothesis), options.n_best)

        totals = totals.masked_fill(ends | (tokens == END), -torch.inf)
        totals, ranks = totals.topk(min(beam, totals.shape[1]))
        going = [
            index
            for index, (sentence, total) in enumerate(zip(active, totals[:, 0].tolist(), strict=True))
            if _can_improve(found[sentence], total, limits[sentence], options)
        ]
        origins, tokens = (values.gather(1, ranks)[going].flatten() for values in (origins, tokens))
        state = state.reordered(origins, same_sources=totals[going].shape == (len(active), rows))
        written = torch.cat([written[origins], tokens[:, None]], 1)
        active, totals = [active[index] for index in going], totals[going]
    return found


def _forbid(scores: Tensor, written: Tensor, options: SearchOptions) -> None:
    """Set the scores of the tokens that may not come next to minus infinity."""
    if not options.writes_unknown:
        scores[:, UNKNOWN] = -torch.inf
    if written.shape[1] == 1:
        scores[:, END] = -torch.inf
    if not options.repeats_trigrams and written.shape[1] > 3:
        trigrams = written.unfold(1, 3, 1)
        rows, places = (trigrams[..., :2] == written[:, None, -2:]).all(-1).nonzero(as_tuple=True)
        scores[rows, trigrams[rows, places, 2]] = -torch.inf


def _keep(best: list[ScoredTokens], new: ScoredTokens, count: int) -> None:
    """Add a hypothesis to a sentence's n-best list, and cut the list to `count`."""
    best.append(new)
    # A loop grows likelier with every repeat, so one that was cut off must not beat a sentence that ended.
    best.sort(key=lambda one: (one.tokens[-1] != END, -one.score))
    del best[count:]


def _can_improve(best: Sequence[ScoredTokens], total: float, limit: int, options: SearchOptions) -> bool:
    """Return whether an unfinished hypothesis could still enter the n-best list.

    Its log-probability only falls, so the most that it can score is `total` over the greatest length.
    """
    if not total > -torch.inf:
        return False
    if len(best) < options.n_best:
        return True
    return options.beam > 1 and total / limit**options.length_penalty > best[-1].score
