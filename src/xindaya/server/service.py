"""What the routes of every protocol share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from xindaya.core.errors import UsageError
from xindaya.core.languages import base
from xindaya.resources.memory import Memory
from xindaya.server.bodies import Upload
from xindaya.server.documents import Document, Documents
from xindaya.server.glossaries import Glossaries, Pair
from xindaya.server.messages import fields_of
from xindaya.server.offers import Offers
from xindaya.server.orders import Order, Terms, language_of
from xindaya.server.replies import reply
from xindaya.server.work import Ticket, Workers

# In the queue: storing terms is far quicker than translating as much text.
_BYTES_FOR_A_CHARACTER = 100


@dataclass
class Service:
    offers: Offers
    glossaries: Glossaries
    memories: Mapping[Pair, Memory] = field(default_factory=dict)
    workers: Workers = field(default_factory=Workers)
    documents: Documents = field(default_factory=Documents)
    characters: int = 0
    """Of the texts that came by DeepL's protocol since the start."""

    def stored_terms(self, ids: Sequence[str | None]) -> Terms:
        """Of two glossaries that have a term, the first wins."""

        def terms(source: str, target: str) -> Mapping[str, str | None] | None:
            each = [self.glossaries.terms(id, source, target) for id in ids if id]
            if len(each) > 1:
                return {term: new for one in reversed(each) for term, new in one.items()}
            return each[0] if each else None

        return terms

    def add_document(
        self,
        request: Request,
        upload: Upload,
        source: str | None,
        tag: str,
        *,
        model: str | None = None,
        glossaries: Sequence[str | None] = (),
        bilingual: bool = False,
    ) -> Document:
        """`tag` is the target as the caller spelt it, which labels the translation."""
        target = language_of(tag)
        for glossary in filter(None, glossaries):
            # The terms are needed before the document is read, so the glossary tells its language.
            heading = self.glossaries.heading(glossary)
            sources = [pair.source for pair in heading.counts if pair.target == base(target)]
            if not source and len(sources) > 1:
                raise UsageError("This glossary has several source languages. Say which the document is in.")
            source = source or (sources or [next(iter(heading.counts)).source])[0]
            heading.require(Pair.of(source, target))
        offers = self.offers.named(model or None)
        if source:
            offers.for_pair(source, target)
        order = Order(offers, source, target, self.stored_terms(glossaries), memories=self.memories)
        return self.documents.add(
            upload, order, request.state.key, tag, fields_of(request.scope["path"]), bilingual=bilingual
        )

    def stop(self) -> None:
        self.workers.stop()
        self.documents.stop()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def with_glossaries(
    request: Request, work: Callable[[Glossaries], object], status: int = 200
) -> Response:
    """Reply with what `work` gives. It reads and writes files, so it runs on a thread."""
    service = service_of(request)

    def answer(ticket: Ticket) -> Response:
        result = work(service.glossaries)
        if result is None:
            return Response(status_code=204)
        return result if isinstance(result, Response) else reply(result, status)

    return await service.workers.run(request, request.state.size // _BYTES_FOR_A_CHARACTER, answer)
