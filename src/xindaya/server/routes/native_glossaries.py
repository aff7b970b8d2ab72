"""Xindaya's own routes for glossaries. They work on a glossary's first language pair, unless one is named."""

import tempfile
from pathlib import Path, PurePosixPath

from fastapi import Response
from pydantic import BaseModel, Field

from xindaya.core.errors import UsageError, XindayaError
from xindaya.corpus import direction
from xindaya.resources.glossary_files import GlossaryFile, log_notes, read_glossary_file
from xindaya.resources.glossary_tables import glossary_as_csv
from xindaya.server.bodies import Upload
from xindaya.server.fields import Fields, File, Text, documented
from xindaya.server.glossaries import (
    Change,
    ConflictError,
    Dictionaries,
    GlossaryHeader,
    GlossaryStore,
    LanguagePair,
    StoredGlossary,
    apply_changes,
    normalized,
)
from xindaya.server.limits import LIMITS
from xindaya.server.messages import NATIVE, with_fields
from xindaya.server.replies import HTTPError, attachment, reply
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import GlossaryRouter
from xindaya.server.translating import language_of

router = GlossaryRouter(prefix="/api/glossaries", tags=["Xindaya"])

GLOSSARY_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".tbx", ".po")


class Named(Fields):
    """The name and the languages of a whole glossary."""

    most_bytes = LIMITS.glossary_bytes
    name: Text | None = None
    source: Text = Field(alias="from")
    target: Text = Field(alias="to")
    revision: Text | None = Field(None, description="With PUT, replace it only if this is its revision.")


class WithTerms(Named):
    """A whole glossary, with its terms in the request."""

    terms: dict[Text, Text | None] | None = Field(None, description="null keeps a term as it is.")


class WithFile(Named):
    """A whole glossary, with its terms in a file."""

    file: File | None = None


class GlossaryFields(WithTerms, WithFile):
    """A whole glossary, given as either terms or a file."""

    def contents(self) -> tuple[Dictionaries, list[str]]:
        """Return the glossary's one dictionary, and the warnings about its file."""
        source, target = language_of(self.source), language_of(self.target)
        if (self.file is None) == (self.terms is None):
            raise UsageError("Give a glossary either terms or a file.")
        terms, notices = self.terms or {}, list[str]()
        if self.file:
            file, notices = _read_upload(self.file, source, target, lists_notes=True)
            terms = {term: entry.translation for term, entry in file.entries.items()}
        return {LanguagePair.of(source, target): terms}, notices


class InPair(Fields):
    """The fields that pick one of a glossary's language pairs."""

    most_bytes = LIMITS.glossary_bytes
    source: Text | None = Field(None, alias="from", description="By default, its first pair.")
    target: Text | None = Field(None, alias="to")

    def pair_in(self, header: GlossaryHeader) -> LanguagePair:
        """Return the pair that is meant, which the glossary must have."""
        first = header.first_pair
        pair = LanguagePair.of(
            language_of(self.source or first.source), language_of(self.target or first.target)
        )
        header.require(pair)
        return pair


class TermChange(BaseModel):
    """One entry to add, edit or delete, as `[term, translation]`."""

    old: tuple[Text, Text | None] | None = Field(None, description="The entry as it was read. null adds one.")
    new: tuple[Text, Text | None] | None = Field(None, description="null deletes it.")


class ChangeFields(InPair):
    """A new name for a glossary, or changes to single terms."""

    name: Text | None = None
    revision: Text | None = Field(None, description="The revision that the caller last read.")
    changes: tuple[TermChange, ...] = ()


class ImportFields(InPair):
    """A file whose terms are added to a glossary."""

    file: File


@router.get("")
def list_glossaries(store: GlossaryStore, fields: Fields) -> object:
    """List the glossaries, oldest first, without their terms."""
    return {"glossaries": [_described(header, header.first_pair) for header in store.headers()]}


@router.post("", status_code=201, openapi_extra=documented(WithTerms, WithFile))
def create_glossary(store: GlossaryStore, fields: GlossaryFields) -> Response:
    """Store a new glossary, from terms or from a file."""
    dictionaries, notices = fields.contents()
    stored = store.create(fields.name or (fields.file.name if fields.file else ""), dictionaries)
    return reply({**_whole(stored, stored.header.first_pair), "notices": notices}, 201)


@router.get("/{id}")
def read_glossary(store: GlossaryStore, fields: InPair, id: str) -> object:
    """Return a glossary with its terms and its revision."""
    stored = store.read(id)
    return _whole(stored, fields.pair_in(stored.header))


@router.put("/{id}", openapi_extra=documented(WithTerms, WithFile))
def replace_glossary(store: GlossaryStore, fields: GlossaryFields, id: str) -> object:
    """Replace the terms of a glossary's first pair of languages."""
    new, notices = fields.contents()

    def replace(old: StoredGlossary) -> Dictionaries:
        if fields.revision not in (None, old.revision):
            raise HTTPError(409, "The glossary has changed since that revision. Read it again.")
        # The new dictionary comes first, and wins over any other for its pair.
        return new | dict(list(old.dictionaries.items())[1:]) | new

    stored = store.change(id, fields.name, replace)
    return {**_whole(stored, stored.header.first_pair), "notices": notices}


@router.patch("/{id}", openapi_extra=documented(ChangeFields))
def change_glossary(store: GlossaryStore, fields: ChangeFields, id: str) -> object:
    """Rename a glossary, or change single terms. If any is not stored as `old` says, none is changed."""
    changes = [Change(one.old, normalized(one.new) if one.new else None) for one in fields.changes]
    with store.locked():
        old = store.read(id)
        pair = fields.pair_in(old.header)
        try:
            terms = apply_changes(old.dictionaries[pair], changes)
        except ConflictError as conflict:
            return reply({"error": str(conflict), "conflicts": conflict.terms, **_whole(old, pair)}, 409)
        new = store.replace(old, fields.name, old.dictionaries | {pair: terms})
    answer = {**_whole(new, pair), "changes": [change._asdict() for change in changes]}
    if fields.revision == old.revision:
        # The caller has all the other terms, of which there may be megabytes.
        del answer["terms"]
    return answer


@router.post("/{id}/import", openapi_extra=documented(ImportFields))
def import_terms(store: GlossaryStore, fields: ImportFields, id: str) -> object:
    """Add the terms of a file. Stored terms stay, and `differing` lists what the file has for them."""
    pair = fields.pair_in(store.header(id))
    file, notices = _read_upload(fields.file, *pair, lists_notes=False)
    with store.locked():
        old = store.read(id)
        old.header.require(pair)
        stored, terms = old.dictionaries[pair], dict(old.dictionaries[pair])
        differing = [
            {"term": one.term, "translation": one.translation, "blank": one.is_blank}
            for one in file.entries.values()
            if terms.setdefault(one.term, one.translation) != one.translation
        ]
        new = store.replace(old, None, old.dictionaries | {pair: terms})
    notes = [
        {"kind": kind, "sheet": place.sheet, "line": place.line, "term": term, "text": text}
        for place, kind, term, text in file.notes
        if kind != "kept" or term not in stored
    ]
    added = len(terms) - len(stored)
    counts = {"added": added, "unchanged": len(file.entries) - added - len(differing)}
    return {**_whole(new, pair), **counts, "differing": differing, "notes": notes, "notices": notices}


@router.get("/{id}/export")
def export_terms(store: GlossaryStore, fields: InPair, id: str) -> Response:
    """Return the terms as CSV, which an import and the `translate` command read back unchanged."""
    header, dictionaries, _ = store.read(id)
    pair = fields.pair_in(header)
    return attachment(glossary_as_csv(dictionaries[pair], *pair), "glossary.csv")


@router.delete("/{id}", status_code=204)
def delete_glossary(store: GlossaryStore, fields: Fields, id: str) -> None:
    """Delete a glossary, with all its pairs of languages."""
    store.delete(id)


def _read_upload(
    upload: Upload, source: str, target: str, *, lists_notes: bool
) -> tuple[GlossaryFile, list[str]]:
    """Read a glossary's file, with the reader's warnings. Messages name the file as the caller does."""
    if (suffix := PurePosixPath(upload.name).suffix.lower()) not in GLOSSARY_SUFFIXES:
        raise UsageError(f"{upload.name} is no glossary. Save it as CSV, TSV, XLSX or TBX.")
    upload.check_unpacked_size()
    context = RequestContext(is_long=False)
    with tempfile.TemporaryDirectory(prefix="xindaya-") as folder:
        path = Path(folder, f"glossary{suffix}")
        path.write_bytes(upload.data)
        try:
            file = context.run(lambda _: read_glossary_file(path, direction.ReadOptions(source, target)))
        except XindayaError as error:
            raise UsageError(str(error).replace(str(path), upload.name)) from error
    if lists_notes:
        context.run(lambda _: log_notes(file.notes))
    return file, [with_fields(one, NATIVE).replace(str(path), upload.name) for one in context.notices]


def _described(header: GlossaryHeader, pair: LanguagePair) -> dict[str, object]:
    return {
        "id": header.id,
        "name": header.name,
        "from": pair.source,
        "to": pair.target,
        "count": header.counts[pair],
        "created": header.created,
        "modified": header.modified,
    }


def _whole(stored: StoredGlossary, pair: LanguagePair) -> dict[str, object]:
    return _described(stored.header, pair) | {"revision": stored.revision, "terms": stored.dictionaries[pair]}
