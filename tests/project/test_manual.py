"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import xindaya
from tests.support.manual_examples import (
    appears,
    blocks_of,
    commands_of,
    pipelines_of,
    redirections_of,
    run_pages,
)
from tests.support.manual_samples import EXAMPLES, install_stand_ins, write_samples
from tests.support.paths import ROOT
from tests.support.surface import commands

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
JOURNEYS = sorted((ROOT / "docs").glob("for-*.md"))
# The course has a test of its own, and the benchmarks need their data.
RUN_ELSEWHERE = [*JOURNEYS, *(ROOT / "docs/course").glob("*.md"), ROOT / "docs/benchmarks.md"]
MARKDOWN = MarkdownIt().enable("table")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("manual") / "samples")


@pytest.mark.slow
@each(JOURNEYS)
def test_a_journey_needs_only_the_examples_folder(page, tmp_path):
    run_pages([page], shutil.copytree(EXAMPLES, tmp_path / "examples"))


@pytest.mark.slow
@each([page for page in PAGES if page not in RUN_ELSEWHERE and any(one.is_run for one in blocks_of(page))])
def test_the_examples_run(page, samples, home, tmp_path):
    install_stand_ins("".join(block.code for block in blocks_of(page) if block.is_run), home)
    run_pages([page], shutil.copytree(samples, tmp_path / "samples"))


def check_command(words):
    """Parses the words, and runs nothing."""
    known = dict(commands())
    depth = max(size for size in range(1, len(words) + 1) if " ".join(words[:size]) in known)
    command = known[" ".join(words[:depth])]
    assert not hasattr(command, "commands") or words[depth].startswith("-"), f"No such command: {words}"
    if "--help" not in words:
        command.make_context("xindaya", words[depth:])


@pytest.mark.slow
@each(PAGES)
def test_every_example_names_what_exists_even_if_it_is_not_run(page):
    for block in blocks_of(page):
        if block.language == "python":
            compile(block.code, str(block), "exec")
            assert set(re.findall(r"\bxindaya\.([a-zA-Z]\w*)\(", block.code)) <= set(xindaya.__all__), block
            continue
        for command in commands_of(block.code):
            for stage in (stage for pipeline in pipelines_of(command) for stage in pipeline):
                words = [word.removeprefix(".venv/bin/") for word in redirections_of(stage)[0]]
                if "xindaya" in words[:-1] and words[0] != "git":
                    check_command(words[words.index("xindaya") :])
    unmarked = [token for token in tokens_of(page) if token.type == "fence" and not token.info]
    assert not [token.content for token in unmarked if token.content.startswith("xindaya ")], "Mark it as sh."


@cache
def tokens_of(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them."""
    tokens, anchors = tokens_of(page), set()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children).lower()
            anchor, repeats = re.sub(r"[^\w\- ]", "", words).replace(" ", "-"), 0
            while anchor + f"-{repeats}" * bool(repeats) in anchors:
                repeats += 1
            anchors.add(anchor + f"-{repeats}" * bool(repeats))
    return anchors


def links_of(page):
    """Each relative link's file and anchor."""
    for child in (child for token in tokens_of(page) for child in token.children or ()):
        link = urlsplit(child.attrs.get("href") or child.attrs.get("src") or "none:")
        if not link.scheme:
            yield (page.parent / unquote(link.path)).resolve() if link.path else page, unquote(link.fragment)


@each(PAGES)
def test_links_lead_somewhere(page):
    dead = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not dead


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(ROOT / "README.md")}
    assert not [page.name for page in PAGES if page.parent.name == "docs" and page not in linked]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```sh\nxindaya translate --no-such-flag\n```", "failed"),
        ("```sh\nxindaya --version\n```\n```text\nanother program\n```", "but it printed"),
        ("```python\nprint(1)\n```\n\n```text\n2\n```", "but it printed"),
        ("```python\nprint('127.0.0.1:5000')\n```", "started no server"),
    ],
)
def test_a_wrong_example_is_noticed(text, message, tmp_path):
    (page := tmp_path / "page.md").write_text(text, encoding="utf-8")
    with pytest.raises(pytest.fail.Exception, match=message):
        run_pages([page], tmp_path)


def test_a_wrong_command_is_noticed_without_being_run():
    with pytest.raises(Exception, match="no-such-flag"):
        check_command(["xindaya", "train", "-o", "model", "--no-such-flag"])
    with pytest.raises(AssertionError, match="No such command"):
        check_command(["xindaya", "models", "fetch"])


def test_dots_stand_for_anything_in_order():
    assert appears("one ...\nthree  four", "zero one two three\nfour")
    assert not appears("three ... one", "one two three")


def test_the_architecture_names_only_files_that_exist():
    paths = [
        f"/{path.relative_to(ROOT).as_posix()}"
        for folder in ("src", "tests")
        for path in (ROOT / folder).rglob("*")
    ]
    named = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text("utf-8"))
    assert len(named) > 50
    assert not [name for name in named if not any(path.endswith(f"/{name.rstrip('/')}") for path in paths)]
