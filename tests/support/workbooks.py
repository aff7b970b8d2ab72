"""Seeded workbooks whose formulas read texts in many ways, and LibreOffice to calculate them."""

import io
import random
import subprocess

import openpyxl
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from tests.support.documents import opened
from xindaya import Translation

ROWS = range(2, 8)
WORDS = ["red apple", "Red Apple", "green pear", "big", "large", "tea", "tea cup", "done", "why?", "zebra"]
AWKWARD = ["5", "TRUE", "*", "t*", ">0", "<>x", "May 5", "=", "~"]

# {d} is the prefix of the sheet of data, {t} its table, and {n} a name for its first two columns.
# There, A and C hold texts and B numbers. The formula's own sheet has texts in A, and one of TEXTS in B.
CELLS = ["{d}A{r}", "{d}$C${r}", "A{r}", "B{r}", "B{r}", "{word}", "INDEX({d}A2:C7,{k},3)"]
RANGES = ["{d}$A$2:$A$7", "{d}C2:C7", "$A$2:$A$7", "B$2:B$7", "{t}[Kind]", "INDEX({n},0,1)"]
RANGES += ["OFFSET({d}$A$1,1,2,6,1)", 'INDIRECT("{d}A2:A"&7)', "{d}C2:INDEX({d}C:C,7)"]
TEXTS = ["{d}A{r}", "+{d}C{r}", "A{r}&{d}C{r}", '"a "&A{r}&" of "&{d}B{r}', "UPPER(A{r})", "TRIM({d}A{r})"]
TEXTS += ["IF({d}B{r}>8,{d}A{r},{word})", 'IFERROR(VLOOKUP(A{r},{d}A:C,3,FALSE),"none")', "LEFT(A{r},3)"]
TEXTS += ["CHOOSE(1+MOD({d}B{r},2),A{r},{d}C{r})", 'CONCATENATE(INDEX({t}[Kind],{k})," ",A{r})']
NUMBERS = [
    "SUM({d}A1:C7)+COUNTA({range})",
    "SUMIF({range},{cell},{d}B2:B7)",
    "SUMIF({d}A:A,{cell},{d}B:B)",
    'SUMIFS({t}[Amount],{range},"<>"&{cell},{d}B2:B7,">"&{k})',
    'COUNTIF({range},"*"&{cell}&"*")',
    'COUNTIF({range},">"&{cell})',
    *(f'COUNTIF({{range}},"{criterion}")' for criterion in ("t*", "*e*", "<>*a*", "???*", ">m", "5", "*")),
    "COUNTIF({range},5)+COUNTIF({range},TRUE)",
    "VLOOKUP({cell},{n},2,FALSE)",
    "VLOOKUP({cell},{t}[],2,0)",
    "VLOOKUP({cell},{d}A2:B7,2)",
    "HLOOKUP({d}B1,{d}A1:C7,{k}+1,FALSE)",
    'INDEX({d}A2:C7,{k},MATCH("amount",{t}[#Headers],0))',
    "MATCH({cell},{range},0)",
    "MATCH({cell},{range})",
    "LOOKUP({cell},{range},{d}B2:B7)",
    "IF({cell}={cell},1,2)",
    "IF({cell}<{cell},1,2)",
    'IF({cell}="",1,2)+(LEN({cell})>0)',
    "SUMPRODUCT(({range}={cell})*{d}B2:B7)",
    "SUMPRODUCT(1/COUNTIF({range},{range}))",
    "{{SUM(IF({range}={range},{d}B2:B7))}}",
    "{{MAX(LEN({range}))}}",
    "LEN({cell})",
    'IF(MID({cell},2,1)="e",1,2)',
    'IF(LEFT({cell},3)="tea",1,2)',
    'FIND("e",{cell})',
    'SEARCH("t?a",{cell})',
    "SEARCH({cell},{cell})",
    'LEN(SUBSTITUTE({cell}," ",""))',
    "0+EXACT({cell},{cell})",
    "VALUE({cell})",
    "{cell}+1",
    "IF({cell},1,2)",
    "_xlfn.SWITCH({cell},{cell},1,{word},2,3)",
    "ROT13({cell})",
    "DSUM({d}A1:C7,{d}B1,D1:D2)",
]


def generated(seed, parts):
    """A workbook of independent pairs of sheets. With many formulas on one pair, every text would stay."""
    chance, book = random.Random(seed), openpyxl.Workbook()
    for part in range(parts):
        _add_sheets(book, part, chance)
    book.save(data := io.BytesIO())
    return data.getvalue()


def _add_sheets(book, part, chance):
    words = [f"{word} {part}x" for word in chance.sample(WORDS, 6)]
    data, own = book.create_sheet(f"Data {part}"), book.create_sheet(f"Sums{part}")
    data.append([f"Name {part}x", "Amount", "Kind"])
    for row in ROWS:
        data.append([chance.choice(words), 2**row + row % 2, chance.choice(words)])
        own[f"A{row}"] = chance.choice(words)
    own["D1"], own["D2"] = "Kind", chance.choice(words)[:3]
    data.add_table(Table(displayName=f"Goods_{part}", ref="A1:C7"))
    book.defined_names.add(DefinedName(f"prices_{part}", attr_text=f"'Data {part}'!$A$2:$B$7"))

    def filled(template):
        for slot, choices in (("{cell}", CELLS), ("{range}", RANGES)):
            while slot in template:
                template = template.replace(slot, chance.choice(choices), 1)
        fixed = {"d": f"'Data {part}'!", "t": f"Goods_{part}", "n": f"prices_{part}"}
        word, k = f'"{chance.choice(words)}"', chance.randint(1, 6)
        return [template.format(r=row, word=word, k=k, **fixed) for row in ROWS]

    for column, templates in (("B", TEXTS), ("E", NUMBERS), ("F", NUMBERS))[: chance.randint(2, 3)]:
        for row, formula in zip(ROWS, filled(chance.choice(templates)), strict=True):
            is_array = formula.startswith("{")
            own[f"{column}{row}"] = (
                ArrayFormula(f"{column}{row}", f"={formula[1:-1]}") if is_array else f"={formula}"
            )


def garbled(data, seed, bilingual=False):
    """Translate a workbook so that texts fall together, trade places, and turn into numbers and patterns."""
    document = opened(data, "xlsx", "de", bilingual)

    def translation(text):
        chance = random.Random(f"{seed} {text}")
        ending = text.split()[-1]
        pool = [f"{word} {ending}" for word in (*chance.sample(WORDS, 2), "eins", "zwei", "Zwei")]
        return Translation(chance.choice([*pool, chance.choice(AWKWARD)]))

    return document.write([translation(fragment.segment.text) for fragment in document.fragments], "en")


def calculated(workbooks, folder):
    """The workbooks as LibreOffice saves them, with the results of all formulas that had none."""
    folder.mkdir()
    for index, data in enumerate(workbooks):
        (folder / f"{index}.xlsx").write_bytes(data)
    names = [f"{index}.xlsx" for index in range(len(workbooks))]
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
    return [(folder / "out" / name).read_bytes() for name in names]


def values(data, columns):
    """What the cells in some columns of the sheets of formulas show."""
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    sheets = (sheet for sheet in book if sheet.title.startswith("Sums"))
    places = [f"{column}{row}" for column in columns for row in ROWS]
    return {f"{sheet.title}!{place}": sheet[place].value for sheet in sheets for place in places}
