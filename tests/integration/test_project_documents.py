"""A project's documents, after other programs have saved or merged them."""

import random
import shutil
import subprocess

import pytest

from tests.support.marked_up import Word
from tests.support.one_document import OneDocument

WORDS = "tea pot cup leaf water kettle spoon tray stove jar lid steam milk sugar bowl cloth".split()


def saved_by_libreoffice(path):
    profile = f"-env:UserInstallation={(path.parent / '.profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", ".saved", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True, timeout=200)
    return (path.parent / ".saved" / path.name).read_bytes()


def word_file(sentences):
    return Word().dumps([" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4)])


@pytest.mark.parametrize("is_resaved", [False, True])
def test_corrections_keep_their_bold_and_links_when_a_tenth_of_the_sentences_change(tmp_path, is_resaved):
    if is_resaved and not shutil.which("soffice"):
        pytest.skip("it needs LibreOffice's soffice on PATH")
    chance = random.Random(0)
    words = [[*chance.sample(WORDS, 7), f"https://tea.example/{at}"] for at in range(100)]
    source = ["The {0} and **{1}** of {2} are [{3} {4}]({7}) in a {5} {6}.".format(*own) for own in words]
    corrected = ["Der {0} [mit {3}]({7}) und {1} ist **im {6}** ein {4} {5}.".format(*own) for own in words]
    project = OneDocument(tmp_path, word_file(source), "docx")
    expected = [
        corrected[at] if at % 3 else text.upper().replace(words[at][7].upper(), words[at][7])
        for at, text in enumerate(source)
    ]
    project.write(project.target, word_file(expected))
    if is_resaved:
        project.write(project.target, saved_by_libreoffice(tmp_path / project.target))
    project.sync()
    assert project.states() == ["translated person" if at % 3 else "machine model" for at in range(100)]

    changed, clone = chance.sample(range(100), 10), project.clone(tmp_path / ".clone")
    for at in changed:
        source[at] = source[at].replace(" are ", " were ")
        expected[at] = source[at].upper().replace(words[at][7].upper(), words[at][7])
    clone.write(project.source, word_file(source))
    report = clone.sync()
    assert " ".join(Word().loads(clone.files()[project.target])) == " ".join(expected)
    assert len(clone.seen) == report.changed == 10
    assert report.to_review == sum(at % 3 > 0 for at in changed)


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git on PATH")
@pytest.mark.parametrize("suffix", ["md", "txt"])
def test_branches_that_change_neighbouring_paragraphs_merge(tmp_path, suffix):
    tea = OneDocument(tmp_path, "Boil water. Add the leaves.\n\nWait three minutes. Pour it.\n", suffix)
    base, branches = tea.files(), []
    for name, (old, new) in {".a": ("the leaves", "the tea"), ".b": ("three", "five")}.items():
        branches.append(tea.clone(tmp_path / name))
        branches[-1].replace(tea.source, old, new)
        branches[-1].sync()
    for name in base:
        paths = branches[0].path / name, tmp_path / name, branches[1].path / name
        subprocess.run(["git", "merge-file", *paths], check=True)
    merged = branches[0].files()
    branches[0].sync()
    assert (branches[0].files(), branches[0].seen) == (merged, None)
