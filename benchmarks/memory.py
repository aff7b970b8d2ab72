"""How fast a translation memory opens and answers, beside RapidFuzz's scan of every pair."""

import argparse
import os
import tempfile
import time
from itertools import islice
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import xindaya
from xindaya.resources.normalization import words_of


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def measure(pairs, queries, languages, folder):
    path = folder / "memory.jsonl"
    xindaya.write_corpus(pairs, path, **languages)
    (_, first), (memory, second) = (timed(lambda: xindaya.load_memory(path, **languages)) for _ in range(2))
    print(f"{len(memory):,} pairs: indexed in {first:.1f} s, opened again in {second:.2f} s")
    matches, times = zip(*(timed(lambda query=query: memory.search(query)) for query in queries), strict=True)
    ours, slow = 1000 * sum(times) / len(times), 1000 * sorted(times)[len(times) * 99 // 100]
    print(f"A search: {ours:.2f} ms; 99th percentile {slow:.2f}; {sum(map(bool, matches))} had matches")

    sources = [words_of(source) for source, _ in pairs]
    scan = {"scorer": Levenshtein.normalized_similarity, "score_cutoff": 0.5999}
    best, seconds = timed(
        lambda: [process.extractOne(words_of(one), sources, **scan) for one in queries[:200]]
    )
    same = sum(
        abs((found[0].percent if found else 0) - (100 * other[1] if other else 0)) <= 1
        for found, other in zip(matches, best, strict=False)
    )
    theirs = 1000 * seconds / len(best)
    print(f"The scan: {theirs:.1f} ms, {theirs / ours:.0f} times as long; same best: {same} of {len(best)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", help="its first pairs are the memory, and the next 1,000 sources the queries"
    )
    parser.add_argument("--from", dest="source", required=True)
    parser.add_argument("--to", dest="target", required=True)
    parser.add_argument("--pairs", type=int, default=100_000)
    arguments = parser.parse_args()
    languages = {"source": arguments.source, "target": arguments.target}
    read = list(islice(xindaya.read_corpus(arguments.corpus, **languages), arguments.pairs + 1000))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XINDAYA_HOME"] = folder
        measure(read[:-1000], [source for source, _ in read[-1000:]], languages, Path(folder))
