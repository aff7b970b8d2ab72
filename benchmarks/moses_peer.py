"""Train, tune and run a standard Moses system, with Moses's own scripts."""

import shlex
from pathlib import Path

from processes import measure

import xindaya

CUBE_PRUNING = "-v 0 -search-algorithm 1 -cbp 100"
"""In tuning too. With the default search, tuning takes many times as long."""


class Moses:
    """MGIZA links, phrases up to 7, msd-bidirectional-fe, a 5-gram LM, truecasing, 8 rounds of batch MIRA."""

    def __init__(self, moses: Path, mgiza: Path, kenlm: Path, work: Path, source: str, target: str) -> None:
        self.root, self.mgiza, self.kenlm, self.work = (
            shlex.quote(str(path.resolve())) for path in (moses, mgiza, kenlm, work)
        )
        self.folder, self.source, self.target = work, source, target
        self.scripts = f"{self.root}/scripts"

    def run(self, command: str) -> float:
        return measure(["bash", "-c", f"set -eo pipefail; cd {self.work}; ({command}) 2>>log"]).cpu_seconds

    def tokenize(self, name: str, corpus: Path) -> float:
        pairs, seconds = list(xindaya.read_corpus(corpus, source=self.source, target=self.target)), 0.0
        for language, texts in zip((self.source, self.target), zip(*pairs, strict=True), strict=True):
            script = f"tokenizer.perl -q -l {language}"
            if language == "zh":
                # Moses finds no Chinese words, so it is given ours, at no charge.
                tokenizer, script = xindaya.Tokenizer("zh"), "escape-special-chars.perl"
                texts = [" ".join(tokenizer.words(text)) for text in texts]
            (self.folder / f"{name}.{language}").write_text("".join(f"{text}\n" for text in texts), "utf-8")
            seconds += self.run(
                f"perl {self.scripts}/tokenizer/{script} <{name}.{language} >{name}.tok.{language}"
            )
        return seconds

    def truecase(self, name: str) -> float:
        return sum(
            self.run(
                f"perl {self.scripts}/recaser/truecase.perl --model case.{language} "
                f"<{name}.tok.{language} >{name}.true.{language}"
            )
            for language in (self.source, self.target)
        )

    def train(self, train: Path, dev: Path) -> float:
        """CPU seconds, with tuning."""
        f, e, scripts = self.source, self.target, self.scripts
        seconds = self.tokenize("train", train) + self.tokenize("dev", dev)
        for side in (f, e):
            seconds += self.run(
                f"perl {scripts}/recaser/train-truecaser.perl --model case.{side} --corpus train.tok.{side}"
            )
        seconds += self.truecase("train") + self.truecase("dev")
        steps = [
            f"perl {scripts}/training/clean-corpus-n.perl train.true {f} {e} clean 1 80",
            f"{self.kenlm}/lmplz -o 5 -S 1G <train.true.{e} >lm.arpa",
            f"{self.kenlm}/build_binary lm.arpa lm.bin",
            f"perl {scripts}/training/train-model.perl -root-dir . -corpus clean -f {f} -e {e} "
            "-alignment grow-diag-final-and -reordering msd-bidirectional-fe -lm 0:5:$PWD/lm.bin:8 "
            f"-external-bin-dir {self.mgiza} -mgiza -mgiza-cpus 1 -cores 1",
            f"perl {scripts}/training/mert-moses.pl $PWD/dev.true.{f} $PWD/dev.true.{e} "
            f"{self.root}/bin/moses $PWD/model/moses.ini --mertdir {self.root}/bin --batch-mira "
            f"--return-best-dev --maximum-iterations 8 --decoder-flags '{CUBE_PRUNING}'",
        ]
        return seconds + sum(map(self.run, steps))

    def translate(self, test: Path) -> tuple[list[str], float]:
        """The translations with cube pruning at 100, and the decoder's CPU seconds, less those of loading."""
        self.tokenize("test", test)
        self.truecase("test")
        text = f"test.true.{self.source}"
        self.run(f"perl {self.scripts}/training/filter-model-given-input.pl small mert-work/moses.ini {text}")
        decode = f"{self.root}/bin/moses -f small/moses.ini {CUBE_PRUNING}"
        loading = min(self.run(f"head -1 {text} | {decode}") for _ in range(3))
        seconds = min(self.run(f"{decode} <{text} >output") for _ in range(3)) - loading
        self.run(
            f"perl {self.scripts}/recaser/detruecase.perl <output | "
            f"perl {self.scripts}/tokenizer/detokenizer.perl -q -l {self.target} >output.txt"
        )
        return (self.folder / "output.txt").read_text("utf-8").splitlines(), seconds
