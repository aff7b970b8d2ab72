"""The routes of LibreTranslate."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from xindaya.core.errors import UsageError
from xindaya.server.documents import SUFFIXES
from xindaya.server.limits import LIMITS
from xindaya.server.offers import language_name
from xindaya.server.orders import Order, count_characters, language_of, plain_item, source_of
from xindaya.server.reading import Fields, File, Filled, Text, documented, read, validated
from xindaya.server.replies import Refusal, reply
from xindaya.server.routes import deeplx
from xindaya.server.service import service_of
from xindaya.server.tagged import html_item
from xindaya.server.work import Ticket
from xindaya.text.words import width

router = APIRouter(tags=["LibreTranslate"])

_WIDTH_OF_HALF_CONFIDENCE = 8
_TYPING_PAUSE_MILLISECONDS = 500


class AnyFields(Fields, extra="allow"):
    """Keeps every field, until they have shown whose protocol a request follows."""


class DetectFields(Fields):
    q: Filled


class TranslateFields(Fields):
    q: Text | list[Text]
    source: Filled = Field(description="A code, or `auto`.")
    target: Filled
    format: Text = Field("text", description="`text` or `html`.")
    alternatives: Annotated[int, Field(description=f"At most {LIMITS.n_best - 1} are given.")] = 0


class FileFields(Fields):
    most_bytes = LIMITS.upload_bytes
    file: File
    source: Text = "auto"
    target: Filled


@router.post("/translate", openapi_extra=documented(TranslateFields))
async def translate(request: Request) -> Response:
    """With `text`, `source_lang` and `target_lang` in place of these fields, it answers as DeepLX does."""
    fields = dict(await read(request, AnyFields))
    if deeplx.is_deeplx(fields):
        return await deeplx.translate(request, fields)
    asked, service = validated(fields, TranslateFields), service_of(request)
    if not asked.q:
        raise UsageError("Invalid request: missing q parameter")
    texts, format = [asked.q] if isinstance(asked.q, str) else asked.q, asked.format.lower() or "text"
    if format not in ("text", "html"):
        raise UsageError(f"{asked.format[:40]} format is not supported")
    n_best = 1 if format == "html" else min(max(asked.alternatives, 0) + 1, LIMITS.n_best)
    source, target = source_of(asked.source), language_of(asked.target)
    order = Order(service.offers, source, target, n_best=n_best, memories=service.memories)

    def work(ticket: Ticket) -> Response:
        items = [
            html_item(text, order.target, source=order.source) if format == "html" else plain_item(text)
            for text in texts
        ]
        outcomes = order.translate(items, ticket)
        result: dict[str, list[object]] = {"translatedText": [one.translation.text for one in outcomes]}
        if not order.source:
            result["detectedLanguage"] = [
                _detected(one.source, "".join(segment.text for segment in item.segments)) | one.problem()
                for one, item in zip(outcomes, items, strict=True)
            ]
        if asked.alternatives > 0:
            result["alternatives"] = [
                list(map(str, one.translation.alternatives[: n_best - 1])) for one in outcomes
            ]
        return reply(result if isinstance(asked.q, list) else {name: one[0] for name, one in result.items()})

    return await service.workers.run(request, count_characters(texts) * n_best, work)


@router.post("/detect", openapi_extra=documented(DetectFields))
async def detect_language(request: Request) -> Response:
    asked, service = await read(request, DetectFields), service_of(request)
    count_characters([asked.q])
    language = await service.workers.run(request, 0, lambda _: service.offers.detect(asked.q))
    return reply([_detected(language, asked.q)])


@router.get("/languages")
def languages(request: Request) -> Response:
    """Chinese is listed under its old code and its new one, since clients look for either."""
    offers = service_of(request).offers
    return reply(
        [
            {
                "code": code,
                "name": language_name(tag),
                "targets": [code for target in offers.targets(tag) for code in _codes(target)],
            }
            for tag in offers.languages()
            for code in _codes(tag)
        ]
    )


@router.post("/translate_file", openapi_extra=documented(FileFields))
async def translate_file(request: Request) -> Response:
    """It answers once the file is translated."""
    asked, service = await read(request, FileFields), service_of(request)
    document = service.add_document(request, asked.file, source_of(asked.source), asked.target)
    await service.documents.wait(document, request)
    if document.error:
        raise Refusal(document.error.status_code, document.error.detail)
    return reply({"translatedFileUrl": str(request.url_for("download_file", name=document.link))})


@router.get("/download_file/{name}")
async def download_file(request: Request, name: str) -> Response:
    """It takes no API key: the name is the secret."""
    id, _, rest = name.partition("-")
    return service_of(request).documents.find(id, None, rest.partition(".")[0]).result(not_ready_status=409)


@router.post("/suggest")
async def suggest() -> Response:
    raise Refusal(403, "Suggestions are disabled on this server.")


@router.get("/frontend/settings")
def settings(request: Request) -> Response:
    offers, has_keys = service_of(request).offers, bool(request.app.state.keys)
    source = offers.sources()[0]
    pair = {"source": source, "target": (offers.targets(source) or [source])[0]}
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
    """The same as /openapi.json."""
    return reply(request.app.openapi())


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health() -> Response:
    return reply({"status": "ok"})


def _codes(tag: str) -> list[str]:
    """The one for replies comes first."""
    return {"zh": ["zh-Hans", "zh"], "zh-Hant": ["zh-Hant", "zt"]}.get(tag, [tag])


def _detected(language: str | None, text: str) -> dict[str, object]:
    """The detector gives no probability. The more text it had, the more it can be trusted."""
    if language is None:
        return {"confidence": 0, "language": "en"}
    confidence = 100 * width(text) / (width(text) + _WIDTH_OF_HALF_CONFIDENCE)
    return {"confidence": round(confidence), "language": _codes(language)[0]}
