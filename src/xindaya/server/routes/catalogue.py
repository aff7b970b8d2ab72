"""The routes behind the workbench's Models view, which install and remove the catalogue's models."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import product
from typing import get_args

from fastapi import APIRouter, Request, Response

from xindaya.core.errors import ModelError
from xindaya.engines.llm.gguf import memory
from xindaya.models import catalogue, store
from xindaya.models.catalogue import Role
from xindaya.models.checking import check_model
from xindaya.models.listing import ModelInfo, list_models
from xindaya.models.manage import get_model, remove_model
from xindaya.models.selection import candidates, fast_pairs, fits_memory, is_eligible, memory_needed
from xindaya.models.verdicts import FAILED, report_of
from xindaya.server.fields import Fields, read
from xindaya.server.guard import is_local, is_own_site
from xindaya.server.installs import Installs
from xindaya.server.offers import family_of
from xindaya.server.registry import ModelRegistry, ServedModel
from xindaya.server.replies import HTTPError, reply
from xindaya.server.scheduling import RequestContext
from xindaya.server.service import service_of

router = APIRouter(prefix="/api/catalogue", tags=["Xindaya's models"])

Row = dict[str, object]

# Even a download that got nothing leaves a note of a few bytes.
_LEAST_TO_RESUME = 1000


def may_manage(request: Request) -> bool:
    """Return whether a caller, given the key, may install and remove models. Another site never may."""
    installs, headers = service_of(request).installs, request.headers
    return installs is not None and is_own_site(headers) and (is_local(headers) or not installs.is_local_only)


def defaults_of(models: ModelRegistry) -> list[Row]:
    """Return the default models of the main language pairs, as the routes give them."""
    return [{"from": pair[0], "to": pair[1], "model": one.name} for pair, one in models.defaults().items()]


@router.get("")
async def list_catalogue(request: Request) -> Response:
    """List the installed models and the catalogue, with the progress of each install.

    A caller who may not install models gets only those that the server offers.
    """
    await read(request, Fields)
    return await _listing(request)


@router.post("/{name}/install", status_code=202)
async def install(request: Request, name: str) -> Response:
    """Queue a model of the catalogue to be downloaded, installed and checked."""
    installs = await _installs(request, name)
    installs.start(name, partial(_then_offer, service_of(request).models, get_model, name))
    return await _listing(request, 202)


@router.delete("/{name}/install")
async def cancel_install(request: Request, name: str) -> Response:
    """Stop an install. What it has downloaded is kept, so that the next one resumes."""
    (await _installs(request, name)).cancel(name)
    return await _listing(request)


@router.post("/{name}/check", status_code=202)
async def check(request: Request, name: str) -> Response:
    """Queue an installed model's self-check."""
    installs = await _installs(request, name)
    if not store.is_installed(name):
        raise HTTPError(404, f"{name} is not installed. Install it, which checks it too.")
    installs.start(name, partial(_then_offer, service_of(request).models, check_model, name))
    return await _listing(request, 202)


@router.delete("/{name}")
async def remove(request: Request, name: str) -> Response:
    """Delete a model of the catalogue, or its unfinished download."""
    installs, service = await _installs(request, name), service_of(request)
    if not installs.forget_error(name) or (store.is_installed(name) and service.documents.may_need(name)):
        raise HTTPError(409, f"{name} is in use by an install or a document. Wait for that, or cancel it.")

    def work(context: RequestContext) -> None:
        # Windows cannot delete the files of a model that is loaded.
        for model in service.models:
            if model.name == name:
                model.close()
        # It waits if a command is installing the model.
        with context.stoppable():
            remove_model(name)

    await service.queue.run(request, 0, work)
    return await _listing(request)


def _then_offer(models: ModelRegistry, change: Callable[[str], object], name: str) -> None:
    """Install or check a model, and let every protocol use the result, even if no page is open."""
    try:
        change(name)
    finally:
        models.refresh()


async def _installs(request: Request, name: str) -> Installs:
    """Admit a request to change the model of a name, and return the server's installs."""
    await read(request, Fields)
    installs = service_of(request).installs
    if not (installs and may_manage(request)):
        raise HTTPError(
            403,
            "This server does not let you install or remove models. Use `xindaya models` on its computer, "
            "or start it as `xindaya serve --manage-models`.",
        )
    if not _is_from_catalogue(name):
        raise HTTPError(404, f"{name[:80]!r} is no model of the catalogue. /api/catalogue lists them.")
    return installs


def _is_from_catalogue(name: str) -> bool:
    """Return whether a name is the catalogue's. A user's own model under it could not be fetched again."""
    entry = catalogue.find_entry(name)
    if not entry or entry.name != name:
        return False
    try:
        return (
            not store.is_installed(name) or store.read(name).provenance.get("repository") == entry.repository
        )
    except ModelError:
        # Nothing tells whose a damaged model is.
        return False


async def _listing(request: Request, status: int = 200) -> Response:
    service = service_of(request)
    installs = service.installs if may_manage(request) else None

    def work(_: object) -> Response:
        if installs:
            # These are read first, so that an install which is seen to have ended has its model listed.
            statuses = installs.statuses()
            service.models.refresh()
            unavailable = {name for name, one in statuses.items() if one["cause"] in ("missing", "refused")}
            models, roles = list_models(), _roles(unavailable)
            rows = [
                _row(one) | {"role": roles.get(one.name), "install": statuses.get(one.name)} for one in models
            ]
        else:
            rows = list(map(_offered_row, service.models.eligible()))
        listing = {
            "can_manage": installs is not None,
            "memory_bytes": memory.total_memory() if installs else None,
            "defaults": defaults_of(service.models),
            "models": rows,
        }
        return reply(listing, status)

    return await service.queue.run(request, 0, work)


def _roles(unavailable: Collection[str]) -> dict[str, Role]:
    """Return the models to show as `fast` and `best` for Chinese and English: what each name stands for.

    One that failed its self-check, or that the hubs do not give, stays beside the next candidate. Where none
    fits the memory, the first is there to show why.
    """
    roles: dict[str, Role] = {}
    for role, pair in product(get_args(Role), fast_pairs(None, None)):
        models = candidates(role, *pair)
        failed = [one for one in models if one.self_check == FAILED or one.name in unavailable]
        usable = [one for one in models if is_eligible(one) and one not in failed]
        roles |= {one.name: role for one in (failed + usable[:1]) or models[:1]}
    return roles


def _row(model: ModelInfo) -> Row:
    has_failed, downloaded = model.self_check == FAILED, store.downloaded_bytes(model.name)
    return {
        "name": model.name,
        "family": family_of(model.kind),
        "sources": model.sources,
        "targets": model.targets,
        "licence": model.licence,
        "megabytes": model.megabytes,
        "memory_bytes": memory_needed(model.name),
        "fits": fits_memory(model.name),
        "tested": model.tested,
        "by_name_only": model.by_name_only,
        "in_catalogue": _is_from_catalogue(model.name),
        "installed": model.path is not None,
        "downloaded_bytes": downloaded if downloaded >= _LEAST_TO_RESUME else 0,
        "self_check": model.self_check,
        "report": report_of(store.read(model.name)) if has_failed else None,
    }


def _offered_row(model: ServedModel) -> Row:
    facts = {"name": model.name, "family": model.family, "sources": model.sources, "targets": model.targets}
    return {**facts, "installed": True}
