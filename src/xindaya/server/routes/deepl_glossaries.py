"""DeepL's routes for glossaries: v2 for those with one pair of languages, and v3 for any."""

import csv
import io
from typing import Literal

from fastapi import Response

from xindaya.core.errors import UsageError
from xindaya.server.fields import Fields, Text, documented
from xindaya.server.glossaries import Dictionaries, GlossaryHeader, GlossaryStore, LanguagePair, Terms
from xindaya.server.limits import LIMITS
from xindaya.server.replies import reply
from xindaya.server.service import GlossaryRouter
from xindaya.server.translating import language_of

router = GlossaryRouter(tags=["DeepL"])


class PairFields(Fields):
    """The fields that name one pair of languages."""

    most_bytes = LIMITS.glossary_bytes
    source_lang: Text
    target_lang: Text

    def pair(self) -> LanguagePair:
        """Return the two languages as the store keys them."""
        return LanguagePair.of(language_of(self.source_lang), language_of(self.target_lang))


class Dictionary(PairFields):
    """The terms of a glossary for one pair of languages."""

    entries: Text
    entries_format: Literal["tsv", "csv"] = "tsv"

    def terms(self) -> dict[str, str]:
        """Parse the entries. Unlike tables that people save, they have no header, and TSV no quoting."""
        lines, pair = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None), self.pair()
        is_csv = self.entries_format == "csv"
        rows = csv.reader(lines) if is_csv else csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        terms: dict[str, str] = {}
        try:
            for row in rows:
                cells = [" ".join(cell.split()) for cell in row]
                # A row of CSV may name its languages, and is left out if they are others.
                is_foreign = is_csv and len(cells) == 4 and tuple(map(str.lower, cells[2:])) != pair
                if is_foreign or not any(cells):
                    continue
                if len(cells) not in (2, 4 if is_csv else 2) or not all(cells):
                    raise csv.Error("give a term and its translation")
                if terms.setdefault(cells[0], cells[1]) != cells[1]:
                    raise csv.Error("this term has another translation above")
        except csv.Error as error:
            raise UsageError(f"Invalid glossary entries, line {rows.line_num}: {error}.") from error
        if not terms:
            raise UsageError("Invalid glossary entries: there are none.")
        return terms


class NewGlossary(Dictionary):
    """A glossary with one pair of languages."""

    name: Text


class Multilingual(Fields):
    """A glossary with any number of dictionaries."""

    most_bytes = LIMITS.glossary_bytes
    name: Text = ""
    dictionaries: tuple[Dictionary, ...] = ()

    def added_to(self, old: Dictionaries) -> Dictionaries:
        """Return the old dictionaries with these terms added. A term that both have is replaced."""
        merged = {pair: dict(terms) for pair, terms in old.items()}
        for one in self.dictionaries:
            merged.setdefault(one.pair(), {}).update(one.terms())
        return dict(merged)


@router.post("/v2/glossaries", status_code=201, openapi_extra=documented(NewGlossary))
def create_v2(store: GlossaryStore, fields: NewGlossary) -> Response:
    """Store a new glossary with one pair of languages."""
    return reply(_v2(store.create(fields.name, {fields.pair(): fields.terms()}).header), 201)


@router.get("/v2/glossaries")
def list_v2(store: GlossaryStore, fields: Fields) -> object:
    """List the glossaries that have one pair of languages."""
    return {"glossaries": [_v2(header) for header in store.headers() if len(header.counts) == 1]}


@router.get("/v2/glossaries/{id}")
def read_v2(store: GlossaryStore, fields: Fields, id: str) -> object:
    """Describe a glossary that has one pair of languages."""
    return _v2(store.header(id))


@router.get("/v2/glossaries/{id}/entries")
def entries_v2(store: GlossaryStore, fields: Fields, id: str) -> Response:
    """Return a glossary's terms as TSV."""
    header, dictionaries, _ = store.read(id)
    return Response(_tsv(dictionaries[_only_pair(header)]), media_type="text/tab-separated-values")


@router.delete("/v2/glossaries/{id}", status_code=204)
@router.delete("/v3/glossaries/{id}", status_code=204)
def delete_glossary(store: GlossaryStore, fields: Fields, id: str) -> None:
    """Delete a glossary, with all its pairs of languages."""
    store.delete(id)


@router.post("/v3/glossaries", status_code=201, openapi_extra=documented(Multilingual))
def create_v3(store: GlossaryStore, fields: Multilingual) -> Response:
    """Store a new glossary with a dictionary for each of its pairs of languages."""
    return reply(_v3(store.create(fields.name, fields.added_to({})).header), 201)


@router.get("/v3/glossaries")
def list_v3(store: GlossaryStore, fields: Fields) -> object:
    """List all the glossaries, oldest first."""
    return {"glossaries": list(map(_v3, store.headers()))}


@router.get("/v3/glossaries/{id}")
def read_v3(store: GlossaryStore, fields: Fields, id: str) -> object:
    """Describe a glossary and its dictionaries."""
    return _v3(store.header(id))


@router.patch("/v3/glossaries/{id}", openapi_extra=documented(Multilingual))
def update_v3(store: GlossaryStore, fields: Multilingual, id: str) -> object:
    """Rename a glossary, or add terms to those that it has."""
    return _v3(store.change(id, fields.name, lambda old: fields.added_to(old.dictionaries)).header)


@router.put("/v3/glossaries/{id}/dictionaries", openapi_extra=documented(Dictionary))
def replace_dictionary(store: GlossaryStore, fields: Dictionary, id: str) -> object:
    """Replace or add a glossary's dictionary for one pair of languages."""
    pair = fields.pair()
    header = store.change(id, None, lambda old: old.dictionaries | {pair: fields.terms()}).header
    return {**_languages(pair), "entry_count": header.counts[pair]}


@router.delete("/v3/glossaries/{id}/dictionaries", status_code=204)
def delete_dictionary(store: GlossaryStore, fields: PairFields, id: str) -> None:
    """Delete the dictionary for the query's `source_lang` and `target_lang`."""
    pair = fields.pair()
    with store.locked():
        old = store.read(id)
        old.header.require(pair, 404)
        store.replace(old, None, {one: terms for one, terms in old.dictionaries.items() if one != pair})


@router.get("/v3/glossaries/{id}/entries")
def entries_v3(store: GlossaryStore, fields: PairFields, id: str) -> object:
    """Return the terms for the query's `source_lang` and `target_lang`."""
    pair, stored = fields.pair(), store.read(id)
    stored.header.require(pair, 404)
    entries = {"entries": _tsv(stored.dictionaries[pair]), "entries_format": "tsv"}
    return {"dictionaries": [_languages(pair) | entries]}


def _only_pair(header: GlossaryHeader) -> LanguagePair:
    if len(header.counts) > 1:
        raise UsageError("This glossary has several pairs of languages. Use /v3/glossaries.")
    return header.first_pair


def _languages(pair: LanguagePair) -> dict[str, str]:
    return {"source_lang": pair.source, "target_lang": pair.target}


def _v2(header: GlossaryHeader) -> dict[str, object]:
    pair = _only_pair(header)
    return {**_named(header), "ready": True, **_languages(pair), "entry_count": header.counts[pair]}


def _v3(header: GlossaryHeader) -> dict[str, object]:
    dictionaries = [{**_languages(pair), "entry_count": count} for pair, count in header.counts.items()]
    return {**_named(header), "dictionaries": dictionaries}


def _named(header: GlossaryHeader) -> dict[str, str]:
    return {"glossary_id": header.id, "name": header.name, "creation_time": header.created}


def _tsv(terms: Terms) -> str:
    return "\n".join(f"{term}\t{translation or term}" for term, translation in terms.items())
