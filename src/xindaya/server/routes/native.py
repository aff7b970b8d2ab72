"""Our own routes for models, texts and documents."""

from dataclasses import asdict
from itertools import chain, repeat
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from xindaya.core.errors import UsageError
from xindaya.explain.explanation import explain_translation
from xindaya.resources.glossary import Glossary
from xindaya.server.documents import SUFFIXES, Document
from xindaya.server.limits import LIMITS
from xindaya.server.messages import NATIVE_FIELDS, with_fields
from xindaya.server.offers import language_name
from xindaya.server.orders import Order, count_characters, language_of, plain_item, source_of, wrapped_item
from xindaya.server.reading import Fields, File, Text, documented, read
from xindaya.server.replies import reply
from xindaya.server.routes.native_glossaries import GLOSSARY_SUFFIXES
from xindaya.server.routes.pages import explanation_page
from xindaya.server.service import Service, service_of
from xindaya.server.work import MOST_FINDINGS, Ticket
from xindaya.text.wrapping import unwrap

router = APIRouter(prefix="/api", tags=["Xindaya"])


class Choice(Fields):
    source: Text | None = Field(None, alias="from", description="Detected if it is left out or `auto`.")
    target: Text = Field(alias="to")
    model: Text | None = Field(None, description="By default, the first that has the pair.")


class DetectFields(Fields):
    text: Text


class TextFields(Choice):
    text: Text
    join_lines: bool = Field(False, description="Join paragraphs that are wrapped at a fixed width.")
    n_best: Annotated[int, Field(ge=1, le=LIMITS.n_best)] = 1
    evidence: bool = False
    glossary: Text | dict[Text, Text | None] | None = Field(None, description="A stored one's id, or terms.")
    style: Text | None = Field(None, description="How a large language model should write, such as literary.")

    def order(self, service: Service) -> Order:
        given, offers = self.glossary, service.offers.named(self.model or None)
        return Order(
            offers.taking_style() if self.style else offers,
            source_of(self.source),
            language_of(self.target),
            (lambda source, target: Glossary(given))
            if isinstance(given, dict)
            else service.stored_terms([given]),
            self.n_best,
            self.evidence,
            service.memories,
            self.style or None,
        )


class ExplainFields(TextFields):
    compare: Text | None = Field(None, description="A translation of your own, to ask why it was not chosen.")
    language: Literal["en", "zh"] = Field("en", description="Of the page.")
    format: Literal["html", "json"] = "html"


class DocumentFields(Choice):
    most_bytes = LIMITS.upload_bytes
    file: File
    glossary: Text | None = None
    bilingual: bool = False


@router.get("/models")
def models(request: Request) -> Response:
    """Each source of a model can be translated into each of its targets in another language."""
    offers = service_of(request).offers
    return reply(
        {
            "models": [
                {"name": one.name, "family": one.family, "sources": one.sources, "targets": one.targets}
                for one in offers
            ],
            "languages": [
                {"code": tag, "names": {shown: language_name(tag, shown) for shown in ("en", "zh")}}
                for tag in offers.languages()
            ],
            "limits": asdict(LIMITS),
            "document_suffixes": SUFFIXES,
            "glossary_suffixes": GLOSSARY_SUFFIXES,
            "needs_key": bool(request.app.state.keys),
        }
    )


@router.post("/detect", openapi_extra=documented(DetectFields))
async def detect_source(request: Request) -> Response:
    """The language of a text, weighed among those that the models read. It is null if there are no words."""
    asked, service = await read(request, DetectFields), service_of(request)
    count_characters([asked.text])
    return reply({"from": await service.workers.run(request, 0, lambda _: service.offers.detect(asked.text))})


@router.post("/translate", openapi_extra=documented(TextFields))
async def translate(request: Request) -> Response:
    """All of a Translation, as `xindaya translate --json` prints it, with `from`, `to` and `model`."""
    asked, service = await read(request, TextFields), service_of(request)
    size = count_characters([asked.text], LIMITS.evidence_characters if asked.evidence else LIMITS.characters)
    order = asked.order(service)

    def work(ticket: Ticket) -> Response:
        item = wrapped_item(asked.text) if asked.join_lines else plain_item(asked.text)
        ((translation, source, model),) = order.translate([item], ticket)
        joined = {"joined": item.segments[0].text} if asked.join_lines else {}
        return reply({**translation.to_dict(), **joined, "from": source, "to": order.target, "model": model})

    return await service.workers.run(request, size * asked.n_best, work)


@router.post("/explain", openapi_extra=documented(ExplainFields))
async def explain(request: Request) -> Response:
    """Why the model translates a text as it does: a whole page, or the same as JSON."""
    asked, service = await read(request, ExplainFields), service_of(request)
    size = count_characters([asked.text, asked.compare or ""], LIMITS.evidence_characters)
    order = asked.order(service)

    def work(ticket: Ticket) -> Response:
        if not (source := order.source_for(asked.text)):
            raise UsageError("A text with no words has nothing to explain.")
        explanation = explain_translation(
            order.translator(source, ticket),
            unwrap(asked.text).text if asked.join_lines else asked.text,
            compare=asked.compare or None,
            **order.options(source),
        )
        if asked.format == "json":
            return reply(explanation.to_dict())
        return explanation_page(explanation.to_html(language=asked.language))

    return await service.workers.run(request, size, work)


@router.post("/documents", status_code=202, openapi_extra=documented(DocumentFields))
async def add_document(request: Request) -> Response:
    asked = await read(request, DocumentFields)
    document = service_of(request).add_document(
        request,
        asked.file,
        source_of(asked.source),
        asked.target,
        model=asked.model,
        glossaries=[asked.glossary],
        bilingual=asked.bilingual,
    )
    return reply(_status(document), 202)


@router.get("/documents/{id}")
async def document_status(request: Request, id: str) -> Response:
    return reply(_status(await _own_document(request, id)))


@router.get("/documents/{id}/result")
async def document_result(request: Request, id: str) -> Response:
    return (await _own_document(request, id)).result(not_ready_status=409)


@router.delete("/documents/{id}", status_code=204)
async def delete_document(request: Request, id: str) -> None:
    """Stop its translation, and forget it."""
    service_of(request).documents.remove(await _own_document(request, id))


async def _own_document(request: Request, id: str) -> Document:
    await read(request, Fields)
    return service_of(request).documents.find(id, request.state.key)


def _status(document: Document) -> dict[str, object]:
    status, summary = document.status, document.summary
    sentences = chain(document.ticket.finding_sentences, repeat(""))
    return {
        "id": document.id,
        "name": document.name,
        "status": status,
        "sentences": document.ticket.sentences,
        "from": document.source,
        "to": document.order.target,
        "model": document.model,
        "error": document.error and document.error.detail,
        "notices": [with_fields(one, NATIVE_FIELDS) for one in document.ticket.notices.copy()],
        "summary": summary
        and {
            "segments": summary.segments,
            "already_translated": summary.already_translated,
            "warnings": summary.warnings,
            "findings": [
                {
                    "place": place,
                    "kind": fault.kind,
                    "message": with_fields(fault.message, NATIVE_FIELDS),
                    "sentence": sentence,
                }
                for (place, fault), sentence in zip(summary.findings[:MOST_FINDINGS], sentences, strict=False)
            ],
        },
    }
