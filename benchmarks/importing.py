"""Importing models: pickled weights beside PyTorch, ready folders beside checkpoints, and the end token.

python benchmarks/importing.py DATA pickles
python benchmarks/importing.py DATA ready [--every 30]
python benchmarks/importing.py DATA end-token [--steps 1500] [--keep DIR]
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import sacrebleu
from processes import measure

import xindaya
from xindaya.core.manifest import Manifest

READERS = {
    "Xindaya": "from xindaya.models.convert.pytorch_files import read_tensors as r; "
    "[one.sum() for one in r(Path(sys.argv[1])).values()]",
    "torch.load": "import torch; [one.sum() for one in torch.load(sys.argv[1], weights_only=True).values()]",
}
SAVE = """import sys, torch, safetensors.torch as s
torch.save(s.load_file(sys.argv[1]), sys.argv[2], _use_new_zipfile_serialization=sys.argv[3] == "zip")"""


def t5_small() -> Path:
    from huggingface_hub import snapshot_download

    files = ["*.json", "spiece.model", "model.safetensors"]
    return Path(snapshot_download("google-t5/t5-small", allow_patterns=files))


def pickles(arguments, work: Path) -> None:
    """Read every number of t5-small from each container, in a process of its own."""
    for container in ("zip", "legacy"):
        path = str(work / container)
        measure([sys.executable, "-c", SAVE, str(t5_small() / "model.safetensors"), path, container])
        for reader, code in READERS.items():
            cost = measure([sys.executable, "-c", f"import sys; from pathlib import Path; {code}", path])
            print(f"{container}, {reader}: {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB")


def ready(arguments, work: Path) -> None:
    """Install t5-small from its checkpoint, and from CTranslate2's conversions of it."""
    from ctranslate2.converters import TransformersConverter

    corpus = xindaya.read_corpus(arguments.data / "wmt14/en-de/test", source="en", target="de")
    sources, references = zip(*list(corpus)[:: arguments.every], strict=True)

    def translated(model: Path) -> list[str]:
        translator = xindaya.load(model, source="en", target="de", threads=1)
        return [one.text for one in translator.translate_many(sources, beam=1)]

    def report(label: str, model: Path) -> None:
        texts = translated(model)
        same = sum(map(str.__eq__, texts, exact)), sum(map(str.__eq__, texts, rounded))
        size = (model / "model.bin").stat().st_size / 1e6
        bleu = sacrebleu.corpus_bleu(texts, [references]).score
        print(f"{label}: {size:.0f} MB, BLEU {bleu:.2f}; as float32 {same[0]}, as the checkpoint {same[1]}")

    exact = translated(xindaya.import_model(t5_small(), name="exact", precision="float32").path)
    checkpoint = xindaya.import_model(t5_small(), name="checkpoint").path
    rounded = translated(checkpoint)
    print(f"{len(sources)} lines; BLEU in float32 {sacrebleu.corpus_bleu(exact, [references]).score:.2f}")
    report("The checkpoint", checkpoint)
    for stored in ("float32", "float16", "int8"):
        folder = work / stored
        TransformersConverter(str(t5_small())).convert(str(folder), quantization=stored)
        shutil.copyfile(t5_small() / "spiece.model", folder / "spiece.model")
        model = xindaya.import_model(folder).path
        report(f"A {stored} folder", model)
        shutil.copyfile(folder / "model.bin", model / "model.bin")
        Manifest.read(model).write(model)
        if stored != "float32":
            report(f"A {stored} folder, left to CTranslate2", model)


def end_token(arguments, work: Path) -> None:
    """Train a model that never sees the token and one that always does, and import each as a bare folder."""
    corpus = arguments.data / "tatoeba-zh-en"
    sources, references = zip(*xindaya.read_corpus(corpus / "test", source="zh", target="en"), strict=True)
    for name in ("never", "always"):
        trained = (arguments.keep or work) / name
        if not trained.exists():
            train(corpus, trained, arguments.steps, hides_end=name == "never")
        folder = shutil.copytree(
            trained, work / f"bare-{name}", ignore=shutil.ignore_patterns("xindaya.json")
        )
        (folder / "subwords.model").rename(folder / "spm.model")
        model = xindaya.import_model(folder, source="zh", target="en").path
        manifest = Manifest.read(model)
        print(f"It {name} saw the token, and gets it: {manifest.settings['prompt']['has_end_token']}")
        for has_end in (True, False):
            settings = json.loads(json.dumps(manifest.settings))
            settings["prompt"]["has_end_token"] = has_end
            replace(manifest, settings=settings).write(model)
            texts = [one.text for one in xindaya.load(model, threads=1).translate_many(sources)]
            print(f"  {'with' if has_end else 'without'} it: {sacrebleu.corpus_bleu(texts, [references])}")


def train(corpus: Path, output: Path, steps: int, *, hides_end: bool) -> None:
    from xindaya.engines.neural.networks.config import END, PADDING
    from xindaya.engines.neural.networks.transformer import Transformer

    real = Transformer.start

    def start(network, source, hooks):
        return real(network, source.masked_fill(source == END, PADDING) if hides_end else source, hooks)

    config = {"width": 64, "encoder_layers": 2, "decoder_layers": 1, "dictionary": False, "rounds": 2}
    options = {"engine": "transformer", "source": "zh", "target": "en", "steps": steps, "threads": 1}
    with mock.patch.object(Transformer, "start", start):
        xindaya.train(corpus / "train", output, dev=corpus / "dev", config=config, **options)


def main() -> None:
    parts = {"pickles": pickles, "ready": ready, "end-token": end_token}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--every", type=int, default=30, help="take every Nth line of the test set")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the trained models for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["XINDAYA_HOME"] = str(Path(work) / "home")
        parts[arguments.part](arguments, Path(work))


if __name__ == "__main__":
    main()
