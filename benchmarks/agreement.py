"""How well the checks, BLEU and chrF agree with experts' MQM ratings of WMT21's Chinese-English TED talks.

FOLDER has source.zh, seg_id, outputs/SYSTEM.en and scores/SYSTEM.mqm, line for line. The checks were chosen
on the first two talks; the other three are held out.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from xindaya.evaluation.adequacy import adequacy_measures
from xindaya.evaluation.data import EvaluationData, SystemReport
from xindaya.evaluation.fluency import fluency_measures
from xindaya.metrics.bootstrap import RESAMPLES, interval
from xindaya.qa.checks import Checker
from xindaya.qa.consensus import consensus_distances
from xindaya.text.words import width

FIRST_HELD_OUT = 384
REFERENCE = "ref-B"
WARNINGS = "Warnings, as in translation"
CATEGORIES = {
    WARNINGS: "Accuracy/",
    "Lost numbers": "Accuracy/",
    "Lost clauses": "Accuracy/Omission",
    "Loops": "Accuracy/Addition",
    "Untranslated words": "Accuracy/Untranslated",
}


def lines(path):
    return path.read_text("utf-8").splitlines()


def measures(sources, references, outputs):
    """For each measure, a value for each source and system. Higher is better."""
    systems = [
        SystemReport(name="", scores={}, by_length=(), warnings=None, translations=one) for one in outputs
    ]
    data = EvaluationData(
        sources=sources,
        source_language="zh",
        references=[references],
        target_language="en",
        systems=systems,
        chrf=np.zeros((len(outputs), len(sources))),
        glossary=None,
        seed=0,
    )
    rows = list(data.rows())

    def each(measure):
        return np.array([[measure(row, text) for text in row.translations] for row in rows], float)

    bleu, chrf = BLEU(effective_order=True), CHRF()
    found = {
        "BLEU": each(lambda row, text: bleu.sentence_score(text, [row.reference]).score),
        "chrF": each(lambda row, text: chrf.sentence_score(text, [row.reference]).score),
        "Shortness of the source": each(lambda row, text: -width(row.source)),
        "Shortness of the translation": each(lambda row, text: -width(text)),
        WARNINGS: each(lambda row, text: -len([*Checker("zh", "en").text_faults(row.source, text)])),
    }
    found["chrF's shortfall times length"] = (100 - found["chrF"]) * found["Shortness of the source"]
    for measure in [*adequacy_measures(data), *fluency_measures(data)]:
        found[measure.name] = -np.array(
            [[one.amount for one in measure.find(row)][: len(outputs)] for row in rows], float
        )
    found["Consensus distance from two others"] = among_three(rows)
    return found


def among_three(rows):
    chance, values = np.random.default_rng(0), np.zeros((len(rows), len(rows[0].translations)))
    for line, system in np.ndindex(values.shape):
        others = chance.choice(np.delete(np.arange(values.shape[1]), system), 2, replace=False)
        texts = [rows[line].translations[at] for at in (system, *others)]
        values[line, system] = -consensus_distances(texts, "en")[0].distance
    return values


def agreements(values, ratings):
    """For each two sources, the three sums of Kendall's tau-b over their translations."""
    sums = np.zeros((3, len(values), len(values)))
    for line in range(len(values)):
        ours, theirs = (np.sign(side[line][None, :, None] - side[:, None, :]) for side in (values, ratings))
        sums[:, line] = [product.sum(axis=(1, 2)) for product in (ours * theirs, ours**2, theirs**2)]
    return sums


def taus(sums, weights):
    """Over all pairs of translations, and over those of one source, for each row of weights."""
    pooled = ((weights @ sums) * weights).sum(axis=2)
    same_source = sums.diagonal(axis1=1, axis2=2) @ weights.T
    return [both / np.sqrt(np.maximum(ours * theirs, 1)) for both, ours, theirs in (pooled, same_source)]


def with_interval(values):
    low, high = interval(values[1:])
    return f"{values[0]:.3f} ({low:.3f} to {high:.3f})"


def print_segments(found, ratings):
    """Sources are resampled with all their translations. The first row of weights is the real sample."""
    size = len(ratings)
    drawn = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    weights = np.vstack([np.ones(size), drawn])
    results = {name: taus(agreements(values, ratings), weights) for name, values in found.items()}
    print("| Measure | All pairs | Less chrF's | Same source | Less chrF's |\n|---|---|---|---|---|")
    for name, result in results.items():
        cells = (
            with_interval(one)
            for own, chrf in zip(result, results["chrF"], strict=True)
            for one in (own, own - chrf)
        )
        print(f"| {name} | {' | '.join(cells)} |")


def print_systems(found, ratings, references, outputs):
    means = {name: values.mean(axis=0) for name, values in found.items()}
    for name, metric in (("BLEU", BLEU()), ("chrF", CHRF())):
        means[name] = np.array([metric.corpus_score(texts, [references]).score for texts in outputs])
    experts, pairs = ratings.mean(axis=0), np.triu_indices(len(outputs), 1)
    print(f"| Measure | Pearson | Pairs in the experts' order, of {len(pairs[0])} |\n|---|---|---|")
    for name, values in means.items():
        if np.ptp(values) > 1e-9:
            agreed = (np.subtract.outer(values, values) * np.subtract.outer(experts, experts))[pairs] > 0
            print(f"| {name} | {np.corrcoef(values, experts)[0, 1]:.2f} | {agreed.sum()} |")


def print_categories(found, file, numbers, systems):
    errors = defaultdict(list)
    with file.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            errors[int(row["seg_id"]), row["system"]].append(row["category"])
    print("| Check | Category | Flagged | Marked by the experts | Both | Precision | Recall | Chance |")
    print("|---|---|---|---|---|---|---|---|")
    for name, category in CATEGORIES.items():
        marked = np.array(
            [[any(one.startswith(category) for one in errors[n, s]) for s in systems] for n in numbers]
        )
        flagged = found[name] < 0
        both = (flagged & marked).sum()
        shares = [f"{both / whole:.1%}" if whole else "-" for whole in (flagged.sum(), marked.sum())]
        cells = [name, category, flagged.sum(), marked.sum(), both, *shares, f"{marked.mean():.1%}"]
        print(f"| {' | '.join(map(str, cells))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["dev", "held-out", "all"], default="held-out")
    parser.add_argument("--errors", type=Path, help="mqm_ted_zhen.tsv, for precision and recall by category")
    arguments = parser.parse_args()
    folder, numbers = arguments.folder, np.loadtxt(arguments.folder / "seg_id", int)
    kept = {"dev": numbers < FIRST_HELD_OUT, "held-out": numbers >= FIRST_HELD_OUT, "all": numbers > 0}[
        arguments.part
    ]

    def read(name):
        return np.array(lines(folder / name), object)[kept].tolist()

    systems = sorted(
        path.stem for path in (folder / "outputs").glob("*.en") if not path.stem.startswith("ref-")
    )
    outputs, references = [read(f"outputs/{name}.en") for name in systems], read(f"outputs/{REFERENCE}.en")
    ratings = np.array([read(f"scores/{name}.mqm") for name in systems], float).T
    found = measures(read("source.zh"), references, outputs)
    print(f"{len(references)} sources, {len(systems)} systems\n")
    print_segments(found, ratings)
    print()
    print_systems(found, ratings, references, outputs)
    if arguments.errors:
        print()
        print_categories(found, arguments.errors, numbers[kept], systems)


if __name__ == "__main__":
    main()
