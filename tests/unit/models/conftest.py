import pytest

from tests.support.small_catalogue import publish_catalogue, small_world


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    return publish_catalogue(tmp_path_factory.mktemp("published"))


@pytest.fixture
def world(published, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with small_world(published, monkeypatch) as world:
        yield world
