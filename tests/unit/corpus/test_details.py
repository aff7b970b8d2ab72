"""The direction of a TMX file's units, and the size of a CSV file's cells."""

import io

import pytest

import xindaya
from xindaya.formats.tmx import read_tmx


def memory(header, *units):
    texts = '<tuv xml:lang="en-US"><seg>tea</seg></tuv><tuv xml:lang="zh-CN"><seg>茶</seg></tuv>'
    body = "".join(f'<tu srclang="{one}">{texts}</tu>' if one else f"<tu>{texts}</tu>" for one in units)
    return f'<tmx version="1.4"><header srclang="{header}"/><body>{body}</body></tmx>'.encode()


@pytest.mark.parametrize(
    ("header", "unit", "source"),
    [
        ("*all*", "zh-CN", "茶"),
        ("en-US", "ZH_cn", "茶"),
        ("zh-CN", "en", "tea"),
        ("zh-CN", "*all*", "茶"),
        ("zh-CN", None, "茶"),
        ("*all*", None, "tea"),
    ],
)
def test_a_units_own_source_language_wins(tmp_path, header, unit, source):
    assert next(read_tmx(io.BytesIO(memory(header, unit)))).variants[0].text == source
    (tmp_path / "a.tmx").write_bytes(memory(header, unit))
    assert [pair.source for pair in xindaya.read_corpus(tmp_path / "a.tmx")] == [source]


def test_a_memory_of_both_directions_takes_the_commoner_unless_one_is_given(tmp_path):
    (tmp_path / "a.tmx").write_bytes(memory("*all*", "en-US", "zh-CN", "zh-CN"))
    assert list(xindaya.read_corpus(tmp_path / "a.tmx")) == [("茶", "tea")] * 3
    assert list(xindaya.read_corpus(tmp_path / "a.tmx", source="en")) == [("tea", "茶")] * 3


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_cell_over_the_limit_is_told_its_size(tmp_path, quote):
    (tmp_path / "a.csv").write_text(f"en,de\ntea,Tee\n{quote}{'a' * 200_000}{quote},b\n", encoding="utf-8")
    with pytest.raises(xindaya.InputError, match="line 3: a cell may hold 131,072 characters") as caught:
        list(xindaya.read_corpus(tmp_path / "a.csv"))
    assert "quote" not in str(caught.value).rpartition("a.csv")[2]


def test_a_cell_that_an_open_quote_made_long_is_told_both(tmp_path):
    (tmp_path / "a.csv").write_text('en,de\n"tea,Tee\n' + "milk,Milch\n" * 20_000, encoding="utf-8")
    with pytest.raises(xindaya.InputError, match=r"line 2: a cell may hold.*close its quote"):
        list(xindaya.read_corpus(tmp_path / "a.csv"))
