"""Try a request again after a fault that may pass, for as long as the tries get somewhere."""

import math
from collections.abc import Callable
from typing import TypeVar

from xindaya.core.progress import log
from xindaya.models.download.connection import Connection, pause
from xindaya.models.download.faults import Cause, Fault

PAUSES = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0)
"""The seconds before each retry. They begin again whenever more of a file has come."""
LONGEST_WAIT = 330.0
"""How long a rate limit is waited for, in all. Hugging Face counts requests in windows of five minutes."""
# A stalled try has been a long wait already.
_RETRIES = {Cause.BROKEN: 5, Cause.FAILING: 5, Cause.BUSY: 5, Cause.STALLED: 1}
# A firewall that resets every connection should cost little time.
_RETRIES_IF_NEVER_HEARD = 2

Result = TypeVar("Result")


def with_retries(
    connection: Connection, attempt: Callable[[], Result], received: Callable[[], int] = lambda: 0
) -> Result:
    """Return what `attempt` does, or raise its last Fault. `received` gives the bytes that have come."""
    at_first = most = received()
    retries, waited, has_said = 0, 0.0, False
    while True:
        try:
            return attempt()
        except Fault as fault:
            if received() > most:
                most, retries, waited = received(), 0, 0.0
            allowed = _RETRIES.get(fault.cause, 0)
            if fault.cause is Cause.BROKEN and not connection.has_answered:
                fault.cause, allowed = Cause.UNREACHABLE, _RETRIES_IF_NEVER_HEARD
            elif fault.cause is Cause.BROKEN and most > at_first:
                # A line that has worked is given time to come back.
                allowed = len(PAUSES)
            if retries >= allowed:
                raise
            seconds = _pause_after(fault, retries)
            if fault.wait and waited + seconds > LONGEST_WAIT:
                fault.remedy = f"Run the command again in {math.ceil(fault.wait / 60):,} min, as it asks."
                raise
            if fault.cause is Cause.BUSY or fault.wait:
                log.warning("Waiting %.0f s, since %s.", seconds, fault.text)
            elif connection.has_answered and not has_said:
                log.info("Trying again, since %s.", fault.text)
                has_said = True
        pause(seconds)
        retries, waited = retries + 1, waited + seconds


def _pause_after(fault: Fault, retries: int) -> float:
    if fault.wait is not None:
        return max(fault.wait, PAUSES[retries])
    # A rate limit that names no time is not met by asking again at once.
    return PAUSES[retries + 2 if fault.cause is Cause.BUSY else retries]
