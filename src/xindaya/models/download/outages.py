"""Remember for a while that a hub could not be reached, and why, so that the next command need not wait.

The notes are a cache: one that cannot be written or read is done without.
"""

import hashlib
import json
import math
import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies

from xindaya.core.home import home
from xindaya.models.download.faults import Cause, Fault
from xindaya.models.download.hubs import TIMEOUT_VARIABLE, Hub

SECONDS_REMEMBERED = 600.0


def remember(hub: Hub, fault: Fault) -> None:
    """Note a hub's fault, if it is an outage."""
    if not fault.is_outage:
        return
    seconds = min(fault.wait or SECONDS_REMEMBERED, SECONDS_REMEMBERED)
    note = {
        "route": _route(hub),
        "cause": fault.cause,
        "text": fault.text,
        "time": time.time(),
        "seconds": seconds,
    }
    with suppress(OSError):
        _note_of(hub).parent.mkdir(parents=True, exist_ok=True)
        _note_of(hub).write_text(json.dumps(note), encoding="utf-8")


def forget(hub: Hub) -> None:
    """Drop the note of a hub that has been reached."""
    with suppress(OSError):
        _note_of(hub).unlink()


def recent_fault(hub: Hub) -> Fault | None:
    """Return the fault that a hub had a short while ago, if it would be asked in the same way now."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        note = json.loads(_note_of(hub).read_bytes())
        left = note["time"] + note["seconds"] - time.time()
        # The upper limit is for a clock that has been set back.
        if note["route"] == _route(hub) and 0 < left <= SECONDS_REMEMBERED:
            remedy = (
                f"It is left alone for {math.ceil(left / 60)} min, but `xindaya models get` tries at once."
            )
            return Fault(Cause(note["cause"]), note["text"], remedy)
    return None


def _note_of(hub: Hub) -> Path:
    return home() / "outages" / f"{_digest(hub.endpoint)}.json"


def _route(hub: Hub) -> str:
    """Return a digest of the settings that a user would change to mend a fault. Some hold a password."""
    variables = [os.environ.get(name) for name in ("SSL_CERT_FILE", TIMEOUT_VARIABLE)]
    return _digest((sorted(getproxies().items()), bool(hub.token), variables))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
