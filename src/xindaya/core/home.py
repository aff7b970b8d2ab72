"""Where Xindaya keeps what it stores for the user."""

import os
from pathlib import Path

from xindaya.core.errors import UsageError


def home() -> Path:
    """Return the folder for models and records: `XINDAYA_HOME`, or else the system's folder for user data."""
    if chosen := os.environ.get("XINDAYA_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    try:
        return platformdirs.user_data_path("xindaya", appauthor=False)
    except RuntimeError as error:
        raise UsageError("This user has no home folder. Set XINDAYA_HOME to a folder of your own.") from error


def cache_folder() -> Path:
    """Return the folder for what can be made again if it is lost."""
    import platformdirs

    try:
        return platformdirs.user_cache_path("xindaya", appauthor=False)
    except RuntimeError:
        # As in a container that runs under a bare user id.
        return home() / "cache"
