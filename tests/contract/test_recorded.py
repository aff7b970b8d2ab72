"""Translation gives the recorded outputs and warnings, and asks the engine for the recorded batches.

The record guards a change that should alter nothing. After one that should, record again from the root of the
repository, and read the difference before you commit it:

    python -m tests.contract.test_recorded

Only the public API is used, so that the same command can record an older version of the package.
"""

import re
import tempfile
import zipfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import pytest

from tests.support.paths import TESTS
from xindaya import EngineInfo, Link, Span, Translation, Translator

SAMPLES, RECORDS = TESTS / "samples", TESTS / "contract/recorded"
TOKEN = re.compile(r"\w+|\S")
ENGINES = {
    "neural": {},
    "statistical": {"obeys_constraints": True},
    "llm": {"reads_context": True, "aligns": False},
}
"""The capabilities of each family of real engines. The rules have the statistical engines' own."""

FILES = {
    "terms.csv": "en,de\nteapot,Teekanne\nleaves,Blätter\n",
    "memory.tsv": "en\tde\nWarm the pot with hot water first.\tErst die Kanne mit heißem Wasser wärmen.\n",
    "page.html": "<p>Warm the pot with <b>hot water</b> first. Fill the <i>teapot</i> to the top.</p>\n"
    "<p>Warm the cup with <b>hot water</b> first.</p>\n",
    "faults.txt": "The engine stutters on this sentence.\n"
    "It forgets the end of this long sentence, which goes on and on about a warm pot of green tea.\n"
    "It miscounts the 12 cups for {name}.\n",
    "tokens.txt": "warm the pot , please .\n",
    "long.txt": "".join(f"Pour cup {number % 14} now.{' ' * 7000}\n" for number in range(20)),
    "folder/a.txt": "Warm the pot with hot water first.\nThen wait for a minute or two.\n",
    "folder/broken.docx": "This is no archive.",
    "folder/logo.png": "A picture",
    "folder/z.md": "Then wait for a minute or two.\n",
}
RESOURCES = {"glossary": "terms.csv", "memory": "memory.tsv"}
CASES = {
    "resources": ("page.html", RESOURCES),
    "faults": ("faults.txt", {}),
    "n-best": ("tea.txt", {"n_best": 2}),
    "json": ("page.html", {"json": True, **RESOURCES}),
    "bilingual": ("page.html", {"bilingual": True}),
    "raw": ("tea.txt", {"raw": True}),
    "tokenized": ("tokens.txt", {"tokenized": True}),
    "russian": ("tea.json", {"target": "ru"}),
    "windows": ("long.txt", {}),
    "folder": ("folder", {"source": None}),
    **{path.name: (path.name, {}) for path in sorted(SAMPLES.glob("tea.*"))},
}
# Formats do not depend on the engine, so one serves for them.
RUNS = [(case, engine) for case in CASES for engine in ENGINES if engine == "neural" or "." not in case]


class RecordingEngine:
    """Spells each word backwards, swaps the second and the third, and notes each call.

    It stutters, forgets or miscounts where a sentence says that it does. A retry cures the first two.
    """

    def __init__(self, **capabilities):
        self.info = EngineInfo(name="recording", sources=("en",), targets=("de", "ru"), **capabilities)
        self.calls = []

    def translate(self, segments, options):
        self._note("translate", segments, options)
        return [self._ranked(segment, options) for segment in segments]

    def score(self, segments, targets, options):
        self._note(f"score {list(targets)}", segments, options)
        spans = [[Span(*token.span()) for token in TOKEN.finditer(text)] for text in targets]
        return [
            Translation(text, links=tuple(map(Link, (span for span, _ in _words(segment)), own)))
            for segment, text, own in zip(segments, targets, spans, strict=True)
        ]

    def _note(self, method, segments, options):
        flags = "".join(f" {name}" for name in ("raw", "tokenized", "evidence") if getattr(options, name))
        settings = f"beam={options.beam} n_best={options.n_best} avoid={sorted(options.avoid)}{flags}"
        self.calls.append(f"{method} {options.source}-{options.target} {settings}")
        for segment in segments:
            context, text = segment.context, segment.text
            details = {"constraints": [(one.span.of(text), one.target) for one in segment.constraints]}
            if context:
                details["before"] = context.before
                details["terms"] = [(one.span.of(text), one.target) for one in context.terms]
                details["matches"] = [(one.percent, one.past_target) for one in context.matches]
                details["marked"] = [span.of(text) for span in context.marked]
            self.calls.append(f"  {text!r}" + "".join(f" {k}={v}" for k, v in details.items() if v))

    def _ranked(self, segment, options):
        words = _words(segment)
        if len(words) > 3:
            words[1:3] = words[2], words[1]
        if "miscounts" in segment.text:
            words = [(span, "9" if word.isdigit() else word) for span, word in words]
        if not options.avoid and "stutters" in segment.text:
            words += words[1:3] * 6
        if not options.avoid and "forgets" in segment.text:
            words = words[:3]
        second = _joined([*words[1::-1], *words[2:]], -2.0)
        return replace(_joined(words, -1.0), alternatives=(second,)[: options.n_best - 1])


def _words(segment):
    """Each token's span in the source, and its translation."""
    text, words = segment.text, [(one.span, one.required(segment.text)) for one in segment.constraints]
    for token in TOKEN.finditer(text):
        if not any(one.span.overlaps(Span(*token.span())) for one in segment.constraints):
            words.append((Span(*token.span()), token[0][::-1].lower() if token[0].isalpha() else token[0]))
    return sorted(words)


def _joined(words, score):
    text, links = "", []
    for span, word in words:
        text += word if not text or word in ".,!?" else f" {word}"
        links.append(Link(span, Span(len(text) - len(word), len(text))))
    return Translation(text, score=score, links=tuple(links))


def _shown(path):
    """A text file's lines. For an archive, each member's checksum, and the texts in those that have some."""
    data = path.read_bytes()
    if not zipfile.is_zipfile(path):
        return re.sub(" {1000,}", lambda gap: f"({len(gap[0])} spaces)", data.decode()).split("\n")
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(SAMPLES / f"tea{path.suffix}") as original:
        changed = [name for name in archive.namelist() if archive.read(name) != original.read(name)]
        assert archive.namelist() == original.namelist()
        return [
            f"{name} {crc32(xml):08x} " + "|".join(re.findall(r">([^<]*[^<\s][^<]*)<", xml.decode()))
            for name in changed
            for xml in [archive.read(name)]
        ]


def observed(case, family):
    """Translate one case in the current folder, and describe all that happened."""
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.encode())
    name, options = CASES[case][0], {"source": "en", "target": "de", **CASES[case][1]}
    engine = RecordingEngine(**ENGINES[family])
    translator = Translator(engine, options.pop("source"), options.pop("target"))
    input = SAMPLES / name if name.startswith("tea.") else Path(name)
    output = Path("output.jsonl" if options.get("json") else f"output{input.suffix}")
    translate = translator.translate_folder if input.is_dir() else translator.translate_file
    summary = translate(input, output, **options)
    lines = ["# Calls", *engine.calls, "# Warnings"]
    lines += [f"{place}: {fault.kind} at {tuple(fault.source)}" for place, fault in summary.findings]
    lines += [f"{failed}: failed" for failed in summary.failures]
    for path in sorted(output.iterdir()) if output.is_dir() else [output]:
        lines += [f"# {path.as_posix()}", *_shown(path)]
    return "\n".join(lines) + "\n"


def recorded(family):
    """Map each case to its record. One file holds all the cases of a family of engines."""
    _, *parts = re.split(r"(?m)^=== (.*)\n", (RECORDS / f"{family}.txt").read_bytes().decode())
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize(("case", "family"), RUNS)
def test_a_run_is_as_recorded(case, family, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert observed(case, family) == recorded(family)[case]


if __name__ == "__main__":
    records = dict.fromkeys(ENGINES, "")
    for case, family in RUNS:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            records[family] += f"=== {case}\n{observed(case, family)}"
    for family, record in records.items():
        (RECORDS / f"{family}.txt").write_bytes(record.encode())
