"""One message and one exit status for each way in which a command can fail."""

import errno
import os
import re

from xindaya.core.errors import UsageError, XindayaError, chain_of

INTERRUPTED = 130
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# How C++, PyTorch, CTranslate2, the loader of libraries and Python's threads say that memory ran out.
_NO_MEMORY = re.compile(
    "bad_alloc|bad allocation|can't allocate memory|failed to allocate|not enough memory|"
    "failed to map segment|can't start new thread"
)


def exit_for(error: BaseException) -> tuple[int, str | None] | None:
    """Return the exit status and the message for an error, or None for a bug, whose traceback is wanted.

    Libraries wrap what they catch, so the error's causes count too.
    """
    causes = list(chain_of(error))
    if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        return INTERRUPTED, None
    is_own = isinstance(error, XindayaError)
    if any(map(_is_lack_of_memory, causes)) and not (is_own and "memory" in str(error)):
        return 1, "out of memory. Try fewer --threads, or a smaller --beam, model or corpus."
    if is_own:
        return 2 if isinstance(error, UsageError) else 1, str(error)
    if full := [cause for cause in causes if isinstance(cause, OSError) and cause.errno in _NO_SPACE]:
        return 1, (
            f"{full[0].strerror}. Free some space where the output goes, or in the temporary folder "
            "(TMPDIR moves it), and run the command again."
        )
    if not isinstance(error, OSError):
        return None
    # Windows calls a write to a closed pipe an invalid argument.
    if error.errno == errno.EPIPE or (os.name == "nt" and error.errno == errno.EINVAL and not error.filename):
        return 1, None
    place = f" ({error.filename})" if error.filename else ""
    return 1, f"{error.strerror or error}{place}. Check the name and the permissions."


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, RuntimeError | ImportError | OSError) and _NO_MEMORY.search(str(error)):
        return True
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
