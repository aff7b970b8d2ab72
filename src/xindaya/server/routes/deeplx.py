"""The protocol of DeepLX, which desktop tools such as Pot and Zotero's Translate plugin speak.

Its one route is `POST /translate`, as LibreTranslate's is. That route passes DeepLX's requests on.
"""

from collections.abc import Mapping
from typing import Literal

from fastapi import Request, Response
from pydantic import Field

from xindaya.core.languages import base
from xindaya.server.messages import DEEPL_FIELDS
from xindaya.server.orders import Item, Order, count_characters, language_of, source_of, wrapped_item
from xindaya.server.reading import Fields, Filled, Text, validated
from xindaya.server.replies import as_refusal, reply
from xindaya.server.service import service_of
from xindaya.server.tagged import XmlRules, html_item, xml_item
from xindaya.server.work import Ticket


class TranslateFields(Fields):
    text: Filled
    source_lang: Text = Field("auto", description="A code, or `auto`.")
    target_lang: Filled
    tag_handling: Literal["html", "xml", ""] = ""

    def item(self, source: str | None, target: str) -> Item:
        if self.tag_handling == "html":
            return html_item(self.text, target, source=source)
        if self.tag_handling == "xml":
            return xml_item(self.text, XmlRules())
        # These clients mostly send what a reader has selected in a PDF.
        return wrapped_item(self.text)


def is_deeplx(fields: Mapping[str, object]) -> bool:
    return "q" not in fields and ("text" in fields or "target_lang" in fields)


async def translate(request: Request, fields: Mapping[str, object]) -> Response:
    try:
        return await _translated(request, validated(fields, TranslateFields))
    except Exception as error:
        refusal = as_refusal(error, DEEPL_FIELDS)
        response = reply({"code": refusal.status_code, "message": refusal.detail}, refusal.status_code)
        response.headers.update(refusal.headers or {})
        return response


async def _translated(request: Request, asked: TranslateFields) -> Response:
    service = service_of(request)
    source, target = source_of(asked.source_lang), language_of(asked.target_lang)
    order = Order(service.offers, source, target, memories=service.memories)

    def work(ticket: Ticket) -> Response:
        (outcome,) = order.translate([asked.item(order.source, order.target)], ticket)
        return reply(
            {
                "code": 200,
                "id": 0,
                "data": outcome.translation.text,
                "alternatives": [],
                "source_lang": base(outcome.source or order.target).upper(),
                "target_lang": asked.target_lang.upper(),
                "method": "Free",
            }
        )

    return await service.workers.run(request, count_characters([asked.text]), work)
