"""One file that both mock hubs publish, for the tests of downloads."""

import hashlib
import os
import random
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.mock_hub import COMMIT, MockHub, MockModelScope, both_hubs
from xindaya.core.manifest import FileRecord
from xindaya.models.download import DownloadError, download

REPOSITORY, ON_MODELSCOPE, NAME = "maker/model", "Maker-Lab/model", "model.gguf"
CONTENT = random.Random(0).randbytes(200_000)
PINNED = {NAME: FileRecord(len(CONTENT), hashlib.sha256(CONTENT).hexdigest())}


@dataclass
class Site:
    """Both hubs, the folder that they publish, and the folder that is downloaded into."""

    hub: MockHub
    modelscope: MockModelScope
    published: Path
    folder: Path

    def fetch(self, *, pinned=True, modelscope=None):
        """Download the file, and return its bytes."""
        options = {"pinned": PINNED, "modelscope": modelscope} if pinned else {}
        download(REPOSITORY, COMMIT if pinned else None, self.folder, [NAME], **options)
        return (self.folder / NAME).read_bytes()

    def fail(self, kind=DownloadError, **options):
        """Return the error of a download that must fail and leave no file."""
        with pytest.raises(kind) as caught:
            self.fetch(**options)
        assert caught.type is kind and "\n" not in str(caught.value) and not (self.folder / NAME).exists()
        return caught.value

    def partial(self):
        (path,) = self.folder.rglob("*.part")
        return path


@contextmanager
def published_site(tmp_path, monkeypatch):
    (published := tmp_path / "published").mkdir()
    (published / NAME).write_bytes(CONTENT)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with both_hubs(monkeypatch) as (hub, modelscope):
        hub.repositories[REPOSITORY] = modelscope.repositories[ON_MODELSCOPE] = published
        yield Site(hub, modelscope, published, tmp_path / "fetched")
