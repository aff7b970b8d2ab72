"""The CPU time and memory of a whole process that downloads and verifies a file, against huggingface_hub.

The hub is a mock on loopback. Run it from the repository's root, with the test extra installed.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import measure

SERVER = """
import pathlib, sys
from tests.support.mock_hub import MockHub
with MockHub() as hub:
    hub.repositories["maker/model"] = pathlib.Path(sys.argv[1])
    print(hub.url, flush=True)
    sys.stdin.read()
"""
CLIENTS = {
    "xindaya": """
import pathlib, sys
from xindaya.models.download import download
download("maker/model", None, pathlib.Path(sys.argv[1]), ["model.gguf"])
""",
    "huggingface_hub": """
import hashlib, sys
from huggingface_hub import hf_hub_download
with open(hf_hub_download("maker/model", "model.gguf", local_dir=sys.argv[1]), "rb") as stream:
    hashlib.file_digest(stream, "sha256")
""",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--megabytes", type=int, default=300)
megabytes = parser.parse_args().megabytes

with tempfile.TemporaryDirectory() as published, tempfile.TemporaryDirectory() as fetched:
    with Path(published, "model.gguf").open("wb") as stream:
        stream.writelines([random.Random(0).randbytes(1_000_000)] * megabytes)
    # A process of its own, since a child's peak memory begins at its parent's.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SERVER, published], text=True, **pipes) as server:
        os.environ.update(HF_ENDPOINT=server.stdout.readline().strip(), XINDAYA_HOME=fetched)
        os.environ.update(HF_HOME=fetched, HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
        costs = {
            name: measure([sys.executable, "-c", code, f"{fetched}/{name}"]) for name, code in CLIENTS.items()
        }
for name, cost in costs.items():
    print(f"{name:16} {cost.cpu_seconds:5.2f} CPU s {cost.megabytes:5.0f} MB")
ours, peer = costs.values()
print(f"{'ratio':16} {ours.cpu_seconds / peer.cpu_seconds:5.2f}       {ours.megabytes / peer.megabytes:5.2f}")
