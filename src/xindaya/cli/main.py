"""The `xindaya` process: its standard streams, its log, its signals and its exit status."""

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

from xindaya.cli.failures import exit_for
from xindaya.cli.flags import with_flags
from xindaya.core.progress import bars_hidden, log


class _StderrHandler(logging.Handler):
    """A log handler that prints each message on standard error, with its options spelt as flags."""

    def emit(self, record: logging.LogRecord) -> None:
        # A full log or a closed terminal is no reason to lose the work.
        with suppress(OSError), bars_hidden():
            print(with_flags(record.getMessage()), file=sys.stderr)


def main() -> None:
    """Run the command. An error that a user can act on ends it with one message, and no traceback."""
    _prepare_streams()
    # At the usual 700, collections take a fifth of the time that imports do, and find nothing.
    gc.set_threshold(50_000)
    # SIGTERM cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # So does a closed terminal, unless `nohup` has asked to go on. Windows has no such signal.
    if (hang_up := getattr(signal, "SIGHUP", None)) and signal.getsignal(hang_up) == signal.SIG_DFL:
        signal.signal(hang_up, _hang_up)
    sys.unraisablehook = _on_lost_error
    try:
        try:
            # It is imported here, so that Ctrl-C during the imports prints no traceback either.
            from xindaya.cli.commands import app

            app(prog_name="xindaya")
        finally:
            # Python's last collection, as it exits, would spend a third of a second on Numba's objects.
            gc.freeze()
            sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as error:
        if (outcome := exit_for(error)) is None:
            raise
        status, message = outcome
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
    log.handlers = [_StderrHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, but not amid Numba's calls to LLVM, where it could crash the process."""
    modules = (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))
    if not any(module.startswith("llvmlite.binding") for module in modules):
        raise KeyboardInterrupt
    _interrupt_soon()


def _hang_up(number: int, frame: FrameType | None) -> None:
    """Interrupt only once, since the terminal and the shell may each send the signal."""
    signal.signal(number, signal.SIG_IGN)
    _interrupt(number, frame)


def _interrupt_soon() -> None:
    again = threading.Timer(0.02, signal.raise_signal, [signal.SIGTERM])
    again.daemon = True
    with suppress(RuntimeError):
        again.start()


def _on_lost_error(lost: "sys.UnraisableHookArgs") -> None:
    """Handle an error from a destructor or a C callback, where Python cannot raise. Ctrl-C is sent again."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        _interrupt_soon()
    elif not (lost.exc_value and exit_for(lost.exc_value)):
        sys.__unraisablehook__(lost)


def _drop_unwritable_text() -> None:
    """Point a stream that cannot be flushed at the null device, or Python would report it again at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
