"""Tables that are kept between runs."""

import platformdirs
import py3langid
import pytest

from xindaya.core import disk_cache as module
from xindaya.core.disk_cache import cached_bytes, cached_table
from xindaya.text.detection import classifier


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *names, **options: tmp_path)
    return tmp_path / "tables"


def times_made():
    """In two runs."""
    calls = []

    def make():
        calls.append(None)
        return b"some data"

    assert bytes(cached_bytes(make)) == bytes(cached_bytes(make)) == b"some data"
    return len(calls)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: b"S" + data[1:]])
def test_a_damaged_copy_is_made_again(folder, damage):
    assert (times_made(), times_made()) == (1, 0)
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert times_made() == 1


def test_an_upgrade_replaces_the_copy(folder, monkeypatch):
    times_made()
    monkeypatch.setattr(module.sys, "version", "another")
    assert (times_made(), len(list(folder.iterdir()))) == (1, 1)


def test_it_works_with_nowhere_to_write(folder):
    folder.write_bytes(b"")
    assert times_made() == 2


def test_a_table_equals_its_dictionary(folder):
    def make():
        return {f"词{number}": [(number, "sense")] for number in range(20_000)}

    for table in (cached_table()(make)(), cached_table()(make)()):
        assert table == make() and len(table) == 20_000
        assert "\ud800" not in table and table.get("词") is None


def test_the_detector_ranks_as_its_library_does():
    for text in ("The weather is nice today.", "Das Wetter ist schön.", "Добар дан", ""):
        assert classifier().rank(text) == py3langid.rank(text)
