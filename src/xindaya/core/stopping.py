"""Moved."""

# MOVED: the whole file
from xindaya.core.threads import STOP as STOP
from xindaya.core.threads import Stopped as Stopped
