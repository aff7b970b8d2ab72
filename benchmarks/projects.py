"""What `sync` costs on a project of 20,000 strings in five languages, beside gettext's msgmerge.

The strings and their translations are a corpus's pairs, so every target starts as people's work. With the
rules, the targets are five varieties of Chinese. With a phrase model, each target loads a copy of its own.
msgmerge only merges: it runs on the same strings as PO files, without fuzzy matching, once for each language.
"""

import argparse
import json
import shutil
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median
from xml.sax.saxutils import escape

from processes import XINDAYA, measure

import xindaya

CHINESE, OTHERS = ("zh-CN", "zh-TW", "zh-HK", "zh-MO", "zh-SG"), ("de", "fr", "es", "it", "nl")


def as_json(rows, is_source):
    texts = {}
    for number, (source, target) in rows:
        texts.setdefault(f"screen{number // 50}", {})[f"text{number}"] = source if is_source else target
    return json.dumps(texts, ensure_ascii=False, indent=2)


def as_android(rows, is_source):
    def text(pair):
        return escape(pair[not is_source]).replace("'", "\\'")

    lines = (f'    <string name="text{number}">{text(pair)}</string>\n' for number, pair in rows)
    return f"<resources>\n{''.join(lines)}</resources>\n"


def as_po(rows, is_source):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    return header + "".join(
        f'msgctxt "text{number}"\nmsgid "{source}"\nmsgstr "{"" if is_source else target}"\n\n'
        for number, (source, target) in rows
    )


FORMATS = {"json": as_json, "xml": as_android, "po": as_po}


def make_project(folder, suffix, rows, model):
    models = dict.fromkeys(CHINESE, model) if model == "rules" else {}
    for language in () if models else OTHERS:
        copy = Path(shutil.copytree(model, folder / f"model-{language}"))
        manifest = json.loads((copy / "xindaya.json").read_text("utf-8"))
        (copy / "xindaya.json").write_text(json.dumps(manifest | {"targets": [language]}), "utf-8")
        models[language] = copy.name
    names = ", ".join(f'{language} = "{name}"' for language, name in models.items())
    (folder / "xindaya.toml").write_text(
        f'source = "en"\ntargets = {json.dumps(list(models))}\nmodel = {{ {names} }}\n\n'
        f'[[files]]\nsource = "en.{suffix}"\ntarget = "{{lang}}.{suffix}"\n',
        "utf-8",
    )
    for language in ("en", *models):
        (folder / f"{language}.{suffix}").write_text(FORMATS[suffix](rows, language == "en"), "utf-8")


def msgmerge_seconds(folder, rows, more):
    (folder / "peer.po").write_text(as_po(rows, False), "utf-8")
    (folder / "peer.pot").write_text(as_po(rows + more, True), "utf-8")
    command = [
        "msgmerge",
        "--quiet",
        "--no-fuzzy-matching",
        str(folder / "peer.po"),
        str(folder / "peer.pot"),
    ]
    return sum(measure(command).cpu_seconds for _ in OTHERS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="English and Chinese strings, such as LibreOffice's")
    parser.add_argument("model", help="rules, or the folder of a phrase model from English")
    parser.add_argument("--strings", type=int, default=20_000)
    parser.add_argument("--formats", nargs="+", default=list(FORMATS), choices=FORMATS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the projects")
    arguments = parser.parse_args()
    pairs = xindaya.read_corpus(arguments.corpus, source="en", target="zh")
    usable = ((one.source, one.target) for one in pairs if not set(one.source + one.target) & set('"\\'))
    every = list(enumerate(islice(usable, arguments.strings + 10 * arguments.runs)))
    rows = every[: arguments.strings]
    print("CPU seconds, as medians. The last column is ten new strings against msgmerge.")
    print("format  first run  nothing to do  in a fresh clone  ten new strings  msgmerge  ratio")
    for suffix in arguments.formats:
        with tempfile.TemporaryDirectory() as temporary:
            folder = (arguments.keep or Path(temporary)) / suffix
            folder.mkdir(parents=True)
            make_project(folder, suffix, rows, arguments.model)
            sync = [*XINDAYA, "sync", str(folder), "--quiet"]
            first, idle, fresh, ten, peer = measure(sync).cpu_seconds, [], [], [], []
            for run in range(1, arguments.runs + 1):
                idle.append(measure(sync).cpu_seconds)
                shutil.rmtree(folder / ".xindaya")
                fresh.append(measure(sync).cpu_seconds)
                # A source that the project has already would need no model.
                more = [(n, (f"Then {text}", "")) for n, (text, _) in every[len(rows) : len(rows) + 10 * run]]
                (folder / f"en.{suffix}").write_text(FORMATS[suffix](rows + more, True), "utf-8")
                ten.append(measure(sync).cpu_seconds)
                peer.append(msgmerge_seconds(folder, rows, more))
            idle, fresh, ten, peer = map(median, (idle, fresh, ten, peer))
            ours = f"{first:9.1f}  {idle:13.2f}  {fresh:16.2f}  {ten:15.2f}"
            print(f"{suffix:6}  {ours}  {peer:8.2f}  {ten / peer:5.1f}")


if __name__ == "__main__":
    main()
