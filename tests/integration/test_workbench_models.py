"""The workbench's Models view in Chromium, against mock hubs."""

import re

import pytest

from tests.support.managed_server import published as published
from tests.support.managed_server import service as service
from tests.support.managed_server import stall
from tests.support.managed_server import world as world
from tests.support.mock_hub import status
from tests.support.scripted import ScriptedEngine, saying
from tests.support.small_catalogue import HY, INDEX
from tests.support.workbench import expect, go_to, offer, opened, press, serving_here, translate
from xindaya.models.download import Cause


@pytest.fixture
def page(tab, service, home):
    with serving_here(home, service=service) as server:
        yield opened(tab, server)


def row(page, name):
    return page.locator(f'.model[data-model="{name}"]')


def test_a_first_user_installs_best_across_a_reload_uses_it_and_removes_it(page, world):
    press(page, "Get a better model")
    best = row(page, HY)
    expect(page.locator("#models-best")).to_contain_text("1.35 GB to download")
    expect(row(page, "rules")).to_contain_text("Default for Chinese → English")
    stall(world)
    press(best, "Install")
    expect(best).to_contain_text(re.compile(r"Downloading.*100\sKB of"))
    page.reload()
    expect(best.get_by_role("progressbar")).to_have_attribute("value", "100000")
    press(best, "Cancel")
    press(best, "Resume")
    expect(best).to_contain_text("Default for Chinese → English")
    expect(best.get_by_role("button", name="Remove")).to_be_focused()

    go_to(page, "Text")
    translate(page, "我喜欢茶。", re.compile(HY, re.IGNORECASE))
    expect(page.locator("#invitation")).to_be_hidden()
    go_to(page, "Models")
    press(best, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(best.get_by_role("button", name="Install")).to_be_visible()
    go_to(page, "Text")
    expect(page.locator(".output")).to_have_text("I like tea.")


def test_failures_are_told_in_chinese_with_a_report_to_copy(page, world):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "中文")
    go_to(page, "模型")
    best = row(page, HY)
    world.hugging_face.fault = world.modelscope.fault = status(503)
    press(best, "安装")
    expect(best.get_by_role("alert")).to_contain_text("下载站点出现故障")
    world.hugging_face.fault = world.modelscope.fault = None
    world.broken.add(HY)
    press(best, "重试")
    expect(best).to_contain_text("未通过自检")
    expect(page.locator("#models-best")).to_contain_text(INDEX)
    press(best, "复制")
    expect(page.locator("#toast")).to_have_text("已复制")
    assert page.evaluate("navigator.clipboard.readText()").startswith(f"{HY} failed its self-check")
    for language in ("english", "chinese"):
        words = page.evaluate(f"import('./static/{language}.js').then((one) => Object.keys(one.default))")
        assert {f"{cause}Install{part}" for cause in Cause for part in ("", "Remedy")} <= set(words)


def test_named_models_are_only_listed_and_a_language_model_takes_a_style(tab, home):
    engine = ScriptedEngine(lambda text, options: options.style or "Plain", reads_context=True)
    styled, plain = offer(engine, "styled"), offer(ScriptedEngine(), "plain")
    styled.family = "llm"
    with serving_here(home, styled, plain) as server:
        page = opened(tab, server)
        translate(page, "Good morning", "Plain")
        page.get_by_role("textbox", name="Style").fill("Formal")
        page.keyboard.press("Enter")
        expect(page.locator(".output")).to_have_text("Formal")
        page.select_option("#model", "plain")
        expect(page.locator(".output")).to_have_text("GOOD MORNING")
        expect(page.get_by_role("textbox", name="Style")).to_be_hidden()
        go_to(page, "Models")
        expect(page.locator(".model h3")).to_have_text(["styled", "plain"])
        expect(page.locator("#models")).to_contain_text("cannot be installed or removed")
        expect(page.locator("#models button")).to_have_count(0)


def test_among_many_languages_chinese_goes_into_english(tab, home):
    languages = "af ar bg cs da de el en es fi fr hu it zh".split()
    with serving_here(home, offer(ScriptedEngine(saying("Tea."), languages, languages), "many")) as server:
        translate(opened(tab, server), "我喜欢茶。", "Tea.")
        expect(tab.locator("#target :checked")).to_have_text("English")
        expect(tab.locator("#target option").first).to_have_text("English")
