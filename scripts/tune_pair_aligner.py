"""Tune the weights of the aligner of single sentence pairs. It needs PyTorch, and fetches the embedder.

python scripts/tune_pair_aligner.py DATA

The links to learn from are those that the corpus aligner `best` finds in CORPORA. The weights for German and
French serve every pair but Chinese and English. This rewrites align/pairs/weights.json, which holds
weights of features, word classes and jumps, and no word of any corpus.
"""

import argparse
import gzip
import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

import xindaya
from xindaya import Span
from xindaya.align.pairs import model
from xindaya.align.pairs.features import features_of
from xindaya.align.pairs.hmm import FLOOR, LONGEST_JUMP, PASSES
from xindaya.align.pairs.words import WordClass
from xindaya.models.embedder import load_embedder
from xindaya.pipeline.tags.alignment import word_spans
from xindaya.text.edits import overlapping

# For each language, `best` is trained on all of these, and the weights are tuned on so many pairs of each.
# Their licences allow commercial use.
CORPORA = {
    "zh": {"ntrex/test": 800, "tatoeba-zh-en/dev": 300, "tatoeba-zh-en/train": 0},
    "de": {"ntrex/test": 250},
    "fr": {"ntrex/test": 250},
}
LONGEST, BATCH, STEPS = 55, 32, 300
# The corpus aligner leaves out the links that it doubts, so a word with none may well have a counterpart.
WEIGHT_OF_NULL = 0.3
# It knows neither pinyin nor the values of numbers, so its links would give these too little.
LEAST = {"pinyin of a name": 4.0, "same number": 3.0}


class Pair(NamedTuple):
    """A text, its English translation, and the spans that translate each other."""

    language: str
    text: str
    english: str
    links: list[tuple[Span, Span]]


def lines(path):
    packed = path.with_name(path.name + ".gz")
    return (
        (gzip.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()).decode().splitlines()
    )


def silver_pairs(data, language):
    """Pairs of a language and English, with the links of `best`."""
    rows = []
    for name, wanted in CORPORA[language].items():
        for text, english in zip(lines(data / f"{name}.{language}"), lines(data / f"{name}.en"), strict=True):
            spans = word_spans(text), word_spans(english)
            if all(0 < len(side) < 90 for side in spans):
                is_wanted = wanted > 0 and len(spans[1]) < LONGEST
                rows.append((text, english, spans, is_wanted))
                wanted -= is_wanted
    words = [[[one.of(row[side]).lower() for one in row[2][side]] for side in (0, 1)] for row in rows]
    return [
        Pair(language, text, english, [(spans[0][i], spans[1][j]) for i, j in found.links])
        for (text, english, spans, is_wanted), found in zip(
            rows, xindaya.align_words(words, tokenized=True, threads=1), strict=True
        )
        if is_wanted
    ]


def example(pair, vectors):
    """The name of a pair's weights, its features, its words' classes, and its links as a matrix."""
    sides = model.side_of(pair.text, pair.language, vectors), model.side_of(pair.english, "en", vectors)
    spans = [[word.span for word in side.words] for side in sides]
    gold = np.zeros([len(side) for side in spans])
    for link in pair.links:
        gold[np.ix_(*map(overlapping, spans, link))] = 1
    features = features_of(*sides, use_dictionary=pair.language == "zh")
    return model.weights_name(*sides), features, [model.classes_of(side.words) for side in sides], gold


def padded(arrays, dtype=np.float32):
    shape = np.max([array.shape for array in arrays], axis=0)
    stacked = [np.pad(array, [(0, extra) for extra in shape - array.shape]) for array in arrays]
    return torch.from_numpy(np.array(stacked, dtype))


def batch_of(examples):
    _, features, classes, gold = zip(*examples, strict=True)
    return (
        padded([np.stack(list(one.values()), -1) for one in features]),
        [padded(side, np.int64) for side in zip(*classes, strict=True)],
        padded(gold),
        padded([np.ones_like(one) for one in gold]),
    )


def forward_backward(scores, null, jumps, mask):
    """As in align/pairs/hmm.py, for a padded batch, and with gradients."""
    count, rows, size = scores.shape
    widths = torch.arange(size) - torch.arange(-1, size)[:, None]
    weights = jumps[widths.clamp(-LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP].exp() * mask[:, :1]
    transitions = weights / weights.sum(2, keepdim=True)
    emissions = ((scores - null[..., None]).clamp(max=30).exp() * mask).unbind(1)
    forward, linked, totals = torch.eye(size + 1)[0].repeat(count, 1), [], []
    for emission in emissions:
        linked.append((forward[:, None] @ transitions)[:, 0] * emission)
        totals.append(1 + linked[-1].sum(1, keepdim=True))
        forward = (forward + torch.nn.functional.pad(linked[-1], (1, 0))) / totals[-1]
    backward = torch.ones(count, size + 1)
    for row in reversed(range(rows)):
        backward = backward / totals[row]
        linked[row] = linked[row] * backward[:, 1:]
        backward = backward + (transitions @ (emissions[row] * backward[:, 1:])[..., None])[..., 0]
    return torch.stack(linked, 1)


def loss_of(weights, features, classes, gold, mask):
    """The cross entropy of each word's choice, in both directions and in each pass."""
    scores = features @ weights["features"] + weights["classes"][classes[0][:, :, None], classes[1][:, None]]
    scores, gold, mask = ((one, one.mT) for one in (scores, gold, mask))
    found, loss = [], 0
    for number in range(PASSES):
        current = list(scores)
        for side in (0, 1) if number else ():
            other, own = found[1 - side].mT, weights["agreement"][side]
            both = found[side] * other
            is_free = (1 - both.sum(1, keepdim=True) + both).clamp(min=0)
            current[side] = own[0] * (other + FLOOR).log() + own[1] * (is_free + FLOOR).log()
            current[side] = current[side] + own[2] * scores[side] + own[3]
        found = [
            forward_backward(
                current[side], weights["null"][side][classes[side]], weights["jumps"][side], mask[side]
            )
            for side in (0, 1)
        ]
        for posterior, links, inside in zip(found, gold, mask, strict=True):
            has_link = links.amax(2)
            right = has_link * (posterior * links).sum(2) + (1 - has_link) * (1 - posterior.sum(2))
            share = inside[:, :, 0] * (has_link + WEIGHT_OF_NULL * (1 - has_link))
            loss = (
                loss
                - 0.2 ** (PASSES - 1 - number)
                * ((right.clamp(min=0) + 1e-3).log() * share).sum()
                / share.sum()
            )
    return loss


def tuned(examples):
    """The weights that fit some examples best, as weights.json has them."""
    examples = sorted(examples, key=lambda one: one[3].size)
    batches = [batch_of(examples[start : start + BATCH]) for start in range(0, len(examples), BATCH)]
    names, kinds = list(examples[0][1]), len(WordClass)
    weights = {
        "features": torch.tensor([-1.0 if name == "distance" else 1.0 for name in names]),
        "classes": torch.zeros(kinds, kinds),
        "null": torch.zeros(2, kinds),
        "jumps": -0.4 * (torch.arange(-LONGEST_JUMP, LONGEST_JUMP + 1) - 1.0).abs().repeat(2, 1),
        "agreement": torch.tensor([0.3, 0.5, 0.7, 1.0]).repeat(2, 1),
    }
    optimiser = torch.optim.Adam([one.requires_grad_() for one in weights.values()], 0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, STEPS)
    for batch in random.Random(1).choices(batches, k=STEPS):
        optimiser.zero_grad()
        (loss_of(weights, *batch) + 3e-4 * weights["classes"].square().sum()).backward()
        optimiser.step()
        schedule.step()
    found = {name: one.detach().double().numpy().round(2).tolist() for name, one in weights.items()}
    return {
        "features": {
            name: max(weight, LEAST.get(name, weight))
            for name, weight in zip(names, found["features"], strict=True)
        },
        "classes": found["classes"],
        "directions": [
            {name: found[name][side] for name in ("null", "jumps", "agreement")} for side in (0, 1)
        ],
    }


def write(weights):
    """Write the weights with each list of numbers on one line."""
    text = re.sub(
        r"\[[-\d.,\s]+\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(weights, indent=1)
    )
    Path(model.__file__).with_name("weights.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, weights = parser.parse_args().data, {}
    torch.set_num_threads(1)
    for pairs in (silver_pairs(data, "zh"), silver_pairs(data, "de") + silver_pairs(data, "fr")):
        for vectors in (None, load_embedder(1).token_vectors):
            examples = [example(pair, vectors) for pair in pairs]
            weights[examples[0][0]] = tuned(examples)
    write(weights)
