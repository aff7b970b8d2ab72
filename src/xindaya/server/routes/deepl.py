"""DeepL's routes for texts, documents and languages."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

import regex
from fastapi import APIRouter, Request, Response
from pydantic import BeforeValidator, Field

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, english_name
from xindaya.server.documents import Document
from xindaya.server.limits import LIMITS
from xindaya.server.offers import Offers, language_name
from xindaya.server.orders import Item, Order, count_characters, language_of, plain_item, source_of
from xindaya.server.reading import Fields, File, Text, Texts, documented, read
from xindaya.server.replies import reply
from xindaya.server.service import service_of
from xindaya.server.tagged import XmlRules, html_item, xml_item
from xindaya.server.work import Ticket
from xindaya.text.words import WIDE_CHARACTER

router = APIRouter(tags=["DeepL"])

# What DeepL reports for an account with no limit.
_NO_LIMIT = 10**12
# Its clients refuse EN and PT as targets.
_TARGET_CODES = {"en": ["en-US", "en-GB"], "pt": ["pt-BR", "pt-PT"], "zh": ["zh", "zh-Hans"]}
# The optional features that this server has, for each of the resources that it serves.
_FEATURES = {
    "translate_text": ("auto_detection", "glossary", "tag_handling"),
    "translate_document": ("auto_detection", "glossary"),
    "glossary": (),
}
_STABLE = {"status": "stable"}
_LINE_BREAK = regex.compile(
    rf"(?<={WIDE_CHARACTER})( *+\r?\n *+)(?={WIDE_CHARACTER})|(?<=\S) *+\r?\n *+(?=\S)"
)


def _names(value: object) -> object:
    return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


Names = Annotated[tuple[Text, ...], BeforeValidator(_names)]


class Languages(Fields):
    source_lang: Text | None = None
    target_lang: Text
    glossary_id: Text | None = None
    glossary_ids: Annotated[
        Names, Field(max_length=5, description="Of two with a term, the first wins.")
    ] = ()


class TranslateFields(Languages):
    text: Annotated[Texts, Field(min_length=1)]
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], BeforeValidator(str)] | None = None
    tag_handling: Literal["html", "xml", ""] = ""
    ignore_tags: Names = ()
    splitting_tags: Names = ()
    non_splitting_tags: Names = ()
    outline_detection: bool = True

    def items(self, source: str | None, target: str) -> list[Item]:
        ignored = set(self.ignore_tags)
        if self.tag_handling == "html":
            return [html_item(text, target, ignored, source=source) for text in self.text]
        texts = self.text if self.split_sentences in (None, "1") else list(map(_unwrapped, self.text))
        if self.tag_handling == "xml":
            rules = XmlRules(
                ignored, set(self.splitting_tags), set(self.non_splitting_tags), self.outline_detection
            )
            return [xml_item(text, rules) for text in texts]
        return list(map(plain_item, texts))


class DocumentFields(Languages):
    most_bytes = LIMITS.upload_bytes
    file: File
    output_format: Text = ""


class DocumentKey(Fields):
    document_key: Text


class LanguageFields(Fields):
    type: Literal["source", "target"] = "source"


class ResourceFields(Fields):
    resource: Literal[
        "translate_text",
        "translate_document",
        "glossary",
        "voice",
        "write",
        "style_rules",
        "translation_memory",
    ]


@router.post("/v2/translate", openapi_extra=documented(TranslateFields))
async def translate(request: Request) -> Response:
    asked, service = await read(request, TranslateFields), service_of(request)
    characters = count_characters(asked.text)
    terms = service.stored_terms([asked.glossary_id, *asked.glossary_ids])
    source, target = source_of(asked.source_lang), language_of(asked.target_lang)
    order = Order(service.offers, source, target, terms, memories=service.memories)

    def work(ticket: Ticket) -> Response:
        outcomes = order.translate(asked.items(order.source, order.target), ticket)
        translations = [
            {
                "text": one.translation.text,
                "detected_source_language": base(one.source or order.target).upper(),
                "billed_characters": len(text),
                **one.problem(),
            }
            for text, one in zip(asked.text, outcomes, strict=True)
        ]
        return reply({"translations": translations})

    response = await service.workers.run(request, characters, work)
    service.characters += characters
    return response


def _unwrapped(text: str) -> str:
    """A blank line still parts two paragraphs."""
    return _LINE_BREAK.sub(lambda found: "" if found[1] else " ", text)


@router.post("/v2/languages", include_in_schema=False)
@router.get("/v2/languages")
async def languages(request: Request) -> Response:
    """The sources, or with `type=target` the targets."""
    asked, offers = await read(request, LanguageFields), service_of(request).offers
    if asked.type == "source":
        tags = dict.fromkeys(map(base, offers.sources()))
        return reply([{"language": tag.upper(), "name": english_name(tag)} for tag in tags])
    return reply(
        [
            {"language": code.upper(), "name": language_name(code), "supports_formality": False}
            for code in _target_codes(offers)
        ]
    )


@router.get("/v3/languages")
async def languages_of_resource(request: Request) -> Response:
    """The languages of a `resource`: `translate_text`, `translate_document` or `glossary`."""
    asked, offers = await read(request, ResourceFields), service_of(request).offers
    if asked.resource not in _FEATURES:
        return reply([])
    sources = list(map(base, offers.sources()))
    # A glossary is for a language, whatever its region or script.
    targets = list(map(base, offers.targets())) if asked.resource == "glossary" else _target_codes(offers)
    return reply(
        [
            {
                "lang": code,
                "name": english_name(code) if code == base(code) else language_name(code),
                "usable_as_source": code in sources,
                "usable_as_target": code in targets,
                **_STABLE,
                "features": dict.fromkeys(_FEATURES[asked.resource], _STABLE),
            }
            for code in sorted({*sources, *targets})
        ]
    )


def _target_codes(offers: Offers) -> list[str]:
    return list(dict.fromkeys(code for tag in offers.targets() for code in _TARGET_CODES.get(tag, [tag])))


@router.post("/v2/usage", include_in_schema=False)
@router.get("/v2/usage")
async def usage(request: Request) -> Response:
    await read(request, Fields)
    return reply({"character_count": service_of(request).characters, "character_limit": _NO_LIMIT})


@router.post("/v2/document", openapi_extra=documented(DocumentFields))
async def add_document(request: Request) -> Response:
    asked = await read(request, DocumentFields)
    own_format = PurePosixPath(asked.file.name).suffix.lower().removeprefix(".")
    if asked.output_format.lower() not in ("", own_format):
        raise UsageError("A translation keeps its format. Leave out output_format.")
    source, glossaries = source_of(asked.source_lang), [asked.glossary_id, *asked.glossary_ids]
    document = service_of(request).add_document(
        request, asked.file, source, asked.target_lang, glossaries=glossaries
    )
    # The client asks for the status at once, and then only every five seconds.
    await service_of(request).documents.wait(document, request, seconds=1)
    return reply({"document_id": document.id, "document_key": document.key})


@router.post("/v2/document/{id}", openapi_extra=documented(DocumentKey))
async def document_status(request: Request, id: str) -> Response:
    document = await _own_document(request, id)
    failure = {"error_message": document.error.detail} if document.error else {}
    return reply({"document_id": id, "status": document.status, **failure})


@router.post("/v2/document/{id}/result", openapi_extra=documented(DocumentKey))
async def document_result(request: Request, id: str) -> Response:
    return (await _own_document(request, id)).result(not_ready_status=503)


async def _own_document(request: Request, id: str) -> Document:
    asked = await read(request, DocumentKey)
    return service_of(request).documents.find(id, request.state.key, asked.document_key)
