"""Each way of storing something. A job writes under `root`, and its `seed` changes what it writes."""

import io
import shutil

import xindaya
from tests.support import toy_corpus
from tests.support.paths import FIXTURES
from tests.support.scripted import translator
from xindaya.core.written import RECORD_FILE

PAIR = {"source": "de", "target": "en"}


def _corpus(root, seed):
    return xindaya.read_corpus(
        toy_corpus.written(root.with_suffix(".tsv"), toy_corpus.pairs(30, seed)), **PAIR
    )


def _import(root, seed):
    xindaya.import_model(FIXTURES / ("model-v1", "rules-v1")[seed], name="own", overwrite=True)


def _train(root, seed):
    is_begun = (root / "model.training" / "job.json").exists()
    how = {"resume": is_begun, "overwrite": not is_begun, "config": {"clean": False}, "threads": 1}
    xindaya.train(_corpus(root, seed), root / "model", engine="word", **how)


JOBS = {
    "convert": lambda root, seed: xindaya.write_corpus(_corpus(root, seed), root / "corpus.gz"),
    "split": lambda root, seed: xindaya.split_corpus(_corpus(root, seed), root / "a.tsv", dev=3, test=3),
    "translate": lambda root, seed: translator()[0].translate_file(io.BytesIO(b"Tea %d" % seed), root / "a"),
    "lm": lambda root, seed: xindaya.train_language_model([f"a {seed}"], tokenized=True).save(root / "a.lm"),
    "align": lambda root, seed: xindaya.train_aligner(_corpus(root, seed), method="ibm1", threads=1).save(
        root / "aligner", overwrite=True
    ),
    "import": _import,
    "train": _train,
}
"""For `import`, XINDAYA_HOME must be `root`."""


def contents(root, *, hidden=True):
    """Without `hidden`, only what is finished."""
    names = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return {
        name.as_posix(): (root / name).read_bytes()
        for name in names
        if name.parts[0] != "locks"
        and name.name != RECORD_FILE
        and (hidden or not any(part.startswith(".") or part.endswith(".training") for part in name.parts))
    }


def replace_tree(root, copy):
    shutil.rmtree(root)
    shutil.copytree(copy, root)
