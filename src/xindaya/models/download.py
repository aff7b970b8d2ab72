"""Fetch the files that a model needs from Hugging Face."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from xindaya.core.errors import ModelError, UnreachableError
from xindaya.core.manifest import FileRecord
from xindaya.core.progress import log, track
from xindaya.models.convert.checkpoint import read_json
from xindaya.models.convert.folder import needed_files
from xindaya.models.convert.networks import require_supported

_SECONDS_TO_ANSWER = 20


def download(repository: str, revision: str | None, folder: Path, wanted: Sequence[str] = ()) -> str:
    """Download a repository's files into `folder`, and return the commit that was fetched.

    The files are the `wanted` ones, or else those of a translation model. Whole files from an earlier try are
    kept.
    """
    otherwise = "" if wanted else ", or copy the model here and add it with `xindaya models import DIR`"
    with _explained(otherwise):
        info = huggingface_hub.model_info(
            repository, revision=revision, files_metadata=True, timeout=_SECONDS_TO_ANSWER
        )
    listed = {file.rfilename: file for file in info.siblings or ()}
    names = [name for name in wanted if name in listed] if wanted else needed_files(listed)
    log.info("Downloading %s.", repository)
    with track(repository, sum(listed[name].size or 0 for name in names) or None, "B") as advance:

        class Relay(tqdm):  # type: ignore[type-arg]
            """A progress bar that passes the library's progress on to ours."""

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(disable=True)

            def update(self, n: float | None = 1) -> None:
                advance(n or 0)

            # A class with these two gets one bar from the Xet client; any other would count each byte twice.
            def update_transfer(self, *args: Any, **kwargs: Any) -> None:
                pass

            set_transfer_postfix_str = update_transfer

        for name in names:
            with _explained(otherwise):
                huggingface_hub.hf_hub_download(
                    repository, name, revision=info.sha, local_dir=folder, tqdm_class=Relay
                )
            _check(folder / name, listed[name])
            if name == "config.json" and "model.bin" not in names and not wanted:
                require_supported(read_json(folder / name))
    return info.sha or ""


def _check(path: Path, listed: Any) -> None:
    found = FileRecord.of(path)
    if listed.size not in (None, found.size) or (listed.lfs and listed.lfs.sha256 != found.sha256):
        path.unlink()
        raise UnreachableError(f"{path.name} arrived damaged. Run the command again.")


@contextmanager
def _explained(otherwise: str) -> Iterator[None]:
    """Turn a failure of the Hub's client into one message, which ends with the remedy `otherwise`."""
    # The library logs each retry with a long address; one message at the end says it better.
    library_log = logging.getLogger("huggingface_hub")
    level = library_log.level
    library_log.setLevel(logging.ERROR)
    try:
        yield
    except errors.GatedRepoError as error:
        raise ModelError("It is gated: accept its terms on Hugging Face, and set HF_TOKEN.") from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError) as error:
        raise ModelError("Hugging Face has no such public model. Check its name.") from error
    except errors.HfHubHTTPError as error:
        raise ModelError(f"The server refused it (HTTP {error.response.status_code}).") from error
    # The HTTP client, the Xet client and the library's own checks share no base class.
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise
        cause = str(error).split("\n")[0].rstrip(".")[:160] or type(error).__name__
        raise UnreachableError(
            f"The download failed ({cause}). Check the connection and run the command again{otherwise}."
        ) from error
    finally:
        library_log.setLevel(level)
