"""The state that the routes of every protocol share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import Parameter, Signature, signature
from typing import Any

from fastapi import APIRouter, Request, Response

from xindaya.core.errors import UsageError
from xindaya.core.languages import base
from xindaya.resources.memory import Memory
from xindaya.server.bodies import Upload
from xindaya.server.documents import DocumentJob, DocumentJobs
from xindaya.server.fields import read
from xindaya.server.glossaries import GlossaryStore, LanguagePair
from xindaya.server.installs import Installs
from xindaya.server.messages import spellings_at
from xindaya.server.registry import ModelRegistry
from xindaya.server.replies import reply
from xindaya.server.scheduling import RequestContext, RequestQueue
from xindaya.server.translating import TranslationRequest, language_of, source_of

# A glossary's weight in the queue: storing terms is far quicker than translating as much text.
_BYTES_FOR_A_CHARACTER = 100


@dataclass
class Service:
    """One server's models, glossaries, memories and work in progress."""

    models: ModelRegistry
    glossaries: GlossaryStore
    memories: Mapping[LanguagePair, Memory] = field(default_factory=dict)
    queue: RequestQueue = field(default_factory=RequestQueue)
    documents: DocumentJobs = field(default_factory=DocumentJobs)
    installs: Installs | None = None
    """None if no caller may install or remove models."""
    characters: int = 0
    """The length of all the texts that have come by DeepL's protocol, for its usage route."""

    def translation_request(
        self, source: str | None, target: str, glossaries: Sequence[str | None] = (), model: str | None = None
    ) -> TranslationRequest:
        """Resolve what a caller named: languages in any spelling, the ids of glossaries, and a model."""
        models, terms = self.models.named(model), partial(self.glossaries.merged_terms, glossaries)
        return TranslationRequest(models, source_of(source), language_of(target), terms, self.memories)

    def add_document(
        self,
        request: Request,
        upload: Upload,
        source: str | None,
        tag: str,
        glossaries: Sequence[str | None] = (),
        model: str | None = None,
        bilingual: bool = False,
        style: str | None = None,
    ) -> DocumentJob:
        """Queue an uploaded document. `tag` is the target as the caller spelt it, which labels the output."""
        source, target = source_of(source), language_of(tag)
        # The terms are needed before the document is read, so a glossary tells its language.
        for header in map(self.glossaries.header, filter(None, glossaries)):
            sources = [pair.source for pair in header.counts if pair.target == base(target)]
            if not source and len(sources) > 1:
                raise UsageError("This glossary has several source languages. Say which the document is in.")
            source = source or (sources or [header.first_pair.source])[0]
            header.require(LanguagePair.of(source, target))
        models = self.models.named(model).taking_style() if style else self.models.named(model)
        if source:
            models.for_pair(source, target)
        chosen = replace(self.translation_request(source, target, glossaries, model), models=models)
        job = DocumentJob(upload, chosen, request.state.key, tag, bilingual, style)
        self.documents.add(job, spellings_at(request.scope["path"]))
        return job

    def stop(self) -> None:
        """Cancel every request and document in progress."""
        self.queue.stop()
        self.documents.stop()


def service_of(request: Request) -> Service:
    """Return the service of the application that received a request."""
    service: Service = request.app.state.service
    return service


class GlossaryRouter(APIRouter):
    """A router whose handlers are `handler(store, fields, **path_parameters)`, with `fields` annotated.

    A handler reads and writes files, so it runs on one of the queue's threads. It returns a Response, or what
    to send as JSON, or None for 204.
    """

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **settings: Any) -> None:
        _, wanted, *in_path = signature(endpoint).parameters.values()

        async def route(request: Request, **parameters: str) -> Response:
            fields, service = await read(request, wanted.annotation), service_of(request)

            def work(context: RequestContext) -> Response:
                if (result := endpoint(service.glossaries, fields, **parameters)) is None:
                    return Response(status_code=204)
                return result if isinstance(result, Response) else reply(result)

            return await service.queue.run(request, request.state.size // _BYTES_FOR_A_CHARACTER, work)

        # FastAPI reads all three, to call the route and to describe it.
        own = Parameter("request", Parameter.POSITIONAL_OR_KEYWORD, annotation=Request)
        route.__name__, route.__doc__ = endpoint.__name__, endpoint.__doc__
        route.__signature__ = Signature([own, *in_path])  # type: ignore[attr-defined]
        super().add_api_route(path, route, **settings)
