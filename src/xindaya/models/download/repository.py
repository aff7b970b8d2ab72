"""Download a repository's files from the first hub that gives them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from xindaya.core.manifest import FileRecord
from xindaya.core.progress import log, track
from xindaya.models.download import hubs, outages
from xindaya.models.download.connection import Connection
from xindaya.models.download.disk import full_disk_explained, require_space
from xindaya.models.download.faults import Cause, Fault, error_for
from xindaya.models.download.listing import Listing, RemoteFile, read_listing
from xindaya.models.download.retries import with_retries
from xindaya.models.download.transfer import PARTIAL_FOLDER, Transfer

_IMPORT_FOLDER = "Or copy the model here and add it with `xindaya models import DIR`."

Result = TypeVar("Result")


class _Source(NamedTuple):
    """A hub, and its name for the repository."""

    connection: Connection
    repository: str


def download(
    repository: str,
    revision: str | None,
    folder: Path,
    wanted: Sequence[str] = (),
    *,
    pinned: Mapping[str, FileRecord] | None = None,
    modelscope: str | None = None,
) -> str:
    """Download a repository's files into `folder`, and return the commit that was fetched.

    The files are the `pinned` ones, which need no listing and may come from the repository `modelscope`
    on ModelScope. Without any, they are those of `wanted` that exist, or else those of a translation model.
    What an earlier try left in the folder is used. The caller keeps other processes out of it.
    """
    sources = [_Source(Connection(hubs.hugging_face()), repository)]
    if pinned:
        commit, files = (
            revision or "",
            {name: RemoteFile(one.size, one.sha256) for name, one in pinned.items()},
        )
        if modelscope and (hub := hubs.modelscope()):
            sources.append(_Source(Connection(hub), modelscope))
            sources.sort(key=lambda source: outages.recent_fault(source.connection.hub) is not None)
    else:
        commit, listed = _listing(sources[0], revision, "" if wanted else _IMPORT_FOLDER)
        files = {name: listed[name] for name in wanted or _model_files(listed) if name in listed}
    transfers = [Transfer(folder, name, remote, commit) for name, remote in files.items()]
    with full_disk_explained():
        missing = _missing(transfers, folder, commit)
        _require_space(transfers, missing, folder)
        sizes = [one.size for one in missing if one.size is not None]
        had = sum(one.received() for one in missing)
        if missing:
            log.info("Resuming the download of %s." if had else "Downloading %s.", repository)
        with track(repository, sum(sizes) if len(sizes) == len(missing) else None, "B") as advance:
            advance(had)
            for transfer in transfers:
                if transfer in missing:
                    transfer.advance = advance
                    _fetch(transfer, sources, commit or revision, "" if wanted else _IMPORT_FOLDER)
                if transfer.name == "config.json" and "model.bin" not in files and not wanted:
                    _require_supported(transfer.path)
    return commit


def list_files(repository: str, revision: str | None = None) -> Listing:
    """Return the commit and the files of a repository on Hugging Face."""
    return _listing(_Source(Connection(hubs.hugging_face()), repository), revision, _IMPORT_FOLDER)


def raise_recent_failure() -> None:
    """Raise the DownloadError of Hugging Face's last failure, if that was a short while ago.

    Call this before a download that the user has not asked for. `download` itself always tries.
    """
    hub = hubs.hugging_face()
    if fault := outages.recent_fault(hub):
        raise error_for([(hub.name, fault)], _IMPORT_FOLDER)


def is_on_modelscope(repository: str, name: str) -> bool:
    """Return whether ModelScope may be used, answers, and has a file. It takes a few seconds at most."""
    hub = hubs.modelscope()
    if not hub or hubs.offline_variable() or outages.recent_fault(hub):
        return False
    try:
        with Connection(hub, is_patient=False).get(hub.url_of(repository, None, name)) as reply:
            return not reply.response.headers.get("Content-Type", "").startswith(
                ("text/html", "application/json")
            )
    except Fault as fault:
        outages.remember(hub, fault)
        return False


def _listing(source: _Source, revision: str | None, last_resort: str) -> Listing:
    def ask(source: _Source) -> Listing:
        connection, repository = source
        return with_retries(connection, lambda: read_listing(connection, repository, revision))

    return _from_first([source], ask, last_resort)


def _fetch(transfer: Transfer, sources: list[_Source], revision: str | None, last_resort: str) -> None:
    def ask(source: _Source) -> None:
        connection, repository = source
        try:
            transfer.fetch(connection, connection.hub.url_of(repository, revision, transfer.name))
        except Fault as fault:
            if transfer.has_grown and transfer.received():
                fault.is_partway, fault.remedy = True, f"{fault.remedy} What has come is kept."
            raise

    if transfer.name.endswith(".gguf"):
        last_resort = f"Or copy {transfer.name} here and add it with `xindaya models import FILE`."
    _from_first(sources, ask, last_resort)


def _from_first(sources: Sequence[_Source], ask: Callable[[_Source], Result], last_resort: str) -> Result:
    """Return the first source's answer that is no fault, or raise one error with the faults of all."""
    if variable := hubs.offline_variable():
        raise Fault(Cause.OFFLINE, f"{variable} is set, so nothing is downloaded", "Unset it.").error(
            last_resort
        )
    failures: list[tuple[str, Fault]] = []
    for source in sources:
        hub = source.connection.hub
        if failures:
            log.info("%s failed: %s. Trying %s.", failures[-1][0], failures[-1][1].text, hub.name)
        outages.forget(hub)
        try:
            return ask(source)
        except Fault as fault:
            outages.remember(hub, fault)
            failures.append((hub.name, fault))
    raise error_for(failures, last_resort)


def _missing(transfers: Sequence[Transfer], folder: Path, commit: str) -> list[Transfer]:
    """Return the files that an earlier try has not finished, and delete what it left of other versions."""
    (folder / PARTIAL_FOLDER).mkdir(parents=True, exist_ok=True)
    note = folder / PARTIAL_FOLDER / "commit"
    # Only the commit can vouch for a file that has no hash.
    is_same_commit = bool(commit) and note.exists() and note.read_bytes() == ascii(commit).encode()
    known = [one for one in transfers if one.sha256 or is_same_commit]
    missing = [one for one in transfers if one not in known or not one.is_intact(one.path)]
    resumable = {one.partial for one in known if one in missing}
    for path in {*note.parent.iterdir(), *(one.path for one in missing)} - resumable:
        path.unlink(missing_ok=True)
    note.write_bytes(ascii(commit).encode())
    return missing


def _require_space(transfers: Sequence[Transfer], missing: Sequence[Transfer], folder: Path) -> None:
    # A GGUF file is used as it is. Others are converted, into a copy that is about as large at most.
    converted = sum(one.size or 0 for one in transfers if not one.name.endswith(".gguf"))
    require_space(folder, converted + sum(max(0, (one.size or 0) - one.received()) for one in missing))


# The converters are imported late, so that a command which only asks about a recent failure starts at once.
def _model_files(listed: Mapping[str, RemoteFile]) -> list[str]:
    from xindaya.models.convert.folder import needed_files

    return needed_files(listed)


def _require_supported(config: Path) -> None:
    from xindaya.models.convert.checkpoint import read_json
    from xindaya.models.convert.networks import require_supported

    require_supported(read_json(config))
