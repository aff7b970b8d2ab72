"""The real catalogue with tiny files on mock hubs, and scripted engines in place of the models' weights."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tests.support.mock_hub import MockHub, both_hubs
from tests.support.paths import TINY_MODEL
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya.core.engine import EngineInfo
from xindaya.core.manifest import FileRecord, Manifest
from xindaya.core.types import Translation
from xindaya.engines.llm.gguf.header import read_header
from xindaya.models import catalogue
from xindaya.models.probes import probes

HY, INDEX = "hy-mt3-1.8b", "index-translate-2b"
_SENTENCE_MODELS = ("quickmt-zh-en", "quickmt-en-zh", "opus-mt-zh-en", "m2m100-418m")
_LANGUAGES = ("zh", "en", "de", "ja")


class KnowsTheProbes:
    """An engine that gives the references, unless it is broken. Any other text becomes its name."""

    def __init__(self, name, sources, targets, is_broken=False):
        self.info = EngineInfo(name=name, sources=tuple(sources), targets=tuple(targets))
        self._is_broken = is_broken

    def translate(self, segments, options):
        sides = ([one.text for one in probes().get(tag, ())] for tag in (options.source, options.target))
        known = {} if self._is_broken else dict(zip(*sides, strict=False))
        return [Translation(known.get(segment.text, self.info.name)) for segment in segments]

    score = None


@dataclass
class World:
    hugging_face: MockHub
    modelscope: MockHub
    files: dict
    """The file of each GGUF model of the catalogue, by its name."""
    broken: set = field(default_factory=set)
    """The names of the models that cannot translate."""
    opened: list = field(default_factory=list)
    gigabytes: float = 16

    def withdraw(self, name):
        entry = catalogue.find_entry(name)
        self.hugging_face.repositories.pop(entry.repository)
        self.modelscope.repositories.pop(entry.modelscope, None)


def publish_catalogue(root):
    """Write a repository for each of the entries that the tests fetch, and return the catalogue for them."""
    entries = []
    for seed, entry in enumerate(catalogue.entries()):
        folder = root / entry.name
        if entry.gguf:
            folder.mkdir()
            record = FileRecord.of(write_tiny_gguf(folder / entry.gguf.file, seed=100 + seed))
            entry = replace(entry, gguf=replace(entry.gguf, size=record.size, sha256=record.sha256))
        elif entry.name in _SENTENCE_MODELS:
            manifest = Manifest.read(shutil.copytree(TINY_MODEL, folder))
            settings = {**manifest.settings, "family": "m2m100"}
            replace(manifest, sources=entry.sources, targets=entry.targets, settings=settings).write(folder)
        entries.append(entry)
    return root, tuple(entries)


@contextmanager
def small_world(published, monkeypatch):
    """Give the World in which this process fetches and runs the models of `publish_catalogue`."""
    root, entries = published

    def open_gguf(path, *, name, sources=(), targets=(), **options):
        read_header(path)
        world.opened.append(name)
        return KnowsTheProbes(name, sources or _LANGUAGES, targets or _LANGUAGES, name in world.broken)

    def open_ctranslate2(folder, manifest, hardware):
        return KnowsTheProbes(
            manifest.name, manifest.sources, manifest.targets, manifest.name in world.broken
        )

    # Conversion takes the real engine as it is imported, and must not keep this one for later tests.
    import xindaya.models.convert.folder  # noqa: F401

    monkeypatch.setattr(catalogue, "entries", lambda: entries)
    monkeypatch.setattr("xindaya.engines.llm.gguf.backend.open_gguf", open_gguf)
    monkeypatch.setattr("xindaya.engines.neural.ctranslate2_engine.CTranslate2Engine", open_ctranslate2)
    monkeypatch.setattr("xindaya.engines.llm.gguf.memory.total_memory", lambda: int(world.gigabytes * 1e9))
    with both_hubs(monkeypatch) as hubs:
        world = World(*hubs, {one.name: root / one.name / one.gguf.file for one in entries if one.gguf})
        for entry in entries:
            if (root / entry.name).exists():
                world.hugging_face.repositories[entry.repository] = root / entry.name
            if entry.modelscope:
                world.modelscope.repositories[entry.modelscope] = root / entry.name
        yield world
