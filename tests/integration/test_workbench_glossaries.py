"""No edit of a glossary is lost in the workbench, in Chromium."""

import pytest

from tests.support.scripted import ScriptedEngine
from tests.support.workbench import (
    centre,
    downloaded,
    expect,
    forgive,
    go_to,
    hold,
    offer,
    opened,
    press,
    serving_here,
    upload,
)
from xindaya import load_glossary
from xindaya.server.glossaries import LanguagePair

PAIR = LanguagePair("en", "zh")
TERMS = {"tea": "茶", "cat": "猫", "dog": "狗"}


@pytest.fixture
def server(browser, tmp_path):
    with serving_here(tmp_path, offer(ScriptedEngine(targets=("zh",)), "scripted")) as server:
        yield server


def editing(tab, server, terms=None):
    """Opens the first glossary, which is made if there are `terms`."""
    if terms is not None:
        server.id = server.glossaries.create("Mine", {PAIR: terms}).header.id
    go_to(opened(tab, server), "Glossaries")
    expect_saved(tab)
    return tab


def stored(server):
    return server.glossaries.read(server.id).dictionaries[PAIR]


def change_elsewhere(server, terms):
    server.glossaries.change(server.id, None, lambda old: {PAIR: terms})


def expect_saved(page):
    expect(page.locator("#terms header").get_by_role("status")).to_have_text("Saved")


def add(page, term, translation):
    adding = page.locator("form.entry")
    adding.get_by_label("English term").fill(term)
    adding.get_by_label("In Chinese").fill(translation)
    page.keyboard.press("Enter")


def shown(page):
    return page.locator("li.entry").evaluate_all(
        "rows => rows.map(row => [row.children[0].value, row.children[1].value])"
    )


def row(page, term):
    return page.locator("li.entry").nth([one for one, _ in shown(page)].index(term))


def edit(page, term, label, text):
    row(page, term).get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def import_file(page, name, text):
    page.locator("#terms [type=file]").set_input_files(upload(name, text))


def is_guarded(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_one_tab_imports_while_another_adds(tab, server):
    first = editing(tab, server, {})
    second = editing(tab.context.new_page(), server)
    held = hold(second, "**/api/glossaries/*")
    with second.expect_request(lambda request: request.method == "PATCH") as sent:
        add(second, "tea", "茶")
    import_file(first, "many.csv", "en,zh\n" + "".join(f"word {number}x,词\n" for number in range(3000)))
    expect(first.locator(".import")).to_contain_text("3,000 terms added")
    held[0].continue_()
    for page in (first, second):
        expect(page.locator("#glossary-list")).to_contain_text("3,001 terms")
    assert len(stored(server)) == 3001 and stored(server)["tea"] == "茶"
    assert sent.value.post_data_json["changes"] == [{"old": None, "new": ["tea", "茶"]}]


def test_a_stale_edit_shows_its_conflict_and_undoes_nothing(tab, server):
    page = editing(tab, server, TERMS)
    change_elsewhere(server, {"tea": "茗", "cat": "喵"})
    row(page, "dog").get_by_label("In Chinese").fill("犬")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="deleted or renamed")).to_be_in_viewport()
    press(page, "Discard my change")
    assert shown(page) == [["cat", "喵"], ["tea", "茗"]]

    change_elsewhere(server, {"tea": "红茶", "cat": "喵"})
    edit(page, "tea", "English term", "black tea")
    expect(page.locator(".rows").get_by_role("alert")).to_contain_text("The glossary has tea → 红茶")
    assert stored(server) == {"tea": "红茶", "cat": "喵"}
    press(page, "Save my change")
    expect_saved(page)
    assert stored(server) == {"black tea": "红茶", "cat": "喵"}

    change_elsewhere(server, {"black tea": "红茶", "cat": "猫咪"})
    row(page, "cat").get_by_role("button", name="Delete the term").click()
    expect(page.locator(".rows").get_by_role("alert")).to_contain_text("cat → 猫咪")
    assert "cat" in stored(server)
    forgive(page, "409")


def test_changes_made_offline_stay_on_screen_until_they_are_saved(tab, server):
    page = editing(tab, server, {"tea": "茶"})
    assert not is_guarded(page)
    page.context.set_offline(True)
    for term, translation in (("cat", "猫"), ("dog", "狗"), ("sky", "天")):
        add(page, term, translation)
    edit(page, "tea", "In Chinese", "茗")
    page.locator("form.entry").get_by_label("English term").fill("half typed")
    go_to(page, "Text")
    expect(page.locator("#tab-glossaries")).to_have_attribute("title", "Not saved yet")
    for language in ("中文", "English"):
        press(page, language)
    go_to(page, "Glossaries")
    expect(page.locator(".rows").get_by_text("Not saved yet")).to_have_count(4)
    expect(page.locator("form.entry").get_by_label("English term")).to_have_value("half typed")
    assert shown(page) == [["sky", "天"], ["dog", "狗"], ["cat", "猫"], ["tea", "茗"]]
    page.locator("form.entry").get_by_label("English term").clear()
    assert is_guarded(page)
    page.context.set_offline(False)
    press(page, "Try again")
    expect_saved(page)
    assert stored(server) == {"tea": "茗", "cat": "猫", "dog": "狗", "sky": "天"}
    assert not is_guarded(page)
    forgive(page, "ERR_INTERNET_DISCONNECTED")


def test_a_change_whose_reply_is_lost_is_neither_doubled_nor_forgotten(tab, server):
    page = editing(tab, server, {"tea": "茶"})

    def lose_next_reply():
        page.route("**/api/glossaries/*", lambda route: (route.fetch(), route.abort()), times=1)

    lose_next_reply()
    add(page, "cat", "猫")
    press(page, "Try again")
    expect_saved(page)
    lose_next_reply()
    row(page, "tea").get_by_role("button", name="Delete the term").click()
    expect(page.locator(".problems")).to_contain_text("cannot be reached")
    press(page, "Undo")
    press(page, "Save my change")
    expect_saved(page)
    assert dict(shown(page)) == stored(server) == {"cat": "猫", "tea": "茶"}
    forgive(page, "Failed to load")


def test_a_double_click_deletes_one_term_which_undo_brings_back(tab, server):
    page = editing(tab, server, TERMS)
    cross = centre(row(page, "dog").get_by_role("button", name="Delete the term"))
    page.mouse.click(*cross)
    expect_saved(page)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator(".deleted")).to_have_text(["Deleted: dog → 狗Undo"])
    assert stored(server) == {"tea": "茶", "cat": "猫"}
    press(page, "Undo")
    expect_saved(page)
    assert stored(server) == TERMS


def test_an_export_imports_unchanged(tab, server, tmp_path):
    terms = {"safety first": "安全第一；预防为主", "TBD": "待定", "not applicable": "N/A"}
    terms |= {"do not translate": "不翻译", "Acme": None, "sum": "=1+1"}
    page = editing(tab, server, terms)
    name, text = downloaded(page, "Export")
    change_elsewhere(server, {})
    import_file(page, name, text)
    expect(page.locator(".import")).to_contain_text("6 terms added")
    (tmp_path / name).write_text(text, "utf-8")
    assert stored(server) == terms == dict(load_glossary(tmp_path / name, source="en", target="zh"))


def test_nothing_replaces_a_translation_unasked_and_an_import_lists_what_it_did(tab, server):
    page = editing(tab, server, TERMS)
    import_file(page, "new.csv", "en,zh\ntea,\ncat,喵\ndog,犬\nsky,天；天空\nsea,TBD\n")
    lines = ["cat → 猫 (in the file: 喵)", "dog → 狗", "tea → 茶", "line 5sky → 天；天空", "line 6sea → TBD"]
    expect(page.locator(".import li")).to_contain_text(lines)
    assert stored(server) == TERMS | {"sky": "天"}
    press(page, "Replace all")
    expect(page.locator(".import")).to_contain_text("Replaced: 2 translations")
    assert stored(server) == {"tea": "茶", "cat": "喵", "dog": "犬", "sky": "天"}
    press(page, "Undo all")
    expect(page.locator(".import")).to_contain_text("Not replaced: 2 terms")
    press(page, "Dismiss")

    add(page, "tea", "茗")
    expect(page.locator(".rows").get_by_role("alert")).to_contain_text("It has tea → 茶")
    edit(page, "cat", "In Chinese", " ")
    expect(page.locator(".rows").get_by_role("alert").last).to_contain_text("Give both")
    assert stored(server) == TERMS | {"sky": "天"}
    page.get_by_role("button", name="Discard my change").last.click()
    press(page, "Replace")
    expect_saved(page)
    assert dict(shown(page)) == stored(server) == TERMS | {"tea": "茗", "sky": "天"}
    assert len(shown(page)) == 4


def test_errors_are_in_view_and_outlast_the_next_success(tab, server):
    page = editing(tab, server, {f"word {number}x": "词" for number in range(60)})
    edit(page, "word 0x", "English term", "word 1x ")
    expect_saved(page)
    page.route("**/api/glossaries/*", lambda route: route.abort(), times=1)
    edit(page, "word 2x", "In Chinese", "字")
    expect(page.locator(".problems").get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") > 1000
    files = [upload("long.csv", f"en,zh\n{'word ' * 200},词\n"), upload("good.csv", "en,zh\ntea,茶\n")]
    page.locator("#terms [type=file]").set_input_files(files)
    expect(page.locator(".import").first).to_contain_text("1 term added")
    error = page.locator(".import").get_by_role("alert")
    expect(error).to_be_in_viewport()
    assert "long.csv, line 2" in error.inner_text() and "--" not in error.inner_text()
    forgive(page, "Failed to load")


def test_a_glossary_is_renamed_and_another_tabs_picker_follows(tab, server):
    first = opened(tab, server)
    second = opened(tab.context.new_page(), server)
    go_to(second, "Glossaries")
    press(second, "Create a glossary")
    second.get_by_label("Name").fill("Drinks")
    press(second, "Create")
    expect(first.locator("#glossary option")).to_have_text(["None", "Drinks"])
    press(second, "Rename the glossary")
    second.get_by_label("Name", exact=True).fill("Teas")
    press(second, "Rename")
    expect(second.locator("#terms h2")).to_have_text("Teas")
    expect(first.locator("#glossary option")).to_have_text(["None", "Teas"])
    server.glossaries.create("From a program", {PAIR: {}})
    first.hover("#glossary")
    expect(first.locator("#glossary option")).to_have_count(3)


def test_a_changed_key_and_a_deleted_glossary_cost_no_change(tab, server):
    page = editing(tab, server, {"tea": "茶"})
    server.state.keys = ("sesame",)
    add(page, "cat", "猫")
    page.get_by_label("API key", exact=True).fill("sesame")
    press(page, "Continue")
    expect_saved(page)
    server.glossaries.delete(server.id)
    add(page, "dog", "狗")
    press(page, "Create it again")
    expect_saved(page)
    server.id = server.glossaries.headers()[0].id
    assert stored(server) == TERMS
    expect(page.locator("#glossary-list li")).to_have_text(["MineEnglish → Chinese · 3 terms"])
    forgive(page, "status of 40")
