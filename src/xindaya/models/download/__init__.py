"""Download a model's files from Hugging Face, a mirror of it, or ModelScope.

A fault that may pass, such as a broken line, a busy hub or a full disk, is a `DownloadError`. Any other
`ModelError` lasts: the model is missing, gated or refused, and another may be tried.
"""

from xindaya.models.download.disk import require_space
from xindaya.models.download.faults import Cause, DownloadError, cause_of, is_blocked
from xindaya.models.download.listing import Listing, RemoteFile
from xindaya.models.download.repository import download, is_on_modelscope, list_files, raise_recent_failure

__all__ = [
    "Cause",
    "DownloadError",
    "Listing",
    "RemoteFile",
    "cause_of",
    "download",
    "is_blocked",
    "is_on_modelscope",
    "list_files",
    "raise_recent_failure",
    "require_space",
]
