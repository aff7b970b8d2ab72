"""DeepL's routes for glossaries: v2 for those with one pair of languages, and v3 for any."""

import csv
import io
from collections.abc import Mapping
from typing import Literal

from fastapi import APIRouter, Request, Response

from xindaya.core.errors import UsageError
from xindaya.core.languages import base
from xindaya.server.glossaries import Dictionaries, Glossaries, Heading, Pair, Stored
from xindaya.server.limits import LIMITS
from xindaya.server.orders import language_of
from xindaya.server.reading import Fields, Text, documented, read
from xindaya.server.replies import reply
from xindaya.server.service import service_of, with_glossaries

router = APIRouter(tags=["DeepL"])


class PairFields(Fields):
    most_bytes = LIMITS.glossary_bytes
    source_lang: Text
    target_lang: Text

    def pair(self) -> Pair:
        return Pair.of(language_of(self.source_lang), language_of(self.target_lang))


class Dictionary(PairFields):
    entries: Text
    entries_format: Literal["tsv", "csv"] = "tsv"

    def terms(self) -> dict[str, str]:
        """These have no header and no quoting in TSV, unlike the tables that people save."""
        lines, pair = io.StringIO(self.entries.removeprefix("\ufeff"), newline=None), self.pair()
        is_csv = self.entries_format == "csv"
        rows = csv.reader(lines) if is_csv else csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        terms: dict[str, str] = {}
        try:
            for row in rows:
                cells = [" ".join(cell.split()) for cell in row]
                # A row of CSV may name its languages, and is left out if they are others.
                if not any(cells) or (
                    is_csv and len(cells) == 4 and tuple(map(str.lower, cells[2:])) != pair
                ):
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
    name: Text


class Multilingual(Fields):
    most_bytes = LIMITS.glossary_bytes
    name: Text = ""
    dictionaries: tuple[Dictionary, ...] = ()

    def added_to(self, old: Dictionaries) -> Dictionaries:
        merged = {pair: dict(terms) for pair, terms in old.items()}
        for one in self.dictionaries:
            merged.setdefault(one.pair(), {}).update(one.terms())
        return dict(merged)


@router.get("/v2/glossary-language-pairs")
async def glossary_pairs(request: Request) -> Response:
    await read(request, Fields)
    offers = service_of(request).offers
    pairs = dict.fromkeys(
        Pair(base(one), base(other)) for one in offers.sources() for other in offers.targets(one)
    )
    return reply({"supported_languages": list(map(_languages, pairs))})


@router.post("/v2/glossaries", status_code=201, openapi_extra=documented(NewGlossary))
async def create_v2(request: Request) -> Response:
    asked = await read(request, NewGlossary)
    return await with_glossaries(
        request, lambda store: _v2(store.create(asked.name, {asked.pair(): asked.terms()})), 201
    )


@router.get("/v2/glossaries")
async def list_v2(request: Request) -> Response:
    await read(request, Fields)
    return await with_glossaries(
        request, lambda store: {"glossaries": [_v2(one) for one in store.headings() if len(one.counts) == 1]}
    )


@router.get("/v2/glossaries/{id}")
async def read_v2(request: Request, id: str) -> Response:
    await read(request, Fields)
    return await with_glossaries(request, lambda store: _v2(store.heading(id)))


@router.get("/v2/glossaries/{id}/entries")
async def entries_v2(request: Request, id: str) -> Response:
    await read(request, Fields)

    def entries(store: Glossaries) -> Response:
        heading, dictionaries, _ = store.read(id)
        return Response(_tsv(dictionaries[_only_pair(heading)]), media_type="text/tab-separated-values")

    return await with_glossaries(request, entries)


@router.delete("/v2/glossaries/{id}", status_code=204)
@router.delete("/v3/glossaries/{id}", status_code=204)
async def delete_glossary(request: Request, id: str) -> Response:
    await read(request, Fields)
    return await with_glossaries(request, lambda store: store.delete(id))


@router.post("/v3/glossaries", status_code=201, openapi_extra=documented(Multilingual))
async def create_v3(request: Request) -> Response:
    asked = await read(request, Multilingual)
    return await with_glossaries(
        request, lambda store: _v3(store.create(asked.name, asked.added_to({}))), 201
    )


@router.get("/v3/glossaries")
async def list_v3(request: Request) -> Response:
    await read(request, Fields)
    return await with_glossaries(request, lambda store: {"glossaries": list(map(_v3, store.headings()))})


@router.get("/v3/glossaries/{id}")
async def read_v3(request: Request, id: str) -> Response:
    await read(request, Fields)
    return await with_glossaries(request, lambda store: _v3(store.heading(id)))


@router.patch("/v3/glossaries/{id}", openapi_extra=documented(Multilingual))
async def update_v3(request: Request, id: str) -> Response:
    """Rename it, or add terms to those that it has."""
    asked = await read(request, Multilingual)

    def update(store: Glossaries) -> object:
        return _v3(store.change(id, asked.name, lambda old: asked.added_to(old.dictionaries)).heading)

    return await with_glossaries(request, update)


@router.put("/v3/glossaries/{id}/dictionaries", openapi_extra=documented(Dictionary))
async def replace_dictionary(request: Request, id: str) -> Response:
    asked = await read(request, Dictionary)
    pair = asked.pair()

    def replace(store: Glossaries) -> object:
        heading = store.change(id, None, lambda old: old.dictionaries | {pair: asked.terms()}).heading
        return {**_languages(pair), "entry_count": heading.counts[pair]}

    return await with_glossaries(request, replace)


@router.delete("/v3/glossaries/{id}/dictionaries", status_code=204)
async def delete_dictionary(request: Request, id: str) -> Response:
    """The query names its `source_lang` and `target_lang`."""
    pair = (await read(request, PairFields)).pair()

    def without_pair(old: Stored) -> Dictionaries:
        old.heading.require(pair, 404)
        return {one: terms for one, terms in old.dictionaries.items() if one != pair}

    def delete(store: Glossaries) -> None:
        store.change(id, None, without_pair)

    return await with_glossaries(request, delete)


@router.get("/v3/glossaries/{id}/entries")
async def entries_v3(request: Request, id: str) -> Response:
    """The query names their `source_lang` and `target_lang`."""
    pair = (await read(request, PairFields)).pair()

    def entries(store: Glossaries) -> object:
        heading, dictionaries, _ = store.read(id)
        heading.require(pair, 404)
        return {
            "dictionaries": [
                {**_languages(pair), "entries": _tsv(dictionaries[pair]), "entries_format": "tsv"}
            ]
        }

    return await with_glossaries(request, entries)


def _only_pair(heading: Heading) -> Pair:
    if len(heading.counts) > 1:
        raise UsageError("This glossary has several pairs of languages. Use /v3/glossaries.")
    return next(iter(heading.counts))


def _languages(pair: Pair) -> dict[str, str]:
    return {"source_lang": pair.source, "target_lang": pair.target}


def _v2(heading: Heading) -> dict[str, object]:
    pair = _only_pair(heading)
    return {**_named(heading), "ready": True, **_languages(pair), "entry_count": heading.counts[pair]}


def _v3(heading: Heading) -> dict[str, object]:
    dictionaries = [{**_languages(pair), "entry_count": count} for pair, count in heading.counts.items()]
    return {**_named(heading), "dictionaries": dictionaries}


def _named(heading: Heading) -> dict[str, str]:
    return {"glossary_id": heading.id, "name": heading.name, "creation_time": heading.created}


def _tsv(terms: Mapping[str, str | None]) -> str:
    return "\n".join(f"{term}\t{translation or term}" for term, translation in terms.items())
