import io
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support.scripted import ScriptedEngine, kinds, linked, saying, translator
from xindaya import Constraint, Mark, Segment, Span, Translation


def test_each_sentence_reaches_the_engine_and_the_layout_stays():
    translate, engine = translator()
    text = "  Dr. Smith paid $3.50 on Jan. 5.  He left early.\n\n- Next\tpoint "
    assert translate.translate(text).text == text.upper()
    assert set(engine.seen) == {"Dr. Smith paid $3.50 on Jan. 5.", "He left early.", "Next", "point"}


def test_an_emoji_stays_between_its_sentences():
    translate, engine = translator()
    assert (
        translate.translate("The cake is ready. 🎉 Bring two plates.").text
        == "THE CAKE IS READY. 🎉 BRING TWO PLATES."
    )
    assert set(engine.seen) == {"The cake is ready.", "Bring two plates."}


@pytest.mark.parametrize(
    "text", ["", "   ", "---", "42", "🎉", "{name}", "https://example.com/a", "3.5 % (-2)"]
)
def test_text_with_no_words_never_reaches_the_engine(text):
    translate, engine = translator(saying("Invented."))
    result = translate.translate(text)
    assert (result.text, result.warnings, engine.seen) == (text, (), [])


def test_chinese_sentences_join_with_spaces_in_english():
    english = {
        "“门没锁。”": '"The door is open."',
        "她小声说。": "She said softly.",
        "我们进去了。": "We went inside.",
    }
    translate, _ = translator(lambda text, options: english[text], "zh", "en")
    assert translate.translate("".join(english)).text == " ".join(english.values())


@pytest.mark.parametrize(
    ("target", "right"),
    [
        *((target, "我们到了，对吗？这里很热。") for target in ("zh", "zh-Hans", "zh_CN", "zho")),
        *((target, "我們到了，對嗎？這裡很熱。") for target in ("zt", "zh-TW", "ZH-HANT")),
    ],
)
def test_chinese_targets_get_their_script_and_punctuation(target, right):
    chinese = {"Are we there yet?": "我们到了, 对吗?", "It is hot.": "这里很热."}
    translate, _ = translator(lambda text, options: chinese[text], "en", target)
    assert translate.translate("Are we there yet? It is hot.").text == right


def test_traditional_source_is_simplified_and_links_point_at_the_original():
    translate, engine = translator(
        saying("internet software"), "zh-TW", "en", can_handle=lambda c: c not in "網軟體"
    )
    result = translate.translate("網際網路 軟體")
    assert engine.seen == ["互联网 软件"]
    assert linked("網際網路 軟體", result) == [("網際網路", "internet"), ("軟體", "software")]


def test_protected_text_keeps_its_script_and_punctuation():
    translate, _ = translator(saying("请运行 X1, 谢谢."), "en", "zh-Hant")
    assert translate.translate("Please run `f(头发, b)`, thanks.").text == "請運行 `f(头发, b)`，謝謝。"


def test_links_of_later_sentences_are_offsets_into_the_whole_text():
    text = "One two. Three {x} four."
    result = translator(lambda text, options: text.replace("e", "eee"))[0].translate(text)
    assert linked(text, result) == [
        ("One", "Oneee"),
        ("two", "two"),
        ("Three", "Threeeeee"),
        ("{x}", "{x}"),
        ("four", "four"),
    ]


@pytest.mark.slow
def test_a_repeated_sentence_is_translated_once_across_blocks():
    translate, engine = translator()
    lines = ["Hello there. Good morning.", "Good morning."] * 5000
    assert [result.text for result in translate.translate_many(lines)] == [line.upper() for line in lines]
    assert sorted(engine.seen) == ["Good morning.", "Hello there."]


def test_batches_hold_like_lengths_within_the_limit():
    translate, engine = translator(batch_length=100)
    lines = [f"{letter}{'a' * length}" for letter in "bcdef" for length in (3, 40, 9)]
    assert [result.text for result in translate.translate_many(lines)] == [line.upper() for line in lines]
    lengths = [[len(segment.text) for segment in batch] for batch in engine.batches]
    assert all(len(batch) * max(batch) <= 100 for batch in lengths)
    assert sum(lengths, []) == sorted(sum(lengths, []), reverse=True)  # noqa: RUF017


@pytest.mark.slow
def test_an_endless_input_is_read_a_block_at_a_time():
    endless = (f"Line number {number}." for number in itertools.count())
    assert next(translator()[0].translate_many(endless)).text == "LINE NUMBER 0."
    assert int(next(endless).split()[-1][:-1]) < 10_000


def test_batches_run_side_by_side():
    together = threading.Barrier(2, timeout=20)
    translate, _ = translator(
        lambda text, options: str(together.wait()) + text.upper(), batch_length=1, concurrency=2
    )
    assert {result.text[0] for result in translate.translate_many(["one", "two"])} == {"0", "1"}


def test_one_translator_serves_many_threads():
    translate, _ = translator()
    texts = [f"Item {{n}} of {number}." for number in range(50)]
    with ThreadPoolExecutor(8) as pool:
        assert [one.text for one in pool.map(translate.translate, texts)] == [
            text.upper().replace("{N}", "{n}") for text in texts
        ]


@given(
    st.lists(st.lists(st.integers(0, 50), min_size=1, max_size=4, unique=True), min_size=1, max_size=4),
    st.integers(1, 6),
)
def test_n_best_of_several_sentences_equals_a_full_enumeration(costs, count):
    def script(text, options):
        ranked = sorted(costs[len(text) - 3])
        return [Translation(f"{text[:-1]}{'xyzw'[rank]}.", score=-cost) for rank, cost in enumerate(ranked)]

    result = translator(script)[0].translate(
        " ".join("Aa" + "a" * index + "!" for index in range(len(costs))), n_best=count
    )
    everything = sorted((-sum(choice) for choice in itertools.product(*costs)), reverse=True)
    assert [one.score for one in (result, *result.alternatives)] == everything[:count]


def test_tokenized_lines_are_neither_split_nor_repunctuated():
    translate, engine = translator(saying("你好 , 世界 . 再见 ."), "en", "zh")
    assert translate.translate("hello , world . Bye .", tokenized=True).text == "你好 , 世界 . 再见 ."
    assert engine.seen == ["hello , world . Bye ."]


def test_raw_output_is_the_engines_own_but_still_checked():
    translate, engine = translator(saying("Nur 6."))
    result = translate.translate("Only 5. {x}", raw=True)
    assert (result.text, kinds(result), engine.seen) == ("Nur 6.", ["number"], ["Only 5. {x}"])


def test_marks_follow_the_links():
    def script(text, options):
        pairs = [((0, 3), (0, 2)), ((8, 13), (3, 9)), ((4, 7), (10, 15))]
        return Translation("La maison rouge", links=tuple(xindaya.Link(Span(*a), Span(*b)) for a, b in pairs))

    result = translator(script)[0].translate(Segment("The red house", marks=(Mark(Span(4, 7), "b"),)))
    assert [(mark.span.of(result.text), mark.label) for mark in result.marks] == [("rouge", "b")]


def test_marks_go_by_position_where_there_are_no_links():
    translate, _ = translator(saying(Translation("Das rote Haus")))
    (mark,) = translate.translate(Segment("The red house", marks=(Mark(Span(8, 13), "b"),))).marks
    assert mark.span.of("Das rote Haus") in ("Haus", "rote Haus")


def test_overlapping_constraints_are_refused():
    with pytest.raises(xindaya.UsageError, match="overlaps"):
        Segment("abcdef", (Constraint(Span(0, 3)), Constraint(Span(2, 5))))


def test_the_source_is_detected_for_each_text():
    engine = ScriptedEngine(lambda text, options: options.source, sources=("de", "zh"), targets=("en",))
    translate = xindaya.Translator(engine)
    assert [translate.translate(text, raw=True).text for text in ("我們走吧", "Wir gehen jetzt", "42")] == [
        "zh",
        "de",
        "42",
    ]
    with pytest.raises(xindaya.ModelError, match=r"Russian.*de, zh -> en.*train"):
        translate.translate("Мы идём домой")


@pytest.mark.parametrize("options", [{"beam": 0}, {"n_best": 10_000}, {"bean": 2}])
def test_bad_options_are_refused(options):
    with pytest.raises(xindaya.UsageError):
        translator()[0].translate("Hello", **options)


def translated(content, **options):
    output = io.BytesIO()
    translator()[0].translate_file(io.BytesIO(content), output, **options)
    return output.getvalue().decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_files_as_people_save_them(encoding, line_end):
    lines = ["BMW makes cars.", "", "我们今天去公园散步，天气很好。", "last"]
    assert translated(line_end.join(lines).encode(encoding)) == "".join(f"{line.upper()}\n" for line in lines)


def test_only_line_feeds_end_lines():
    content = "red\rapple\u2028pie\x85too\npear\n"
    assert translated(content.encode()) == content.upper()
    records = translated(content.encode(), json=True).splitlines()
    assert [json.loads(record)["source"] for record in records] == content.split("\n")[:2]


def test_an_engine_cannot_add_lines():
    assert translator(saying("Zwei\nZeilen"))[0].translate("Two lines").text == "Zwei Zeilen"


def test_compressed_files(tmp_path):
    import gzip

    (tmp_path / "in.txt.gz").write_bytes(gzip.compress(b"hello\n"))
    translator()[0].translate_file(tmp_path / "in.txt.gz", tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()) == b"HELLO\n"


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_a_damaged_archive(suffix, tmp_path):
    path = tmp_path / f"in{suffix}"
    translator()[0].translate_file(io.BytesIO(b"hello\n" * 100), path)
    path.write_bytes(path.read_bytes()[:12] + b"\xff" * 30)
    with pytest.raises(xindaya.InputError, match="Cannot read"):
        translator()[0].translate_file(path, io.BytesIO())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"fine\n" * 20_000 + b"caf\xe9\n", "line 20001.*`encoding=`"),
        (b"fine\n" + b"a" * 1_100_000, "line 2.*1,000,000"),
    ],
    ids=["binary", "encoding", "long"],
)
def test_bad_input_leaves_the_old_output(content, message, tmp_path):
    (tmp_path / "in").write_bytes(content)
    (tmp_path / "out").write_text("precious")
    with pytest.raises(xindaya.InputError, match=message):
        translator()[0].translate_file(tmp_path / "in", tmp_path / "out", overwrite=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == {
        "in": content,
        "out": b"precious",
    }
