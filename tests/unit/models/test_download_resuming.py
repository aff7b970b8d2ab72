"""A file arrives whole, whatever the line, the server or an earlier run has done."""

import contextvars
import errno
import gzip
import json
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.downloading import CONTENT, NAME, ON_MODELSCOPE, PINNED, REPOSITORY
from tests.support.mock_hub import COMMIT, MockHub, cut, hang, hang_up, portal, status
from xindaya.core.progress import TRACKER
from xindaya.core.threads import STOP, Stopped
from xindaya.models.download import DownloadError, cause_of, download, list_files, raise_recent_failure

MOST = 180_000


def cut_off(site, **options):
    """Leave most of the file, as a run does whose line has died."""
    site.hub.faults = [lambda handler: handler.serve()] * (options.get("pinned") is False) + [cut(MOST)]
    site.hub.fault = hang_up
    assert "kept" in str(site.fail(**options))
    site.hub.fault, site.hub.requests = None, []


@contextmanager
def tracked(advance):
    @contextmanager
    def tracker(task, total, unit):
        yield advance if task == REPOSITORY else lambda amount: None

    token = TRACKER.set(tracker)
    yield
    TRACKER.reset(token)


def test_a_pinned_file_takes_one_request_and_a_whole_one_none(site):
    site.hub.has_listing = False
    assert site.fetch() == site.fetch() == CONTENT
    assert [request.path for request in site.hub.requests] == [f"/{REPOSITORY}/resolve/{COMMIT}/{NAME}"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    cuts=st.lists(st.integers(0, 70_000), max_size=5),
    ranges=st.sampled_from([200, 206, None]),
    pinned=st.booleans(),
)
def test_any_cuts_give_the_same_file_and_a_full_bar(site, cuts, ranges, pinned):
    site.folder, amounts = Path(tempfile.mkdtemp(dir=site.published.parent)), []
    site.hub.has_ranges, site.hub.range_status = bool(ranges), ranges
    site.hub.faults = list(map(cut, [None] * (not pinned) + cuts))
    with tracked(amounts.append):
        assert site.fetch(pinned=pinned) == CONTENT
    assert sum(amounts) == len(CONTENT)


def test_a_line_is_retried_for_as_long_as_it_makes_progress(site):
    site.hub.fault = cut(10_000)
    assert site.fetch() == CONTENT
    assert site.hub.starts() == list(range(0, len(CONTENT), 10_000))


def test_a_stalled_file_is_asked_for_again(site, monkeypatch):
    monkeypatch.setattr("xindaya.models.download.connection.SECONDS_STALLED", 0.2)
    site.hub.faults = [cut(1000, then=hang)]
    assert site.fetch() == CONTENT and site.hub.starts()[:2] == [0, 1000]


@pytest.mark.parametrize(("pinned", "has_hashes"), [(True, True), (False, True), (False, False)])
def test_the_next_run_goes_on_from_the_cut(site, pinned, has_hashes):
    site.hub.has_hashes, amounts = has_hashes, []
    cut_off(site, pinned=pinned)
    raise_recent_failure()
    with tracked(amounts.append):
        assert site.fetch(pinned=pinned) == CONTENT
    assert site.hub.starts() == [MOST] and amounts[0] == MOST


@pytest.mark.parametrize("is_redirected", [False, True])
def test_modelscope_finishes_what_hugging_face_began(site, is_redirected):
    cut_off(site)
    site.hub.fault = hang_up
    with MockHub() as storage:
        storage.repositories = site.modelscope.repositories
        site.modelscope.storage = storage if is_redirected else None
        assert site.fetch(modelscope=ON_MODELSCOPE) == CONTENT
    assert (site.modelscope.starts(), storage.starts()) == ([MOST], [MOST] * is_redirected)


@pytest.mark.parametrize(
    ("damage", "starts"),
    [(lambda part: part[::-1], [MOST, 0]), (lambda part: part * 2, [0]), (lambda part: CONTENT, [])],
    ids=["altered", "too long", "finished"],
)
def test_a_partial_file_is_not_trusted(site, damage, starts):
    cut_off(site)
    site.partial().write_bytes(damage(CONTENT[:MOST]))
    assert site.fetch() == CONTENT and site.hub.starts() == starts


@pytest.mark.parametrize("has_hashes", [True, False])
@pytest.mark.parametrize("is_whole", [True, False])
def test_a_file_that_has_changed_is_not_joined_to_the_old_one(site, has_hashes, is_whole):
    site.hub.has_hashes = has_hashes
    site.fetch(pinned=False) if is_whole else cut_off(site, pinned=False)
    (site.published / NAME).write_bytes(CONTENT[::-1])
    site.hub.commit = "b" * 40
    assert site.fetch(pinned=False) == CONTENT[::-1]
    assert not list(site.folder.rglob("*.part"))


def test_a_finished_partial_file_of_unknown_size(site):
    site.hub.has_hashes = False
    cut_off(site, pinned=False)
    site.partial().write_bytes(CONTENT)
    assert site.fetch(pinned=False) == CONTENT


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (portal, "web page"),
        (status(200, {"Content-Type": "application/json"}, b'{"Success": false}'), "a message in place"),
        (status(200, body=b"another file"), "12 bytes, not 200,000"),
        (status(416, {"Content-Range": "bytes */12"}), "12 bytes, not 200,000"),
        (status(206, {"Content-Length": None}, CONTENT), "over 200,000"),
    ],
)
def test_a_reply_that_is_not_the_file_leaves_the_partial_one_alone(site, fault, said):
    cut_off(site)
    site.hub.fault = fault
    assert said in str(site.fail())
    assert site.partial().read_bytes() == CONTENT[:MOST]


def test_a_range_that_begins_too_late_is_not_appended(site):
    cut_off(site)
    site.hub.faults = [status(206, {"Content-Range": "bytes 199990-199999/200000"}, CONTENT[-10:])]
    assert site.fetch() == CONTENT


def test_a_server_that_compresses_unasked(site):
    site.hub.fault = status(200, {"Content-Encoding": "gzip"}, gzip.compress(CONTENT, 1))
    assert site.fetch() == CONTENT


def test_a_wrong_hash_is_thrown_away_and_the_next_hub_tried(site):
    site.hub.spoil = lambda name, content: content[::-1]
    error = site.fail()
    assert "SHA-256" in str(error) and cause_of(error) == "damaged" and not list(site.folder.rglob("*.part"))
    assert site.fetch(modelscope=ON_MODELSCOPE) == CONTENT and site.modelscope.starts() == [0]


@pytest.mark.parametrize("fault", [hang, cut(1000, then=hang), status(429, {"Retry-After": 300})])
def test_a_thread_is_stopped_in_any_wait(site, fault):
    stop, context = Event(), contextvars.copy_context()
    context.run(STOP.set, stop)
    site.hub.fault = fault if fault is not hang else lambda handler: (stop.set(), hang(handler))
    stop_on_bytes = tracked(lambda amount: amount and stop.set())
    stop_on_notice = mock.patch("xindaya.models.download.retries.log.warning", lambda *said: stop.set())
    with stop_on_notice, pytest.raises(Stopped):
        context.run(stop_on_bytes(site.fetch))
    raise_recent_failure()
    site.hub.fault = None
    assert site.fetch() == CONTENT


def with_free_bytes(free):
    return mock.patch("shutil.disk_usage", return_value=shutil.disk_usage(".")._replace(free=free))


def test_too_little_disk_is_found_before_any_request(site):
    with with_free_bytes(len(CONTENT) - 1):
        error = site.fail(modelscope=ON_MODELSCOPE)
    assert "XINDAYA_HOME" in str(error) and cause_of(error) == "disk"
    assert site.hub.requests == site.modelscope.requests == []


def test_only_the_rest_of_a_file_needs_room(site):
    cut_off(site)
    with with_free_bytes(len(CONTENT) - MOST):
        assert site.fetch() == CONTENT


def test_a_file_that_is_to_be_converted_needs_room_for_the_copy(site):
    with with_free_bytes(len(CONTENT) + 1), pytest.raises(DownloadError, match="too little disk space"):
        download(REPOSITORY, COMMIT, site.folder, pinned={"model.bin": PINNED[NAME]})


def test_a_size_that_only_the_reply_gives_is_checked_before_its_body(site):
    site.hub.has_hashes = False
    with with_free_bytes(10):
        assert cause_of(site.fail(pinned=False)) == "disk"
    assert not list(site.folder.rglob("*.part"))


def test_a_disk_that_fills_up_keeps_what_has_come(site):
    def fill(amount):
        if amount:
            raise OSError(errno.ENOSPC, "No space left on device")

    with tracked(fill):
        assert cause_of(site.fail()) == "disk"
    assert CONTENT.startswith(site.partial().read_bytes())


def test_a_listing_has_sizes_and_hashes_and_no_path_that_leaves_its_folder(site):
    assert list_files(REPOSITORY) == (COMMIT, {NAME: (PINNED[NAME].size, PINNED[NAME].sha256)})
    names = ["../up", "/root", "a\\b", "C:x", ".partial/commit", "q4/模型 #1.gguf"]
    site.hub.faults = [status(200, body=json.dumps({"siblings": [{"rfilename": n} for n in names]}).encode())]
    assert list(list_files(REPOSITORY).files) == names[-1:]


def test_a_file_in_a_folder_with_an_unusual_name(site):
    (site.published / "q4").mkdir()
    (site.published / "q4/模型 #1.gguf").write_bytes(b"GGUF")
    assert download(REPOSITORY, None, site.folder, ["q4/模型 #1.gguf", "absent"]) == COMMIT
    assert (site.folder / "q4/模型 #1.gguf").read_bytes() == b"GGUF"
