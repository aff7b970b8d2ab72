"""The workbench in Chromium, against a real server process."""

import csv
import io
import json
import re
import tarfile
from importlib import resources

import pytest

from tests.support.paths import FIXTURES
from tests.support.serving import serving
from tests.support.workbench import (
    centre,
    downloaded,
    expect,
    forgive,
    go_to,
    opened,
    press,
    translate,
    upload,
)

CHINESE, ENGLISH = "我喜欢茶。", "I like tea."
GERMAN = "den Hund gesehen"
MARKUP = "<img src=x onerror=alert(1)>"
# The first statistical translation may have to compile the decoder.
PATIENCE = 120_000


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    for name in ("statistical", "neural", "hinted"):
        with tarfile.open(FIXTURES / f"{name}-v1.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    manifest = folder / "word" / "xindaya.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"name": MARKUP}))
    models = ["rules", *(folder / name for name in ("hinted", "transformer", "phrase", "word"))]
    expect.set_options(timeout=PATIENCE)
    with serving(*(f"--model={model}" for model in models), home=folder / "home") as server:
        yield server


@pytest.fixture
def page(tab, server):
    yield opened(tab, server)
    for glossary in tab.request.get(f"{server.url}/api/glossaries").json()["glossaries"]:
        tab.request.delete(f"{server.url}/api/glossaries/{glossary['id']}")


def expect_lit(page, source, target):
    expect(page.locator("#mirror .lit")).to_have_text([source])
    expect(page.locator(".output .lit")).to_have_text([target])


def answer_with(page, **translation):
    """For what no tiny model can be made to say."""
    whole = {"links": [], "warnings": [], "alternatives": []}
    translation["alternatives"] = [whole | one for one in translation.get("alternatives", [])]
    page.route("**/api/translate", lambda route: route.fulfill(json=whole | translation))


def texts_sent(page):
    sent = []
    page.on("request", lambda one: "/api/translate" in one.url and sent.append(one.post_data_json["text"]))
    return sent


def test_typing_translates_once_it_pauses_and_leaves_no_trace(page, server):
    page.clock.install()
    page.clock.pause_at(4_000_000_000)
    sent, addresses = texts_sent(page), []
    page.on("request", lambda request: addresses.append(request.url))
    page.locator("#input").press_sequentially(CHINESE)
    page.clock.run_for(1000)
    expect(page.locator(".output")).to_have_text(ENGLISH)
    assert set(sent) == {CHINESE}
    assert all(re.fullmatch(rf"{server.url}/[a-z/]+", address) for address in addresses)
    assert page.url == f"{server.url}/"
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    page.clock.resume()
    press(page, "Clear the text")
    expect(page.locator(".output")).to_be_empty()
    press(page, "Try an example")
    expect(page.locator(".output")).to_contain_text("library")


def test_an_input_method_is_left_to_finish(page):
    page.clock.install()
    sent, keyboard = texts_sent(page), page.context.new_cdp_session(page)
    page.select_option("#source", "zh")
    keyboard.send("Input.imeSetComposition", {"text": "cha", "selectionStart": 3, "selectionEnd": 3})
    page.clock.run_for(5000)
    keyboard.send("Input.insertText", {"text": "茶"})
    expect(page.locator(".output")).to_have_text("Tea")
    assert set(sent) == {"茶"}


def test_a_late_reply_is_dropped(page):
    held = []
    page.route("**/api/translate", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/translate"):
        page.fill("#input", "我喜欢狗。")
    expect(page.locator(".result")).to_have_attribute("aria-busy", "true")
    translate(page, CHINESE, ENGLISH)
    held[0].fulfill(json={"text": "Late.", "links": [], "warnings": [], "alternatives": []})
    go_to(page, "Compare")
    expect(page.locator(".rules .output")).to_have_text(ENGLISH)


def test_pickers_offer_only_what_the_server_has(page):
    sources = ["Detect language", "Chinese", "English", "German", "Traditional Chinese"]
    expect(page.locator("#source option")).to_have_text(sources)
    translate(page, CHINESE, ENGLISH)
    expect(page.locator("#source :checked")).to_have_text("Chinese (detected)")
    expect(page.locator("#model option")).to_have_text(["rules · Rule-based", "hinted · Neural"])
    press(page, "Swap languages")
    expect(page.locator(".output")).to_have_text(CHINESE)
    expect(page.locator("#input")).to_have_value(ENGLISH)
    expect(page.locator("#source :checked")).to_have_text("English (detected)")
    page.select_option("#target", "zh-Hant")
    expect(page.locator(".output")).to_have_text("我喜歡茶。")
    expect(page.locator(".output")).to_have_attribute("lang", "zh-Hant")
    page.select_option("#source", "de")
    expect(page.locator("#target option")).to_have_text(["English"])
    expect(page.locator("#swap")).to_be_disabled()


def test_a_swap_before_the_reply_loses_no_text(page):
    translate(page, CHINESE, ENGLISH)
    page.evaluate("swap.click(), swap.click()")
    assert page.input_value("#input") == CHINESE
    page.evaluate("input.value += '他喝水。', input.dispatchEvent(new Event('input')), swap.click()")
    assert page.input_value("#input") == f"{CHINESE}他喝水。"


def test_detection_turns_the_pair_round_or_says_that_it_has_no_model(page):
    translate(page, ENGLISH, CHINESE)
    page.select_option("#target", "zh-Hant")
    translate(page, CHINESE, ENGLISH)
    translate(page, ENGLISH, "我喜歡茶。")
    translate(page, "42", "42")
    page.fill("#input", "Это совсем другой язык, которого здесь никто не знает.")
    expect(page.locator(".result").get_by_role("alert")).to_contain_text("No model here reads this language")


def test_pointing_shows_counterparts_in_code_points(page):
    translate(page, f"😀𠮷\n{CHINESE}", re.compile(ENGLISH))
    page.mouse.move(*centre(page.locator("#mirror .word", has_text="茶")))
    expect_lit(page, "茶", "tea")
    page.locator(".output .word", has_text="like").hover()
    expect_lit(page, "喜欢", "like")
    expect(page.locator(".readout")).to_contain_text("喜欢 → like")
    page.mouse.move(0, 0)
    expect(page.locator(".lit")).to_have_count(0)
    for _ in "茶。":
        page.keyboard.press("ArrowLeft")
    expect_lit(page, "茶", "tea")


def test_the_keyboard_alone_will_do(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    translate(page, "他借了书。", re.compile("lent|borrowed"))
    first, alternative = page.inner_text(".output"), page.locator(".alternatives button").first
    second = alternative.inner_text()
    for key in ("Tab", "Tab", "ArrowRight"):
        page.keyboard.press(key)
    expect_lit(page, "他", "He")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text("also weighed")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".output")).to_have_text(second)
    expect(page.locator(".output")).to_be_focused()
    expect(alternative).to_have_text(f"{first}First choice")
    page.get_by_role("button", name="Copy").press("Enter")
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == second != first
    page.get_by_role("tab", name="Text").press("ArrowLeft")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Models")
    expect(page.get_by_role("tabpanel", name="Models")).to_be_visible()


def test_doubts_warnings_and_the_memory_show_in_place(page):
    translate(page, "I like zorblat.", re.compile("zorblat"))
    expect(page.locator(".output .unknown")).to_have_text("zorblat")
    tokens = [([0, 4], -0.1), ([5, 8], -3.0), ([8, 10], -0.1), ([10, 11], -9.0)]
    step = {"kind": "token", "source": [0, 0], "label": "", "runners_up": [], "children": []}
    answer_with(
        page,
        text="Four pears.",
        links=[{"source": [0, 1], "target": [0, 4]}, {"source": [2, 4], "target": [5, 10]}],
        steps=[step | {"target": span, "scores": {"log_probability": score}} for span, score in tokens],
        warnings=[{"kind": "number", "message": MARKUP, "source": [0, 1]}],
        alternatives=[{"text": "Three apples.", "matches": [{"percent": 87, "past_source": MARKUP}]}],
    )
    translate(page, "三个苹果。", "Four pears.")
    expect(page.locator(".output .unlikely")).to_have_text(["pears"])
    page.hover(".output .unlikely")
    expect(page.locator(".readout")).to_contain_text("probability 5%")
    expect(page.locator("#mirror .warned")).to_have_text("三")
    page.get_by_role("button", name=f"Check a number. {MARKUP}").focus()
    expect_lit(page, "三", "Four")
    press(page, "Three apples. Memory 87%")
    expect(page.locator(".result footer")).to_contain_text("Memory 87%")


def test_models_stand_side_by_side_and_open_up(page):
    go_to(page, "Compare")
    page.fill("#input", CHINESE)
    expect(page.locator(".result h2")).to_have_text(["Rule-based", "Neural"])
    page.select_option("#source", "de")
    page.fill("#input", "ich trinke Tee")
    expect(page.locator(".result h2")).to_have_text(["Statistical", "Neural"])
    page.get_by_role("checkbox", name=MARKUP).check()
    expect(page.locator(".result header .aside")).to_have_text(["phrase", MARKUP, "transformer"])
    expect(page.locator(".statistical .output")).to_contain_text(["tea", "tea"])
    expect(page.locator(".neural .output")).not_to_be_empty()
    page.locator(".output .word", has_text="tea").first.hover()
    expect(page.locator(".statistical .lit")).to_have_text(["tea", "tea"])
    assert len({pane.bounding_box()["y"] for pane in page.locator(".result").all()}) == 1

    page.fill("#input", GERMAN)
    expect(page.locator(".neural .output")).to_have_text("seen the dog")
    press(page, "Dark theme")
    explain = page.get_by_role("button", name="Explain").last
    explain.click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).to_contain_text(GERMAN)
    assert frame.locator("body").evaluate("() => origin") == "null"
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    expect(frame.locator("body")).to_have_css("background-color", paper)
    page.get_by_label("Why not this?").fill("found the dog")
    page.keyboard.press("Enter")
    expect(frame.locator("body")).to_contain_text("found the dog")
    assert "found the dog" in downloaded(page, "Save as a page")[1]
    page.keyboard.press("Escape")
    expect(explain).to_be_focused()
    explain.click()
    frame.locator("h1").click()
    page.keyboard.press("Escape")
    expect(page.locator("#explanation")).to_be_hidden()


def test_a_long_text_is_explained_a_sentence_at_a_time(page):
    translate(page, f"{CHINESE * 140}\n他喝水。{MARKUP}", re.compile(re.escape(MARKUP)))
    assert page.evaluate("input => input.scrollHeight == input.clientHeight", page.query_selector("#input"))
    press(page, "Explain")
    page.get_by_label("Sentence to explain").select_option("他喝水。")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("He drinks water.")
    expect(page.locator("main img")).to_have_count(0)


def test_too_long_busy_and_unreachable_are_told_apart(page):
    alert = page.locator(".result").get_by_role("alert")
    page.fill("#input", "😀" * 5001)
    expect(alert).to_contain_text("too long")
    expect(page.locator("#count")).to_have_text("5,001 / 5,000")
    busy = {"status": 429, "headers": {"Retry-After": "0"}, "json": {"error": "Busy."}}
    page.route("**/api/translate", lambda route: route.fulfill(**busy), times=3)
    page.fill("#input", CHINESE)
    expect(alert).to_contain_text("The server is busy")
    forgive(page, "429")
    page.route("**/api/translate", lambda route: route.abort(), times=1)
    press(page, "Try again")
    expect(alert).to_contain_text("cannot be reached")
    press(page, "Try again")
    expect(page.locator(".output")).to_have_text(ENGLISH)
    page.route("**/api/models", lambda route: route.abort(), times=1)
    page.reload()
    press(page, "Try again")
    expect(page.locator("#input")).to_be_focused()
    forgive(page, "ERR_FAILED")


def new_glossary(page, name, terms):
    go_to(page, "Glossaries")
    press(page, "Create a glossary")
    page.get_by_label("Name").fill(name)
    press(page, "Create")
    adding = page.locator("form.entry")
    for term, translation in terms.items():
        adding.get_by_label("Chinese term").fill(term)
        if translation:
            adding.get_by_label("In English").fill(translation)
        adding.get_by_label("Do not translate").set_checked(not translation)
        press(page, "Add")
    expect(page.locator("li.entry")).to_have_count(len(terms))


def test_a_glossary_is_edited_stored_and_applied(page):
    translate(page, "我喜欢茶和狗。", re.compile("tea"))
    new_glossary(page, MARKUP, {"水": "aqua", "__proto__": MARKUP, "狗": None, "茶": "chai"})
    page.get_by_label("Search").fill("CHAI")
    row = page.locator("li.entry")
    row.get_by_label("In English").fill("oolong")
    row.get_by_label("Chinese term").fill("狗")
    page.keyboard.press("Enter")
    expect(page.locator("#terms").get_by_role("alert")).to_contain_text("already has this term")
    press(page, "Discard my change")
    page.get_by_label("Search").fill("水")
    press(page, "Delete the term")
    expect(page.locator("#glossary-list")).to_have_text(f"{MARKUP}Chinese → English · 3 terms")
    go_to(page, "Text")
    expect(page.locator(".output .term")).to_have_text(["oolong", "狗"])
    page.select_option("#glossary", label="None")
    expect(page.locator(".output")).to_contain_text("tea")

    page.reload()
    go_to(page, "Glossaries")
    rows = csv.reader(io.StringIO(downloaded(page, "Export")[1]))
    assert dict(rows) == {"zh": "en", "__proto__": MARKUP, "狗": "", "茶": "oolong"}
    press(page, "Delete the glossary")
    press(page, "Delete")
    expect(page.get_by_role("button", name="Create a glossary")).to_be_visible()


def test_an_import_adds_terms_and_an_export_keeps_formulas_as_text(page):
    new_glossary(page, "Sums", {"茶": "chai"})
    chooser = page.locator("#terms [type=file]")
    chooser.set_input_files(upload("bad.csv", 'zh,en\n和,"never closed\n'))
    expect(page.locator("#terms").get_by_role("alert")).to_contain_text("bad.csv, line 2")
    forgive(page, "400")
    chooser.set_input_files(upload("sums.tsv", 'en\tzh\n=1+1\t和\n@a, "b"\t差\n-5\t负五\n'))
    expect(page.locator("li.entry")).to_have_count(4)
    name, text = downloaded(page, "Export")
    exported = {"zh": "en", "茶": "chai", "和": "'=1+1", "差": '\'@a, "b"', "负五": "-5"}
    assert (name, dict(csv.reader(io.StringIO(text)))) == ("Sums.csv", exported)
    chooser.set_input_files(upload(name, text))
    expect(page.locator("#toast")).to_have_text("Imported 4 terms")
    assert downloaded(page, "Export") == (name, text)
    page.reload()
    go_to(page, "Glossaries")
    expect(page.locator("#glossary-list li")).to_have_count(1)


def test_a_dropped_document_comes_back_bilingual_with_its_terms(page):
    new_glossary(page, "Drinks", {"茶": "chai"})
    go_to(page, "Documents")
    page.get_by_label("Bilingual").check()
    go_to(page, "Text")
    files = page.evaluate_handle(
        """([text, name]) => {
            const data = new DataTransfer();
            data.items.add(new File([text], name));
            return data;
        }""",
        [f"# {CHINESE}\n", f"{MARKUP}.md"],
    )
    page.dispatch_event("#input", "drop", {"dataTransfer": files})
    expect(page.locator(".job h3")).to_have_text(f"{MARKUP}.md")
    expect(page.locator(".job")).to_contain_text("Translated · Chinese → English · rules · 1 segment")
    name, text = downloaded(page, "Download")
    assert name.endswith(".en.md") and CHINESE in text and "I like chai." in text
    with page.expect_response(lambda reply: reply.request.method == "DELETE" and reply.ok):
        press(page, "Remove")
    expect(page.locator(".job")).to_have_count(0)


def test_a_document_shows_its_progress_its_warnings_or_its_fault(page):
    go_to(page, "Documents")
    page.select_option("#target", "en")
    page.select_option("#model", "hinted")
    running = {"status": "translating", "sentences": 1200, "summary": None}
    page.route(
        "**/api/documents/*", lambda route: route.fulfill(json=route.fetch().json() | running), times=2
    )
    page.set_input_files(
        "#document-file", upload("notes.txt", "我的朋友昨天在图书馆借了37本关于翻译的书。\n")
    )
    expect(page.locator(".job")).to_contain_text("1,200 sentences so far")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_text(re.compile("places? to check")).click()
    expect(page.locator(".job li").first).to_contain_text("line 1")
    page.set_input_files("#document-file", [upload("broken.docx", "No archive."), upload("scan.pdf", "%PDF")])
    expect(page.locator(".job .problem")).to_contain_text([".pdf files are not read", "broken.docx"])
    forgive(page, "400")


def test_a_key_is_asked_for_and_not_stored(tab, tmp_path):
    with serving("--model=rules", "--api-key=sesame", home=tmp_path) as server:
        tab.goto(server.url)
        tab.get_by_label("API key", exact=True).fill("barley")
        press(tab, "Continue")
        expect(tab.get_by_role("dialog")).to_contain_text("not accepted")
        forgive(tab, "401")
        press(tab, "Cancel")
        press(tab, "Try again")
        tab.get_by_label("API key", exact=True).fill("sesame")
        press(tab, "Continue")
        translate(tab, CHINESE, ENGLISH)
        assert tab.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_chinese_phone_in_the_dark(browser, server):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    with browser.new_context(locale="zh-CN", color_scheme="dark", **phone) as context:
        page, errors = context.new_page(), []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        opened(page, server)
        expect(page.locator("#theme")).to_have_attribute("aria-pressed", "true")
        translate(page, f"{ENGLISH} {'w' * 80}", re.compile("茶"))
        page.locator(".output .word", has_text="茶").tap()
        expect_lit(page, "tea", "茶")
        page.touchscreen.tap(*centre(page.locator("#mirror .word", has_text="like")))
        expect_lit(page, "like", "喜欢")
        for view in ("对比", "文档", "术语表", "文本"):
            go_to(page, view)
            assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, "深色模式")
        press(page, "English")
        expect(page.get_by_role("button", name="Explain")).to_be_visible()
        page.reload()
        expect(page.locator("html")).to_have_attribute("lang", "en")
        expect(page.locator("html")).to_have_css("color-scheme", "light")
        assert errors == []


def test_both_languages_have_every_string_that_is_used(page):
    load = "async name => Object.keys((await import(`./static/${name}.js`)).default)"
    english, chinese = (page.evaluate(load, name) for name in ("english", "chinese"))
    files = resources.files("xindaya.server").joinpath("workbench").iterdir()
    code = "".join(file.read_text("utf-8") for file in files)
    used = re.findall(r'(?:say\(|Failure\(|data-(?:say|label|hint)=)"(\w+)"', code)
    assert english == chinese
    assert set(used) <= set(english)
    assert not re.search(r"innerHTML|insertAdjacentHTML|document\.write", code)
