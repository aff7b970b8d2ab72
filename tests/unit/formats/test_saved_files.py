"""Round trips of the documents in tests/samples, which real programs saved."""

import re

import polib
import pytest
from lxml import etree

from tests.support.documents import backwards, identity, texts, translated
from tests.support.office import members
from tests.support.paths import TESTS

ARCHIVES = ["docx", "pptx", "xlsx", "epub"]
EVERYWHERE = ["Making tea", "Warm the clay pot first.", "Green tea"]
LANGUAGE = re.compile(rb'<w:lang\b[^>]*></w:lang>| (xml:)?lang="[^"]*"|<dc:language.*</dc:language>')


def sample(suffix):
    return (TESTS / "samples" / f"tea.{suffix}").read_bytes()


def canonical(archive):
    """Return the parts of an archive, with their XML in one spelling and without its language tags."""
    return {
        name: LANGUAGE.sub(b"", etree.tostring(etree.fromstring(part), method="c14n"))
        if part.startswith(b"<?xml")
        else part
        for name, part in members(archive).items()
    }


@pytest.mark.parametrize("format", ARCHIVES)
def test_an_identity_engine_changes_only_an_archives_language(format):
    assert canonical(translated(sample(format), format, identity)) == canonical(sample(format))


def test_an_identity_engine_changes_only_a_pages_language():
    result = translated(sample("html"), "html", identity)
    assert LANGUAGE.sub(b"", result) == LANGUAGE.sub(b"", sample("html"))
    assert b'lang="de"' in result and b'lang="en-US"' not in result


@pytest.mark.parametrize("format", [*ARCHIVES, "html"])
def test_every_text_is_found_and_replaced(format):
    before, after = texts(sample(format), format), texts(translated(sample(format), format), format)
    assert set(EVERYWHERE) <= set(before)
    assert len(after) == len(before)
    assert all(old.upper() in new for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("format", [*ARCHIVES, "html"])
def test_bold_words_stay_together_when_the_order_changes(format):
    result = translated(sample(format), format, backwards)
    markup = b"".join(members(result).values()) if format in ARCHIVES else result
    assert b">POT CLAY<" in markup


def test_a_template_becomes_a_catalogue_with_its_comments_and_contexts():
    before, after = (polib.pofile(data.decode()) for data in (sample("pot"), translated(sample("pot"), "po")))
    kept = [[(one.msgid, one.msgctxt, one.comment, one.occurrences) for one in po] for po in (before, after)]
    assert kept[0] == kept[1]
    assert after.find("Warm the %s first.\n").msgstr == "WARM THE %s FIRST.\n"
    assert after.find("%d cup").msgstr_plural == {0: "%d CUP", 1: "%d CUPS"}
    assert after.metadata["Content-Type"] == "text/plain; charset=UTF-8"
