"""A long file on one core and on several, a run that is killed and resumed, and a large page's memory."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import XINDAYA, measure

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("text", type=Path, help="a long text file, with few repeats")
parser.add_argument("--from", dest="source", required=True)
parser.add_argument("--to", dest="target", required=True)
parser.add_argument("--model", action="append", required=True)
parser.add_argument("--cores", type=int, default=os.cpu_count())
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--paragraphs", type=int, default=0, help="also translate a page of this many")
arguments = parser.parse_args()


def command(model: str, input: Path, output: Path, threads: int) -> list[str]:
    languages = ["--from", arguments.source, "--to", arguments.target]
    files = ["-i", str(input), "-o", str(output), "--overwrite"]
    # Warnings go to standard error even with -q, and a terminal would take time to show them.
    quiet = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
    return [*quiet, *XINDAYA, "translate", "--model", model, *languages, *files, "--threads", str(threads)]


def resumed_seconds(whole: list[str], after: float) -> float:
    with subprocess.Popen(whole) as process:
        time.sleep(after)
        if process.poll() is not None:
            sys.exit("The run ended before it could be killed. Use a quiet machine.")
        process.kill()
    return measure(whole).wall_seconds


with tempfile.TemporaryDirectory() as name:
    folder, lines = Path(name), arguments.text.read_text("utf-8").splitlines()
    (folder / "short.txt").write_text("\n".join(lines[:20]), "utf-8")
    for model in arguments.model:
        # This fills the caches of kernels and tables.
        measure(command(model, folder / "short.txt", folder / "warm.txt", 1))
        one = command(model, arguments.text, folder / "one.txt", 1)
        several = command(model, arguments.text, folder / "several.txt", arguments.cores)
        rounds = [(measure(one), measure(several)) for _ in range(arguments.rounds)]
        slow, fast = (
            statistics.median(cost.wall_seconds for cost in side) for side in zip(*rounds, strict=True)
        )
        resumed = resumed_seconds(several, 0.75 * fast)
        is_same = (folder / "one.txt").read_bytes() == (folder / "several.txt").read_bytes()
        print(
            f"{Path(model).name}: {slow:.1f} s on one core, {fast:.1f} s on {arguments.cores}: "
            f"{slow / fast:.2f} times. Resumed in {resumed / fast:.2f} of a run. Same bytes: {is_same}."
        )
    if arguments.paragraphs:
        # Few different sentences, since the memory is the page's and not the engine's.
        page, texts = folder / "page.html", [line.replace("&", "").replace("<", "") for line in lines[:200]]
        page.write_text(
            "".join(f"<p>{texts[n % len(texts)]}</p>\n" for n in range(arguments.paragraphs)), "utf-8"
        )
        own = measure(command(arguments.model[0], page, folder / "page.out.html", 1))
        peer = measure(
            [sys.executable, "-c", "import lxml.html, sys; lxml.html.parse(sys.argv[1])", str(page)]
        )
        print(
            f"A page of {arguments.paragraphs:,} paragraphs and {page.stat().st_size / 1e6:.0f} MB: "
            f"{own.megabytes:.0f} MB, {own.megabytes / peer.megabytes:.1f} times lxml's parse."
        )
