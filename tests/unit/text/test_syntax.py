"""The table of what is not language, in prose: what it finds, what it leaves, and what the engine sees."""

import random

import pytest
import regex

from tests.support.scripted import saying, translator
from xindaya import Glossary, Span
from xindaya.text.labels import find_labels
from xindaya.text.protected import find_protected, has_signs, is_code, scan
from xindaya.text.syntax import KINDS, Level

ITEMS = r"""
:name ¦ :smile: ¦ @:(common.ok) ¦ @.lower:app.name ¦ @:{'a b'} ¦ %#@files@ ¦ %1$#@files@ ¦ %site_name% ¦ %id%
¦ %%title%% ¦ %username ¦ %{name} ¦ %<total>.2f ¦ #{name} ¦ %n ¦ %Ln ¦ %L1 ¦ %[1]d ¦ {0,-10:N2} ¦ { $user }
¦ {name:{width}} ¦ $t(a.b) ¦ __name__ ¦ *|FNAME|* ¦ <<name>> ¦ &brandShortName; ¦ v{version} ¦ v1.2.3 ¦ '{'
¦ [gallery ids="1,2" size=large] ¦ [/button] ¦ <?php echo $a->b ?> ¦ <!-- a note --> ¦ <pre>make clean</pre>
¦ <script>var a = "red";</script> ¦ <span translate="no">Red Car</span>
¦ \(\pi r^2\) ¦ \[ \sin x = y \] ¦ $$a + b$$ ¦ $x^2 + y$ ¦ $n$ ¦ \begin{align*} a &= b \end{align*}
¦ \alpha ¦ \theta ¦ \cite{red car} ¦ :func:`open` ¦ :py:meth:`~a.b` ¦ `the guide`_ ¦ [#note]_
¦ --force ¦ --dry-run ¦ --output=file ¦ -f ¦ -rf ¦ -X ¦ Ctrl+C ¦ Ctrl + Shift + Delete ¦ Alt+Page Down
¦ Ctrl-Alt-Del ¦ ⌘S ¦ *.txt ¦ src/**/*.py ¦ report?.doc ¦ *.{js,ts} ¦ test_*
¦ example.com/help ¦ docs.python.org ¦ bit.ly/red ¦ shop.example.co.uk/a?b=1 ¦ localhost:8080/admin
¦ 192.168.0.1:80 ¦ RED-CAR-01 ¦ BOX-12-A ¦ PEN-7 ¦ AB1234 ¦ 12-RED-07 ¦ #ffcc00 ¦ A+ ¦ N/A ¦ (b)
¦ 123e4567-e89b-12d3-a456-426614174000 ¦ +1 (555) 010-9999 ¦ +86 138 0013 8000 ¦ (021) 6234-5678
¦ 010-12345678 ¦ 555-010-9999 ext. 12 ¦ 555-0100 ¦ 1-800-RED-CARS ¦ 020 7946 0018
¦ MM/dd/yyyy ¦ YYYY-MM-DD HH:mm:ss ¦ h:mm ¦ yyyyMMdd ¦ yyyy年M月d日 ¦ MMMM d, yyyy ¦ yyyy
¦ %1$(name)@ ¦ %2$qd ¦ %1$tY ¦ %2$,d ¦ %1$S ¦ ${app.name:Red Car}
¦ NODE_ENV=production ¦ example.me ¦ my.tea.store ¦ red.co
"""
ITEMS = [item.strip() for item in ITEMS.split("¦")]


def found(text, level=Level.PROSE):
    return [span.of(text) for span in find_protected(text, level)]


@pytest.mark.parametrize("frame", ["See {} now.", "See ({}).", "See {}.", "请看 {}，谢谢。"])
def test_each_kind_is_found_whole(frame):
    assert [found(frame.format(item)) for item in ITEMS] == [[item] for item in ITEMS]


@pytest.mark.parametrize(
    "text",
    [
        "It cost $5m, or 20k, or 1.2bn, or 3.5亿, or USD100, or RMB-500, or $5 + tax and $6.",
        "It is 10 mm, 5km or 5 mm/s on the 21st, in the 1990s, in 2010-2015, for 100-2000 people.",
        "It rose by +1 000 000 000, to 1.000.000.000, on 2024-01-05.",
        "COVID-19 hit the G20 in Q3, said a 12-year-old in the Super-G.",
        "-Hi. -I know. -no, he said --and left -- at once - a well-known man.",
        "That is the end.it was late.So what?no idea",
        "Note: this is it:a ratio of 3:1 at 10:30 for the file(s).",
        "It is *very* good, and *so.* Shift work and the alt-right.",
        "apple|apples, or one | two | three, as he wrote [sic] in [1].",
    ],
)
def test_amounts_and_words_are_left(text):
    assert [item for item in found(text) if item not in "[]"] == []


def test_the_level_of_saved_models_has_none_of_the_later_kinds():
    text = "Run --force on example.com with %s, :name and Ctrl+C in a.txt"
    assert found(text, Level.CORPUS) == ["%s", "a.txt"]


def test_the_search_agrees_with_one_plain_alternation():
    plain = regex.compile("|".join(f"(?:{kind.pattern})" for kind in KINDS.values()))
    chance = random.Random(0)
    words = [*ITEMS, "red", "茶", "http://a.b/c", "`", "{", "}", "**", "[", "](x)", "|a|", "<b>", "!name"]
    for _ in range(400):
        text = "".join(
            chance.choice(words) + chance.choice(["", " ", " "]) for _ in range(chance.randint(1, 4))
        )
        expected = [match.span() for match in plain.finditer(text)]
        assert [match.span() for _, match in scan(text, Level.MESSAGE)] == expected, text
        assert has_signs(text) or not expected, text


def test_a_plain_sentence_is_not_searched():
    assert not has_signs("In 2019, a well-known firm (the largest) sold 1,200 cars. Why? Nobody knows!")


@pytest.mark.parametrize(
    "text",
    r"S|XL|A+|B-|AA|Y/N|#N/A|PEN01|A4|red-car-01|#fff|rgb(0, 0, 0)|image/png|application/ld+json|E = mc^2"
    r"|\sin x = \log y|dddd, MMMM D, YYYY h:mm A|EEE, d MMM 'at' HH:mm|MMM Do [of] YYYY|yyyy年MM月".split(
        "|"
    ),
)
def test_a_whole_text_that_is_a_code_stays(text):
    subject, engine = translator(saying("wrong"))
    assert (subject.translate(text).text, engine.seen) == (text, [])


@pytest.mark.parametrize(
    "text",
    "Add|Mass|Hmm|mm|5 mm|20k|Q3|I am|Yes/No|audio/video|TOP10|STEP1|sign-in|no|True|好|Q & A".split("|"),
)
def test_a_short_text_that_is_language_is_no_code(text):
    assert not is_code(text, Level.MESSAGE)


def test_a_term_wins_over_a_code():
    subject, _ = translator()
    glossary = Glossary({"N/A": "k. A.", "S": "Klein"})
    assert [subject.translate(text, glossary=glossary).text for text in ("N/A", "S")] == ["k. A.", "Klein"]


@pytest.mark.parametrize("label", "(a) a) A. I. iv. (iv) XII. 1. 12) 2.1 2.1.3 2.1. A.1 [1] ①".split())
def test_a_label_stays_and_the_engine_does_not_see_it(label):
    subject, engine = translator(saying("打开箱子。"), "en", "zh")
    assert subject.translate(f"{label} Open the box.").text == f"{label} 打开箱子。"
    assert engine.seen == ["Open the box."]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("一、", "1."),
        ("（十二）", "(12)"),
        ("二十、", "20."),
        ("3、", "3."),
        ("（1）", "(1)"),
        ("2.1", "2.1"),
    ],
)
def test_a_chinese_label_is_written_in_the_targets_characters(label, written):
    subject, engine = translator(saying("Safety rules"), "zh", "en")
    result = subject.translate(f"{label}安全规则\n{label} 安全规则")
    assert (result.text, result.warnings) == (f"{written} Safety rules\n{written} Safety rules", ())
    assert engine.seen == ["安全规则"]


@pytest.mark.parametrize(
    "text",
    "2.5 million came|3.5 Million Came|2.4 GHz band|3.5亿美元|3.5 亿美元|1.5公里|E. coli grows|J. K. Rowling"
    "|M. Dupont|三、四个人来了|A、B两地|I am|e.g. this|5.12汶川地震发生后，他来了。".split("|"),
)
def test_a_quantity_or_an_initial_is_no_label(text):
    assert list(find_labels(text, "en")) == []


def test_the_title_of_a_role_is_translated_and_its_target_stays():
    subject, _ = translator()
    result = subject.translate("See :ref:`the guide <install>` and :func:`open` in |name| for this::")
    assert result.text == "SEE :ref:`THE GUIDE <install>` AND :func:`open` IN |name| FOR THIS::"


def test_a_literal_block_is_announced_by_its_two_colons_alone():
    assert translator(saying("For example."), "zh", "en")[0].translate("例如::").text == "For example::"


def test_a_link_with_a_template_tag_keeps_its_target():
    text = "Read the [guide]({{ site.url }}/guide.html) and the [notes]({% link notes.md %})."
    assert found(text) == ["[", "]({{ site.url }}/guide.html)", "[", "]({% link notes.md %})"]


def test_an_address_inside_another_item_is_not_read_again_and_again():
    assert find_protected("{/a}" * 5000) == [Span(at, at + 4) for at in range(0, 20000, 4)]


def test_a_link_keeps_its_own_words_whatever_the_engine_does():
    subject, _ = translator(lambda text, options: " ".join(text.upper().split()[::-1]) + ".")
    assert subject.translate("Read [the guide](a.md) now").text == "NOW [GUIDE THE](a.md) READ."
