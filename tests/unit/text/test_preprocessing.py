import json
import pickle
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from xindaya.core.errors import ModelError, UsageError
from xindaya.core.types import Span
from xindaya.text.normalization import normalize
from xindaya.text.tokens import Tokenizer
from xindaya.text.truecasing import Truecaser

# Random characters seldom meet a rule, so mix in pieces that do.
PIECES = [
    *"aAnsIl19.,'’\"“-_:/@%${}()&#+ \t\n\xa0\xad\u200b\u200c\u200d\ufeff\u0301\u0323\u0600\ufe0f\u20e3\ud800",
    *"ﬁﬅＡ１．ｶﾞｰ中國人々をはカー가\u1100\u1161\u11a8เกั้ำខ\u17d2မ\u103aབ་क\u094d\u0958\u212b👩🏽🇩",
    *["n't", "'s", "qu'", "-t-il", "Mr.", "No.", "http://", "www.", "a@b.c", "%s", "..."],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)
languages = st.sampled_from([None, "en", "fr", "de", "zh", "ja"])


@pytest.mark.parametrize(
    ("text", "language", "wanted"),
    [
        ("cafe\u0301 \u212b \u1112\u1161\u11ab", None, "café Å 한"),
        ("ＡＢＣ１２．５％，好．", "zh", "ABC12.5%，好．"),
        ("ｶﾞｲﾄﾞ ﬁne", None, "ガイド fine"),
        ("\ufeffco\xadop\x00\u200e\xa0a\u3000b\tc\n", None, "coop a b\tc\n"),
        ("e\xad\u0301", None, "é"),
        ("ไป\u200bมา a\u200bb", None, "ไป มา ab"),
        ("„so“ ‘it´s’ «a»", "de", "\"so\" 'it's' «a»"),
        ("“好”‘it’s’", "Chinese", "“好”‘it's’"),
        ("می\u200cروم m² ½ ①", None, "می\u200cروم m² ½ ①"),
    ],
)
def test_normalize(text, language, wanted):
    assert normalize(text, language).text == wanted


def test_normalized_spans_lead_back():
    text = "\ufeffﬁne cafe\u0301 ｶﾞｽ"
    normalized = normalize(text)
    spans = [Span(0, 4), Span(5, 9), Span(10, 11)]
    assert [span.of(normalized.text) for span in spans] == ["fine", "café", "ガ"]
    assert [normalized.original(span).of(text) for span in spans] == ["ﬁne", "cafe\u0301", "ｶﾞ"]


# Saved models depend on these tokens: a change here changes what they were trained on.
BOTH_WAYS = [
    ("en", "Mr. O'Brien can't pay $1,000.50 (5%).", "Mr. O'Brien ca n't pay $ 1,000.50 ( 5 % ) ."),
    ("en", "He said, \"It's the dogs' 'toy'.\"", "He said , \" It 's the dogs ' ' toy ' . \""),
    ("en", "No. 5 said no. So did I. J. K. left.", "No. 5 said no . So did I . J. K. left ."),
    ("en", "The U.S.'s AT&T, e.g., at 9:30 p.m.", "The U.S. 's AT&T , e.g. , at 9:30 p.m."),
    ("en", "See https://x.org/a?b=1, or a.b@c.org.", "See https://x.org/a?b=1 , or a.b@c.org ."),
    ("en", "Pre- and post-war, -5 and/or 1/2... C++!", "Pre- and post-war , -5 and / or 1/2 ... C++ !"),
    ("en", "Use --all on %s file(s) in {name}.", "Use --all on %s file ( s ) in {name} ."),
    ("en", 'It ended," he said.', 'It ended , " he said .'),
    ("fr", "Qu'a-t-il dit aujourd'hui à l'école ?", "Qu' a -t-il dit aujourd'hui à l' école ?"),
    ("fr", "M. Roy : « un rendez-vous à 3,5 € ».", "M. Roy : « un rendez-vous à 3,5 € » ."),
    ("de", "Am 3. Mai z. B. „Ein- und Ausgang“ 2003.", 'Am 3. Mai z. B. " Ein- und Ausgang " 2003 .'),
    ("de", "Wie geht's im »McDonald's-Haus«?", "Wie geht 's im » McDonald's-Haus « ?"),
    ("it", "Dell'arte e un'idea.", "Dell' arte e un' idea ."),
    ("es", "¿Está la Sra. Gil?", "¿ Está la Sra. Gil ?"),
    ("hi", "यह हिन्दी है।", "यह हिन्दी है ।"),
    ("ko", "나는 학생입니다.", "나는 학생입니다 ."),
    ("zh", "他说：“我们用Python 3.11学习。”", "他 说 ： “ 我们 用 Python 3.11 学习 。 ”"),
    ("zh-TW", "我們在臺灣學習電腦。", "我們 在 臺灣 學習 電腦 。"),
    ("ja", "人々はコーヒーを飲んでいた。", "人々 は コーヒー を 飲 んでいた 。"),
    ("ja", "皇太子", "皇 太 子"),
    ("th", "ฉันไปโรงเรียน", "ฉัน ไป โร ง เรี ย น"),
    ("lo", "ຮັກພາສາ", "ຮັກ ພາ ສາ"),
    ("km", "ខ្ញុំស្រឡាញ់", "ខ្ញុំ ស្រ ឡាញ់"),
    ("my", "မြန်မာနိုင်ငံ", "မြန် မာ နိုင် ငံ"),
    ("bo", "བོད་སྐད་ཡིན།", "བོད་ སྐད་ ཡིན །"),
    (None, "我们学习中文。", "我们 学习 中文 。"),
    (None, "中文を学ぶ。", "中 文 を 学 ぶ 。"),
    (None, "I don't like l'eau.", "I do n't like l' eau ."),
]


@pytest.mark.parametrize(("language", "text", "tokens"), BOTH_WAYS)
def test_words_and_back(language, text, tokens):
    tokenizer = Tokenizer(language)
    assert tokenizer.words(text) == tokens.split()
    assert tokenizer.detokenize(tokens.split()) == text


def test_emoji_stay_whole():
    emoji = ["👨\u200d👩\u200d👧", "🇩🇪", "🇫🇷", "👍🏽", "#\ufe0f\u20e3"]
    assert Tokenizer().words("".join(emoji)) == emoji


def test_spans_are_of_the_original():
    text = "\ufeff Ｉ don’t  co\xadop cafe\u0301."
    pieces = [span.of(text) for span in Tokenizer("en").spans(text)]
    assert pieces == ["Ｉ", "do", "n’t", "co\xadop", "cafe\u0301", "."]


def test_detokenized_spans():
    text, spans = Tokenizer("de").detokenize_with_spans(['"', "Ja", '"', "", ",", "New York"])
    assert text == "„Ja“, New York"
    assert spans == [(0, 1), (1, 3), (3, 4), (4, 4), (4, 5), (6, 14)]


@example("%\ufb01\u0323", None)
@example("\uf9d8\u11a8 \u0301\u0323", None)
@given(texts, languages)
def test_spans_cover_all_visible_text_in_order(text, language):
    tokenizer = Tokenizer(language)
    words, spans = tokenizer.words(text), tokenizer.spans(text)
    assert len(words) == len(spans)
    assert all(word.split() == [word] for word in words)
    assert "".join(words) == "".join(normalize(text, language).text.split())
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    covered = {index for span in spans for index in range(*span)}
    left_out = (character for index, character in enumerate(text) if index not in covered)
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cn") for c in left_out)
    for word, span in zip(words, spans, strict=True):
        if word.isalnum():
            assert normalize(span.of(text), language).text == word


@given(texts, languages)
def test_no_grapheme_is_split(text, language):
    tokenizer = Tokenizer(language)
    for chunk in normalize(text, language).text.split():
        chunk = normalize(chunk, language).text
        boundaries = {grapheme.start() for grapheme in regex.finditer(r"\X", chunk)}
        assert {span.start for span in tokenizer.spans(chunk)} <= boundaries


@given(texts, languages)
def test_normalized_text_is_composed(text, language):
    assert unicodedata.is_normalized("NFC", normalize(text, language).text)


@given(texts, languages)
def test_detokenizing_changes_only_spaces_and_quotes(text, language):
    tokenizer = Tokenizer(language)
    words = tokenizer.words(text)
    written, spans = tokenizer.detokenize_with_spans(words)
    assert all(span.of(written) == word or word == '"' for word, span in zip(words, spans, strict=True))
    assert all(written[one.end : other.start] in ("", " ") for one, other in pairwise(spans))
    assert written == written.strip()


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [*"n. '中カก🇩\xad%{", "a.", "a-", "a@", "1,", "l'", "http://", "\u0301\u0323", "क\u094d", "👩\u200d"],
)
def test_time_is_linear(unit):
    tokenizer = Tokenizer()

    def seconds(length):
        start = time.process_time()
        text = "a" + unit * (length // len(unit))
        tokenizer.detokenize(tokenizer.words(text))
        tokenizer.spans(text)
        return time.process_time() - start

    seconds(10)
    # A garbage collection can fall into one try.
    assert min(seconds(4000), seconds(4000)) < 50 * seconds(250) + 0.05


def test_threads_and_copies_agree():
    tokenizer = Tokenizer()
    lines = [text for _, text, _ in BOTH_WAYS] * 5
    with ThreadPoolExecutor(4) as pool:
        copy = pickle.loads(pickle.dumps(tokenizer))
        assert list(pool.map(copy.words, lines)) == [tokenizer.words(line) for line in lines]


CORPUS = [
    line.split()
    for line in [
        "The man saw the new iPhone in New York .",
        "He told us that the US has a new law .",
        "Tom told us that he met Tom in May .",
        "THE MAN SAW THE LAW",
        "Law Man Meets Law Man",
        'He said : " Man may win . " Man may lose .',
    ]
]


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("The man left . He won", "the man left . he won"),
        ('" The law', '" the law'),
        ("Tom won", "Tom won"),
        ("New York won", "New York won"),
        ("New law", "new law"),
        ("US law", "US law"),
        ("IPhone law", "iPhone law"),
        ("Zebras met tom in May", "Zebras met Tom in May"),
        ("THE MAN MET TOM", "the man met Tom"),
        ('He said : " The Man', 'he said : " The man'),
        ("", ""),
    ],
)
def test_truecasing(words, wanted):
    trained = Truecaser.train(iter(CORPUS))
    loaded = Truecaser.from_dict(json.loads(json.dumps(trained.to_dict())))
    assert trained.apply(words.split()) == loaded.apply(words.split()) == wanted.split()


@pytest.mark.parametrize(
    ("language", "words", "wanted"),
    [
        ("en", '" why ? " he asked . then : no', '" Why ? " he asked . Then : no'),
        ("en", "iPhone won . 3 men lost . www.x.org fell", "iPhone won . 3 men lost . www.x.org fell"),
        ("en", "e.g. this", "E.g. this"),
        ("fr", "l' eau", "L' eau"),
        ("es", "¿ qué ?", "¿ Qué ?"),
        ("tr", "iyi", "İyi"),
        ("nl", "ijs", "IJs"),
    ],
)
def test_restoring_case(language, words, wanted):
    assert Truecaser.train([], language).restore(words.split()) == wanted.split()


def test_truecaser_does_not_depend_on_the_order_of_sentences():
    assert Truecaser.train(CORPUS).to_dict() == Truecaser.train(reversed(CORPUS)).to_dict()


@given(texts)
def test_truecasing_changes_only_case(text):
    words = Tokenizer().words(text)
    truecaser = Truecaser.train([words, *CORPUS])
    restored = truecaser.restore(truecaser.apply(words))
    assert [word.upper().casefold() for word in restored] == [word.upper().casefold() for word in words]


@pytest.mark.parametrize(
    ("change", "remedy"),
    [({"format": 2}, "Upgrade"), ({"forms": "ab"}, "Train"), ({"names": [["a"]]}, "Train")],
)
def test_damaged_truecaser(change, remedy):
    with pytest.raises(ModelError, match=remedy):
        Truecaser.from_dict(Truecaser.train(CORPUS).to_dict() | change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tokenizer().words(b"bytes"), "must be a string"),
        (lambda: Tokenizer().detokenize("a b"), "list of words"),
        (lambda: Truecaser.train(["a b"]), "list of words"),
    ],
)
def test_misuse(call, message):
    with pytest.raises(UsageError, match=message):
        call()


@pytest.mark.parametrize(
    "name", ["multi30k/dev.en", "multi30k/dev.de", "multi30k/dev.fr", "tatoeba-zh-en/dev.zh"]
)
def test_real_text_comes_back(data, name):
    tokenizer = Tokenizer(name[-2:])
    lines = (data / name).read_text("utf-8").splitlines()
    assert sum(tokenizer.detokenize(tokenizer.words(line)) == line for line in lines) > 0.98 * len(lines)
