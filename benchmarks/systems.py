"""Train a system with the command, and keep it until the code that made it changes."""

import argparse
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from processes import XINDAYA, Cost, measure

import xindaya

_PACKAGE = Path(xindaya.__file__).parent
_STATISTICAL = ("engines/statistical", "align/words", "lm")
_NEURAL = ("engines/neural/training", "engines/neural/networks")
_CODE = {"word": _STATISTICAL, "phrase": _STATISTICAL, "auto": (*_STATISTICAL, *_NEURAL, "training")}


class System(NamedTuple):
    name: str
    engine: str
    config: str = ""

    def stamp(self, options: list[str]) -> str:
        folders = ("text", *_CODE.get(self.engine, _NEURAL))
        files = sorted(file for folder in folders for file in (_PACKAGE / folder).rglob("*.py"))
        return hashlib.sha256(repr([self, options, *map(Path.read_bytes, files)]).encode()).hexdigest()

    def trained(self, corpus: Path, keep: Path, minutes: float, threads: int) -> tuple[Path, Cost]:
        """A Chinese-English model, and what its training cost."""
        model = keep / f"{corpus.name}-{self.name}"
        record, config = model.with_suffix(".json"), model.with_suffix(".toml")
        options = ["--engine", self.engine, "--from", "zh", "--to", "en", "--threads", str(threads)]
        if self.engine not in ("word", "phrase"):
            options += ["--minutes", f"{minutes:g}"]
        stored = json.loads(record.read_bytes()) if record.exists() else {}
        if stored.get("stamp") != self.stamp(options):
            keep.mkdir(parents=True, exist_ok=True)
            config.write_text(self.config, encoding="utf-8")
            files = [corpus / "train", "--dev", corpus / "dev", "-o", model, "--config", config]
            cost = measure([*XINDAYA, "train", *map(str, files), *options, "--overwrite"])
            stored = {"stamp": self.stamp(options), "cost": cost}
            record.write_text(json.dumps(stored), encoding="utf-8")
        return model, Cost(*stored["cost"])


def arguments_of(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, required=True, help="The folder for the models.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args()


def pairs_of(corpus: Path, part: str = "test") -> list[xindaya.Pair]:
    return list(xindaya.read_corpus(corpus / part, source="zh", target="en"))


def scores_of(model: Path, corpus: Path) -> str:
    """Two cells of a table."""
    scores = xindaya.evaluate(corpus / "test", [model], source="zh", target="en").systems[0].scores
    return f"{scores['BLEU'].value:.2f} | {scores['chrF'].value:.2f}"
