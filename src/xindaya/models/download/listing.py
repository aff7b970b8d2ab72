"""Read the list of a repository's files from Hugging Face."""

import json
import re
from typing import Any, NamedTuple
from urllib.parse import quote

from xindaya.models.download import faults
from xindaya.models.download.connection import Connection

_MOST_BYTES = 1 << 25


class RemoteFile(NamedTuple):
    """What is known of a file before it is fetched. A small file has no hash, and a mirror may give none."""

    size: int | None = None
    sha256: str | None = None


class Listing(NamedTuple):
    """The files of a repository at one commit, by their paths. The commit is "" if a mirror does not say."""

    commit: str
    files: dict[str, RemoteFile]


def read_listing(connection: Connection, repository: str, revision: str | None) -> Listing:
    """Ask once for a repository's files."""
    at = f"/revision/{quote(revision, safe='')}" if revision else ""
    with connection.get(f"{connection.hub.endpoint}/api/models/{quote(repository)}{at}?blobs=true") as reply:
        body = bytearray()
        for block in reply.blocks():
            body += block
            if len(body) > _MOST_BYTES:
                break
    try:
        model = json.loads(body)
        files = {one["rfilename"]: _described(one) for one in model["siblings"] if _is_safe(one["rfilename"])}
        return Listing(str(model.get("sha") or ""), files)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise faults.web_page(reply.place) from error


def _described(sibling: dict[str, Any]) -> RemoteFile:
    large = sibling.get("lfs") or {}
    size, sha256 = large.get("size", sibling.get("size")), large.get("sha256") or ""
    return RemoteFile(
        None if size is None else int(size), sha256 if re.fullmatch("[0-9a-f]{64}", sha256) else None
    )


def _is_safe(name: str) -> bool:
    """Return whether a path stays inside its folder on every system, and is not hidden."""
    return all(re.fullmatch(r"[^.\\:\x00-\x1f][^\\:\x00-\x1f]*", part) for part in name.split("/"))
