"""Xindaya's own routes for models, texts and documents."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from xindaya.core.engine import MAX_STYLE
from xindaya.core.errors import UsageError
from xindaya.explain.explanation import explain_translation
from xindaya.pipeline.files.summary import Summary
from xindaya.pipeline.translator import Translator
from xindaya.resources.glossary import Glossary
from xindaya.server.documents import SUFFIXES, DocumentJob
from xindaya.server.fields import Fields, File, Text, documented, read
from xindaya.server.filters import TextFilter, WrappedTextFilter
from xindaya.server.glossaries import Terms
from xindaya.server.limits import LIMITS
from xindaya.server.messages import NATIVE, with_fields
from xindaya.server.registry import LLM, language_name
from xindaya.server.replies import reply
from xindaya.server.routes.catalogue import defaults_of, may_manage
from xindaya.server.routes.native_glossaries import GLOSSARY_SUFFIXES
from xindaya.server.routes.pages import explanation_page
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import Service, service_of
from xindaya.server.translating import TranslationRequest, count_characters, language_of, source_of

router = APIRouter(prefix="/api", tags=["Xindaya"])

_MOST_FINDINGS = 1000


class RoutingFields(Fields):
    """The languages, and perhaps the model."""

    source: Text | None = Field(None, alias="from", description="Detected if it is left out or `auto`.")
    target: Text = Field(alias="to")
    model: Text | None = Field(None, description="By default, the pair's default.")


class DetectFields(Fields):
    """A text whose language is wanted."""

    text: Text


class TextFields(RoutingFields):
    """A text to translate."""

    text: Text
    join_lines: bool = Field(False, description="Join paragraphs that are wrapped at a fixed width.")
    n_best: Annotated[int, Field(ge=1, le=LIMITS.n_best)] = 1
    evidence: bool = False
    glossary: Text | dict[Text, Text | None] | None = Field(None, description="A glossary's id, or terms.")
    style: Text | None = Field(None, description="How a large language model should write, such as literary.")

    def resolve(self, service: Service) -> TranslationRequest:
        """Return the request with its languages, model and glossary looked up."""
        given, models = self.glossary, service.models.named(self.model)

        def glossary_for(source: str, target: str) -> Terms | None:
            if isinstance(given, dict):
                return Glossary(given)
            return service.glossaries.merged_terms([given], source, target)

        models = models.taking_style() if self.style else models
        source, target = source_of(self.source), language_of(self.target)
        return TranslationRequest(models, source, target, glossary_for, service.memories)

    def filter(self) -> TextFilter:
        """Return the filter for the text, which joins its wrapped lines if the caller wants that."""
        return WrappedTextFilter(self.text) if self.join_lines else TextFilter(self.text)


class ExplainFields(TextFields):
    """A text whose translation is to be explained."""

    compare: Text | None = Field(None, description="A translation of your own, to ask why it was not chosen.")
    language: Literal["en", "zh"] = Field("en", description="The language of the page.")
    format: Literal["html", "json"] = "html"


class DocumentFields(RoutingFields):
    """A document to translate."""

    most_bytes = LIMITS.upload_bytes
    file: File
    glossary: Text | None = None
    bilingual: bool = False
    style: Text | None = Field(None, max_length=MAX_STYLE, description="As for a text.")


@router.get("/models")
def models(request: Request) -> Response:
    """List the models, their languages and the server's limits.

    Each source of a model can be translated into each of its targets in another language.
    """
    served, can_manage = service_of(request).models, may_manage(request)
    if can_manage:
        served.refresh()
    eligible = served.eligible()
    return reply(
        {
            "models": [
                {
                    "name": one.name,
                    "family": one.family,
                    "sources": one.sources,
                    "targets": one.targets,
                    "takes_style": one.family == LLM,
                    "by_name_only": one not in eligible,
                }
                for one in served
            ],
            "defaults": defaults_of(served),
            "can_manage": can_manage,
            "languages": [
                {"code": tag, "names": {shown: language_name(tag, shown) for shown in ("en", "zh")}}
                for tag in served.languages()
            ],
            "limits": asdict(LIMITS),
            "document_suffixes": SUFFIXES,
            "glossary_suffixes": GLOSSARY_SUFFIXES,
            "needs_key": bool(request.app.state.keys),
        }
    )


@router.post("/detect", openapi_extra=documented(DetectFields))
async def detect_source(request: Request) -> Response:
    """Detect a text's language, favouring those that the models read. It is null if there are no words."""
    fields, service = await read(request, DetectFields), service_of(request)
    count_characters([fields.text])
    return reply({"from": await service.queue.run(request, 0, lambda _: service.models.detect(fields.text))})


@router.post("/translate", openapi_extra=documented(TextFields))
async def translate(request: Request) -> Response:
    """Translate a text, and answer as `xindaya translate --json` does, with `from`, `to` and `model`."""
    fields, service = await read(request, TextFields), service_of(request)
    limit = LIMITS.evidence_characters if fields.evidence else LIMITS.characters
    size, chosen = count_characters([fields.text], limit), fields.resolve(service)

    def work(context: RequestContext) -> Response:
        filter, style = fields.filter(), fields.style or None
        (answer,) = chosen.translate(
            [filter], context, n_best=fields.n_best, evidence=fields.evidence, style=style
        )
        translation, joined = answer.units[0].translation, {}
        if isinstance(filter, WrappedTextFilter):
            translation, joined = filter.with_original_spans(translation), {"joined": filter.text}
        route = {"from": answer.source, "to": chosen.target, "model": answer.model}
        return reply(translation.to_dict() | joined | route)

    return await service.queue.run(request, size * fields.n_best, work)


@router.post("/explain", openapi_extra=documented(ExplainFields))
async def explain(request: Request) -> Response:
    """Explain why the model translates a text as it does, as a whole page or as JSON."""
    fields, service = await read(request, ExplainFields), service_of(request)
    size = count_characters([fields.text, fields.compare or ""], LIMITS.evidence_characters)
    chosen = fields.resolve(service)

    def work(context: RequestContext) -> Response:
        if not (source := chosen.source_for(fields.text)):
            raise UsageError("A text with no words has nothing to explain.")
        engine = chosen.models.for_pair(source, chosen.target).engine(context)
        options = chosen.resources(source) | {"style": fields.style or None}
        translator, text = Translator(engine, source, chosen.target), fields.filter().text
        explanation = explain_translation(translator, text, compare=fields.compare or None, **options)
        if fields.format == "json":
            return reply(explanation.to_dict())
        return explanation_page(explanation.to_html(language=fields.language))

    return await service.queue.run(request, size, work)


@router.post("/documents", status_code=202, openapi_extra=documented(DocumentFields))
async def add_document(request: Request) -> Response:
    """Queue a document for translation, and return its status."""
    fields = await read(request, DocumentFields)
    job = service_of(request).add_document(
        request,
        fields.file,
        fields.source,
        fields.target,
        [fields.glossary],
        fields.model,
        fields.bilingual,
        fields.style or None,
    )
    return reply(_status(job), 202)


@router.get("/documents/{id}")
async def document_status(request: Request, id: str) -> Response:
    """Report a document's progress, and at the end its warnings."""
    return reply(_status(await _own_document(request, id)))


@router.get("/documents/{id}/result")
async def document_result(request: Request, id: str) -> Response:
    """Return the translated file, or 409 until it is done."""
    return (await _own_document(request, id)).result(not_ready=409)


@router.delete("/documents/{id}", status_code=204)
async def delete_document(request: Request, id: str) -> None:
    """Stop a document's translation, and forget it."""
    service_of(request).documents.remove(await _own_document(request, id))


async def _own_document(request: Request, id: str) -> DocumentJob:
    await read(request, Fields)
    return service_of(request).documents.find(id, request.state.key)


def _status(job: DocumentJob) -> dict[str, object]:
    # The job's thread sets the status last, so a status that is read first never runs ahead of the rest.
    return {
        "id": job.id,
        "name": job.name,
        "status": job.status,
        "sentences": job.context.sentences,
        "from": job.source,
        "to": job.request.target,
        "model": job.model,
        "error": job.error and job.error[1],
        "notices": [with_fields(notice, NATIVE) for notice in job.context.notices],
        "summary": job.summary and _summary(job.summary),
    }


def _summary(summary: Summary) -> dict[str, object]:
    first = zip(summary.findings[:_MOST_FINDINGS], summary.finding_sentences, strict=False)
    findings = [
        {"place": place, "kind": fault.kind, "message": with_fields(fault.message, NATIVE), "sentence": text}
        for (place, fault), text in first
    ]
    counts = {"segments": summary.segments, "already_translated": summary.already_translated}
    return {**counts, "warnings": summary.warnings, "findings": findings}
