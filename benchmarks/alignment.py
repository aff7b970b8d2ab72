"""Word alignment beside fast_align and eflomal: error rates, CPU time, two cores, and a large corpus.

python benchmarks/alignment.py DATA [--only errors|cost|cores|scale]

fast_align, atools and eflomal-align must be on the PATH.
"""

import argparse
import shlex
import statistics
import sys
import tempfile
from itertools import chain, islice
from pathlib import Path

from processes import XINDAYA, Cost, measure

import xindaya
from xindaya.align.words.results.gold import read_gold, score

XL_WA = ("es", "hu", "it", "nl", "ru")
METHODS = ("ibm1", "ibm2", "diagonal", "hmm", "ibm3", "ibm4", "ibm5", "best")
MOST_TRAINING_PAIRS = 100_000


def prepare(data: Path, work: Path) -> dict[str, tuple[Path, Path]]:
    """Each corpus in lower case, with its gold pairs first, and its gold links."""
    parts = ("test", "dev", "train")
    sets = {
        "Hansards": ("fr", "en", [data / "hansards-fr-en" / part for part in parts]),
        "zh-en": ("zh", "en", [data / "align-zh-en/test", data / "news-sample-zh-en/train"]),
        **{code: ("en", code, [data / f"xl-wa/en-{code}" / part for part in parts]) for code in XL_WA},
    }
    for name, (source, target, prefixes) in sets.items():
        corpora = (xindaya.read_corpus(prefix, source=source, target=target) for prefix in prefixes)
        write(work / name, chain.from_iterable(islice(corpus, MOST_TRAINING_PAIRS) for corpus in corpora))
    return {name: (work / name, prefixes[0].with_suffix(".gold")) for name, (*_, prefixes) in sets.items()}


def write(path: Path, pairs) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{source} ||| {target}\n".lower() for source, target in pairs)


def align(system: str, corpus: Path, *options: str) -> Cost:
    """Leaves the links in CORPUS.links, and a peer's two directions beside them."""
    name = shlex.quote(str(corpus))
    join = f"atools -c grow-diag-final-and -i {name}.forward -j {name}.reverse >{name}.links"
    fast_align = f"fast_align -d -o -v -i {name}"
    peers = {
        "fast_align": f"{fast_align} >{name}.forward && {fast_align} -r >{name}.reverse",
        "eflomal": f"eflomal-align --overwrite -i {name} -f {name}.forward -r {name}.reverse",
    }
    if system in peers:
        return measure(["sh", "-c", f"({peers[system]} && {join}) 2>/dev/null"])
    arguments = ["--tokenized", "--quiet", "--method", system, "-o", f"{corpus}.links", *options]
    return measure([*XINDAYA, "align", "words", str(corpus), *arguments])


def error_rate(corpus: Path, gold: Path, *suffixes: str) -> float:
    """Of the links that are in every one of the files."""
    reference, files = read_gold(gold), []
    for suffix in suffixes:
        with Path(f"{corpus}.{suffix}").open() as lines:
            files.append([set(line.split()) for line in islice(lines, len(reference.pairs))])
    shared = (set.intersection(*sets) for sets in zip(*files, strict=True))
    return score(reference, ([tuple(map(int, link.split("-"))) for link in pair] for pair in shared)).aer


def errors(sets, _repeats: int) -> None:
    print("AER", *sets, "XL-WA mean", sep="\t")
    for system, *options in (["fast_align"], ["eflomal"], *zip(METHODS), ["best", "--no-dictionary"]):
        rows = {" ".join([system, *options]): ("links",)}
        rows |= {} if system in METHODS else {f"{system}, intersection": ("forward", "reverse")}
        for corpus, _ in sets.values():
            align(system, corpus, *options)
        for label, suffixes in rows.items():
            rates = {name: error_rate(*files, *suffixes) for name, files in sets.items()}
            mean = statistics.mean(rates[code] for code in XL_WA)
            print(label, *(f"{rate:.1f}" for rate in [*rates.values(), mean]), sep="\t", flush=True)


def medians(runs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*runs, strict=True)))


def cost(sets, repeats: int) -> None:
    systems = ("fast_align", "diagonal", "eflomal", "best", "ibm4", "ibm5")
    rounds = [[align(system, sets["Hansards"][0]) for system in systems] for _ in range(repeats)]
    costs = {system: medians(runs) for system, *runs in zip(systems, *rounds, strict=True)}
    print("Hansards\twall s\tCPU s\tMB\tCPU / fast_align's\tCPU / eflomal's")
    for system, (wall, cpu, megabytes) in costs.items():
        ratios = (f"{cpu / costs[peer].cpu_seconds:.2f}" for peer in ("fast_align", "eflomal"))
        print(system, f"{wall:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}", *ratios, sep="\t", flush=True)


def cores(sets, repeats: int) -> None:
    print("Hansards\tone core, s\ttwo cores, s\tratio")
    for method in ("best", "diagonal", "hmm", "ibm4"):
        rounds = [[align(method, sets["Hansards"][0], "--threads", n) for n in "12"] for _ in range(repeats)]
        one, two = (medians(runs).wall_seconds for runs in zip(*rounds, strict=True))
        print(method, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", sep="\t", flush=True)


def scale(data: Path, work: Path) -> None:
    """Every fourth pair, every second, then all. The text is not tokenised beforehand."""
    corpus = xindaya.read_corpus(data / "kyoto-ja-en/train", source="ja", target="en")
    print("Kyoto pairs\tthreads\twall s\tCPU s\tMB\tCPU s for 100,000 pairs")
    for step, threads in ((4, 1), (4, 2), (2, 2), (1, 2)):
        path = work / "kyoto.txt"
        write(path, islice(corpus, 0, None, step))
        pairs = sum(1 for _ in islice(corpus, 0, None, step))
        options = ["--from=ja", "--to=en", "--quiet", f"--threads={threads}"]
        wall, cpu, megabytes = measure([*XINDAYA, "align", "words", str(path), *options])
        print(
            pairs,
            threads,
            *(f"{value:.0f}" for value in (wall, cpu, megabytes, cpu / pairs * 1e5)),
            sep="\t",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("errors", "cost", "cores", "scale"))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        sets = prepare(arguments.data, Path(work))
        print("Compiling the kernels, if this is the first run.", file=sys.stderr)
        for method in METHODS:
            align(method, sets["es"][0])
        for part in (errors, cost, cores):
            if arguments.only in (None, part.__name__):
                part(sets, arguments.repeats)
        if arguments.only in (None, "scale"):
            scale(arguments.data, Path(work))


if __name__ == "__main__":
    main()
