"""The protocol of DeepLX, which desktop tools such as Pot and Zotero's Translate plugin speak.

Its one route is `POST /translate`, as LibreTranslate's is. That route passes DeepLX's requests on.
"""

from collections.abc import Mapping
from typing import Literal

from fastapi import Request, Response
from pydantic import Field

from xindaya.core.languages import base
from xindaya.formats.documents.filter import Filter
from xindaya.server.fields import Fields, Filled, Text, validated
from xindaya.server.filters import WrappedTextFilter, XmlFilter, XmlRules, html_filter
from xindaya.server.messages import DEEPL
from xindaya.server.replies import as_http_error, reply
from xindaya.server.service import service_of
from xindaya.server.translating import count_characters


class TranslateFields(Fields):
    """A text to translate, as DeepLX's clients send it."""

    text: Filled
    source_lang: Text = Field("auto", description="A code, or `auto`.")
    target_lang: Filled
    tag_handling: Literal["html", "xml", ""] = ""

    def filter(self, source: str | None, target: str) -> Filter:
        """Return the filter that `tag_handling` asks for."""
        if self.tag_handling == "html":
            return html_filter(self.text, source, target)
        # These clients mostly send what a reader has selected in a PDF, so plain text is unwrapped.
        return XmlFilter(self.text, XmlRules()) if self.tag_handling else WrappedTextFilter(self.text)


def is_deeplx(values: Mapping[str, object]) -> bool:
    """Tell whether a request to `/translate` has DeepLX's fields, and not LibreTranslate's."""
    return "q" not in values and ("text" in values or "target_lang" in values)


async def translate(request: Request, values: Mapping[str, object]) -> Response:
    """Translate a text. An error is answered in DeepLX's shape too."""
    try:
        fields, service = validated(values, TranslateFields), service_of(request)
        chosen = service.translation_request(fields.source_lang, fields.target_lang)
        (answer,) = await service.queue.run(
            request,
            count_characters([fields.text]),
            lambda context: chosen.translate([fields.filter(chosen.source, chosen.target)], context),
        )
    except Exception as error:
        failure = as_http_error(error, DEEPL)
        status = failure.status_code
        return reply({"code": status, "message": failure.detail}, status, failure.headers)
    source, target = base(answer.source or chosen.target), fields.target_lang
    languages = {"source_lang": source.upper(), "target_lang": target.upper()}
    return reply(
        {"code": 200, "id": 0, "data": answer.text, "alternatives": [], **languages, "method": "Free"}
    )
