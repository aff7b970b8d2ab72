"""The files and models that the manual's examples name, in miniature."""

import json
import shutil

import xindaya
from tests.support.paths import ROOT, TINY_MODEL

EXAMPLES = ROOT / "examples"

_PAIRS = [
    (f"{who}{verb}{thing}。", f"{subject} {action} {item}.")
    for who, subject in [("我", "I"), ("你", "You"), ("我们", "We")]
    for verb, action in [("喜欢", "like"), ("买", "buy")]
    for thing, item in [("茶", "tea"), ("书", "books"), ("猫", "cats")]
]
_CHINESE, _ENGLISH = ("".join(f"{line}\n" for line in side) for side in zip(*_PAIRS, strict=True))
_FEW, _GERMAN = "The cat sleeps.\nThe dog runs.\n", "Die Katze schläft.\nDer Hund läuft.\n"
_TEXTS = {
    **dict.fromkeys(["a.txt", "b.txt", "ref.txt", "first.txt", "second.txt"], _ENGLISH),
    **dict.fromkeys(["test.en", "text.en", "tokens.txt", "raw/tea.en"], _ENGLISH),
    **dict.fromkeys(["src.txt", "raw/tea.zh"], _CHINESE),
    **dict.fromkeys(["letter.txt", "source.txt", "data/test.en"], _FEW),
    **dict.fromkeys(["reference.txt", "data/test.de", "text.de"], _GERMAN),
    "text.fr": "Le chat dort.\nLe chien court.\n",
    "text.gold": "[0]:[0]\n[1]:[1]\n",
    "corpus.txt": "绿 茶 ||| green tea\n茶 ||| tea\n",
    "test.gold": "0-0 1-1\n",
    "site/en/index.html": "<p>The <b>cat</b> sleeps.</p>\n",
    "input.tok": "茶\n",
    "old/model/moses.ini": (
        "[feature]\nPhraseDictionaryMemory name=Table num-features=1 path=table\nKENLM name=LM path=arpa\n"
        "[weight]\nTable= 1\nLM= 1\n"
    ),
    "old/model/table": "茶 ||| tea ||| 0.5\n",
    "old/model/arpa": "\\data\\\nngram 1=3\n\n\\1-grams:\n-99 <s>\n-0.3 </s>\n-0.3 tea\n\n\\end\\\n",
    "film.srt": "1\n00:00:01,000 --> 00:00:02,000\nI like tea.\n",
}
_CORPORA = ("memory.tmx", "past.tmx", "2025.tmx", "2026.tmx", "new.tsv", "django.po")
# The tiny model stands in for each of these, with its languages changed.
_MODELS = {
    "t5-small": (["en"], ["de", "fr"]),
    "flan-t5-small": (["en"], ["de"]),
    **dict.fromkeys(["my-model", "my-phrase", "my-transformer"], (["zh"], ["en"])),
}


def write_samples(folder):
    shutil.copytree(EXAMPLES, folder)
    shutil.copyfile(EXAMPLES / "teapot.docx", folder / "report.docx")
    for name, text in _TEXTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for name in _CORPORA:
        xindaya.write_corpus(_PAIRS, folder / name, source="zh", target="en")
    return folder


def install_stand_ins(code, home):
    """Those that the examples use and do not train. English to German is there for those that name none."""
    for name, (sources, targets) in _MODELS.items():
        if name == "t5-small" or (name in code and f"-o {name}" not in code):
            manifest = shutil.copytree(TINY_MODEL, home / "models" / name) / "xindaya.json"
            changes = {"name": name, "sources": sources, "targets": targets}
            manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | changes), encoding="utf-8")
