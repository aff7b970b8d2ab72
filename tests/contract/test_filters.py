"""The contract of every filter. A new format needs a file in tests/samples and a row in `CONTRACTS`."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from html.parser import HTMLParser
from typing import NamedTuple

import openpyxl
import polib
import pytest
from lxml import etree
from markdown_it import MarkdownIt

from tests.support import apple_java, latex_tables_ass, office, yaml_resx_qt
from tests.support.documents import backwards, hostile, identity, shouting, translated
from tests.support.epub import book
from tests.support.mdx import mdx_tags
from tests.support.office import members
from tests.support.office_samples import saved, word, workbook
from tests.support.paths import TESTS
from tests.support.scripted import translator
from xindaya.core.units import TranslatedUnit
from xindaya.formats.documents.lines import Lines
from xindaya.formats.documents.registry import FORMATS, TEXT, format_of, is_binary, open_document

SAMPLES = {path.name: (format_of(path), path.read_bytes()) for path in TESTS.glob("samples/tea.*")}
# These have what Microsoft's programs write, and LibreOffice does not.
SAMPLES |= {
    "word": ("docx", word()),
    "powerpoint": ("pptx", office.pptx()),
    "excel": ("xlsx", workbook()),
    "book": ("epub", book()),
}
each_sample = pytest.mark.parametrize(
    ("format", "data"), [pytest.param(*SAMPLES[n], id=n) for n in sorted(SAMPLES)]
)
each_format = pytest.mark.parametrize("format", FORMATS)


# What an engine must not change, as a parser other than the filter's sees it.


def html_tags(data):
    tags, parser = Counter(), HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.update([(name, dict(attributes).get("href"))])
    parser.feed(data.decode())
    return tags


def markdown_tags(data):
    # Front matter is YAML, in which no text is markup.
    page = re.sub(r"(?s)\A---\n.*?\n---\n", "", data.decode())
    tags = html_tags(MarkdownIt("commonmark").enable("table").render(page).encode())
    # A heading gains an anchor if its slug changes.
    del tags["a", None]
    return tags


def xml_tags(data):
    return Counter(etree.QName(one).localname for one in etree.fromstring(data).iter("*"))


def archive_tags(*names):
    def count(data):
        parts = {name: part for name, part in members(data).items() if name.endswith(("ml", "opf", "ncx"))}
        tags = {name: xml_tags(part) for name, part in parts.items()}
        return list(members(data)), {name: [own[one] for one in names] for name, own in tags.items()}

    return count


def json_keys(data):
    return json.loads(data, object_pairs_hook=lambda pairs: [(k, isinstance(v, str) or v) for k, v in pairs])


def po_entries(data):
    assert all(re.fullmatch(r'#.*|(msg\S+ )?"([^"\\]|\\.)*"|', line) for line in data.decode().split("\n"))
    return re.findall(rb"(?m)^msg(?:ctxt .*|id.*|str\S*)", data)


def cues(data):
    return re.findall(rb".*-->.*", data), data.strip().count(b"\n\n"), set(re.findall(rb"</\w+>", data))


# Files that hold given texts, by their identifiers 1 to 9, in order.


def listing(template, before="", after=""):
    return lambda texts: (before + "".join(template.format(*one) for one in texts.items()) + after).encode()


def presentation(texts):
    order = "".join(f'<p:sldId id="{id}" r:id="{at}.xml"/>' for at, id in enumerate(texts))
    main = f"<p:presentation><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"
    slides = (office.slide(office.shape(text)) for text in texts.values())
    parts = [(f"{at}.xml", "main.xml", "slide", xml) for at, xml in enumerate(slides)]
    return office.package([("main.xml", "", "officeDocument", main), *parts])


def sheet(texts):
    new = openpyxl.Workbook()
    for row, text in texts.items():
        new.active.cell(row, 1, text)
    return saved(new)


def chapter(texts):
    page = listing("<p>{1}</p>", '<html xmlns="http://www.w3.org/1999/xhtml"><body>', "</body></html>")
    return book(**{"OPS/a.xhtml": page(texts).decode()})


class Contract(NamedTuple):
    structure: Callable[[bytes], object]
    build: Callable[[dict[int, str]], bytes]
    kinds: str
    """The kinds of unit that the format's files in tests/samples have."""


PROSE = "cell heading paragraph"
PO_HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
XLIFF_START = f'{XML_DECLARATION}<xliff version="1.2"><file original="a" source-language="en"><body>'
CONTRACTS = {
    "text": Contract(lambda data: data.count(b"\n"), listing("{1}\n"), "line"),
    "html": Contract(html_tags, listing("<p>{1}</p>", '<meta charset="UTF-8">'), PROSE),
    "markdown": Contract(markdown_tags, listing("{1}\n\n"), PROSE),
    "mdx": Contract(mdx_tags, listing("{1}\n\n"), "heading paragraph"),
    "epub": Contract(archive_tags("p", "a", "b", "span", "li", "td"), chapter, PROSE),
    "docx": Contract(
        archive_tags("p", "tc", "hyperlink", "fldChar", "footnoteReference", "commentReference", "drawing"),
        lambda texts: office.docx("".join(map(office.paragraph, texts.values()))),
        PROSE,
    ),
    "pptx": Contract(archive_tags("p", "tc", "sp", "fld"), presentation, PROSE),
    "xlsx": Contract(archive_tags("c", "f", "comment", "tableColumn"), sheet, "cell paragraph"),
    "srt": Contract(cues, listing("{0}\n00:0{0}:00,000 --> 00:0{0}:02,000\n{1}\n\n"), "cue"),
    "vtt": Contract(cues, listing("0{0}:00.000 --> 0{0}:02.000\n{1}\n\n", "WEBVTT\n\n"), "cue"),
    "po": Contract(po_entries, listing('\nmsgid "{1}"\nmsgstr ""\n', PO_HEADER), "message"),
    "xliff": Contract(
        xml_tags,
        listing(
            '<trans-unit id="{}"><source>{}</source></trans-unit>', XLIFF_START, "</body></file></xliff>"
        ),
        "message",
    ),
    "json": Contract(json_keys, lambda texts: json.dumps(texts, ensure_ascii=False).encode(), "message"),
    "android": Contract(
        xml_tags,
        listing('<string name="s{}">{}</string>', f"{XML_DECLARATION}<resources>", "</resources>"),
        "message",
    ),
}
for module in (apple_java, latex_tables_ass, yaml_resx_qt):
    CONTRACTS |= {format: Contract(*row) for format, row in module.CONTRACT_ROWS.items()}
BILINGUAL = ("po", "xliff", "xcstrings", "qt")
"""These gain translations beside their sources, and give those only when they are opened with no target."""
OWN_ENCODING = ("strings", "stringsdict", "properties", "resx", "qt", "csv", "tsv")
"""These keep an encoding that their own programs may need."""


def filter_of(data, format, target="de", bilingual=False):
    if format == TEXT:
        return Lines(io.BytesIO(data), bilingual=bilingual)
    return open_document(io.BytesIO(data), format, None, target, bilingual, source="en" if target else None)


def units_of(filter):
    return [unit for window in filter.extract() for unit in window.units]


def results_for(units, script):
    translations = translator(script)[0].translate_many([unit.source for unit in units])
    return [TranslatedUnit(unit, new, (), "en") for unit, new in zip(units, translations, strict=True)]


def merged(filter, results):
    return b"".join(filter.merge([results]))


def test_every_format_has_a_sample_and_a_contract():
    on_disk = {format for name, (format, _) in SAMPLES.items() if "." in name}
    assert on_disk == set(CONTRACTS) == set(FORMATS)


def without_labels(data, format):
    """The file without what names its language, and with its XML in canonical form."""
    labels = rb'(?s)<w:lang\b[^>]*></w:lang>| (?:xml:)?lang="[^"]*"|<dc:language.*</dc:language>'
    if format == "yaml":
        labels = rb"(?m)^(?:en|de):"

    def bare(part, is_xml):
        return re.sub(labels, b"", etree.tostring(etree.fromstring(part), method="c14n") if is_xml else part)

    if is_binary(format):
        return {
            name: bare(part, name.endswith((".xml", ".opf", ".ncx"))) for name, part in members(data).items()
        }
    return bare(data, format in ("xliff", "android"))


def assert_identity(data, format, target="de", bilingual=False):
    result = translated(data, format, identity, target=target, bilingual=bilingual)
    assert without_labels(result, format) == without_labels(data, format)


@each_sample
def test_an_identity_engine_changes_only_the_language(format, data):
    if format in BILINGUAL:
        # Once they have their targets, they must stay as they are.
        data = translated(data, format, identity)
    assert_identity(data, format)
    # Every bilingual cue has two lines. Elsewhere a text that does not change is not doubled.
    if CONTRACTS[format].kinds != "cue":
        assert_identity(data, format, bilingual=True)


@pytest.mark.parametrize(
    "name",
    """handbook-en-US.html handbook-zh-CN.html mac-readme.md subtitles-readme.md footnotes.docx tables.docx
    text-box.docx underline.docx slides.pptx sheets.xlsx course-en.srt course-zh-en.srt elephants-dream-en.vtt
    django-humanize-de.po django-zh_Hans.po xliff12-symfony-zh.xlf excalidraw-en.json tusky-strings.xml
    """.split(),
)
def test_real_files_survive_an_identity_engine(data, name):
    path = data / "formats" / name
    format = format_of(path)
    assert_identity(path.read_bytes(), format, "zh" if format in ("po", "xliff") and "zh" in name else "de")


@each_sample
def test_what_is_merged_is_extracted_again(format, data):
    filter = filter_of(data, format)
    results = results_for(units := units_of(filter), lambda text, options: text.replace("e", "ë"))
    target = None if format in BILINGUAL else "de"
    again = units_of(filter_of(merged(filter, results), format, target))
    assert len(units) > 2
    assert [unit.source.text for unit in again] == [one.translation.text for one in results]
    assert [(unit.kind, len(unit.source.marks)) for unit in again] == [
        (unit.kind, len(unit.source.marks)) for unit in units
    ]


@each_sample
@pytest.mark.parametrize("bilingual", [False, True])
def test_each_merge_gives_what_a_fresh_parse_would(format, data, bilingual):
    filter = filter_of(data, format, bilingual=bilingual)
    units, outputs = units_of(filter), []
    for script in (backwards, identity, shouting):
        results, fresh = results_for(units, script), filter_of(data, format, bilingual=bilingual)
        outputs.append(merged(filter, results))
        assert outputs[-1] == merged(fresh, results)
        assert filter.notices == fresh.notices
    assert len(set(outputs)) == 3
    if format != TEXT:
        assert units_of(filter) == units


@each_sample
def test_units_have_unique_keys_and_a_place(format, data):
    units = units_of(filter_of(data, format))
    assert all(unit.key and unit.place for unit in units)
    assert len({unit.key for unit in units}) == len(units)


@each_format
def test_units_say_what_kind_they_are(format):
    files = (data for name, (own, data) in SAMPLES.items() if own == format and "." in name)
    kinds = {unit.kind for data in files for unit in units_of(filter_of(data, format))}
    assert sorted(kinds) == CONTRACTS[format].kinds.split()


@pytest.mark.parametrize(
    "name", ["docx", "pptx", "xlsx", "epub", "html", "md", "vtt", "po", "xlf", "json", "xml"]
)
def test_bold_words_stay_together_when_the_order_changes(name):
    format, data = SAMPLES[f"tea.{name}"]
    result = translated(data, format, backwards)
    assert re.search(
        rb"[>*]WATER HOT[<*]", b"".join(members(result).values()) if is_binary(format) else result
    )


def test_a_template_becomes_a_catalogue_with_its_comments_and_contexts():
    _, template = SAMPLES["tea.pot"]
    before, after = (polib.pofile(data.decode()) for data in (template, translated(template, "po")))
    kept = [[(one.msgid, one.msgctxt, one.comment, one.occurrences) for one in po] for po in (before, after)]
    assert kept[0] == kept[1]
    assert after.find("Warm the %s first.\n").msgstr == "WARM THE %s FIRST.\n"
    assert after.find("%d cup").msgstr_plural == {0: "%d CUP", 1: "%d CUPS"}
    assert after.metadata["Content-Type"] == "text/plain; charset=UTF-8"


@each_format
def test_a_key_stays_when_other_units_are_edited_added_or_moved(format):
    def keys(texts):
        return {
            unit.source.text: unit.key for unit in units_of(filter_of(CONTRACTS[format].build(texts), format))
        }

    before = keys({2: "Warm the pot.", 3: "Add the leaves.", 4: "Wait a minute.", 5: "Pour the tea."})
    after = keys({1: "Boil some water.", 4: "Wait a minute.", 2: "Warm the pot.", 3: "Add more leaves."})
    for text in ("Warm the pot.", "Wait a minute."):
        assert after[text] == before[text]
    assert after["Boil some water."] not in before.values()


@each_sample
def test_a_hostile_engine_cannot_change_the_structure(format, data):
    structure = CONTRACTS[format].structure
    expected = structure(translated(data, format, shouting))
    for seed in range(3):
        result = translated(data, format, hostile(seed))
        assert structure(result) == expected, seed
        assert units_of(filter_of(result, format, None))
    assert units_of(filter_of(translated(data, format, hostile(3), bilingual=True), format, None))


def encoded(data, format, encoding):
    """The file in another encoding, which it declares by a label or else by a byte order mark."""
    if not is_binary(format):
        return data.decode().replace("UTF-8", encoding).encode(encoding)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        for name, part in members(data).items():
            if name.endswith((".xml", ".xhtml")):
                text = re.sub(r"\A(<\?xml[^>]*>)?", XML_DECLARATION, part.decode())
                part = text.replace("UTF-8", encoding).encode(encoding, "xmlcharrefreplace")
            archive.writestr(name, part)
    return result.getvalue()


@each_format
def test_a_declared_encoding_is_read_and_the_output_is_utf8(format):
    # No guess would find ISO-8859-2 in so little text.
    data = CONTRACTS[format].build({1: "We drink tea in Łódź."})
    has_label = is_binary(format) or b"UTF-8" in data
    for encoding in ["UTF-16", "ISO-8859-2"][: 1 + has_label]:
        result = translated(encoded(data, format, encoding), format)
        if format not in OWN_ENCODING:
            outputs = members(result).values() if is_binary(format) else [result]
            (output,) = (one for one in outputs if "ŁÓDŹ".encode() in one)
            assert encoding not in output.decode()
        assert "WE DRINK TEA IN ŁÓDŹ." in [
            unit.source.text for unit in units_of(filter_of(result, format, None))
        ]
