"""The workbench keeps what was typed, and says what is going on, in Chromium."""

import textwrap

import pytest

from tests.support.scripted import ScriptedEngine
from tests.support.workbench import (
    PHONE,
    expect,
    forgive,
    hold,
    offer,
    opened,
    press,
    serving_here,
    translate,
)

TYPED = "The tea is on the table."
REPLIES = {TYPED: ["茶在桌上。", "茶在桌子上。", "桌上有茶。"], "茶在桌上。": "Tea lies upon the desk."}


@pytest.fixture
def server(browser, tmp_path):
    both = ("en", "zh")
    engine = ScriptedEngine(lambda text, options: REPLIES.get(text, "别的话。"), both, both)
    with serving_here(tmp_path, offer(engine, "first"), offer(engine, "second")) as server:
        yield server


@pytest.fixture
def page(tab, server):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    translate(opened(tab, server), TYPED, "茶在桌上。")
    return tab


def only_english(server):
    """As t5-small, the server reads only English. The model shouts."""
    engine = ScriptedEngine(targets=("de", "fr", "ro"))
    server.offers[:] = [offer(engine, "english")]
    return engine


def test_clear_and_swap_are_undone_and_leave_detection_on(page):
    text = page.locator("#input")
    press(page, "Clear the text")
    page.keyboard.press("ControlOrMeta+z")
    expect(text).to_have_value(TYPED)
    expect(page.locator(".output")).to_have_text("茶在桌上。")
    for translation in ("Tea lies upon the desk.", "别的话。"):
        press(page, "Swap languages")
        expect(page.locator(".output")).to_have_text(translation)
        expect(page.locator("#source")).to_have_value("")
    for earlier in ("茶在桌上。", TYPED):
        page.keyboard.press("ControlOrMeta+z")
        expect(text).to_have_value(earlier)

    page.select_option("#source", "en")
    expect(page.locator(".output")).to_have_text("茶在桌上。")
    press(page, "Swap languages")
    press(page, "Clear the text")
    press(page, "Bring back my text")
    expect(text).to_have_value(TYPED)
    assert (page.input_value("#source"), page.input_value("#target")) == ("en", "zh")


def test_a_changed_key_is_asked_for_again(page, server):
    for key, text, translation in (("old", "Something else.", "别的话。"), ("new", TYPED, "茶在桌上。")):
        server.state.keys = (key,)
        page.fill("#input", text)
        if key == "new":
            expect(page.get_by_role("dialog")).to_contain_text("no longer accepts your key")
            press(page, "Cancel")
            press(page, "Try again")
        page.get_by_label("API key", exact=True).fill(key)
        press(page, "Continue")
        expect(page.locator(".output")).to_have_text(translation)
        expect(page.locator("#input")).to_have_value(text)
    forgive(page, "401")


def test_copy_waits_for_a_pending_translation(page):
    page.evaluate("navigator.clipboard.writeText('before')")
    expect(page.locator(".alternatives button")).to_have_count(2)
    held = hold(page, "**/api/translate")
    with page.expect_request("**/api/translate"):
        page.fill("#input", "Something else.")
        press(page, "Copy")
    expect(page.locator("#toast")).to_contain_text("when it arrives")
    assert page.evaluate("navigator.clipboard.readText()") == "before"
    held[0].continue_()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "别的话。"


def test_wrapped_paragraphs_are_joined_and_explained_whole(tab, server):
    only_english(server)
    paragraph = (
        "The committee met on a cold morning to talk about the price of tea, which had risen in every "
        "market of the country since the start of the year, and agreed to meet again in the spring."
    )
    opened(tab, server).fill("#input", f"{textwrap.fill(paragraph, 70)}\n\nThat is all.")
    expect(tab.locator(".output")).to_contain_text("THAT IS ALL.")
    assert tab.inner_text(".output") == f"{paragraph}\n\nThat is all.".upper()
    tab.locator(".output .word", has_text="SPRING").hover()
    expect(tab.locator("#mirror .lit")).to_have_text(["spring"])
    with tab.expect_request("**/api/explain") as sent:
        press(tab, "Explain")
    assert sent.value.post_data_json["text"].startswith(paragraph)


def test_one_word_is_read_as_the_only_source_and_another_language_is_named(tab, server):
    only_english(server)
    expect(opened(tab, server).locator("#target")).to_have_value("de")
    for word in ("apple", "science", "table"):
        translate(tab, word, word.upper())
    tab.fill("#input", "我的朋友昨天在图书馆看了一本书。")
    expect(tab.locator(".result").get_by_role("alert")).to_contain_text("It looks like Chinese")


def test_a_double_click_picks_an_alternative_and_escape_keeps_a_draft(page):
    page.locator(".alternatives button").first.dblclick(delay=50)
    expect(page.locator(".output")).to_have_text("茶在桌子上。")
    press(page, "Explain")
    page.get_by_label("Why not this?").fill("桌子上放着茶。")
    page.keyboard.press("Escape")
    expect(page.locator("#explanation")).to_be_hidden()
    press(page, "Explain")
    expect(page.get_by_label("Why not this?")).to_have_value("桌子上放着茶。")


def test_a_phone_shows_what_a_long_text_costs_and_a_toast_covers_no_button(page):
    page.set_viewport_size(PHONE)
    page.fill("#input", f"{TYPED} " * 41)
    expect(page.get_by_text("For alternatives, translate up to 1,000")).to_be_visible()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    press(page, "Copy")
    expect(page.locator("#toast")).to_have_text("Copied")
    toast, explain = (
        one.bounding_box() for one in (page.locator("#toast"), page.get_by_text("Explain").first)
    )
    assert toast["y"] + toast["height"] < explain["y"]
    page.fill("#input", f"{TYPED} " * 201)
    for top in (0, 2000):
        page.evaluate("top => scrollTo(0, top)", top)
        expect(page.get_by_role("alert").filter(has_text="too long")).to_be_in_viewport(ratio=1)


def test_a_hung_server_gets_a_message(page):
    page.clock.install()
    hold(page, "**/api/detect")
    with page.expect_request("**/api/detect"):
        page.fill("#input", "Something else.")
    page.clock.fast_forward(10_000)
    expect(page.locator("#alerts")).to_contain_text("The server is not answering")
    press(page, "Stop waiting")
    press(page, "Try again")
    expect(page.locator(".output")).to_have_text("别的话。")
    expect(page.locator("#alerts")).to_have_text("")


def test_a_model_that_is_gone_leaves_the_picker(page, server):
    page.select_option("#model", "second")
    expect(page.locator("[data-model=second] .alternatives button")).to_have_count(2)
    del server.offers[1]
    translate(page, "Something else.", "别的话。")
    expect(page.locator("#model option")).to_have_text(["first · Rule-based"])
    expect(page.locator("#toast")).to_contain_text("no longer has “second”")
    forgive(page, "400")
