"""The course runs as it is written, and what it points to is there."""

import ast
import csv
import re
import shutil

import pytest

from tests.support.manual_examples import run_pages
from tests.support.paths import ROOT

COURSE = ROOT / "docs" / "course"
CHAPTERS = sorted(COURSE.glob("[0-9]*.md"))
TABLE = (COURSE / "equations.md").read_text(encoding="utf-8").partition("## Where the code differs")[0]


def found_in(pages, pattern):
    return [found for page in pages for found in re.findall(pattern, page.read_text(encoding="utf-8"))]


def functions_in(node, prefix=""):
    for child in node.body:
        if isinstance(child, ast.FunctionDef):
            yield prefix + child.name
        elif isinstance(child, ast.ClassDef):
            yield from functions_in(child, f"{child.name}.")


def best_bleu(model):
    with (model / "training.csv").open(encoding="utf-8") as file:
        return max(float(row["dev_bleu"] or 0) for row in csv.DictReader(file))


@pytest.mark.slow
def test_the_chapters_run_and_their_networks_learn(tmp_path):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    work = shutil.copytree(COURSE, tmp_path / "course")
    run_pages(CHAPTERS, work)
    # The pages cannot show these figures exactly, since they depend on the CPU.
    assert best_bleu(work / "attentive") > best_bleu(work / "fixed") + 10
    assert min(best_bleu(work / name) for name in ("attentive", "conv", "transformer")) > 50


def test_the_table_has_each_equation_once():
    numbered = [int(number) for number in found_in(CHAPTERS, r"\\qquad \((\d+)\)")]
    assert numbered == list(range(1, len(found_in(CHAPTERS, "```math")) + 1))
    rows = re.findall(r"^\| ([\d, ]+) \|.*\[`", TABLE, re.MULTILINE)
    assert sorted(int(number) for row in rows for number in row.split(",")) == numbered


def test_each_function_in_the_table_exists():
    named = re.findall(r"\[`(.+?)`\]\((.+?)\)", TABLE)
    assert len(named) == TABLE.count("[`") > 0
    for name, path in named:
        module = ast.parse((COURSE / path).read_text(encoding="utf-8"))
        assert name in functions_in(module), f"{path} has no {name}. Mend docs/course/equations.md."


def test_the_pictures_are_those_that_the_chapters_show():
    shown = set(found_in(CHAPTERS, r"\]\(pictures/(.+?)\)"))
    assert shown == {picture.name for picture in (COURSE / "pictures").glob("*.svg")}
