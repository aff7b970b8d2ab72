"""The filters for CSV and TSV, and the entries of a table of languages."""

import csv
import io
import random

import pytest

from tests.support.documents import opened, shouting, translated
from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.catalogues.entries import SINGLE, Entry
from xindaya.formats.documents.tables.entries import table_entries
from xindaya.formats.documents.tables.table import Table


def written(table, script=shouting, format="csv", source="en", target="de"):
    return translated(table, format, script, source, target).decode()


def entries(table, source="en", target="de"):
    data = table.encode() if isinstance(table, str) else table
    return table_entries(DocumentInput("a.csv", data, target=target, source=source))


@pytest.mark.parametrize(
    ("header", "added"),
    [
        ("key,en", "de"),
        ("id,EN", "DE"),
        ("no,en_US", "de"),
        ("Key,English", "German"),
        ("Key,English (en)", "German (de)"),
        ("键,英文", "德语"),
        ("key,text_en", "text_de"),
    ],
)
def test_a_column_is_added_in_the_style_of_the_others(header, added):
    assert written(f"{header}\r\nhot,Hot tea\r\n") == f"{header},{added}\r\nhot,Hot tea,HOT TEA\r\n"


@pytest.mark.parametrize(
    "name", ["zh", "zh_CN", "zh-Hans", "简体中文", "Chinese (Simplified)", "中文", "Chinese(zh-CN)"]
)
def test_only_the_empty_cells_of_the_target_are_filled(name):
    table = f"Our strings;;;\n\nid;{name};en;zh-TW\na;;Tea;\nb;水;Water;\n"
    assert written(table, target="zh") == table.replace("a;;Tea", "a;TEA;Tea")


def test_keys_notes_and_limits_come_from_their_columns():
    table = "no,String ID,en,id,Comment,Max length\n1,tea,Tea,Teh,A drink,8\n2,tea,Chai,,,\n3,,Pot,,,\n"
    own = entries(table, target="id")
    assert {key: one.texts[SINGLE] for key, one in own.entries.items()} == {
        "tea": "Teh",
        "tea#2": "",
        "Pot": "",
    }
    assert (own.note("tea"), own.entries["tea"].max_length, own.place("Pot")) == ("A drink", 8, "line 4")
    assert list(entries(own.extracted(["tea#2", "Pot"])).entries) == ["tea#2", "Pot"]


def test_a_key_column_called_id_is_not_indonesian():
    assert written("id,en\nhot,Tea\n", target="id") == "id,en,id-ID\nhot,Tea,TEA\n"


@pytest.mark.parametrize(
    "table",
    [
        "id,no,text\na,b,Tea\n",
        "from,to,subject\nAnn,Ben,Tea\n",
        "Name,English,Chinese\nAnn,90,85\n",
        "age,sex,url,key\nold,male,a,b\n",
        "title_en,body_en\nTea,Hot tea\n",
        "name,language\nAnn,English\nen,de\n",
    ],
)
def test_other_tables_have_no_entries(table):
    assert entries(table) is None


def test_a_missing_source_column_is_named():
    with pytest.raises(InputError, match=r"line 1: no column is English \(en\). Its languages are fr, de"):
        entries("key,fr,de\na,Thé,\n")


def test_an_update_adds_changes_and_removes_rows():
    source = entries("key,en,note\nb,Pot,Clay\na,Hot tea,\n")
    own = entries('key,en,note,de\na,Tea,,"Tee"\nc,Cup,,Tasse')
    changes = {"a": Entry({SINGLE: "Heiß"}), "b": Entry({SINGLE: "Kanne"}), "c": None}
    assert own.updated(source, changes).decode() == 'key,en,note,de\nb,Pot,Clay,Kanne\na,Hot tea,,"Heiß"'


def test_only_prose_changes():
    header = "sku,name,details,size,status,made,contact,shop,tags,extra\n"
    rest = ',5 kg,active,"Jan 5, 2024",a@b.org,"12 High Street, Leeds",hot;green,"{""a"": ""b c""}"\n'
    table = f'{header}TEA-1,Green tea,"Hot, or ""iced""\r\nSip it."{rest}'
    assert written(table) == f'{header}TEA-1,GREEN TEA,"HOT, OR ""ICED""\r\nSIP IT."{rest}'


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Name,Email,Note\nAnn Lee,a@b.org,Likes tea\n", "Name,Email,Note\nAnn Lee,a@b.org,LIKES TEA\n"),
        ("Kind of tea,Unit price\nGreen,4\n", "KIND OF TEA,UNIT PRICE\nGREEN,4\n"),
        ("Tea,,Sums,\nsku,name,net,tax\nT-1,Green,4,1\n", "TEA,,SUMS,\nsku,name,net,tax\nT-1,GREEN,4,1\n"),
        ("word,count\napple,4\n", "word,count\nAPPLE,4\n"),
        ("1,Warm the pot.\n2,Pour.\n", "1,WARM THE POT.\n2,POUR.\n"),
        ("sep=|\nid|text\n1|Hot, sweet\n", "sep=|\nid|text\n1|HOT, SWEET\n"),
        ('id, text\n1, "Hot, sweet"\n', 'id, text\n1, "HOT, SWEET"\n'),
        ("text\nHot, sweet tea.\nPour it.\n", 'text\n"HOT, SWEET TEA."\nPOUR IT.\n'),
    ],
)
def test_layouts(table, expected):
    assert written(table) == expected


def test_a_stray_quote_between_tabs_is_text():
    table = 'id\ttext\n1\t"Hot tea\n2\tA 5" pot"\n3\tPour, now\n'
    assert len(opened(table, "tsv").fragments) == 5
    assert written(table, format="tsv").endswith('2\tA 5" POT"\n3\tPOUR, NOW\n')


def test_an_unclosed_quote_is_refused():
    with pytest.raises(InputError, match="line 2: this is not valid CSV"):
        opened('id,text\n1,"Hot tea\n2,Pot\n', "csv")


@pytest.mark.parametrize("formula", ["=SUM(A1)", "+cmd(x)", "@x", "-a+b"])
@pytest.mark.parametrize("header", ["id,text", "id,en"])
def test_a_formula_stays_text(formula, header):
    assert written(f"{header}\n1,Tea\n", lambda text, options: formula).endswith(f",'{formula}\n")


def test_a_translated_table_has_the_same_units():
    table = "编号,名称,地址\n1,苹果,北京市海淀区\n"
    words = {"编号": "Number", "名称": "Name", "地址": "Address", "苹果": "apple"}
    result = written(table, lambda text, options: words[text], source="zh", target="en")
    assert result == "Number,Name,Address\n1,Apple,北京市海淀区\n"
    assert [one.place for one in opened(result, "csv").fragments] == [
        one.place for one in opened(table, "csv").fragments
    ]


@pytest.mark.parametrize(
    ("encoding", "text", "expected"),
    [
        ("utf-16", "茶", "utf-16"),
        ("utf-8-sig", "茶", "utf-8-sig"),
        ("cp1252", "Thé", "cp1252"),
        ("cp1252", "茶", "utf-8-sig"),
    ],
)
def test_the_encoding_stays_if_it_can(encoding, text, expected):
    table = "key,en,de\na,Tea,\nb,Sweet café,Süßer Kaffee für später\n"
    result = entries(table.encode(encoding)).updated(entries(table), {"a": Entry({SINGLE: text})})
    assert result == table.replace("Tea,", f"Tea,{text}").encode(expected)


@pytest.mark.parametrize("seed", range(30))
def test_cells_are_read_and_written_as_the_csv_module_does(seed):
    chance = random.Random(seed)
    delimiter = chance.choice(",;|")

    def cell():
        return "a" + "".join(chance.choices('b ,;|"\n茶', k=chance.randrange(6)))

    rows = [["x", "y", "z"], *([cell(), cell(), cell()] for _ in range(4))]
    quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
    table = Table(DocumentInput("a.csv", text.getvalue().encode()), delimiter)
    assert [[table.text(row, column) for column in range(3)] for row in table.rows] == rows
    assert table.written(table.rows).decode() == text.getvalue()
    rows[2][1] = cell()
    table.rows[2] = table.with_text(table.rows[2], 1, rows[2][1], 0)
    assert (
        list(csv.reader(io.StringIO(table.written(table.rows).decode(), newline=""), delimiter=delimiter))
        == rows
    )
