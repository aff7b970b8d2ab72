import json
import math

import pytest

import xindaya

MARKUP = '</script><img src=x onerror="alert(1)">&amp;'
FIRST, SECOND = f"first {MARKUP}", f"second {MARKUP}{'x' * 80}"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    lines = range(10, 22)
    report = xindaya.evaluate_texts(
        {FIRST: [f"plain {n} {MARKUP}" for n in lines], SECOND: [f"fine {MARKUP}" for _ in lines]},
        [[f"fine {n} {MARKUP}" for n in lines]],
        target="en",
        originals=[f"很好 {n} {MARKUP}" for n in lines],
        source="zh",
        glossary={"很好": "<i>good</i>"},
    )
    report.save(path := tmp_path_factory.mktemp("report") / "report.html")
    return path.as_uri()


@pytest.fixture
def page(tab, address):
    tab.on(
        "dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else tab.errors.append(dialog)
    )
    tab.goto(address)
    return tab


def vote_for(page, word):
    page.locator("#voting").scroll_into_view_if_needed()
    page.keyboard.press("1" if page.locator(".text").first.inner_text().startswith(word) else "2")


def tally(page):
    return page.locator("#tally td").all_inner_texts()


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path()


def test_markup_stays_text_and_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert MARKUP in page.inner_text("#original")
    vote_for(page, "fine")
    page.click("#end")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert all(
        SECOND in page.inner_text(part) for part in ("#scores", "#differences", "#faithfulness", "#tally")
    )
    assert "Wanted: <i>good</i>" in page.inner_text("#faithfulness")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_vote_by_keyboard_is_blind_until_it_ends_and_survives_a_reload(page):
    page.keyboard.press("1")
    assert page.inner_text("#progress").startswith("Pair 1 of 12"), "no vote is cast out of view"
    for word in ["fine"] * 9 + ["plain"] * 2:
        vote_for(page, word)
    page.keyboard.press("u")
    page.reload()
    assert page.inner_text("#progress").startswith("Pair 11 of 12")
    page.focus("[data-choice=tie]")
    for key in ("Enter", "0", "1"):
        page.keyboard.press(key)
    assert "second" not in page.inner_text("#vote") + saved(page).read_text("utf-8")
    page.focus("#end")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "tally"
    page.reload()
    assert tally(page) == [SECOND, FIRST, "9", "1", "2", "better, p = 0.021"]


def test_votes_are_saved_and_loaded_again(page, tmp_path):
    vote_for(page, "plain")
    page.click("#end")
    before, file = tally(page), saved(page)
    record = json.loads(file.read_text("utf-8"))
    assert (record["votes"][0]["winner"], record["tally"][0]["lost"]) == (FIRST, 1)
    page.click("#clear")
    assert tally(page) == []
    page.set_input_files("#file", file)
    page.wait_for_selector("#tally td")
    for content, message in [
        ("<html>", "not a file of votes"),
        (json.dumps(record | {"ballot": "0"}), "another report"),
        (json.dumps(record | {"choices": ["up"]}), "damaged"),
    ]:
        (tmp_path / "votes.json").write_text(content)
        page.set_input_files("#file", tmp_path / "votes.json")
        page.wait_for_selector(f"#notice:has-text('{message}')")
    assert tally(page) == before


def test_the_sign_test_is_the_binomial_one(page):
    splits = [(0, 0), (5, 0), (3, 3), (2, 12), (115, 85), (200, 0)]
    exact = [
        min(1, 2 * sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1)) / 2 ** (won + lost))
        for won, lost in splits
    ]
    assert page.evaluate("splits => splits.map(one => signTest(...one))", splits) == pytest.approx(
        exact, abs=0, rel=1e-9
    )
