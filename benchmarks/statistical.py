"""The statistical engines and language models, beside Moses and KenLM's lmplz.

python benchmarks/statistical.py DATA --moses DIR --mgiza DIR --kenlm DIR [--only lm|moses|sets|word|scale]

--moses is a built checkout. --mgiza holds mgiza, mkcls, snt2cooc and merge_alignment.py, and --kenlm
holds lmplz and build_binary. Each part asks only for the peers that it runs.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

import regex
from moses_peer import Moses
from processes import XINDAYA, Cost, measure

import xindaya
from xindaya.formats.plain import read_lines
from xindaya.metrics.scores import metrics_for

MULTI30K, TATOEBA = ("multi30k", "de", "en"), ("tatoeba-zh-en", "zh", "en")


class Task:
    def __init__(self, data: Path, work: Path, name: str, source: str, target: str) -> None:
        self.name, self.source, self.target = f"{name} {source}-{target}", source, target
        self.train, self.dev = data / name / "train", data / name / "dev"
        self.test = data / name / ("test2016" if name == "multi30k" else "test")
        self.model, self.work = work / "model", work
        self.sources, self.references = zip(
            *xindaya.read_corpus(self.test, source=source, target=target), strict=True
        )

    def learn(self, *options: str) -> Cost:
        languages = ["--from", self.source, "--to", self.target]
        files = [str(self.train), "--dev", str(self.dev), "-o", str(self.model), "--overwrite"]
        return measure([*XINDAYA, "train", *files, *languages, "-q", *options])

    def translate(self, lines, *options: str) -> tuple[list[str], Cost]:
        (self.work / "input").write_text("".join(f"{line}\n" for line in lines), "utf-8")
        files = ["-i", str(self.work / "input"), "-o", str(self.work / "output")]
        cost = measure([*XINDAYA, "translate", "--model", str(self.model), *files, "-q", *options])
        return list(read_lines(self.work / "output")), cost

    def scores(self, texts) -> str:
        found = [
            one.score(one.statistics(texts, [self.references]).sum(0)) for one in metrics_for(self.target)[:2]
        ]
        han = sum(bool(regex.search(r"\p{Han}", text)) for text in texts)
        return f"BLEU {found[0]:.2f}, chrF {found[1]:.2f}" + f", {han} lines with Han" * (self.target == "en")

    def megabytes(self) -> float:
        return sum(path.stat().st_size for path in self.model.iterdir()) / 1e6


def language_models(arguments, work: Path) -> None:
    """Both read tokenised text and write ARPA, at order 5."""
    for name in ("multi30k", "hansards-fr-en", "kyoto-ja-en"):
        tokenizer, text, lmplz = xindaya.Tokenizer("en"), work / "text", str(arguments.kenlm / "lmplz")
        lines = [tokenizer.words(line.lower()) for line in read_lines(arguments.data / name / "train.en.gz")]
        text.write_text("".join(f"{' '.join(words)}\n" for words in lines if words), "utf-8")
        commands = {
            "lmplz": [
                "bash",
                "-c",
                '"$0" -o 5 -S 1G --text "$1" --arpa "$1".arpa 2>/dev/null',
                lmplz,
                str(text),
            ],
            "Xindaya": [*XINDAYA, "lm", "train", str(text), "--tokenized", "-o", f"{text}.arpa", "-q"],
        }
        runs = [[measure(command) for command in commands.values()] for _ in range(3)]
        for system, costs in zip(commands, zip(*runs, strict=True), strict=True):
            print(
                f"{name}, {sum(map(len, lines)):,} words, {system}:",
                _shown(Cost(*map(statistics.median, zip(*costs, strict=True)))),
            )


def beside_moses(arguments, work: Path) -> None:
    """On one thread. Decoding is the best of three runs, less the cost of the first line alone."""
    for task in (Task(arguments.data, work, *one) for one in (MULTI30K, TATOEBA)):
        (folder := work / "moses").mkdir()
        moses = Moses(arguments.moses, arguments.mgiza, arguments.kenlm, folder, task.source, task.target)
        training = {
            "Moses": moses.train(task.train, task.dev),
            "Xindaya": task.learn("--threads", "1").cpu_seconds,
        }
        task.translate(task.sources)
        few, whole = (
            min(
                (task.translate(lines, "--threads", "1") for _ in range(3)),
                key=lambda run: run[1].cpu_seconds,
            )
            for lines in (task.sources[:1], task.sources)
        )
        decoding = {
            "Moses": moses.translate(task.test),
            "Xindaya": (whole[0], whole[1].cpu_seconds - few[1].cpu_seconds),
        }
        words = len((folder / f"test.true.{task.source}").read_text("utf-8").split())
        for system, (texts, seconds) in decoding.items():
            speed = f"training {training[system]:.0f} CPU s, decoding {words / seconds:,.0f} words a CPU s"
            print(f"{task.name}, {system}: {task.scores(texts)}, {speed}", flush=True)
        shutil.rmtree(folder)


def other_sets(arguments, work: Path) -> None:
    for name in ("pydocs-zh-en", "libreoffice-zh-en"):
        for task in (Task(arguments.data, work, name, *pair) for pair in (("zh", "en"), ("en", "zh"))):
            cost = task.learn()
            scores = task.scores(task.translate(task.sources)[0])
            print(f"{task.name}: {scores}, {_shown(cost)}, model {task.megabytes():.0f} MB", flush=True)


def word_engine(arguments, work: Path) -> None:
    task = Task(arguments.data, work, *MULTI30K)
    print("Training:", _shown(task.learn("--engine", "word")))
    for beam in (1, 10, 100):
        results = list(xindaya.load(task.model).translate_many(task.sources, beam=beam))
        mean = statistics.mean(result.score for result in results)
        print(f"Beam {beam}: {task.scores([result.text for result in results])}, mean score {mean:.2f}")
    manifest = json.loads((task.model / "xindaya.json").read_bytes())
    manifest["settings"]["weights"]["language_model"] = 0
    (task.model / "xindaya.json").write_text(json.dumps(manifest))
    print("With no language model:", task.scores(task.translate(task.sources)[0]))
    for order in (1, 2, 3):
        (work / "order.toml").write_text(f"order = {order}\n")
        task.learn("--engine", "word", "--config", str(work / "order.toml"))
        print(f"With order {order}:", task.scores(task.translate(task.sources)[0]), flush=True)


def scale(arguments, work: Path) -> None:
    task = Task(arguments.data, work, "kyoto-ja-en", "ja", "en")
    print(f"{task.name}: {_shown(task.learn())}, model {task.megabytes():.0f} MB", flush=True)
    for _ in range(3):
        print("A first translation:", _shown(task.translate(task.sources[:1])[1]))
    texts, cost = task.translate(task.sources)
    print(f"The test set: {task.scores(texts)}, {_shown(cost)}")


def _shown(cost: Cost) -> str:
    return f"{cost.wall_seconds:.2f} wall s, {cost.cpu_seconds:.2f} CPU s, {cost.megabytes:.0f} MB"


PARTS = {
    "lm": (language_models, ["kenlm"]),
    "moses": (beside_moses, ["moses", "mgiza", "kenlm"]),
    "sets": (other_sets, []),
    "word": (word_engine, []),
    "scale": (scale, []),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=PARTS)
    for peer in ("moses", "mgiza", "kenlm"):
        parser.add_argument(f"--{peer}", type=Path)
    arguments = parser.parse_args()
    parts = [PARTS[arguments.only]] if arguments.only else list(PARTS.values())
    for peer in (peer for _, peers in parts for peer in peers if not getattr(arguments, peer)):
        parser.error(f"give --{peer}")
    for part, _ in parts:
        with tempfile.TemporaryDirectory() as work:
            part(arguments, Path(work))


if __name__ == "__main__":
    main()
