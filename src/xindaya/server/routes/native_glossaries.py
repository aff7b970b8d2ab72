"""Our own routes for glossaries. Of several pairs of languages, they see the first unless one is named."""

import tempfile
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from xindaya.core.errors import UsageError, XindayaError
from xindaya.corpus import direction
from xindaya.resources.glossary_files import GlossaryFile, log_notes, read_glossary_file
from xindaya.resources.glossary_tables import glossary_as_csv
from xindaya.server.bodies import Upload
from xindaya.server.glossaries import Dictionaries, Glossaries, Heading, Pair, Stored
from xindaya.server.limits import LIMITS
from xindaya.server.orders import language_of
from xindaya.server.reading import Fields, File, Text, documented, read
from xindaya.server.replies import Refusal, attachment, reply
from xindaya.server.service import with_glossaries
from xindaya.server.term_changes import Change, ConflictError, apply_changes, merge_file, tidied
from xindaya.server.work import Ticket

router = APIRouter(prefix="/api/glossaries", tags=["Xindaya"])

GLOSSARY_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".tbx", ".po")


class Named(Fields):
    most_bytes = LIMITS.glossary_bytes
    name: Text | None = None
    source: Text = Field(alias="from")
    target: Text = Field(alias="to")
    revision: Text | None = Field(None, description="With PUT, replace it only if this is its revision.")


class WithTerms(Named):
    terms: dict[Text, Text | None] | None = Field(None, description="null keeps a term as it is.")


class WithFile(Named):
    file: File | None = None


class GlossaryFields(WithTerms, WithFile):
    pass


class InPair(Fields):
    most_bytes = LIMITS.glossary_bytes
    source: Text | None = Field(None, alias="from", description="By default, its first pair.")
    target: Text | None = Field(None, alias="to")

    def pair_in(self, heading: Heading) -> Pair:
        first = next(iter(heading.counts))
        pair = Pair.of(language_of(self.source or first.source), language_of(self.target or first.target))
        heading.require(pair)
        return pair


class TermChange(BaseModel):
    old: tuple[Text, Text | None] | None = Field(None, description="The entry as it was read. null adds one.")
    new: tuple[Text, Text | None] | None = Field(None, description="null deletes it.")


class ChangeFields(InPair):
    name: Text | None = None
    revision: Text | None = Field(None, description="That of the terms which the caller has.")
    changes: tuple[TermChange, ...] = ()


class ImportFields(InPair):
    file: File


@router.get("")
async def list_glossaries(request: Request) -> Response:
    await read(request, Fields)
    return await with_glossaries(
        request, lambda store: {"glossaries": list(map(_described, store.headings()))}
    )


@router.post("", status_code=201, openapi_extra=documented(WithTerms, WithFile))
async def create_glossary(request: Request) -> Response:
    return await _store(request, None)


@router.get("/{id}")
async def read_glossary(request: Request, id: str) -> Response:
    asked = await read(request, InPair)

    def work(store: Glossaries) -> object:
        stored = store.read(id)
        return _whole(stored, asked.pair_in(stored.heading))

    return await with_glossaries(request, work)


@router.put("/{id}", openapi_extra=documented(WithTerms, WithFile))
async def replace_glossary(request: Request, id: str) -> Response:
    return await _store(request, id)


@router.patch("/{id}", openapi_extra=documented(ChangeFields))
async def change_glossary(request: Request, id: str) -> Response:
    """Rename it, or change single terms. If any is not stored as `old` says, none is changed."""
    asked = await read(request, ChangeFields)

    def work(store: Glossaries) -> object:
        changes = [Change(one.old, tidied(one.new) if one.new else None) for one in asked.changes]
        with store.locked():
            old = store.read(id)
            pair = asked.pair_in(old.heading)
            try:
                terms = apply_changes(old.dictionaries[pair], changes)
            except ConflictError as conflict:
                return reply({"error": str(conflict), "conflicts": conflict.terms, **_whole(old, pair)}, 409)
            new = store.replace(old, asked.name, old.dictionaries | {pair: terms})
        answer = {**_whole(new, pair), "changes": [change._asdict() for change in changes]}
        if asked.revision == old.revision:
            # The caller has all the other terms, of which there may be megabytes.
            del answer["terms"]
        return answer

    return await with_glossaries(request, work)


@router.post("/{id}/import", openapi_extra=documented(ImportFields))
async def import_terms(request: Request, id: str) -> Response:
    """Add the terms of a file. Stored terms stay, and `differing` lists what the file has for them."""
    asked = await read(request, ImportFields)

    def work(store: Glossaries) -> object:
        pair = asked.pair_in(store.heading(id))
        file, notices = _read_upload(asked.file, *pair, lists_notes=False)
        with store.locked():
            old = store.read(id)
            old.heading.require(pair)
            merge = merge_file(old.dictionaries[pair], file.entries.values())
            new = store.replace(old, None, old.dictionaries | {pair: merge.terms})
        notes = [one for one in file.notes if one.kind != "kept" or one.term not in old.dictionaries[pair]]
        return {
            **_whole(new, pair),
            "added": merge.added,
            "unchanged": len(file.entries) - merge.added - len(merge.differing),
            "differing": [
                {"term": one.term, "translation": one.translation, "blank": one.is_blank}
                for one in merge.differing
            ],
            "notes": [
                {"kind": kind, "sheet": place.sheet, "line": place.line, "term": term, "text": text}
                for place, kind, term, text in notes
            ],
            "notices": notices,
        }

    return await with_glossaries(request, work)


@router.get("/{id}/export")
async def export_terms(request: Request, id: str) -> Response:
    """Its terms as CSV, which an import and the `translate` command read back unchanged."""
    asked = await read(request, InPair)

    def work(store: Glossaries) -> Response:
        heading, dictionaries, _ = store.read(id)
        pair = asked.pair_in(heading)
        return attachment(glossary_as_csv(dictionaries[pair], *pair), "glossary.csv")

    return await with_glossaries(request, work)


@router.delete("/{id}", status_code=204)
async def delete_glossary(request: Request, id: str) -> Response:
    await read(request, Fields)
    return await with_glossaries(request, lambda store: store.delete(id))


async def _store(request: Request, id: str | None) -> Response:
    asked = await read(request, GlossaryFields)
    source, target = language_of(asked.source), language_of(asked.target)
    if (asked.file is None) == (asked.terms is None):
        raise UsageError("Give a glossary either terms or a file.")

    def work(store: Glossaries) -> object:
        terms, notices = asked.terms or {}, list[str]()
        if asked.file:
            file, notices = _read_upload(asked.file, source, target, lists_notes=True)
            terms = {term: entry.translation for term, entry in file.entries.items()}
        new: Dictionaries = {Pair.of(source, target): terms}

        def replace(old: Stored) -> Dictionaries:
            if asked.revision not in (None, old.revision):
                raise Refusal(409, "The glossary has changed since that revision. Read it again.")
            # It takes the first one's place, and wins over any other for its pair.
            return new | dict(list(old.dictionaries.items())[1:]) | new

        if id is None:
            stored = store.read(store.create(asked.name or (asked.file.name if asked.file else ""), new).id)
        else:
            stored = store.change(id, asked.name, replace)
        return {**_whole(stored), "notices": notices}

    return await with_glossaries(request, work, 200 if id else 201)


def _read_upload(
    upload: Upload, source: str, target: str, *, lists_notes: bool
) -> tuple[GlossaryFile, list[str]]:
    """Read a file, and return the reader's warnings too. They and its errors name it as the caller does."""
    if (suffix := PurePosixPath(upload.name).suffix.lower()) not in GLOSSARY_SUFFIXES:
        raise UsageError(f"{upload.name} is no glossary. Save it as CSV, TSV, XLSX or TBX.")
    upload.check_unpacked_size()
    ticket = Ticket(is_long=False)
    with tempfile.TemporaryDirectory(prefix="xindaya-") as folder:
        path = Path(folder, f"glossary{suffix}")
        path.write_bytes(upload.data)
        try:
            file = ticket.run(lambda _: read_glossary_file(path, direction.Request(source, target)))
        except XindayaError as error:
            raise UsageError(str(error).replace(str(path), upload.name)) from error
    if lists_notes:
        ticket.run(lambda _: log_notes(file.notes))
    return file, [notice.replace(str(path), upload.name) for notice in ticket.notices]


def _described(heading: Heading, pair: Pair | None = None) -> dict[str, object]:
    pair = pair or next(iter(heading.counts))
    return {
        "id": heading.id,
        "name": heading.name,
        "from": pair.source,
        "to": pair.target,
        "count": heading.counts[pair],
        "created": heading.created,
        "modified": heading.modified,
    }


def _whole(stored: Stored, pair: Pair | None = None) -> dict[str, object]:
    pair = pair or next(iter(stored.dictionaries))
    return {
        **_described(stored.heading, pair),
        "revision": stored.revision,
        "terms": stored.dictionaries[pair],
    }
