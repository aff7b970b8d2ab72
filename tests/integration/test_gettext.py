"""Translated PO catalogues, compiled by gettext's own `msgfmt`."""

import gettext
import io
import random
import shutil
import subprocess

import polib
import pytest

from tests.support.documents import translated
from tests.support.po_samples import ENGINES, KEPT_PLURAL, POT, po_header
from xindaya.qa.messages import MessageChecker


def compiled(data):
    if not shutil.which("msgfmt"):
        pytest.skip("it needs msgfmt, from gettext")
    for options in ([], ["--use-fuzzy"]):
        result = subprocess.run(["msgfmt", "--check", *options, "-o-", "-"], input=data, capture_output=True)
        assert result.returncode == 0, (result.stderr.decode(), data.decode())
    return gettext.GNUTranslations(io.BytesIO(result.stdout))


@pytest.mark.parametrize(
    ("target", "forms"),
    [
        ("zh", ["%d FILES"]),
        ("fr", ["ONE FILE", "%d FILES"]),
        ("pl", ["ONE FILE", "%d FILES", "%d FILES"]),
        ("ru", ["%d FILES"] * 3),
        ("ar", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
    ],
)
def test_po_plurals_follow_the_target(target, forms):
    result = translated(POT, "po", target=target)
    assert list(polib.pofile(result.decode()).find("One file").msgstr_plural.values()) == forms
    assert compiled(result).ngettext("One file", "%d files", 21) == "%d FILES"


@pytest.mark.parametrize("script", ENGINES)
def test_gettext_accepts_whatever_an_engine_writes(script):
    catalogue = compiled(translated(POT, "po", script))
    assert "7" in catalogue.gettext("Move %d files to <b>%s</b>") % (7, "x")
    assert "Ann" in catalogue.gettext('\nHello {name}, use {{braces}} and\nmore "words"').format(name="Ann")


def test_a_catalogue_in_another_language_is_warned_of_and_stays_valid(caplog):
    source = po_header("zh_CN", "nplurals=1; plural=0;") + KEPT_PLURAL + POT[POT.index("\n#. For") :]
    result = translated(source, "po")
    assert "already has translations into Chinese (zh)" in caplog.text
    assert KEPT_PLURAL.encode() in result
    assert compiled(result).info()["language"] == "de"


def test_po_keeps_its_line_ends_and_gains_a_header():
    result = translated('#: a.c\r\nmsgid "Café"\r\nmsgstr ""\r\n'.encode("utf-16"), "po")
    assert result.endswith('\r\n\r\n#: a.c\r\n#, fuzzy\r\nmsgid "Café"\r\nmsgstr "CAFÉ"\r\n'.encode())
    assert result.count(b"\n") == result.count(b"\r\n")
    assert compiled(result).gettext("Café") == "CAFÉ"


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="it needs msgfmt, from gettext")
@pytest.mark.slow
def test_printf_is_judged_as_msgfmt_judges_it(tmp_path):
    rng, checker, expected = random.Random(1), MessageChecker("en", "de"), {}
    lines = ['msgid ""', 'msgstr "Content-Type: text/plain; charset=UTF-8"']
    conversions = ["s", "d", "ld", "5.1f", "c", "zd"]
    for number in range(400):
        own = rng.choices(conversions, k=rng.randint(1, 3))
        order = rng.sample(range(len(own)), len(own))[: rng.choice([3, 3, 1])]
        others = [rng.choice(conversions) if rng.random() < 0.1 else own[at] for at in order]
        is_numbered = rng.random() < 0.5
        source = f"{number}: " + " ".join(f"%{one}" for one in own)
        target = " ".join(
            f"%{f'{at + 1}$' * is_numbered}{one}" for at, one in zip(order, others, strict=True)
        )
        lines += ["#, c-format", f'msgid "{source}"', f'msgstr "{target}"']
        expected[len(lines)] = bool(checker.check({"": source}, {"": target}, "c-format").faults)
    (tmp_path / "de.po").write_text("\n".join(lines) + "\n", encoding="utf-8")
    result = subprocess.run(
        ["msgfmt", "--check-format", "de.po"], cwd=tmp_path, capture_output=True, check=False
    )
    assert expected == {line: f"de.po:{line}:".encode() in result.stderr for line in expected}
    assert 100 < sum(expected.values()) < 300
