import gzip
import json
import lzma
import tracemalloc

import openpyxl
import pytest

from tests.support.command import invoke
from xindaya import InputError, UsageError, read_corpus

PAIRS = [("我喜欢绿茶。", "I like green tea."), ("门没锁，进来吧。", "The door is open, come in.")]
TURNED = [pair[::-1] for pair in PAIRS]
TSV = "".join(f"{zh}\t{en}\n" for zh, en in PAIRS)
SEMICOLONS = TSV.replace("\t", ";")


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


def pairs(corpus, source=None, target=None):
    return list(read_corpus(corpus, source=source, target=target))


def test_only_lf_ends_a_line(write):
    write("a.en", "red\rapple\npe\u2028ar\x85\n")
    path = write("a.zh.gz", gzip.compress("红苹果\r\n梨\r\n".encode()))
    assert pairs(path.parent / "a", "en") == [("red\rapple", "红苹果"), ("pe\u2028ar\x85", "梨")]


def test_unequal_sides_give_both_counts(write):
    with pytest.raises(InputError, match=r"a.txt has 1,000, .*b.txt has 999. Line 1,000"):
        pairs((write("a.txt", "x\n" * 1000), write("b.txt", "y\n" * 999)))


def test_a_prefix_asks_only_for_what_it_must(write, tmp_path):
    for suffix in ("en", "zh", "log", "txt"):
        write(f"a.{suffix}", suffix)
    corpus = read_corpus(tmp_path / "a", target="English")
    assert (corpus.source, corpus.target, list(corpus), list(corpus)) == ("zh", "en", *[[("zh", "en")]] * 2)
    with pytest.raises(UsageError, match=r"has en, zh\. Choose a language with `source=`"):
        read_corpus(tmp_path / "a")
    write("b.src", "one"), write("b.tgt", "two")
    assert pairs(tmp_path / "b") == [("one", "two")]


def test_two_files_keep_their_order(write, caplog):
    files = write("a.zh", "茶"), write("b.en", "tea")
    assert (read_corpus(files).source, read_corpus(files).target) == ("zh", "en")
    corpus = read_corpus(files, source="en")
    assert (list(corpus), corpus.target) == ([("茶", "tea")], None)
    assert "its suffix says zh" in caplog.text


def test_every_line_of_bars_is_a_pair(write, caplog):
    path = write(
        "c.txt", "绿 茶 ||| green tea\n ||| orphan\n\nx |||\na|||b ||| c\nd|||e\nlone\nf ||| g ||| h\n"
    )
    located = list(read_corpus(path).located())
    assert [one[:2] for one in located] == [
        *[("绿 茶", "green tea"), ("", "orphan"), ("", ""), ("x", "")],
        *[("a|||b", "c"), ("d", "e"), ("lone", ""), ("f", "g ||| h")],
    ]
    assert located[1][2:] == (str(path), 2)
    assert "line 7" in caplog.text and "line 8" in caplog.text


def test_a_suffix_of_two_languages_gives_the_direction(write):
    path = write("corpus.zh-en", TSV.replace("\t", " ||| "))
    assert (read_corpus(path).source, pairs(path), pairs(path, "en", "zh")) == ("zh", PAIRS, TURNED)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.tsv", TSV, "gb18030"),
        ("a.txt", TSV.replace("\n", "\r\n"), "utf-16"),
        ("a.tsv", f"\n\t\n{TSV}\n \t \n", "utf-8"),
        ("a.tsv", f"My corpus\n{TSV}", "utf-8"),
        ("a.tsv", "".join(f'"{zh}"\t"{en}"\n' for zh, en in PAIRS), "utf-8"),
        ("a.tsv", "".join(f"s{n}\t{zh}\t{en}\t0.{n}\n" for n, (zh, en) in enumerate(PAIRS)), "utf-8"),
        ("a.csv", f"语料;\n;\n中文;英文\n{SEMICOLONS}", "gb18030"),
        ("a.csv", f"Exported;2024-01-05\n\nzh_CN;en-US\n{SEMICOLONS}", "utf-8-sig"),
        ("a.csv", f"Corpus;\n;\n{SEMICOLONS}", "utf-8"),
        ("a.tsv", f"zh\ten\n{TSV}".replace("\n", "\r"), "utf-8"),
        ("a.tsv", f"zh;en\n{SEMICOLONS}", "utf-8"),
        ("a.tsv", f"Text\tTranslation\n{TSV}", "utf-8"),
        ("a.csv", f"sep=;\n{SEMICOLONS}", "utf-8"),
        ("a.csv", SEMICOLONS.replace("\n", "\r"), "utf-8"),
        ("a.csv", "".join(f'{zh}, "{en}"\n' for zh, en in PAIRS), "utf-8"),
        ("a.csv", "ID,translation,source\n" + "".join(f'a,"{en}",{zh}\n' for zh, en in PAIRS), "utf-8"),
        ("a.dat", f"Chinese (Simplified);English text\n{SEMICOLONS}", "utf-8"),
        ("a.jsonl", "\n".join(json.dumps({"id": 1, "zh": zh, "en": en}) for zh, en in PAIRS), "utf-8"),
        ("a.json", "\n".join(json.dumps({"tgt": en, "src": zh}) for zh, en in PAIRS), "utf-16"),
        ("a", "\n\n".join(json.dumps({"translation": {"zh": zh, "en": en}}) for zh, en in PAIRS), "utf-8"),
        ("a.jsonl", "\n".join(map(json.dumps, PAIRS)), "utf-8"),
    ],
)
def test_untidy_files_give_the_same_pairs(name, content, encoding, write):
    path = write(name, content, encoding)
    assert pairs(path) == pairs(path, "zh", "en") == PAIRS
    assert pairs(write(f"{name}.xz", lzma.compress(path.read_bytes()))) == PAIRS


def test_a_header_picks_the_columns(write):
    path = write("a.tsv", "No.\tid\tEnglish\tnotes\tde\tzh\n1\tfirst\ttea\thot\tTee\t茶\n2\tnext\t\t\t\t梨\n")
    assert pairs(path, "zh", "en") == [("茶", "tea"), ("梨", "")]
    with pytest.raises(
        UsageError, match=r"line 1: the header has en, de, zh\. Choose a language with `target=`"
    ):
        pairs(path, "en")
    with pytest.raises(InputError, match=r"line 1: the header has no French \(fr\) text, only en, de, zh"):
        pairs(path, "en", "fr")
    assert pairs(write("b.csv", "id,id,en\n1,teh,tea\n"), "en", "id") == [("tea", "teh")]
    assert pairs(write("c.csv", "Translation,English\nTee,tea\n"), "de", "en") == [("Tee", "tea")]


@pytest.mark.parametrize(
    "first", ["no\tit", "it\tes", "to\tzu", "English\tEnglisch", "French fries\tGerman beer", "source\t原文"]
)
def test_a_first_row_that_only_looks_like_a_header_is_a_pair(first, write):
    path = write("a.tsv", f"{first}\nThe cat is sleeping in the house.\tDie Katze schläft in dem Haus.\n")
    assert pairs(path)[0] == pairs(path, "en", "de")[0] == tuple(first.split("\t"))


def test_codes_that_are_words_are_a_header_if_the_text_or_the_user_agrees(write):
    path = write(
        "a.tsv", "no\tit\nKatten sover i huset, og jeg er ikke hjemme.\tIl gatto dorme nella casa.\n"
    )
    assert (read_corpus(path).source, len(pairs(path))) == ("no", 1)
    assert pairs(write("b.tsv", "no\tit\nx\ty\n"), "it", "no") == [("y", "x")]


def test_quotes_in_raw_tsv_are_text(write):
    rows = [
        ('"Hello', "Bonjour"),
        ('bye"', '"au revoir'),
        ('"Yes"', 'oui"'),
        ('"a', 'b"'),
        ('"No," I said.', "x"),
    ]
    assert pairs(write("a.tsv", "".join(f"{one}\t{other}\n" for one, other in rows))) == rows


def test_a_spreadsheets_quotes_in_tsv_are_not(write):
    path = write("a.tsv", 'a\t"two\nlines"\n"say ""hi"""\t"a\tb"\nc\td\n')
    assert [(*one[:2], one[3]) for one in read_corpus(path).located()] == [
        ("a", "two\nlines", 1),
        ('say "hi"', "a\tb", 3),
        ("c", "d", 4),
    ]


def test_a_table_that_seems_reversed_is_pointed_out(write, caplog):
    assert pairs(write("a.tsv", TSV), "en", "zh") == PAIRS
    assert "Swap `source=` and `target=`" in caplog.text


def test_a_workbook(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Made by", "Li"])
    for title, rows in (("one", [["Terms"], [], [None, "en", "zh"], [1, 42, 4.5, "a note"]]), ("two", [])):
        sheet = book.create_sheet(title)
        for row in rows or [["zh", "en"], ["茶_x000D_", "tea"]]:
            sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert list(read_corpus(path).located()) == [
        ("42", "4.5", f"{path} (sheet one)", 4),
        ("tea", "茶\r", f"{path} (sheet two)", 2),
    ]
    assert "(sheet Sheet)" in caplog.text


def test_a_folder(write, tmp_path, caplog):
    write("all/a.csv", "zh,en\n一,one\n")
    write("all/b/c.en", "two"), write("all/b/c.zh", "二")
    write("all/d.jsonl", '{"en": "three", "zh": "三"}')
    write("all/info.json", '{\n "rows": 3\n}'), write("all/tool", bytes(range(256)))
    write("all/e.txt", "Only a note."), write("all/README.md", "a\tb"), write("all/.old/f.tsv", "x\ty")
    assert pairs(tmp_path / "all") == [("一", "one"), ("二", "two"), ("三", "three")]
    assert "e.txt" in caplog.text
    write("all/g.csv", "fr,en\nquatre,four\n")
    with pytest.raises(UsageError, match="several pairs of languages"):
        pairs(tmp_path / "all")
    assert pairs(tmp_path / "all", "en", "fr") == [("four", "quatre")]
    with pytest.raises(InputError, match=r"no corpus.*no German"):
        pairs(tmp_path / "all", "en", "de")


def test_a_list_takes_the_direction_of_its_first_file(write):
    files = [write("a.csv", "zh,en\n一,one\n"), write("b.csv", "en,zh\ntwo,二\n")]
    assert pairs(files) == [("一", "one"), ("二", "two")]


@pytest.mark.parametrize(
    "content", [TSV.encode("utf-16"), gzip.compress(TSV.replace("\t", " ||| ").encode())]
)
def test_standard_input(content):
    assert invoke("corpus", "convert", "-", stdin=content).stdout == TSV


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tb\tc\nd\te\tf\n", "line 1: there are 3 columns, which cannot be told apart"),
        ("a.tsv", "a\tb\nc\td\te\n", "line 2: there are 3 columns"),
        ("a.tsv", "a\tb\n" * 300 + "c\td\te\n", "line 301: there are 3 columns"),
        ("a.csv", "en,de\nHi,Hallo\nWell, yes,Ja\n", "line 3: there are 3 columns"),
        ("a.csv", "en,zh,zh\na,b,c\n", "line 1: the header names zh in columns 2 and 3"),
        ("a.csv", 'en,de\na,b\n"open,c\nd,e\n', "line 3: this is not valid CSV"),
        ("a.tsv", "one\ntwo\n", "line 1: there is only one column"),
        ("a.tsv", "id\tzh\n1\t茶\n", "line 1: the header names only one column"),
        ("a.txt", "one\ntwo\n", "line 1: this is not TMX"),
        ("a.txt", "a ||| b ||| 0-0\n", "line 1: there are 3 fields"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n{"en": "a"}', "line 2: there is no text under 'de'"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n{"en": ', "line 2: this is not JSON Lines"),
        ("a.jsonl", '{"en": "a", "de": "\\ud800"}', "line 1: .*surrogate"),
        ("a.jsonl", '{"a": "x", "b": "y", "c": "z"}', "line 1: .*cannot be told apart"),
        pytest.param("a.jsonl", "[" * 100_000, "line 1: this is not JSON Lines", id="deep"),
        ("a.xlsx", "not a zip", "not a whole XLSX"),
        ("a.xls", "", "not read"),
        ("a.tsv.gz", "a\tb", "Cannot read"),
    ],
)
def test_bad_files_get_their_line_and_cause(name, content, message, write):
    with pytest.raises(InputError, match=f"{name}.*{message}|{message}.*{name}"):
        pairs(write(name, content))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("a.tsv", "{0}\t{0}\n"),
        ("a.po", 'msgid "{0}"\nmsgstr "{0}"\n\n'),
        ("a.jsonl", '{{"en": "{0}", "de": "{0}"}}\n'),
    ],
)
def test_memory_does_not_grow_with_the_file(name, pair, write):
    path = write(name, pair.format("word " * 100) * 8000)
    corpus = read_corpus(path)
    tracemalloc.start()
    count = sum(1 for _ in corpus)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8000
    assert peak < path.stat().st_size / 2


def test_a_broken_row_is_pointed_out(write, caplog):
    corpus = read_corpus(write("a.tsv", "tea\t茶\nrice\t\ngreen\ntea\t绿茶\nend\n"))
    assert len(list(corpus)) == 5
    assert [message.partition("a.tsv, ")[2][:30] for message in caplog.messages] == [
        "line 3: there is only one cell"
    ]


def test_a_json_array_gets_its_remedy(write):
    with pytest.raises(InputError, match="line 1: this is one JSON array"):
        read_corpus(write("a.json", '[\n  {"en": "tea", "zh": "茶"}\n]\n'))
