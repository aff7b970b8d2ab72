"""The routes of LibreTranslate."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from xindaya.core.errors import UsageError
from xindaya.server.documents import SUFFIXES
from xindaya.server.fields import Fields, File, Filled, Text, documented, read, validated
from xindaya.server.filters import TextFilter, html_filter
from xindaya.server.limits import LIMITS
from xindaya.server.registry import language_name
from xindaya.server.replies import HTTPError, reply
from xindaya.server.routes import deeplx
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import service_of
from xindaya.server.translating import count_characters
from xindaya.text.words import width

router = APIRouter(tags=["LibreTranslate"])

_WIDTH_OF_HALF_CONFIDENCE = 8
_TYPING_PAUSE_MILLISECONDS = 500


class AnyFields(Fields, extra="allow"):
    """All the fields of a request, kept until they have shown whose protocol it follows."""


class DetectFields(Fields):
    """A text whose language is wanted."""

    q: Filled


class TranslateFields(Fields):
    """A text, or a list of texts, to translate."""

    q: Text | list[Text]
    source: Filled = Field(description="A code, or `auto`.")
    target: Filled
    format: Text = Field("text", description="`text` or `html`.")
    alternatives: Annotated[int, Field(description=f"At most {LIMITS.n_best - 1} are given.")] = 0


class FileFields(Fields):
    """A document to translate."""

    most_bytes = LIMITS.upload_bytes
    file: File
    source: Text = "auto"
    target: Filled


@router.post("/translate", openapi_extra=documented(TranslateFields))
async def translate(request: Request) -> Response:
    """Translate a text or a list of texts.

    With `text`, `source_lang` and `target_lang` in place of these fields, the route answers as DeepLX does.
    """
    values = dict(await read(request, AnyFields))
    if deeplx.is_deeplx(values):
        return await deeplx.translate(request, values)
    fields, service = validated(values, TranslateFields), service_of(request)
    if not fields.q:
        raise UsageError("Invalid request: missing q parameter")
    texts, format = [fields.q] if isinstance(fields.q, str) else fields.q, fields.format.lower() or "text"
    if format not in ("text", "html"):
        raise UsageError(f"{fields.format[:40]} format is not supported")
    n_best = 1 if format == "html" else min(max(fields.alternatives, 0) + 1, LIMITS.n_best)
    chosen = service.translation_request(fields.source, fields.target)

    def work(context: RequestContext) -> Response:
        filters = [
            html_filter(text, chosen.source, chosen.target) if format == "html" else TextFilter(text)
            for text in texts
        ]
        answers = chosen.translate(filters, context, n_best=n_best)
        result: dict[str, list[object]] = {"translatedText": [one.text for one in answers]}
        if not chosen.source:
            result["detectedLanguage"] = [
                _detected(one.source, "".join(own.unit.source.text for own in one.units)) | one.warning
                for one in answers
            ]
        if fields.alternatives > 0:
            result["alternatives"] = [
                [other.text for own in one.units for other in own.translation.alternatives[: n_best - 1]]
                for one in answers
            ]
        return reply(result if isinstance(fields.q, list) else {name: one[0] for name, one in result.items()})

    return await service.queue.run(request, count_characters(texts) * n_best, work)


@router.post("/detect", openapi_extra=documented(DetectFields))
async def detect_language(request: Request) -> Response:
    """Detect a text's language, favouring those that the models read."""
    fields, service = await read(request, DetectFields), service_of(request)
    count_characters([fields.q])
    language = await service.queue.run(request, 0, lambda _: service.models.detect(fields.q))
    return reply([_detected(language, fields.q)])


@router.get("/languages")
def languages(request: Request) -> Response:
    """List the languages with their targets. Chinese has two codes, since clients look for either."""
    models = service_of(request).models
    return reply(
        [
            {
                "code": code,
                "name": language_name(tag),
                "targets": [code for target in models.targets(tag) for code in _codes(target)],
            }
            for tag in models.languages()
            for code in _codes(tag)
        ]
    )


@router.post("/translate_file", openapi_extra=documented(FileFields))
async def translate_file(request: Request) -> Response:
    """Translate a document, and answer with its link once it is done."""
    fields, service = await read(request, FileFields), service_of(request)
    job = service.add_document(request, fields.file, fields.source, fields.target)
    await service.documents.wait(job, request)
    if job.error:
        raise HTTPError(*job.error)
    return reply({"translatedFileUrl": str(request.url_for("download_file", name=job.link))})


@router.get("/download_file/{name}")
async def download_file(request: Request, name: str) -> Response:
    """Return a translated document. No API key is needed: the name is the secret."""
    id, _, rest = name.partition("-")
    return service_of(request).documents.find(id, None, rest.partition(".")[0]).result(not_ready=409)


@router.post("/suggest")
async def suggest() -> Response:
    """Refuse a suggested translation, as LibreTranslate does by default."""
    raise HTTPError(403, "Suggestions are disabled on this server.")


@router.get("/frontend/settings")
def settings(request: Request) -> Response:
    """Describe the server to a client: its limits, its formats and its default languages."""
    models, has_keys = service_of(request).models, bool(request.app.state.keys)
    source = models.sources()[0]
    pair = {"source": source, "target": (models.targets(source) or [source])[0]}
    return reply(
        {
            "charLimit": LIMITS.characters,
            "frontendTimeout": _TYPING_PAUSE_MILLISECONDS,
            "apiKeys": has_keys,
            "keyRequired": has_keys,
            "suggestions": False,
            "filesTranslation": True,
            "supportedFilesFormat": SUFFIXES,
            "language": {
                side: {"code": _codes(tag)[0], "name": language_name(tag)} for side, tag in pair.items()
            },
        }
    )


@router.get("/spec")
def specification(request: Request) -> Response:
    """Describe every route, as /openapi.json does."""
    return reply(request.app.openapi())


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health() -> Response:
    """Answer as long as the server runs."""
    return reply({"status": "ok"})


def _codes(tag: str) -> list[str]:
    """Return LibreTranslate's codes for a language. Replies use the first."""
    return {"zh": ["zh-Hans", "zh"], "zh-Hant": ["zh-Hant", "zt"]}.get(tag, [tag])


def _detected(language: str | None, text: str) -> dict[str, object]:
    """Return a language with a confidence, which grows with the text: the detector gives no probability."""
    if language is None:
        return {"confidence": 0, "language": "en"}
    confidence = 100 * width(text) / (width(text) + _WIDTH_OF_HALF_CONFIDENCE)
    return {"confidence": round(confidence), "language": _codes(language)[0]}
