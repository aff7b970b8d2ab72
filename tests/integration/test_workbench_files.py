"""What the workbench says of documents, in Chromium."""

import pytest

from tests.support.office import docx, paragraph
from tests.support.scripted import ScriptedEngine
from tests.support.workbench import PHONE, expect, forgive, go_to, offer, opened, press, serving_here, upload

CHINESE = "我的朋友昨天在图书馆看了一本很有趣的书。他今天还想再去看看别的书。\n" * 3
ENGLISH = "My friend read a very interesting book in the library yesterday.\n"


@pytest.fixture
def server(browser, tmp_path):
    def script(text, options):
        return "我的朋友看了一本有趣的书。" if options.target == "zh" else "My friend read a book there."

    with serving_here(tmp_path, offer(ScriptedEngine(script, ("zh", "en"), ("zh", "en")), "both")) as server:
        yield server


@pytest.fixture
def page(tab, server):
    go_to(opened(tab, server), "Documents")
    return tab


def job(page, name):
    return page.locator(".job", has=page.get_by_role("heading", name=name, exact=True))


def test_an_english_browser_starts_on_chinese_and_a_document_turns_the_pair_round(page):
    assert (page.input_value("#source"), page.input_value("#target")) == ("", "zh")
    page.set_input_files("#document-file", [upload("en.txt", ENGLISH), upload("zh.txt", CHINESE)])
    expect(job(page, "en.txt")).to_contain_text("Translated · English → Chinese")
    expect(job(page, "zh.txt")).to_contain_text("Translated · Chinese → English")


def test_a_document_in_the_wrong_language_and_an_empty_one_name_their_cause(page):
    page.select_option("#source", "en")
    files = [upload("zh.txt", CHINESE), upload("empty.docx", ""), upload("blank.txt", " \n\n")]
    page.set_input_files("#document-file", files)
    expect(job(page, "zh.txt").get_by_role("alert")).to_contain_text("It looks like Chinese")
    expect(job(page, "empty.docx").get_by_role("alert")).to_contain_text("empty")
    expect(job(page, "blank.txt").get_by_role("alert")).to_contain_text("nothing to translate")
    expect(page.get_by_role("button", name="Download")).to_have_count(0)
    press(page, "Translate it into English")
    expect(job(page, "zh.txt")).to_contain_text("Translated · Chinese → English")


def test_errors_name_no_flag_and_stay_in_view_among_successes(page):
    page.set_viewport_size(PHONE)
    good = [upload(f"{number}.txt", ENGLISH) for number in range(6)]
    page.set_input_files("#document-file", [upload("page.xml", "<html><p>Tea</p></html>"), *good])
    expect(page.get_by_role("button", name="Download")).to_have_count(6)
    expect(job(page, "page.xml").get_by_role("alert")).to_be_in_viewport()
    bad = {"old.doc": "Tea", "app.toml": "a = 1", "binary.txt": "\0\1\2\3" * 9}
    page.set_input_files("#document-file", [upload(*one) for one in bad.items()])
    expect(page.locator(".job .problem")).to_have_count(4)
    assert "--" not in page.inner_text("#jobs")
    forgive(page, "400")


def test_a_warning_quotes_its_sentence_and_names_its_heading(page):
    heading = paragraph('<w:pPr><w:outlineLvl w:val="0"/></w:pPr>', "Prices of the season")
    text = paragraph("My friend read a very interesting book. It cost 4321 euros in the shop.")
    page.set_input_files(
        "#document-file", upload("report.docx", "") | {"buffer": docx(heading + paragraph() + text)}
    )
    page.get_by_text("to check").click()
    finding = page.locator(".job li", has_text="4321").first
    expect(finding.locator("q")).to_have_text("It cost 4321 euros in the shop.")
    expect(finding.locator(".tag")).to_contain_text("Prices of the season")


def test_a_document_that_the_server_has_forgotten_is_sent_again(page):
    with page.expect_response(lambda reply: reply.request.method == "POST") as sent:
        page.set_input_files("#document-file", upload("en.txt", ENGLISH))
    expect(job(page, "en.txt")).to_contain_text("Translated")
    page.request.delete(f"{sent.value.url}/{sent.value.json()['id']}")
    press(page, "Download")
    press(page, "Try again")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_text("utf-8") == "我的朋友看了一本有趣的书。\n"
    forgive(page, "404")
