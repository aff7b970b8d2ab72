"""Read and write `xindaya.lock`, which is all that a clone needs beside the sources and the targets.

It has a section for each source in each language, with a line for each unit. A change to one unit changes
only its own line, and blank lines part them, since git will not merge changes to lines that touch. A section
is parsed only if its file has changed.

    version 1

    ["de", "en.json", "de.json"]
    save <tab> translated <tab> person <tab> SOURCE HASH <tab> TARGET HASH <tab> WORD HASHES

    ["de"]
    {"file": "en.json", "key": "open", "texts": {"": "Öffnen"}, ...}

The section with only a language has the translations of people that have been pushed out of its targets.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from xindaya.core.atomic import atomic_file
from xindaya.core.errors import InputError, check_version
from xindaya.core.languages import same_language
from xindaya.core.units import State
from xindaya.project.hashing import file_hash
from xindaya.project.own_files import LOCK_FILE
from xindaya.project.records import Author, PastTranslation
from xindaya.project.sections import RESTORE, Section

FORMAT_VERSION = 1

_HEAD = (
    "# Written by xindaya sync. Commit it with the translations: it tells people's work from the model's.\n"
    "# To accept a translation as it is, change its state to translated.\n"
    f"version {FORMAT_VERSION}\n"
)
_VERSION = re.compile(r"^version (\d{1,9})$", re.MULTILINE)
_MERGE_MARKER = re.compile(r"\n(?:<{7}|={7}|>{7}|\|{7})(?![^ \n])")
_UNIT = rf"[^\t\n]++\t(?:{'|'.join(State)})\t(?:{'|'.join(Author)})(?:\t.*+)?"
_VALID_LINES = re.compile(rf"(?:(?:{_UNIT}|[\[{{#].*+|version \d++| *+)\n)*+")
_CLOSE_MATCH = re.compile(rf"\t{State.NEEDS_REVIEW}(?:\t[^\t\n]*+){{4}}\t(\w+)")


class LockFile:
    """The contents of a lock file. Nothing is stored until `write`."""

    def __init__(self, path: Path, targets: Sequence[str] = ()) -> None:
        """Read the file, if there is one. Its languages are respelt as the project's `targets` spell them."""
        self.path = path
        self.sections: dict[tuple[str, str], list[Section]] = {}
        """The versions of each record, by language and source. Only a kill or a merge leaves several."""
        self.pushed_out: dict[str, list[PastTranslation]] = {}
        """People's translations that have left their targets, by language. A unit's latest is its last."""
        self._data = self._read()
        if self._data:
            self._parse(_checked_text(self._data))
            self._respell(targets)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def has_changed_on_disk(self) -> bool:
        """Tell whether the file differs from what was read from it or written to it."""
        return self._read() != self._data

    def _parse(self, text: str) -> None:
        at = text.find("\n[")
        while at >= 0:
            start, end = at + 1, text.index("\n", at + 1)
            at = text.find("\n[", end)
            lines = text[end + 1 : at if at >= 0 else None].strip("\n")
            try:
                self._add(json.loads(text[start:end]), f"{lines}\n" if lines else "")
            except (ValueError, TypeError, LookupError, RecursionError) as error:
                raise InputError(f"{_place(text, start)}: this section is damaged. {RESTORE}") from error

    def _add(self, header: Sequence[Any], lines: str) -> None:
        language = str(header[0])
        if len(header) == 1:
            found = (json.loads(line) for line in lines.split("\n") if line.strip() and line[0] != "#")
            self.push_out(language, map(_past_translation, found))
            return
        source, target = map(str, header[1:3])
        more = dict(header[3]) if header[3:] else {}
        before, after = more.get("pending", (None, None))
        pending = None if after is None else (str(before), str(after))
        section = Section(target, lines, str(more.get("details", "")), bool(more.get("removed")), pending)
        self.sections.setdefault((language, source), []).append(section)

    def _respell(self, targets: Sequence[str]) -> None:
        """Give a target that has no record the one that an earlier spelling of its language has."""
        recorded = {language for language, _ in self.sections} | self.pushed_out.keys()
        for old in sorted(recorded.difference(targets)):
            if new := same_language(old, [target for target in targets if target not in recorded]):
                recorded.add(new)
                self.pushed_out[new] = self.pushed_out.pop(old, [])
                self.sections = {
                    (new if language == old else language, source): versions
                    for (language, source), versions in self.sections.items()
                }

    def versions(self, language: str, source: str, target: bytes | None) -> list[Section]:
        """Return the sections that may describe a target, given what it holds."""
        found = self.sections.get((language, source), [])
        for index, section in reversed(list(enumerate(found))):
            if section.pending and file_hash(target) == section.pending[1]:
                return [section]
            if section.pending and file_hash(target) == section.pending[0]:
                found = found[:index]
        return found

    def push_out(self, language: str, translations: Iterable[PastTranslation]) -> None:
        """Keep some translations. Those that are not people's stay only until `take_back`."""
        unique: dict[object, PastTranslation] = {}
        for one in (*self.pushed_out.get(language, ()), *translations):
            unique.pop(name := (one.file, one.key, one.source, one.text), None)
            unique[name] = one
        self.pushed_out[language] = sorted(unique.values(), key=lambda one: (one.file, one.key))

    def take_back(self, language: str, translations: Iterable[PastTranslation]) -> None:
        """Stop keeping the translations that a target has again, and any that are not people's."""
        back = {(one.source, one.text) for one in translations if one.author == Author.PERSON}
        kept = [one for one in self.pushed_out.get(language, ()) if one.author == Author.PERSON]
        if back & {(one.source, one.text) for one in kept}:
            # One that is offered as a close match is still needed here.
            sections = (
                one for (own, _), versions in self.sections.items() if own == language for one in versions
            )
            offered = {found for one in sections for found in _CLOSE_MATCH.findall(one.lines)}
            back = {one for one in back if one[0] not in offered}
        self.pushed_out[language] = [one for one in kept if (one.source, one.text) not in back]

    def _text(self) -> str:
        parts = {
            (language, 0, source): "".join(_section_text(language, source, one) for one in versions)
            for (language, source), versions in self.sections.items()
        } | {
            (language, 1, ""): f"\n{_json([language])}\n" + "\n".join(map(_past_line, translations))
            for language, translations in self.pushed_out.items()
            if translations
        }
        return _HEAD + "".join(parts[name] for name in sorted(parts))

    def write(self) -> None:
        """Replace the file in one step, unless it would say the same. It keeps its line ends."""
        # Half of a surrogate pair is only ever in JSON, where this is its escape.
        data = self._text().encode(errors="backslashreplace")
        if b"\r\n" in self._data[: len(_HEAD)]:
            data = data.replace(b"\n", b"\r\n")
        if data != self._data:
            with atomic_file(self.path) as stream:
                stream.write(data)
            self._data = data


def _checked_text(data: bytes) -> str:
    """Decode a lock file, and refuse one that is half merged, damaged or of a later version."""
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").removesuffix("\n") + "\n"
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{LOCK_FILE}, line {line}: this is not UTF-8. {RESTORE}") from error
    if marker := _MERGE_MARKER.search(f"\n{text}"):
        raise InputError(
            f"{_place(text, marker.start())}: a merge conflict is not resolved. "
            "Keep the lines of both sides, delete only the merge markers, and run the command again."
        )
    if not (version := _VERSION.search(text)):
        raise InputError(f"{LOCK_FILE}, line 1: it has no version, so it is no lock file. {RESTORE}")
    check_version(LOCK_FILE, int(version[1]), FORMAT_VERSION, InputError)
    valid = _VALID_LINES.match(text)
    if valid and valid.end() < len(text):
        raise InputError(
            f"{_place(text, valid.end())}: this is not a key, a state "
            f"({', '.join(State)}), an author and hashes, with tabs between them. {RESTORE}"
        )
    return text


def _place(text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    return f"{LOCK_FILE}, line {line}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _section_text(language: str, source: str, section: Section) -> str:
    more = {"details": section.details, "removed": section.is_removed, "pending": section.pending}
    given = {name: value for name, value in more.items() if value}
    return f"\n{_json([language, source, section.target, *filter(None, [given])])}\n{section.lines}"


def _past_line(past: PastTranslation) -> str:
    fields = {
        name: getattr(past, name) for name in ("file", "key", "texts", "state", "author", "source", "words")
    }
    return _json(fields | ({} if past.markup is None else {"markup": past.markup})) + "\n"


def _past_translation(fields: Mapping[str, Any]) -> PastTranslation:
    source, words, file, key = (str(fields[name]) for name in ("source", "words", "file", "key"))
    texts = {form: str(text) for form, text in dict(fields["texts"]).items()}
    state, author = State(fields["state"]), Author(fields["author"])
    return PastTranslation(source, words, file, key, state, author, texts, fields.get("markup"))
