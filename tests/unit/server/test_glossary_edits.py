"""No caller's change to a stored glossary undoes another's."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from tests.support.paths import FIXTURES
from tests.support.scripted import ScriptedEngine
from xindaya.server.app import create_app
from xindaya.server.glossaries import Change, ConflictError, GlossaryStore, apply_changes
from xindaya.server.registry import ModelRegistry, ServedModel
from xindaya.server.service import Service

PAIR = {"from": "en", "to": "zh"}


@pytest.fixture
def start(home):
    """Each call starts another server on the same folder."""
    engine = ScriptedEngine()
    offers = ModelRegistry([ServedModel(engine.info, "rules", lambda: engine)])
    with ExitStack() as stack:
        yield lambda: stack.enter_context(
            TestClient(create_app(Service(offers, GlossaryStore(home / "glossaries"))), "http://127.0.0.1")
        )


def create(client, terms):
    made = client.post("/api/glossaries", json={"name": "Mine", **PAIR, "terms": terms}).json()
    return f"/api/glossaries/{made['id']}", made


def change(client, path, *changes, **fields):
    return client.patch(path, json={"changes": [{"old": old, "new": new} for old, new in changes], **fields})


def test_a_stale_change_is_refused_whole_and_another_terms_is_not(start):
    client = start()
    path, made = create(client, {"tea": "茶", "cat": "猫"})
    first = change(client, path, (["tea", "茶"], [" tea ", "茗"]), revision=made["revision"]).json()
    assert "terms" not in first and first["changes"] == [{"old": ["tea", "茶"], "new": ["tea", "茗"]}]
    for stale in ((["tea", "茶"], ["green tea", "茶"]), (["tea", "茶"], None), (None, ["tea", "茶"])):
        refused = change(client, path, (None, ["dog", "狗"]), stale, revision=made["revision"])
        assert (refused.status_code, refused.json()["conflicts"]) == (409, ["tea"])
        assert refused.json()["terms"] == {"tea": "茗", "cat": "猫"}
    merged = change(client, path, (["cat", "猫"], None), revision=made["revision"], name="Ours").json()
    assert (merged["name"], merged["terms"]) == ("Ours", {"tea": "茗"})
    assert client.put(path, json={**PAIR, "terms": {}, "revision": first["revision"]}).status_code == 409
    assert client.put(path, json={**PAIR, "terms": {}, "revision": merged["revision"]}).json()["count"] == 0


def test_callers_of_every_protocol_and_of_two_servers_lose_nothing(start):
    clients = [start(), start()]
    path, made = create(clients[0], {})
    table = "en,zh\n" + "".join(f"term {number}x,词\n" for number in range(3000))

    def add(number):
        client, term = clients[number % 2], f"added {number}"
        if number == 5:
            return client.post(f"{path}/import", files={"file": ("many.csv", table.encode())})
        if number % 4 < 2:
            return change(client, path, (None, [term, "加"]), revision=made["revision"])
        entries = {"source_lang": "en", "target_lang": "zh", "entries": f"{term}\t加"}
        return client.patch(f"/v3/glossaries/{made['id']}", json={"dictionaries": [entries]})

    with ThreadPoolExecutor(8) as pool:
        assert {reply.status_code for reply in pool.map(add, range(16))} == {200}
    assert clients[0].get(path).json()["count"] == 3015


def test_an_import_adds_but_never_replaces_and_an_export_imports_unchanged(start):
    client = start()
    path, _ = create(client, {"tea": "茶", "cat": "猫", "dog": "狗", "dash": "—"})
    table = "en,zh\ntea,\ncat,喵\ndog,狗\nsky,天；天空\n"
    told = client.post(f"{path}/import", files={"file": ("new.csv", table.encode("gb18030"))}).json()
    assert told["terms"] == {"tea": "茶", "cat": "猫", "dog": "狗", "dash": "—", "sky": "天"}
    assert (told["added"], told["unchanged"]) == (1, 1)
    assert told["differing"] == [
        {"term": "tea", "translation": None, "blank": True},
        {"term": "cat", "translation": "喵", "blank": False},
    ]
    assert told["notes"] == [{"kind": "split", "sheet": None, "line": 5, "term": "sky", "text": "天；天空"}]
    other, _ = create(client, {})
    again = client.post(f"{other}/import", files={"file": ("a.csv", client.get(f"{path}/export").content)})
    assert (again.json()["terms"], again.json()["notes"]) == (told["terms"], [])


def test_a_change_to_a_glossary_of_version_1_keeps_its_other_terms_and_pairs(start, home):
    (file,) = shutil.copytree(FIXTURES / "glossaries-v1", home / "glossaries").iterdir()
    client, path = start(), f"/api/glossaries/{file.stem}"
    assert change(client, path, (None, ["cat", "Katze"])).status_code == 200
    assert change(client, path, (None, ["猫", "cat"]), **{"from": "zh", "to": "en"}).status_code == 200
    assert change(client, path, (None, ["cat", "猫"]), **PAIR).status_code == 400
    assert client.get(path).json()["terms"] == {"tea": "Tee", "Xindaya": None, "cat": "Katze"}
    assert client.get(f"{path}?from=zh&to=en").json()["terms"] == {"乌龙茶": "oolong", "猫": "cat"}


terms = st.tuples(st.sampled_from("abc"), st.sampled_from(["x", "y", None]))


@given(st.lists(terms).map(dict), st.none() | terms, st.none() | terms)
def test_a_change_removes_only_the_entry_that_it_names_and_may_be_sent_twice(stored, old, new):
    with suppress(ConflictError):
        changed = apply_changes(stored, [Change(old, new)])
        assert stored.items() - changed.items() <= {old}
        assert changed.items() - stored.items() <= {new}
        assert new is None or new in changed.items()
        assert old in (None, new) or old not in changed.items()
        assert apply_changes(changed, [Change(old, new)]) == changed


def test_a_po_file_is_imported_and_its_skipped_entries_are_told(start):
    client = start()
    path, _ = create(client, {})
    po = 'msgid ""\nmsgstr "Language: zh_CN\\n"\n\nmsgid "tea"\nmsgstr "茶"\n\nmsgid "cat"\nmsgstr ""\n'
    told = client.post(f"{path}/import", files={"file": ("terms.po", po.encode())}).json()
    assert told["terms"] == {"tea": "茶"}
    assert "untranslated" in told["notices"][0] and "terms.po" in told["notices"][0]
