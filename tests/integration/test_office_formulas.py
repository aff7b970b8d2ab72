"""A translation changes no result of a workbook, and leaves no more untranslated than it must."""

import io
import random
import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.formatting.rule import CellIsRule, FormulaRule, Rule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from tests.support.documents import backwards, opened, translated
from tests.support.office import package, select
from tests.support.office_samples import saved, workbook
from tests.support.workbooks import calculated, garbled, generated, values
from xindaya import Translation
from xindaya.formats.documents.office.formulas.areas import Area, Extent
from xindaya.formats.documents.office.formulas.flows import Flow, Grid, upstream
from xindaya.formats.documents.office.formulas.syntax import parse

ROWS = [["Name", "Amount", "Kind"], ["red tea", 1, "drink"], ["big", 2, "size"], ["large", 4, "word"]]
NAMES, KINDS = "A2 A3 A4", "C2 C3 C4"


def book_with(*formulas, rows=ROWS):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in rows:
        sheet.append(row)
    for number, formula in enumerate(formulas, 1):
        sheet[f"F{number}"] = formula
    book.defined_names.add(DefinedName("kinds", attr_text="Sheet!$C$2:$C$4"))
    book.defined_names.add(DefinedName("first", attr_text="INDEX(kinds,1,1)"))
    book.create_sheet("Bob's list")["A1"] = "=Sheet!A3"
    return book


def rewritten(data, translate, bilingual=False):
    document = opened(data, "xlsx", "de", bilingual)
    return document.write([Translation(translate(one.segment.text)) for one in document.fragments], "en")


def sheet_after(book, translate, bilingual=False):
    return openpyxl.load_workbook(io.BytesIO(rewritten(saved(book), translate, bilingual))).active


def kept(book):
    sheet = sheet_after(book, lambda text: f"Zz{text[::-1]}")
    cells = (cell for column in sheet["A1:D9"] for cell in column if cell.data_type == "s")
    return " ".join(sorted(cell.coordinate for cell in cells if not cell.value.startswith("Zz")))


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("SUM(A:C)+COUNTA(A1:C4)+SUBTOTAL(9,B:B)+SUMPRODUCT(B1:B4,B1:B4)", ""),
        ('A2&" "&UPPER(C2)', ""),
        ('IF(A2="","",IF(LEN(TRIM(A3))>0,A3,"big"))', ""),
        ('SUMIF(A:A,"<>",B:B)+COUNTIF(A:C,"*")+COUNTIF(A:C,">"&B2)+COUNTIF(A:C,">=2")', ""),
        ("VLOOKUP(A2,A:C,3,FALSE)", ""),
        ("VLOOKUP(B2,B:C,2)&LOOKUP(2,1/(B1:B4>1),A1:A4)", ""),
        ('SUM(INDIRECT("B2:B"&B4))+SUM(OFFSET(A1,B2,B2))', ""),
        ('IF(LEFT(A2,3)="red",B2,0)', "A2"),
        ('SUMPRODUCT(--(RIGHT(A1:A4,2)<>"GE"))', "A4"),
        ('MID(A3,2,1)="x"', "A3"),
        ('SUMIF(A:A,"BIG",B:B)', "A3"),
        ('COUNTIFS(A:A,"<>big",C:C,"*r*")', "A3 C2 C4"),
        ('COUNTIF(A2:A4,">m")', NAMES),
        ('COUNTIF(A2:A4,"*"&C2&"*")', f"{NAMES} C2"),
        ('ISNUMBER(SEARCH("TEA",A2:A4))', "A2"),
        ("SEARCH(C2,A2)", "A2 C2"),
        ("VLOOKUP(A2,A2:C4,3)", NAMES),
        ("MATCH(C2,A2:A4,-1)", f"{NAMES} C2"),
        ('VLOOKUP("big",A:C,3,FALSE())', "A3"),
        ("LEN(VLOOKUP(A2,A2:C4,3,0))", KINDS),
        ('HLOOKUP("kind",A1:C4,2,0)="drink"', "C1 C2"),
        ("_xlfn.XLOOKUP(A2,A2:A4,C2:C4)", ""),
        ("_xlfn.XLOOKUP(A2,A2:A4,C2:C4,,-1)", NAMES),
        ('_xlfn.XMATCH("l*",A2:A4,2)', "A4"),
        ('_xlfn._xlws.FILTER(A2:A4,C2:C4="size")', "C3"),
        ("_xlfn._xlws.SORT(A2:A4)", NAMES),
        ("_xlfn.LET(_xlpm.x,A2,LEN(_xlpm.x))", "A2"),
        ("A2<A3", "A2 A3"),
        ("MATCH(A2&C2,A3:A4,0)", f"{NAMES} C2"),
        ("EXACT(A2,C3)+VALUE(A4)+DATEVALUE(C4)", "A2 A4 C3 C4"),
        ("LEN('Bob''s list'!A1)", "A3"),
        ("LEN(first)", "C2"),
        ("MYSTERY(kinds,B2)", KINDS),
        ("MYSTERY('Sheet:Bob''s list'!A1)", "A1 A3"),
        ("LEN(OFFSET(A1,1,2,2))", "C2 C3"),
        ("LEN(C2:INDEX(C1:C3,B2))", "C1 C2 C3"),
        ('LEN(INDIRECT("C"&B3))', f"C1 {KINDS}"),
        ('LEN(INDIRECT("\'"&C2&"\'!A4"))', "A4 C2"),
        ("LEN(2:2 C:C)", "A2 C2"),
        ("MATCH([1]Other!A1,A2:A4,0)", NAMES),
        ("SUM(A2 ! ) C3", "A2 C3"),
        ("SUM(" * 200 + "A2" + ")" * 200, "A2"),
    ],
    ids=lambda value: value[:40],
)
def test_only_what_a_formula_depends_on_stays(formula, cells):
    assert kept(book_with(f"={formula}")) == cells


def test_dependence_is_followed_through_other_formulas():
    assert kept(book_with('=IF(B2,A2,C2)&"x"', "=+F1", "=FIND(F3,F2)")) == "A2 C2"
    assert kept(book_with("=LEN(A2)", "=LEN(A3)", '=COUNTIF(F1:F2,"big")')) == "A2 A3"
    assert kept(book_with("=LEN(INDIRECT(D1))", rows=[[*ROWS[0], "kinds"], *ROWS[1:]])) == f"{KINDS} D1"


def test_a_query_keeps_the_columns_that_it_asks_about():
    rows = [[*ROWS[0], "Kind"], [*ROWS[1], "si"], *ROWS[2:]]
    assert kept(book_with('=DSUM(A1:C4,"Amount",D1:D2)', rows=rows)) == f"B1 C1 {KINDS} D1 D2"


@pytest.mark.parametrize("bilingual", [False, True])
def test_texts_that_get_one_translation_stay_distinct(bilingual):
    rows = [["big", 1], ["large", 100], ["BIG", 2], ["huge", 3, "large"]]
    book = book_with("=SUMIF(A1:A3,A1,B1:B3)", "=VLOOKUP(A2,A1:B3,2,FALSE)", rows=rows)
    sheet = sheet_after(book, lambda text: "大", bilingual)
    plain = ["大", "大 (large)", "大", "大", "大"]
    doubled = ["big\n大", "large\n大", "big\n大", "huge\n大", "large\n大"]
    assert [sheet[place].value for place in "A1 A2 A3 A4 C4".split()] == (doubled if bilingual else plain)


@pytest.mark.parametrize(
    ("formula", "translation", "written"),
    [
        ("COUNTIF(A3,5)", "5", "5 (big)"),
        ("A3+1", "May 5", "May 5 (big)"),
        ("COUNTIF(A:A,A3)", "b*", "big"),
        ("COUNTIF(A:A,A3)", ">x", "big"),
        ('COUNTIF(A3,"gr*")', "groß", "big"),
        ('A3="small"', "Small", "Small (big)"),
        ("A3=A4", "large", "large (big)"),
        ("SUM(A3)", "5", "5"),
        ("COUNTA(A3)", " ", "big"),
    ],
)
def test_a_translation_cannot_start_to_match(formula, translation, written):
    sheet = sheet_after(book_with(f"={formula}"), lambda text: translation if text == "big" else text)
    assert sheet["A3"].value == written


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("SUM(Goods[Amount])", ""),
        ("LEN(Goods[[#This Row],[Kind]])", KINDS),
        ("LEN(Goods[[#Headers],[Amount]:[Kind]])", "B1 C1"),
        ('VLOOKUP("big",Goods,MATCH("Kind",Goods[#Headers],0),0)', "A3 C1"),
        ('SUM(INDIRECT("Goods[Amount]"))', "A1 B1 C1"),
    ],
)
def test_structured_references(formula, cells):
    book = book_with(f"={formula}")
    book.active.add_table(Table(displayName="Goods", ref="A1:C4"))
    assert kept(book) == cells
    sheet = sheet_after(book, lambda text: "Gleich")
    assert sheet.tables["Goods"].column_names == [cell.value for cell in sheet[1][:3]]
    assert len(set(sheet.tables["Goods"].column_names)) == 3


def test_conditional_formats_lists_and_filters():
    book = book_with()
    book.active.conditional_formatting.add("A1:A4", CellIsRule(operator="equal", formula=['"big"']))
    book.active.conditional_formatting.add("B2:B3", FormulaRule(formula=["LEN($C2)>4"]))
    book.active.auto_filter.ref = "A1:C4"
    book.active.auto_filter.add_filter_column(0, ["large"])
    assert kept(book) == "A3 A4 C2 C3"

    book = book_with(rows=[*ROWS, ["size"]])
    book.active.add_data_validation(DataValidation(type="list", formula1="kinds", sqref="A5:A6"))
    book.active.conditional_formatting.add("A3:A4", Rule(type="duplicateValues"))
    sheet = sheet_after(book, lambda text: "Eins")
    assert sheet["A5"].value == sheet["C3"].value != "size"
    assert len({sheet[place].value for place in f"A3 A4 {KINDS}".split()}) == 5
    # Any text of its list may be picked for the empty cell.
    book.active["F1"] = "=LEFT(A6)"
    assert kept(book) == f"A5 {KINDS}"


def handwritten(rows):
    """Cells with shared strings, and formulas with cached results, which openpyxl does not write."""
    strings = "".join(f"<x:si><x:t>{text}</x:t></x:si>" for text in ("tea", "cup"))
    sheet = "".join(f"<x:row>{row}</x:row>" for row in rows)
    sheets = '<x:sheets><x:sheet name="S" r:id="a.xml"/></x:sheets>'
    labels = "<c:strCache><c:pt><c:v>tea</c:v></c:pt></c:strCache>"
    series = "".join(f"<c:strRef><c:f>S!$A${row}</c:f>{labels}</c:strRef>" for row in (1, 2))
    return package(
        [
            ("main.xml", "", "officeDocument", f"<x:workbook>{sheets}</x:workbook>"),
            ("a.xml", "main.xml", "worksheet", f"<x:w><x:sheetData>{sheet}</x:sheetData></x:w>"),
            ("strings.xml", "main.xml", "sharedStrings", f"<x:sst>{strings}</x:sst>"),
            ("chart.xml", "a.xml", "chart", f"<c:chartSpace>{series}</c:chartSpace>"),
        ]
    )


TEA, CUP = (f'<x:c t="s"><x:v>{index}</x:v></x:c>' for index in range(2))


def result(formula, cached, attributes=""):
    return f'<x:c t="str"><x:f {attributes}>{formula}</x:f><x:v>{cached}</x:v></x:c>'


def test_shared_formulas_and_shared_strings():
    shared = 't="shared" si="0"'
    rows = [TEA, TEA + result("LEFT(A2)", "t", f'{shared} ref="B2:B3"'), CUP + result("", "c", shared)]
    data = translated(handwritten(rows), "xlsx")
    strings = select(data, "//x:t/text()", "strings.xml")
    assert [strings[int(one)] for one in select(data, "//x:c[@t='s']/x:v/text()", "a.xml")] == [
        "TEA",
        "tea",
        "cup",
    ]
    assert select(data, "//c:v/text()", "chart.xml") == ["TEA", "tea"]


@pytest.mark.parametrize(
    ("formula", "cached", "renewed"),
    [
        ("A1", "tea", ["TEA"]),
        ('"tea"', "tea", ["tea"]),
        ('"tea or "&amp;A1&amp;" "&amp;1+1', "tea or tea 2", ["tea or TEA 2"]),
        ('IF(1,B2&amp;"!","")', "cup tea!", ["CUP TEA!"]),
        ('"a "&amp;INDEX(A:A,2)', "a cup", ["a CUP"]),
        ("PROPER(A1)&amp;TRIM(A2)", "Teacup", ["TeaCUP"]),
        ("REPT(A1,2)", "teatea", []),
    ],
)
def test_cached_results_are_renewed_or_removed(formula, cached, renewed):
    rows = [TEA + result(formula, cached), CUP + result('A2&amp;" "&amp;A1', "cup tea")]
    assert select(translated(handwritten(rows), "xlsx"), "//x:row[1]/x:c[2]/x:v/text()", "a.xml") == renewed


def test_the_grid_finds_what_a_search_of_every_cell_finds():
    chance, grid = random.Random(1), Grid()
    cells = {(chance.randint(1, 200), chance.randint(1, 3)): Flow() for _ in range(300)}
    for (row, column), flow in cells.items():
        grid.add(0, column, row, row, flow)
    for _ in range(200):
        rows, columns = (Extent(*sorted(chance.choices(range(1, last), k=2))) for last in (210, 5))
        assert grid.each_within(Area(0, rows, columns)) == {
            flow
            for (row, column), flow in cells.items()
            if rows.first <= row <= rows.last and columns.first <= column <= columns.last
        }


def test_growing_ranges_do_not_make_a_quadratic_graph():
    grid, count = Grid(), 2000
    for row in range(1, count + 1):
        grid.add(0, 1, row, row, Flow())
    ranges = [Flow(list(grid.within(Area(0, Extent(1, row), Extent(1, 1))))) for row in range(1, count + 1)]
    assert sum(len(flow.sources) for flow in upstream(ranges)) < 12 * count


def test_any_string_of_tokens_is_traced():
    chance = random.Random(2)
    tokens = [
        *"(),;:!&=<+-%{}[]#@'\" ",
        "A1",
        "$B:C",
        "Sheet!",
        "kinds",
        "1",
        '"x"',
        "#REF!",
        "T[[a],[#All]]",
    ]
    tokens += [
        f"{name}(" for name in "IF INDEX OFFSET INDIRECT VLOOKUP SUMIFS SWITCH DSUM XLOOKUP FIND".split()
    ]
    formulas = ["".join(chance.choices(tokens, k=chance.randint(1, 7))) for _ in range(1500)]
    formulas += [one + ")" * one.count("(") for one in formulas]
    assert sheet_after(book_with(*(f"={one}" for one in formulas)), str.upper)["B2"].value == 1
    assert parse("1E+3") == 1000


@pytest.mark.skipif(not shutil.which("soffice"), reason="it needs LibreOffice's soffice on PATH")
def test_libreoffice_recalculates_generated_workbooks_to_the_same_numbers(tmp_path):
    original = generated(seed=1, parts=16)
    books = [original, garbled(original, 1), garbled(original, 2, bilingual=True)]
    before, after, bilingual = calculated(books, tmp_path / "books")
    assert values(after, "EF") == values(bilingual, "EF") == values(before, "EF")
    shown = values(after, "B")
    assert sum(shown[place] != text for place, text in values(before, "B").items()) > len(shown) / 5


@pytest.mark.skipif(not shutil.which("soffice"), reason="it needs LibreOffice's soffice on PATH")
def test_libreoffice_computes_the_same_results(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(translated(workbook(), "xlsx", backwards))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "book.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=200)
    rows = (tmp_path / "book.csv").read_text().splitlines()
    assert rows[:2] == ["NAME,PRICE UNIT,,HERE CHAIRS SELL WE,5", "APPLE RED,2,,done,8"]
