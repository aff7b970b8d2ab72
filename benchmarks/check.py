"""Measure `xindaya check` on real catalogues, beside `msgfmt -c` and Translate Toolkit's `pofilter`.

    python benchmarks/check.py PROJECT... [--languages 12] [--pofilter PATH] [--show]

Each PROJECT is a folder with a folder for each language, such as `de/strings.xml`. A monolingual file's
source has the same name under `en/`. Each file is checked as people left it, where any error counts as a
false alarm, and again with errors seeded in it by `seeded_errors.py`. Entries that need review, and copies of
the source, are left out. The peers read only PO, so they are compared on those files.
"""

import argparse
import logging
import random
import re
import subprocess
import tempfile
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import polib
from lxml import etree
from seeded_errors import seeded

from xindaya import check_translations
from xindaya.core.errors import InputError
from xindaya.core.languages import find_language
from xindaya.core.units import State
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import Entries, Entry
from xindaya.formats.documents.registry import format_of, parse_entries
from xindaya.formats.locales import tag_of
from xindaya.formats.po import forms_by_count
from xindaya.formats.unit_keys import po_key
from xindaya.text.plural_rules import plural_rule

SEEDS_PER_FILE = 60
# The tests of pofilter that look for what `check` calls an error. All its others are about style.
POFILTER_TESTS = "printf pythonbraceformat variables xmltags nplurals".split()
UNFINISHED = (State.NEW, State.MACHINE, State.NEEDS_REVIEW)


def read(path: Path, language: str | None, data: bytes | None = None) -> Entries:
    request = DocumentInput(str(path), data or path.read_bytes(), source=language)
    entries = parse_entries(request, format_of(path))
    assert entries
    return entries


def translations(project: Path, most: int) -> Iterator[tuple[Path, str]]:
    """Yield the files of Chinese, and of a seeded sample of the other languages."""
    languages = {one: find_language(tag_of(one.name) or "") for one in sorted(project.iterdir())}
    folders = [one for one, language in languages.items() if language and language[:2] != "en"]
    random.Random(project.name).shuffle(folders)
    for folder in sorted(folders, key=lambda one: languages[one] != "zh")[:most]:
        yield from ((path, languages[folder] or "") for path in sorted(folder.iterdir()))


def general_form(catalogue: Entries, key: str, language: str) -> str | None:
    """Return the form of an entry that most counts take."""
    texts, rule = catalogue.entries[key].texts, plural_rule(language)
    forms = forms_by_count(catalogue.numbering) or forms_by_count(rule.field)
    commonest = Counter(forms).most_common(1)[0][0]
    names = ["", str(commonest), rule.category(100), *(form for form in texts if form.endswith("/other"))]
    usable = [name for name in names if texts.get(name) and "#@" not in texts[name]]
    return usable[0] if usable else None


def with_seeds(
    source: Entries, target: Entries, keys: list[str], language: str
) -> tuple[bytes, dict[str, str]]:
    """Return the file with errors seeded in some of its entries, and the name of each error by key."""
    rng, changes, names = random.Random("/".join(Path(target.request.name).parts[-3:])), {}, {}
    for key in rng.sample(keys, len(keys)):
        entry, general = target.entries[key], general_form(target, key, language)
        forms = entry.xml or entry.texts
        # To drop a form that the file's rule never takes would be no error.
        if general and len(target.plural_forms(key) or forms) != len(forms):
            continue
        original = source.entries[key].original
        if (
            general is not None
            and len(changes) < SEEDS_PER_FILE
            and (seed := seeded(original, forms, general, rng))
        ):
            # Inline elements stay elements, unless the error would leave the whole file unreadable.
            is_xml = entry.xml and all(map(is_well_formed, seed[1].values()))
            texts = seed[1]
            names[key], changes[key] = seed[0], entry._replace(texts=texts, xml=texts if is_xml else None)
    data = (
        written_po(target, changes)
        if target.request.name.endswith(".po")
        else target.updated(source, changes)
    )
    # A writer may mend what it is given, such as a missing form.
    written = read(Path(target.request.name), language, data)
    written.align_with(source)
    kept = (
        key
        for key in names
        if key not in written.entries or written.entries[key].texts != target.entries[key].texts
    )
    return data, {key: names[key] for key in kept}


def written_po(catalogue: Entries, changes: dict[str, Entry]) -> bytes:
    """Write a PO file with polib, since our own writer would give each plural the right number of forms."""
    file = polib.pofile(catalogue.request.name)
    file.metadata["Content-Type"] = "text/plain; charset=UTF-8"
    for entry in file:
        if not entry.obsolete and (change := changes.get(po_key(entry.msgctxt, entry.msgid))):
            entry.msgstr = change.texts.get("", "")
            entry.msgstr_plural = {int(form): text for form, text in change.texts.items() if form}
    return str(file).encode()


def is_well_formed(xml: str) -> bool:
    try:
        etree.fromstring(f'<a xmlns:xliff="x">{xml}</a>')
    except etree.XMLSyntaxError:
        return False
    return True


def msgfmt(path: Path) -> set[str]:
    """Return the keys of the entries that `msgfmt -c` refuses."""
    result = subprocess.run(
        ["msgfmt", "-c", "-o", path.with_suffix(".mo"), path], capture_output=True, check=False
    )
    catalogue = read(path, None)
    starts = sorted((int(catalogue.place(key).split()[1].replace(",", "")), key) for key in catalogue.entries)
    lines = re.findall(r"\.po:(\d+):(?! warning)", result.stderr.decode(errors="replace"))
    indexes = (bisect_right(starts, int(line), key=lambda start: start[0]) - 1 for line in lines)
    return {starts[index][1] for index in indexes if index >= 0}


def pofilter(program: str, folder: Path) -> dict[str, set[str]]:
    """Return the keys of the entries that pofilter finds fault with, in each file of a folder."""
    tests, output = [f"--test={name}" for name in POFILTER_TESTS], folder.with_name(f"{folder.name}-pofilter")
    subprocess.run([program, "--progress=none", *tests, folder, output], capture_output=True, check=True)
    return {path.name: set(read(path, None).entries) for path in output.glob("*.po")}


class Tally:
    """The counts of each row of the results."""

    def __init__(self, show: Callable[..., None]) -> None:
        self.rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.show = show

    def add(
        self, rows: list[str], alarms: set[str], people: set[str], flagged: set[str], seeds: dict[str, str]
    ) -> None:
        for row in rows:
            self.rows[row].update(people=len(people), alarms=len(alarms & people))
            self.rows[row].update(seeded=len(seeds), found=len(flagged & seeds.keys()))

    def print(self) -> None:
        print(f"{'':44}{'seeded':>8}{'found':>9}{'people’s':>10}{'errors':>8}{'share':>9}")
        for name, row in sorted(self.rows.items()):
            found, share = row["found"] / max(row["seeded"], 1), row["alarms"] / max(row["people"], 1)
            people = f"{row['people']:10,}{row['alarms']:8,}{share:9.3%}" if row["people"] else ""
            print(f"{name:44}{row['seeded']:8,}{found:9.2%}{people}")


def measure(
    project: Path, arguments: argparse.Namespace, tally: Tally, scratch: Path, warnings: Counter[str]
) -> None:
    for_peers = {}
    for number, (path, language) in enumerate(translations(project, arguments.languages)):
        format, original = format_of(path), project / "en" / path.name
        try:
            target = read(path, language)
            source = target if target.is_bilingual else read(original, "en")
        except (InputError, FileNotFoundError) as error:
            print(f"Left out: {error}")
            continue
        target.align_with(source)
        sources = [] if target.is_bilingual else [original]
        started = time.process_time()
        report = check_translations(*sources, path, source="en", target=language)
        warnings.update(milliseconds=round(1000 * (time.process_time() - started)), units=report.units)
        people = [
            key
            for key, entry in target.entries.items()
            if key in source.entries and not entry.is_empty and entry.state not in UNFINISHED
            # A tool fills the gaps of some files with the source.
            if entry.texts != source.entries[key].original
        ]
        done = set(people)
        alarms = {issue.key for issue in report.errors}
        for issue in (one for one in report.issues if one.key in done):
            warnings[issue.kind] += issue.severity == "warning"
            tally.show(issue.severity, issue.kind, path, issue.message, issue.source, issue.target)
        warnings["people"] += len(people)
        data, seeds = with_seeds(source, target, [key for key in people if key not in alarms], language)
        clean, broken = (scratch / f"{number}-{name}{path.suffix}" for name in ("clean", "seeded"))
        broken.write_bytes(data)
        flagged = {
            one.key for one in check_translations(*sources, broken, source="en", target=language).errors
        }
        tally.add(["all", f"format: {format}", f"project: {project.name}"], alarms, done, flagged, seeds)
        after = read(broken, language).entries
        for key, name in seeds.items():
            tally.add([name.partition(":")[0], name], set(), set(), flagged, {key: name})
            if key not in flagged:
                tally.show(
                    "missed", name, path, key, source.entries[key].original, key in after and after[key].texts
                )
        if format == "po" and arguments.pofilter:
            # The flags that msgfmt relies on are lost from a file that msgunfmt made.
            row = "PO with flags" if b"\n#: " in target.request.data else "PO without flags"
            clean.write_bytes(target.request.data)
            tally.add([f"{row}: check"], alarms, done, flagged, seeds)
            tally.add([f"{row}: msgfmt -c"], msgfmt(clean), done, msgfmt(broken), seeds)
            for_peers[clean.name, broken.name] = row, done, seeds
    faulty = pofilter(arguments.pofilter, scratch) if for_peers else {}
    for names, (row, done, seeds) in for_peers.items():
        alarms, flagged = (faulty.get(name, set()) for name in names)
        tally.add([f"{row}: pofilter"], alarms, done, flagged, seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--languages", type=int, default=12, help="The most languages of each project.")
    parser.add_argument("--pofilter", metavar="PATH", help="Compare with this program, and with msgfmt.")
    parser.add_argument(
        "--show", action="store_true", help="Print each issue, and each error that was missed."
    )
    arguments = parser.parse_args()
    logging.getLogger("xindaya").setLevel(logging.ERROR)
    tally = Tally(lambda *fields: print(*map(repr, map(str, fields)), sep="\t") if arguments.show else None)
    warnings = Counter[str]()
    for project in arguments.projects:
        with tempfile.TemporaryDirectory() as folder:
            (scratch := Path(folder, "files")).mkdir()
            measure(project, arguments, tally, scratch, warnings)
    tally.print()
    people, units, milliseconds = (warnings.pop(name) for name in ("people", "units", "milliseconds"))
    print(
        "Warnings for each 1,000 of people's:",
        *(f"{kind} {1000 * count / people:.1f}," for kind, count in (+warnings).most_common()),
    )
    print(f"{units:,} units were checked, at {100 * milliseconds / units:.1f} CPU seconds for 100,000.")


if __name__ == "__main__":
    main()
