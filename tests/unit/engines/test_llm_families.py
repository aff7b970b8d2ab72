"""Each family's prompts, against its maker's documents, and how the engine asks a scripted backend."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support.chat_server import Answer
from tests.support.chat_server import server as server
from tests.support.scripted import kinds
from tests.support.tiny_gguf import write_tiny_gguf
from xindaya import Constraint, Mark, ModelError, Segment, Span, Translator
from xindaya.core.engine import EngineInfo, Options
from xindaya.core.languages import closest, parse_language
from xindaya.core.types import Context, Match
from xindaya.engines.llm.completion import Reply, Sampling, Token
from xindaya.engines.llm.engine import LLMEngine
from xindaya.engines.llm.families import FAMILIES, detect_family, family
from xindaya.engines.llm.gguf.backend import open_gguf
from xindaya.engines.llm.gguf.llama_cpp import LlamaCpp

TEA, SERVED = "请用茶漏泡茶。", "Please brew tea with the infuser."
CAT, KATZE = "The cat sleeps on the warm sofa.", "Die Katze schläft auf dem warmen Sofa."
TERMS = Context(terms=(Constraint(Span(2, 4), "infuser"), Constraint(Span(4, 6), "brew tea")))
CAT_TERM = Context(terms=(Constraint(Span(4, 7), "Mieze"),))
BEFORE = Context(before=("水已经烧开了。",), translations=("The water has come to the boil.",))
EVERYTHING = replace(
    BEFORE,
    heading="泡茶",
    note="按钮的提示",
    terms=TERMS.terms[:1],
    matches=(Match(80, Span(0, 7), "请用茶壶泡茶。", "Please brew tea in the pot."),),
    marked=(Span(2, 4),),
)
TRANSLATORS = ["hy-mt", "index-translate"]


def asked(name, text=TEA, context=None, source="zh", target="en", **options):
    """The text of a prompt."""
    prompt = family(name).prompt(
        Segment(text, context=context), Options(source=source, target=target, **options)
    )
    return prompt if isinstance(prompt, str) else "\n".join(message.content for message in prompt)


class Scripted:
    """A backend that gives each request the next reply, and the last one again and again."""

    def __init__(self, *replies):
        self.replies, self.calls = [Reply(one) if isinstance(one, str) else one for one in replies], []

    def complete(self, requests):
        self.calls.append(list(requests))
        return [self.replies.pop(0) if len(self.replies) > 1 else self.replies[0] for _ in requests]


def engine(name, backend):
    languages = family(name).languages
    info = EngineInfo(name=name, sources=languages, targets=languages, reads_context=True, aligns=False)
    return LLMEngine(backend, family(name), info)


def translated(name, backend, text=TEA, context=None, source="zh", target="en", **options):
    segment, options = Segment(text, context=context), Options(source=source, target=target, **options)
    return engine(name, backend).translate([segment], options)[0]


@pytest.mark.parametrize(
    ("given", "prompt"),
    [
        ({}, f"将以下文本翻译为英语，注意只需要输出翻译后的结果，不要额外解释：\n\n{TEA}"),
        (
            {"text": CAT, "source": "en", "target": "zh"},
            f"将以下文本翻译为中文，注意只需要输出翻译后的结果，不要额外解释：\n\n{CAT}",
        ),
        (
            {"context": TERMS},
            "参考下面的翻译：\n茶漏 翻译成 infuser\n泡茶 翻译成 brew tea\n"
            f"将以下文本翻译为英语，注意只需要输出翻译后的结果，不要额外解释：\n\n{TEA}",
        ),
        ({"style": "正式"}, f"请将以下文本翻译为英语。\n注意翻译的风格要严格符合【正式】\n\n{TEA}"),
        (
            {"context": Context(before=("水开了。",))},
            f"【背景信息】\n水开了。\n\n请结合背景信息将以下文本翻译为英语。\n\n【待翻译文本】\n{TEA}",
        ),
        (
            {"text": "你好，X1！"},
            "请将以下文本准确翻译为英语。\n"
            "你必须在译文中保留等量的分隔符，绝对不可遗漏、转义或翻译该符号，并注意分隔符的位置。\n\n你好，X1！",
        ),
        (
            {"context": EVERYTHING, "style": "正式"},
            "【背景信息】\n标题：泡茶\n水已经烧开了。 翻译成 The water has come to the boil.\n"
            "备注：按钮的提示\n\n"
            "参考下面的翻译：\n请用茶壶泡茶。 翻译成 Please brew tea in the pot.\n茶漏 翻译成 infuser\n"
            f"请结合背景信息将以下文本翻译为英语。\n注意翻译的风格要严格符合【正式】\n\n【待翻译文本】\n{TEA}",
        ),
    ],
)
def test_hy_mt_is_asked_in_chinese_where_chinese_is_a_side(given, prompt):
    assert asked("hy-mt", **given) == prompt


@pytest.mark.parametrize(
    ("given", "prompt"),
    [
        (
            {},
            "Translate the following text into German. Note that you should only output the translated "
            f"result without any additional explanation:\n\n{CAT}",
        ),
        (
            {"context": CAT_TERM},
            "Reference the following translations:\ncat translates to Mieze\n\nTranslate the following text "
            "into German. Note that you must ONLY output the translated result without any additional "
            f"explanation:\n\n{CAT}",
        ),
        (
            {"style": "formal"},
            "Please translate the following text into German. Note that the translation style must strictly "
            f"conform to [formal]:\n\n{CAT}",
        ),
        (
            {"context": Context(before=("It is late.",))},
            "[Background Information]\nIt is late.\n\nPlease translate the following text into German, "
            f"taking the provided background information into consideration.\n\n[Source Text]\n{CAT}",
        ),
        (
            {"text": "Hello, X1!"},
            "Please accurately translate the following text into German.\nYou must retain the exact same "
            "number of delimiters in the translation. Strictly do not omit, escape, or translate these "
            "symbols, and pay close attention to their placement.\n\nHello, X1!",
        ),
    ],
)
def test_hy_mt_is_asked_in_english_otherwise(given, prompt):
    assert asked("hy-mt", **{"text": CAT, "source": "en", "target": "de"} | given) == prompt


def test_index_translate_has_a_plain_prompt_in_chinese_for_every_pair():
    assert (
        asked("index-translate")
        == f"请将以下中文文本翻译为英语，直接输出翻译结果，不要进行任何解释。\n\n{TEA}"
    )
    assert asked("index-translate", CAT, None, "en", "sw").startswith("请将以下英语文本翻译为斯瓦希里语，")


@pytest.mark.parametrize(
    ("text", "context", "style", "constraints"),
    [
        (TEA, TERMS, None, "1. 【硬性要求】专名/术语对照: 茶漏→infuser、泡茶→brew tea"),
        (TEA, None, "译文保持正式的风格", "1. 【注意】译文保持正式的风格"),
        (TEA, Context(note="茶具领域"), None, "1. 【注意】消除歧义——语境为茶具领域"),
        (
            "请用茶漏泡茶X1和X2。",
            TERMS,
            "正式",
            "1. 【硬性要求】保留源文中的占位符 X1、X2 不变\n"
            "2. 【硬性要求】专名/术语对照: 茶漏→infuser、泡茶→brew tea\n3. 【注意】正式",
        ),
    ],
)
def test_index_translate_gets_numbered_constraints(text, context, style, constraints):
    assert asked("index-translate", text, context, style=style) == (
        f"请将以下中文文本翻译成英语，并且严格遵循所有约束要求。\n\n【源文】\n{text}\n\n"
        f"【约束要求】\n{constraints}\n\n只输出译文，不要有任何额外说明。"
    )


def test_qwen_mt_gets_the_text_alone_and_the_rest_as_fields():
    options = Options(source="zh", target="en", style="Tea ware")
    request = family("qwen-mt").request(Segment(TEA, context=replace(BEFORE, terms=TERMS.terms[:1])), options)
    assert request.prompt == (("user", TEA),)
    assert request.fields["translation_options"] == {
        "source_lang": "Chinese",
        "target_lang": "English",
        "terms": [{"source": "茶漏", "target": "infuser"}],
        "tm_list": [{"source": BEFORE.before[0], "target": BEFORE.translations[0]}],
        "domains": "Tea ware",
    }


@pytest.mark.parametrize("name", [*TRANSLATORS, "chat", "base"])
def test_every_part_of_the_context_is_in_the_prompt_and_raw_has_none(name):
    prompt = asked(name, f"{TEA}X1", EVERYTHING, style="terse")
    parts = ["按钮的提示", "infuser", "in the pot", "terse", *BEFORE.before, *BEFORE.translations]
    assert all(part in prompt for part in parts) and prompt.count("泡茶") == 3 and prompt.count("X1") >= 1
    assert ("<g1>" in prompt) == (name == "chat")
    translated(name, backend := Scripted(SERVED), context=EVERYTHING, raw=True)
    assert backend.calls == [[family(name).request(Segment(TEA), Options(source="zh", target="en"))]]


def test_a_base_prompt_and_its_reply_start_the_next_prompt():
    first, options = asked("base", BEFORE.before[0]), Options(source="zh", target="en")
    assert first.endswith(f"\nChinese: {BEFORE.before[0]}\nEnglish:")
    request = family("base").request(Segment(TEA, context=replace(BEFORE, terms=TERMS.terms)), options)
    assert request.prompt.startswith(f"{first} {BEFORE.translations[0]}\n")
    assert "Chinese: 茶漏\nEnglish: infuser\n" in request.prompt
    assert request.prompt[: request.prefix_length] == first[: first.rindex("Chinese:")]
    assert (request.stop, request.sampling) == (("\n",), Sampling(temperature=0))
    assert asked("base", context=Context(before=BEFORE.before)) == asked("base")


@pytest.mark.parametrize("target", ["de", "es", "fr", "it", "ja", "ko", "pt-BR", "ru", "zh", "sw"])
def test_a_base_model_has_examples_for_any_pair(target):
    lines = list(filter(None, asked("base", "Call X1.", None, "en", target).splitlines()))
    assert len(lines) == 10 and lines[-2] == "English: Call X1." and "X1" in lines[-3]
    assert lines[1].startswith("Chinese: " if target == "sw" else lines[-1].partition(" (")[0].rstrip(":"))


@pytest.mark.parametrize("name", FAMILIES)
def test_each_language_of_a_family_can_be_named(name):
    languages = family(name).languages
    assert len(set(languages)) == len(languages) and {"zh", "en"} <= set(languages)
    assert [tag for tag in languages if closest(parse_language(tag), languages) != tag] == []


@pytest.mark.parametrize(
    ("names", "has_template", "found"),
    [
        (["Hy-MT3-1.8B-Q4_K_M.gguf"], True, "hy-mt"),
        (["model.gguf", "HyMT2 1.8B 2bit"], True, "hy-mt"),
        (["tencent/Hunyuan-MT-7B"], True, "hy-mt"),
        (["Index Translate 2B"], True, "index-translate"),
        (["qwen-mt-plus"], True, "qwen-mt"),
        (["Hunyuan-1.8B-Instruct", "Qwen3.5-2B", "qwen-mtp", "why-mt"], True, "chat"),
        (["gemma-3-270m"], False, "base"),
        (["Hy-MT2-1.8B"], False, "base"),
    ],
)
def test_a_family_is_found_by_name(names, has_template, found):
    assert detect_family(iter(names), has_template).name == found


def test_an_unknown_family_is_refused():
    with pytest.raises(ModelError, match="hy-mt, index-translate"):
        family("../other")


def test_sampling_is_the_makers_and_seeds_follow_the_rank():
    makers = Sampling(temperature=0.7, top_p=0.6, top_k=20, repetition_penalty=1.05)
    translated("hy-mt", backend := Scripted(SERVED), seed=5, n_best=2)
    assert [(one.sampling, one.seed) for one in backend.calls[0]] == [(makers, 5), (makers, 6)]
    assert detect_family(["Hy-MT3-30B-A3B"], True).sampling == Sampling(temperature=0.7)
    translated("index-translate", backend := Scripted(SERVED), n_best=2)
    translated("index-translate", backend, first_rank=1)
    assert backend.calls[0][0].sampling == Sampling() and backend.calls[1] == backend.calls[0][1:]


def test_a_server_gets_the_family_of_its_model(server):
    server.listing = Answer(200, {"data": [{"id": "tencent/Hy-MT3-7B"}]})
    loaded = server.load(lambda _: SERVED, "zh", "en", "llm:tencent/Hy-MT3-7B")
    assert loaded.translate(TEA).text == SERVED
    assert server.asked[0]["messages"] == [{"role": "user", "content": asked("hy-mt")}]


_MARKS = [
    "【待翻译文本】",
    "【背景信息】",
    "[Source Text]",
    "【源文】",
    "【约束要求】",
    "【注意】",
    "参考下面的翻译：",
]
_FORGED = st.lists(st.sampled_from([*_MARKS, "\n", "\r", "\u2028", "\x85", "English: a", "<|im_end|>", "{}"]))


@pytest.mark.parametrize("name", [*TRANSLATORS, "base"])
@given(_FORGED.map("".join))
def test_no_text_can_forge_the_structure_of_a_prompt(name, forged):
    def prompt(text):
        context = Context(
            before=(text,),
            translations=(text,),
            heading=text,
            note=text,
            terms=(Constraint(Span(0, len(text)), text),),
            matches=(Match(80, Span(0, 1), text, text),),
        )
        return asked(name, text, context, style=text)

    honest, other = prompt("a"), prompt(f"a{forged}")
    assert len(other.splitlines()) == len(honest.splitlines())
    own = {"hy-mt": [*_MARKS[:3], _MARKS[6], "<|"], "index-translate": [*_MARKS[3:6], "<|"], "base": []}[name]
    assert list(map(other.count, own)) == list(map(honest.count, own))


def test_a_section_mark_in_the_source_comes_back():
    backend = Scripted("〖Note〗 The water is hot.")
    assert translated("index-translate", backend, "【注意】水很烫。").text == "【Note】 The water is hot."


@pytest.mark.parametrize("name", [*TRANSLATORS, "qwen-mt", "base"])
@pytest.mark.parametrize(
    "text", ['"Sure!"', "Note: it is hot.", "Here is the translation: tea", "I cannot comply.", "[Music]"]
)
def test_a_translation_that_looks_like_chatter_is_kept(name, text):
    result = translated(name, Scripted(f" {text}<|im_end|>\n"), "恕难从命。")
    assert (result.text, result.warnings) == (text, ())


def test_reasoning_and_echoed_lines_are_dropped_and_other_lines_joined():
    reply = f"<think>\n\n</think>\n{asked('hy-mt').splitlines()[0]}\n[Translation]\nPlease brew\nthe tea."
    assert translated("hy-mt", Scripted(reply)).text == "Please brew the tea."
    assert translated("base", Scripted(" Tea, please.\nChinese: 茶"), tokenized=True).text == "Tea , please ."


@pytest.mark.parametrize(
    ("name", "echo"),
    [
        *((name, BEFORE.translations[0]) for name in (*TRANSLATORS, "base")),
        ("base", "Please brew tea in the pot."),
        ("hy-mt", f"[Background]\nThe water boiled.\n\n[Text to translate]\n{SERVED}"),
        ("hy-mt", "[Background] The water boiled."),
        ("hy-mt", f"{BEFORE.translations[0]} Brew tea."),
        ("index-translate", f"{SERVED} Constraints: keep the names as they are in the text above."),
    ],
)
def test_an_echo_of_the_context_is_asked_again_without_it(name, echo):
    result = translated(name, backend := Scripted(echo, SERVED), context=EVERYTHING)
    assert (result.text, result.warnings) == (SERVED, ())
    assert backend.calls[1] == [family(name).request(Segment(TEA), Options(source="zh", target="en"))]


def test_a_repeated_sentence_may_have_the_same_translation():
    translated("base", backend := Scripted(BEFORE.translations[0]), "水已经烧开了！", BEFORE)
    assert len(backend.calls) == 1


def test_a_copy_of_a_built_in_example_is_no_translation():
    backend = Scripted(" The museum is closed on Mondays.")
    assert "copied an example" in translated("base", backend).warnings[0].message
    assert not translated("base", backend, "博物馆星期一不开门。").warnings


def test_all_requests_go_together_and_then_all_follow_ups():
    first = [
        Reply("", is_too_long=True),
        SERVED,
        Reply("<think>Hm", is_cut_off=True),
        Reply("", rejection="No"),
    ]
    backend = Scripted(*first, "One.", "Two.", Reply("", rejection="A filter blocked it"))
    segments = [Segment(TEA, context=BEFORE)] * 2
    results = engine("chat", backend).translate(segments, Options(source="zh", target="en", n_best=2))
    assert [[one.text for one in (best, *best.alternatives)] for best in results] == [
        ["One.", SERVED],
        ["Two."],
    ]
    assert list(map(len, backend.calls)) == [4, 3]
    too_long, reasoning, rejected = backend.calls[1]
    assert (too_long.max_tokens, reasoning.max_tokens > 4000) == (None, True)
    assert [BEFORE.before[0] in one.prompt[-1].content for one in backend.calls[1]] == [False, True, False]
    assert rejected.seed == backend.calls[0][3].seed


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply("", is_too_long=True), "does not fit"),
        (Reply("", rejection="A filter blocked it"), "A filter blocked it, so the text is unchanged."),
        (Reply("<think>Hm, hm, hm, hm, hm, hm", is_cut_off=True), "cut off"),
    ],
)
def test_follow_ups_end_with_a_warning(reply, why):
    result = translated("hy-mt", backend := Scripted(reply), context=BEFORE)
    assert (result.text, kinds(result), len(backend.calls)) == (TEA, ["untranslated"], 2)
    assert why in result.warnings[0].message


@pytest.mark.parametrize("name", ["hy-mt", "chat", "base"])
def test_a_loop_that_is_cut_off_is_shortened_and_flagged(name):
    backend = Scripted(Reply("Please brew the tea" + " and the tea" * 9, is_cut_off=True))
    result = Translator(engine(name, backend), "zh", "en").translate(TEA)
    assert result.text.startswith("Please brew the tea") and result.text.count("tea") <= 2
    assert kinds(result) == ["loop"]
    assert max(one.max_tokens for call in backend.calls for one in call) == backend.calls[0][0].max_tokens


def test_the_limit_of_tokens_follows_the_length_the_digits_and_the_script():
    def limit(text, target="zh"):
        return family("hy-mt").request(Segment(text), Options(source="en", target=target)).max_tokens

    assert limit("word " * 26) < 120 < limit("word " * 26, "my") and limit("7" * 100) > 100


def test_a_translation_model_sees_no_tags_and_markup_still_arrives():
    backend = Scripted(SERVED)
    result = Translator(engine("hy-mt", backend), "zh", "en").translate(
        Segment(TEA, marks=(Mark(Span(2, 4), "b"),))
    )
    assert backend.calls[0][0].prompt[0].content == asked("hy-mt")
    assert result.marks[0].span.of(result.text).strip()


def spelt(*pieces):
    """A reply whose nth token has the probability 1 / n, and one runner-up."""
    rival = (Token(" Hund", math.log(0.04)),)
    tokens = tuple(Token(piece, -math.log(n), rival) for n, piece in enumerate(pieces, 1))
    return Reply("".join(pieces), tokens=tokens)


def test_tokens_are_steps_on_their_own_characters():
    pieces = [
        "<think>",
        "Die Katze.",
        "</think>",
        "<translation>",
        "Die",
        " <g1>",
        "Kat",
        "ze",
        "</g1>",
        ".</",
    ]
    backend = Scripted(spelt(*pieces, "translation>"))
    result = translated("chat", backend, "The cat.", None, "en", "de", evidence=True)
    tokens = [step for step in result.steps if step.kind == "token"]
    assert [step.target.of(result.text) for step in tokens] == ["Die", "", "Kat", "ze", "."]
    assert [round(math.exp(-step.scores["log_probability"])) for step in tokens] == [5, 6, 7, 8, 10]
    assert result.score == pytest.approx(-math.log(5 * 6 * 7 * 8 * 10) / 5)
    translated("chat", backend, "The cat.", None, "en", "de")
    assert [call[0].with_probabilities for call in backend.calls] == [True, False]


def test_an_explanation_has_the_prompt_the_reply_and_each_probability():
    backend = Scripted(spelt(" Die", " Kat", "ze", " schläft", "."))
    loaded = Translator(engine("base", backend), "en", "de")
    explanation = xindaya.explain_translation(loaded, "The cat sleeps.")
    lines = [line.split() for line in explanation.to_text().splitlines()]
    assert ["English:", "The", "cat", "sleeps."] in lines and ["Reply", "Die", "Katze", "schläft."] in lines
    assert any(line[:1] == ["Katze"] and "17%" in line for line in lines)
    assert any(line[:1] == ["schläft"] and "25%" in line and "Hund" in line for line in lines)
    assert "17%" in explanation.to_html("zh") and explanation.to_svg()
    assert (["Linked", "words"] in lines) == bool(explanation.translation.links)
    steps = explanation.to_dict()["sentences"][0]["steps"]
    assert [step["kind"] for step in steps] == ["prompt", "reply", *["token"] * 5]
    assert steps[2]["runners_up"][0]["label"] == " Hund"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "name", "frame"),
    [
        ("hunyuan-dense", "hy-mt", "<｜hy_begin▁of▁sentence｜><｜hy_User｜>{}<｜hy_Assistant｜>"),
        (
            "qwen35",
            "index-translate",
            "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n",
        ),
    ],
)
def test_the_makers_prompt_is_what_reaches_a_gguf_model(tmp_path, monkeypatch, architecture, name, frame):
    sent, generate = [], LlamaCpp.generate

    def recording(model, prefix, prompts, *rest):
        sent.extend(model.as_read({"prompt": prompt}) for prompt in prompts)
        generate(model, prefix, prompts, *rest)

    monkeypatch.setattr(LlamaCpp, "generate", recording)
    # The file's name shows no family, so its header has to.
    loaded = open_gguf(write_tiny_gguf(tmp_path / "model.gguf", architecture), name="tiny", threads=1)
    cases = [(None, None), (TERMS, None), (None, "正式"), (Context(before=BEFORE.before), None)]
    for context, style in cases:
        sent.clear()
        request = (
            [Segment(TEA, context=context)],
            Options(source="zh", target="en", style=style, evidence=True),
        )
        result = loaded.translate(*request)
        assert sent[0] == frame.format(asked(name, context=context, style=style))
    assert loaded.translate(*request) == result
