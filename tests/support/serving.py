"""A real server process on a free loopback port."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager


class Server:
    """`log` is all that it has printed."""

    def __init__(self, process):
        self.process, self.url, self.log = process, None, ""
        self._is_ready = threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._is_ready.wait(120)

    def _read(self):
        for line in self.process.stdout:
            self.log += line
            if found := re.match(r"Serving on (http://\S+)\. ", line):
                self.url = found[1]
                self._is_ready.set()
        self._is_ready.set()

    def stop(self):
        """As Ctrl-C does. Gives the exit status."""
        self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self._reader.join()


@contextmanager
def serving(*arguments, home=None, **variables):
    """`xindaya serve` with these arguments. It fails the test if the server logs a failure."""
    environment = {**os.environ, **variables, **({"XINDAYA_HOME": str(home)} if home else {})}
    command = [sys.executable, "-m", "xindaya", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", env=environment
    ) as process:
        server = Server(process)
        try:
            assert server.url, server.log
            yield server
        finally:
            server.stop()
    assert "Traceback" not in server.log and "Failed with" not in server.log, server.log
