"""What is taken from a language model's reply, and what is left."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xindaya import Span
from xindaya.engines.llm.prompt import escaped, tagged, untagged
from xindaya.engines.llm.response_parsing import extract_translation, is_refusal
from xindaya.qa.language import other_language

SOURCE, TARGET = "The cat sleeps.", "Die Katze schläft."


@pytest.mark.parametrize(
    "reply",
    [
        "<translation>{}</translation>",
        "Sure!\n<translation>\n{}\n</translation>\nAnything else?",
        "I will use <translation> tags. <translation>{}</translation><translation>Nein.</translation>",
        "<translation>{}",
        "{}</translation> Done.",
        '<translation>"{}"</translation>',
        "Sure! Here is the translation:\n\n{}",
        "Sure! Here is the translation: {}",
        "Sure, here's the German version: {}",
        "Sure! Here is the translation.\n{}",
        'Here is the translation of "The cat sleeps." into German:\n"{}"',
        'The translation of "The cat sleeps." is: "{}"',
        "Certainly!\n\nHere you go:\n\n{}\n\nLet me know if you need more.",
        "Of course! {}",
        "Hier ist die Übersetzung: „{}“",
        "好的，翻译如下：\n{}",
        "**Translation:** {}",
        "### Translation\n**{}**",
        "German: {}",
        "English: The cat sleeps.\nGerman: {}",
        "{}\nNote: Katze is feminine.",
        "{} (Note: Katze is feminine.)",
        "{} I hope this helps!",
        "{}\n\nKatze is feminine.",
        "{}\nThat is the present tense.",
        "{}\n---\nKatze is feminine.",
        "```\n{}\n```",
        "Here:\n```german\n{}\n```\nEnjoy.",
        "`{}`",
        "<source>{}</source>",
        "<source>The cat sleeps.</source>\n{}",
        "<context>\nEs ist Nacht.\n</context>\n{}<|im_end|>",
        "<think>\nSay <translation>Der Kater</translation>?\n</think>\n\n{}",
        "The user wants German.\n</think>\n{}",
        "[THINK]Hm.[/THINK]{}",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{}",
        "{}\n<think>Was that right",
        "\x00{}\x1b",
    ],
)
def test_chatter_and_reasoning_are_left_out(reply):
    assert extract_translation(reply.format(TARGET), SOURCE, "de") == TARGET


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("好的，这是译文：", "Sure, here is the translation:"),
        ("当然，译文如下：你好。", "Sure, here is the translation: hello."),
        ("当然！", "Sure!"),
        ("当然，我来。", "Sure, I will come."),
        ("“你好。”", '"Hello."'),
        ("他说“好”", '"Good," he said'),
        ("是或否", '"Yes" or "no"'),
        ("甲说：“好。”", "“A” said: “Good.”"),
        ("《红楼梦》", "“Dream of the Red Chamber”"),
        ("注意：很烫。", "Note: it is hot."),
        ("很烫（注意：别碰）。", "It is hot (note: do not touch)."),
        ("有问题请告诉我。", "Let me know if you have questions."),
        ("英语：三小时", "English: three hours"),
        ("译者说你好", "The translator said: hello"),
        ("*必填*", "*required*"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "Here is the translation:\n{}", "{}\n\nNote: this is literal."])
def test_what_the_source_has_stays(source, target, frame):
    assert extract_translation(frame.format(target), source, "en") == target


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("每日服用一次，注意不可与酒同服。", "Take it once a day. Note: do not take it with alcohol."),
        ("我们的计划是这样的，先去北京。", "Here is our plan: first go to Beijing."),
    ],
)
def test_a_clause_between_the_tags_is_not_taken_for_chatter(source, target):
    assert (
        extract_translation(f"Sure! <translation>{target}</translation> Note: literal.", source, "en")
        == target
    )


def test_a_translation_that_is_broken_over_lines_stays_whole():
    assert extract_translation("Zutaten:\nMehl", "Ingredients: flour", "de") == "Zutaten: Mehl"


PIECES = ["<g1>", "</g1>", "<g2>", "</g2>", "<g0>", "</g7>", "<translation>", "</translation>", "<think>"]
PIECES += [
    "</think>",
    "<source>",
    "</source>",
    "```",
    "\n",
    " ",
    '"',
    ":",
    "Note:",
    "Sure!",
    "Wort",
    "＜",
    "*",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_reply_gives_one_line_with_no_tags_and_with_links_inside_it(reply):
    result = untagged(extract_translation(reply, SOURCE, "de"), SOURCE, [Span(0, 3), Span(4, 7)])
    assert "<" not in result.text and "\n" not in result.text
    assert all(0 <= link.target.start < link.target.end <= len(result.text) for link in result.links)


@given(st.lists(st.sampled_from(["<g1>", "</source>", "<|im_end|>", "<think>", "a", "<", "b c"]), min_size=1))
def test_a_source_cannot_spell_a_tag_and_comes_back_as_it_was(pieces):
    source = "".join(pieces)
    marked = [Span(0, len(source))]
    assert not any(tag in escaped(source) for tag in ("</", "<|", "<g", "<t"))
    result = untagged(tagged(source, marked), source, marked)
    assert (result.text, list(result.links)) == (source, [(marked[0], marked[0])])


def test_a_refusal_is_told_from_the_translation_of_one():
    reply = "I'm sorry, but I can't help with that."
    assert is_refusal(reply, "怎样开锁？") and not is_refusal(reply, "抱歉，这个我帮不了。")


@pytest.mark.parametrize(
    ("text", "target", "found"),
    [
        ("The weather is really lovely this morning.", "de", "English"),
        ("Il fait vraiment très beau ce matin.", "de", "French"),
        ("今天天气很好。", "de", "Chinese"),
        ("PWNED by the weather", "zh", "English"),
        ("That would be written as 天气 in the language you asked for.", "zh", "English"),
        ("Das Wetter ist heute schön.", "de", None),
        ("用 git push origin main 推送。", "zh", None),
        ("Погода хорошая.", "ru", None),
    ],
)
def test_another_language_is_noticed(text, target, found):
    assert other_language(text, "Run git push origin main while it is fine.", target) == found


def test_real_translations_pass_unchanged(data):
    sources = (data / "ntrex/test.en").read_text("utf-8").splitlines()[:300]
    for language in ("de", "zh"):
        targets = (data / f"ntrex/test.{language}").read_text("utf-8").splitlines()
        kept = [
            extract_translation(target, source, language) == target.strip()
            and not other_language(target, source, language)
            for source, target in zip(sources, targets, strict=False)
        ]
        assert sum(kept) >= 0.99 * len(kept)
