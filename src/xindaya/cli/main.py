"""The `xindaya` process: its streams, its signals and its end."""

import gc
import io
import logging
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from types import FrameType

from xindaya.cli.failures import ending_of
from xindaya.cli.flags import with_flags
from xindaya.core.progress import bars_hidden, log


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A full log or a closed terminal is no reason to lose the work.
        with suppress(OSError), bars_hidden():
            print(with_flags(record.getMessage()), file=sys.stderr)


def main() -> None:
    _prepare_streams()
    # At the usual 700, collections take a fifth of the time that imports do, and find nothing.
    gc.set_threshold(50_000)
    # A polite kill cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # So does a closed terminal, unless `nohup` has asked to go on. Windows has no such signal.
    if (hang_up := getattr(signal, "SIGHUP", None)) and signal.getsignal(hang_up) == signal.SIG_DFL:
        signal.signal(hang_up, _hang_up)
    sys.unraisablehook = _on_lost_error
    try:
        try:
            # Only here, so that Ctrl-C is quiet during the imports too.
            from xindaya.cli.commands import app

            app(prog_name="xindaya")
        finally:
            # Python's last collection, as it exits, would spend a third of a second on Numba's objects.
            gc.freeze()
            sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        if (ending := ending_of(error)) is None:
            raise
        status, message = ending
        if message:
            log.error("Error: %s", message)
        sys.exit(status)
    finally:
        _drop_unwritable_text()


def _prepare_streams() -> None:
    # A stream that was closed is None.
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    log.handlers = [_Notices()]
    log.setLevel(logging.INFO)
    log.propagate = False


def _interrupt(number: int, frame: FrameType | None) -> None:
    """An exception amid the compiler's calls to LLVM can crash the process, so it waits for them."""
    modules = (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))
    if not any(module.startswith("llvmlite.binding") for module in modules):
        raise KeyboardInterrupt
    _interrupt_soon()


def _hang_up(number: int, frame: FrameType | None) -> None:
    """The terminal and the shell may each send the signal, and a second must not cut the cleaning short."""
    signal.signal(number, signal.SIG_IGN)
    _interrupt(number, frame)


def _interrupt_soon() -> None:
    again = threading.Timer(0.02, signal.raise_signal, [signal.SIGTERM])
    again.daemon = True
    with suppress(RuntimeError):
        again.start()


def _on_lost_error(lost: "sys.UnraisableHookArgs") -> None:
    """Python cannot raise in a destructor, or in a callback from C."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        _interrupt_soon()
    elif not (lost.exc_value and ending_of(lost.exc_value)):
        sys.__unraisablehook__(lost)


def _drop_unwritable_text() -> None:
    """Python flushes once more as it exits, and would report the same error again."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
