"""A service that installs the small catalogue's models, as `xindaya serve` with no options does."""

from contextlib import closing

import pytest

from tests.support.mock_hub import cut, hang
from tests.support.small_catalogue import publish_catalogue, small_world
from xindaya.engines.neural.settings import Hardware
from xindaya.server.glossaries import GlossaryStore
from xindaya.server.installs import Installs
from xindaya.server.offers import open_registry
from xindaya.server.service import Service

STALLED_AT = 100_000


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return publish_catalogue(tmp_path_factory.mktemp("catalogue"))


@pytest.fixture
def world(published, monkeypatch):
    with small_world(published, monkeypatch) as world:
        yield world


@pytest.fixture
def service(world, home):
    models = open_registry([], Hardware(threads=1), is_managed=True)
    with closing(models), closing(Installs(is_local_only=True)) as installs:
        yield Service(models, GlossaryStore(home / "glossaries"), installs=installs)


def stall(world):
    """Make the next download stop partway, with its connection open."""
    world.hugging_face.faults.append(cut(STALLED_AT, then=hang))
