"""Runs the `xindaya` command as a user would."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "xindaya"]


def run(*arguments, stdin=b"", command=COMMAND, **options):
    """Run the command as a user would. No run may end in a traceback."""
    result = subprocess.run(
        [*command, *map(str, arguments)], input=stdin, capture_output=True, timeout=300, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result
