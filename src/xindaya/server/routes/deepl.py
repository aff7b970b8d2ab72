"""DeepL's routes for texts, documents and languages."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

import regex
from fastapi import APIRouter, Request, Response
from pydantic import BeforeValidator, Field

from xindaya.core.errors import UsageError
from xindaya.core.languages import base, english_name
from xindaya.formats.documents.filter import Filter
from xindaya.server.documents import DocumentJob
from xindaya.server.fields import Fields, File, Text, Texts, documented, read
from xindaya.server.filters import TextFilter, XmlFilter, XmlRules, html_filter
from xindaya.server.limits import LIMITS
from xindaya.server.registry import ModelRegistry, language_name
from xindaya.server.replies import reply
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import service_of
from xindaya.server.translating import count_characters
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


class RoutingFields(Fields):
    """The languages and the glossaries."""

    source_lang: Text | None = None
    target_lang: Text
    glossary_id: Text | None = None
    glossary_ids: Annotated[
        Names, Field(max_length=5, description="Of two with a term, the first wins.")
    ] = ()


class TranslateFields(RoutingFields):
    """Texts to translate, and how to read their markup."""

    text: Annotated[Texts, Field(min_length=1)]
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], BeforeValidator(str)] | None = None
    tag_handling: Literal["html", "xml", ""] = ""
    ignore_tags: Names = ()
    splitting_tags: Names = ()
    non_splitting_tags: Names = ()
    outline_detection: bool = True

    def filters(self, source: str | None, target: str) -> list[Filter]:
        """Return a filter for each text, as `tag_handling` and `split_sentences` ask."""
        if self.tag_handling == "html":
            return [html_filter(text, source, target, self.ignore_tags) for text in self.text]
        texts = self.text if self.split_sentences in (None, "1") else list(map(_unwrapped, self.text))
        splitting, non_splitting = set(self.splitting_tags), set(self.non_splitting_tags)
        rules = XmlRules(set(self.ignore_tags), splitting, non_splitting, self.outline_detection)
        return [XmlFilter(text, rules) if self.tag_handling else TextFilter(text) for text in texts]


class DocumentFields(RoutingFields):
    """A document to translate."""

    most_bytes = LIMITS.upload_bytes
    file: File
    output_format: Text = ""


class DocumentKey(Fields):
    """The key that came with a document's id."""

    document_key: Text


class LanguageFields(Fields):
    """The side whose languages are listed."""

    type: Literal["source", "target"] = "source"


class ResourceFields(Fields):
    """The feature whose languages are listed."""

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
    """Translate texts, each from its own language if no source is given."""
    fields, service = await read(request, TranslateFields), service_of(request)
    characters = count_characters(fields.text)
    glossaries = [fields.glossary_id, *fields.glossary_ids]
    chosen = service.translation_request(fields.source_lang, fields.target_lang, glossaries)

    def work(context: RequestContext) -> Response:
        answers = chosen.translate(fields.filters(chosen.source, chosen.target), context)
        translations = [
            {
                "text": one.text,
                "detected_source_language": base(one.source or chosen.target).upper(),
                "billed_characters": len(text),
                **one.warning,
            }
            for text, one in zip(fields.text, answers, strict=True)
        ]
        return reply({"translations": translations})

    response = await service.queue.run(request, characters, work)
    service.characters += characters
    return response


def _unwrapped(text: str) -> str:
    """Join lines, with no space between two wide characters. A blank line still parts two paragraphs."""
    return _LINE_BREAK.sub(lambda found: "" if found[1] else " ", text)


@router.post("/v2/languages", include_in_schema=False)
@router.get("/v2/languages")
async def languages(request: Request) -> Response:
    """List the source languages, or with `type=target` the targets."""
    fields, models = await read(request, LanguageFields), service_of(request).models
    if fields.type == "source":
        tags = dict.fromkeys(map(base, models.sources()))
        return reply([{"language": tag.upper(), "name": english_name(tag)} for tag in tags])
    return reply(
        [
            {"language": code.upper(), "name": language_name(code), "supports_formality": False}
            for code in _target_codes(models)
        ]
    )


@router.get("/v3/languages")
async def languages_of_resource(request: Request) -> Response:
    """List the languages of a `resource`: `translate_text`, `translate_document` or `glossary`."""
    fields, models = await read(request, ResourceFields), service_of(request).models
    if fields.resource not in _FEATURES:
        return reply([])
    sources = list(map(base, models.sources()))
    # A glossary is for a language, whatever its region or script.
    targets = list(map(base, models.targets())) if fields.resource == "glossary" else _target_codes(models)
    return reply(
        [
            {
                "lang": code,
                "name": english_name(code) if code == base(code) else language_name(code),
                "usable_as_source": code in sources,
                "usable_as_target": code in targets,
                **_STABLE,
                "features": dict.fromkeys(_FEATURES[fields.resource], _STABLE),
            }
            for code in sorted({*sources, *targets})
        ]
    )


@router.get("/v2/glossary-language-pairs")
async def glossary_pairs(request: Request) -> Response:
    """List the pairs of languages that a glossary can be used for."""
    await read(request, Fields)
    models = service_of(request).models
    pairs = {(base(one), base(other)): None for one in models.sources() for other in models.targets(one)}
    listed = [{"source_lang": source, "target_lang": target} for source, target in pairs]
    return reply({"supported_languages": listed})


def _target_codes(models: ModelRegistry) -> list[str]:
    return list(dict.fromkeys(code for tag in models.targets() for code in _TARGET_CODES.get(tag, [tag])))


@router.post("/v2/usage", include_in_schema=False)
@router.get("/v2/usage")
async def usage(request: Request) -> Response:
    """Report how many characters of texts have come by this protocol since the server started."""
    await read(request, Fields)
    return reply({"character_count": service_of(request).characters, "character_limit": _NO_LIMIT})


@router.post("/v2/document", openapi_extra=documented(DocumentFields))
async def add_document(request: Request) -> Response:
    """Queue a document for translation, and return its id and its key."""
    fields = await read(request, DocumentFields)
    own_format = PurePosixPath(fields.file.name).suffix.lower().removeprefix(".")
    if fields.output_format.lower() not in ("", own_format):
        raise UsageError("A translation keeps its format. Leave out output_format.")
    service, glossaries = service_of(request), [fields.glossary_id, *fields.glossary_ids]
    job = service.add_document(request, fields.file, fields.source_lang, fields.target_lang, glossaries)
    # The client asks for the status at once, and then only every five seconds.
    await service.documents.wait(job, request, seconds=1)
    return reply({"document_id": job.id, "document_key": job.key})


@router.post("/v2/document/{id}", openapi_extra=documented(DocumentKey))
async def document_status(request: Request, id: str) -> Response:
    """Report whether a document is queued, translating or done, or why it failed."""
    job = await _own_document(request, id)
    failure = {"error_message": job.error[1]} if job.error else {}
    return reply({"document_id": id, "status": job.status, **failure})


@router.post("/v2/document/{id}/result", openapi_extra=documented(DocumentKey))
async def document_result(request: Request, id: str) -> Response:
    """Return the translated file, or 503 until it is done."""
    return (await _own_document(request, id)).result(not_ready=503)


async def _own_document(request: Request, id: str) -> DocumentJob:
    fields = await read(request, DocumentKey)
    return service_of(request).documents.find(id, request.state.key, fields.document_key)
