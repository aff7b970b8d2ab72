"""Try a request again after a fault that may pass, for as long as the tries get somewhere."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from xindaya.core.progress import log
from xindaya.models.download.connection import Connection, pause
from xindaya.models.download.faults import Cause, Fault

PAUSES = (0.0, 0.5, 1.0, 2.0, 4.0)
"""The seconds before each retry. They begin again whenever more of a file has come."""
LONGEST_WAIT = 330.0
"""How long a rate limit is waited for, in all. Hugging Face counts requests in windows of five minutes."""
_RETRIES_IF_NEVER_HEARD = 2

Result = TypeVar("Result")


def with_retries(
    connection: Connection, attempt: Callable[[], Result], received: Callable[[], int] = lambda: 0
) -> Result:
    """Return what `attempt` does, or raise its last Fault. `received` gives the bytes that have come."""
    most, retries, waited, has_said = received(), 0, 0.0, False
    while True:
        try:
            return attempt()
        except Fault as fault:
            if received() > most:
                most, retries, waited = received(), 0, 0.0
            seconds = _pause_after(fault, retries, connection)
            if seconds is not None and fault.wait and waited + seconds > LONGEST_WAIT:
                remedy = f"Run the command again in {math.ceil(fault.wait / 60):,} min, as it asks."
                raise replace(fault, remedy=remedy) from fault
            if seconds is None:
                if fault.cause is Cause.BROKEN and not connection.has_answered:
                    fault.cause = Cause.UNREACHABLE
                raise
            if fault.cause is Cause.BUSY or fault.wait:
                log.warning("Waiting %.0f s, since %s.", seconds, fault.text)
            elif connection.has_answered and not has_said:
                log.info("Trying again, since %s.", fault.text)
                has_said = True
        pause(seconds)
        retries, waited = retries + 1, waited + seconds


def _pause_after(fault: Fault, retries: int, connection: Connection) -> float | None:
    """Return the seconds to wait before the next try, or None if there is to be none."""
    allowed = {
        Cause.BUSY: len(PAUSES),
        Cause.FAILING: len(PAUSES),
        # A firewall that resets every connection should cost little time.
        Cause.BROKEN: len(PAUSES) if connection.has_answered else _RETRIES_IF_NEVER_HEARD,
        # Each of these tries is a long wait.
        Cause.STALLED: 1,
    }
    if retries >= allowed.get(fault.cause, 0):
        return None
    if fault.wait is not None:
        return max(fault.wait, PAUSES[retries])
    return 2 * PAUSES[min(retries + 1, len(PAUSES) - 1)] if fault.cause is Cause.BUSY else PAUSES[retries]
