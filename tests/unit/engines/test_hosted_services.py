"""Hosted services that filter sentences, refuse fields and have small windows."""

import http.client
import json
import logging
import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xindaya
from tests.support import hosted_services as services
from tests.support.chat_server import Answer, completion, in_turn
from tests.support.chat_server import server as server
from tests.support.command import invoke
from tests.support.hosted_services import FILTERS, OVERFLOWS, error
from tests.support.scripted import kinds
from xindaya import ModelError, UsageError
from xindaya.engines.llm.completion import CompletionRequest, Message, Sampling, Token
from xindaya.engines.llm.remote.chat import ServerBackend
from xindaya.engines.llm.remote.errors import read_error
from xindaya.engines.llm.remote.names import parse_endpoint
from xindaya.engines.llm.remote.replies import read_reply

BAD = "The forbidden temperature seed is here."
GERMAN = {"Good morning.": "Guten Morgen.", "Thank you.": "Danke schön.", "Good night.": "Gute Nacht."}
TEXT = f"Good morning.\n{BAD}\nThank you.\nGood night."
ALL_BUT_BAD = f"Guten Morgen.\n{BAD}\nDanke schön.\nGute Nacht."
REQUEST = CompletionRequest(prompt=(Message("system", "Translate."), Message("user", "Hi")), max_tokens=100)


def service(refusal):
    return lambda asked: refusal(asked) or GERMAN.get(asked.source, "Hallo.")


def blocking(answer):
    return service(lambda asked: "forbidden" in json.dumps(asked) and answer)


def backend(server, script, **extra):
    server.script = script
    return ServerBackend(parse_endpoint(server.url), "m", extra)


@pytest.mark.parametrize("answer", FILTERS.values(), ids=FILTERS)
def test_a_filtered_sentence_costs_neither_the_file_nor_its_neighbours(server, answer):
    result = server.load(blocking(answer)).translate(TEXT)
    assert (result.text, kinds(result)) == (ALL_BUT_BAD, ["untranslated"])
    (fault,) = result.warnings
    assert fault.source.of(TEXT) == BAD and "content filter" in fault.message
    assert answer.body["error"]["message"][:20] in fault.message
    assert sum(asked.source == BAD for asked in server.asked) <= 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error("Code 7731"), "400 (Code 7731)"),
        (error(f"Cannot process: {BAD}"), "Cannot process"),
        (completion("Die", "sensitive"), "content filter"),
        (
            Answer(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
            "content filter",
        ),
        (
            Answer(200, {"choices": None, "base_resp": {"status_msg": "input new_sensitive"}}),
            "content filter",
        ),
    ],
)
def test_any_other_refusal_of_one_sentence_costs_only_that_and_no_field(server, answer, cause):
    translator = server.load(blocking(answer))
    result = translator.translate(TEXT)
    assert result.text == ALL_BUT_BAD and cause in result.warnings[0].message
    translator.translate("Thank you.")
    assert {"temperature", "seed", "max_tokens"} <= set(server.asked[-1])


def test_the_command_writes_the_file_around_a_filtered_sentence(server, tmp_path):
    server.script = blocking(FILTERS["DeepSeek"])
    (tmp_path / "in.txt").write_text(f"{BAD}\n" * 9 + TEXT, "utf-8")
    model = ["--from", "en", "--to", "de", "-m", "llm:m", "--endpoint", server.url]
    result = invoke("translate", "-i", tmp_path / "in.txt", "-o", tmp_path / "out.txt", *model)
    assert result.returncode == 0 and "Content Exists Risk" in result.stderr
    assert (tmp_path / "out.txt").read_text("utf-8") == f"{BAD}\n" * 9 + f"{ALL_BUT_BAD}\n"


@pytest.mark.parametrize("answer", [FILTERS["DeepSeek"], OVERFLOWS["llama.cpp"], error("Arrearage")])
def test_a_service_that_refuses_everything_ends_a_folder_with_one_message(server, tmp_path, answer):
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / f"in/{name}.txt").write_text("".join(f"Line {name} {n}.\n" for n in range(200)))
    with pytest.raises(ModelError, match="refuses even a greeting"):
        server.load(in_turn(answer)).translate_folder(tmp_path / "in", tmp_path / "out")
    assert len(server.asked) < 30 and not list(tmp_path.glob("out/*.txt"))


def test_credit_that_runs_out_midway_ends_the_work(server):
    translator = server.load(in_turn("Hallo.", error("Access denied.", code="Arrearage")))
    assert translator.translate("Hello.").text == "Hallo."
    with pytest.raises(ModelError, match=r"400 \(Access denied\)"):
        translator.translate("Thank you.")


@pytest.mark.parametrize("answer", OVERFLOWS.values(), ids=OVERFLOWS)
def test_an_overflow_gets_the_sentence_alone_and_changes_no_field(server, answer):
    translator = server.load(
        service(lambda asked: "morning" in asked.user and "Thank" in asked.user and answer)
    )
    result = translator.translate("Good morning. Thank you.")
    assert (result.text, result.warnings, len(server.asked)) == ("Guten Morgen. Danke schön.", (), 3)
    translator.translate("Good night.")
    assert "max_tokens" in server.asked[-1]


@pytest.mark.parametrize(
    ("refusal", "kept", "told"),
    [
        (services.gpt_5, {"max_completion_tokens", "seed", "reasoning_effort"}, "temperature"),
        (services.gemini, {"max_tokens", "temperature", "reasoning_effort"}, "seed"),
        (services.gemma_on_google, {"max_tokens", "temperature"}, "no system message"),
        (services.qwen_mt, {"max_tokens", "temperature", "seed"}, "no system message"),
        (services.always_thinks_on_dashscope, {"max_tokens", "temperature", "seed"}, "enable_thinking"),
        (services.transformers_serve, {"max_tokens", "chat_template_kwargs"}, "enable_thinking"),
        (services.pydantic_server, {"max_tokens", "temperature", "seed"}, "chat_template_kwargs"),
        (services.template_without_system, {"max_tokens", "chat_template_kwargs"}, "no system message"),
        (services.gateway_that_names_nothing, {"temperature"}, "seed"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_refused_field_is_learnt_once_and_told_once(server, caplog, refusal, kept, told):
    caplog.set_level(logging.INFO, "xindaya")
    translator = server.load(service(refusal))
    for _ in range(2):
        server.asked.clear()
        result = translator.translate("\n".join(GERMAN), style="terse")
        assert (result.text, result.warnings) == ("\n".join(GERMAN.values()), ())
    assert len(server.asked) == 3 and caplog.text.count(told) == 1
    assert all(kept <= set(asked) and "terse" in json.dumps(asked) for asked in server.asked)
    assert any("Good morning." in asked.user for asked in server.asked if asked.source == "Good night.")


def test_qwen_mt_gets_the_bare_sentence_and_survives_a_refused_one_in_its_fields(server):
    def script(asked):
        refusal = services.qwen_mt(asked) or ("forbidden" in json.dumps(asked) and error("Code 7731"))
        return refusal or GERMAN.get(asked.user, "Hallo.")

    server.listing = Answer(200, {"data": [{"id": "qwen-mt-plus"}]})
    memory = xindaya.Memory([("Thank you, forbidden.", "Danke."), ("Thank you!", "Danke, forbidden!")])
    result = server.load(script, model="llm:qwen-mt-plus").translate(TEXT, memory=memory)
    assert (result.text, kinds(result)) == (ALL_BUT_BAD, ["untranslated"])
    assert {asked["translation_options"]["target_lang"] for asked in server.asked} == {"German"}
    assert any("tm_list" in asked["translation_options"] for asked in server.asked)


def test_thinking_is_off_or_as_low_as_it_goes(server, caplog):
    server.load(service(services.qwen3_on_dashscope)).translate("Thank you.")
    (asked,) = server.asked
    assert asked["chat_template_kwargs"] == {"enable_thinking": False} and not caplog.text
    assert (asked["reasoning_effort"], asked["thinking"]) == ("none", {"type": "disabled"})
    assert not server.load(service(services.gpt_5)).translate("Thank you.", evidence=True).warnings
    assert server.asked[-1]["reasoning_effort"] == "minimal" and "top_logprobs" not in server.asked[-1]


@pytest.mark.parametrize(
    "spent",
    [
        completion("", "length"),
        error("Could not finish the message because max_tokens or model output limit was reached."),
        Answer(
            200,
            completion("Dan", "length").body
            | {"usage": {"prompt_tokens": 90, "completion_tokens": 1, "total_tokens": 160}},
        ),
    ],
)
def test_hidden_reasoning_is_given_room(server, spent):
    result = server.load(service(lambda asked: asked["max_tokens"] < 2000 and spent)).translate("Thank you.")
    assert (result.text, len(server.asked)) == ("Danke schön.", 2)


def test_a_limit_that_is_too_high_is_lowered_and_is_no_overflow(server):
    high = error("<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 1024]")
    model = backend(server, service(lambda asked: asked["max_tokens"] > 1024 and high))
    requests = [CompletionRequest(prompt="Hi", max_tokens=limit) for limit in (5000, 3000, 100)]
    assert [reply.content for reply in model.complete(requests)] == ["Hallo."] * 3
    assert [asked["max_tokens"] for asked in server.asked] == [5000, 1024, 1024, 100]


def test_a_prompt_that_fits_only_without_its_limit_stays_whole(server):
    full = error("'max_tokens' is too large: 100. This model's maximum context length is 512 tokens")
    (reply,) = backend(server, service(lambda asked: "max_tokens" in asked and full)).complete([REQUEST])
    assert reply.content == "Hallo." and server.asked[0]["messages"] == server.asked[1]["messages"]


def test_sampling_goes_in_each_servers_fields_and_only_the_refused_go(server):
    def refusal(asked):
        if "top_k" in asked:
            return error("Unknown parameter: 'top_k'. Did you mean 'top_p'?")
        return "stop" in asked and error("Unsupported parameter: 'stop' is not supported with this model.")

    sampling = Sampling(temperature=0.7, top_p=0.6, top_k=20, repetition_penalty=1.05)
    request = CompletionRequest(prompt="Hi", max_tokens=9, sampling=sampling, stop=("llo",))
    assert backend(server, service(refusal)).complete([request])[0].content == "Ha"
    first, _, last = server.asked
    assert first["top_k"] == 20 and first["repeat_penalty"] == first["repetition_penalty"] == 1.05
    assert set(first) - set(last) == {"top_k", "stop"} and (last["temperature"], last["top_p"]) == (0.7, 0.6)


def test_extra_fields_overrule_ours_and_are_never_given_up(server, monkeypatch):
    extra = {"temperature": 0.3, "seed": None, "reasoning_effort": "high", "max_completion_tokens": 7}
    monkeypatch.setenv("XINDAYA_LLM_EXTRA_BODY", json.dumps(extra))
    server.load(in_turn("Hallo.")).translate("Hello.")
    assert server.asked[0].keys() - {"model", "messages", "stream"} == extra.keys() - {"seed"}
    assert server.asked[0]["temperature"] == 0.3
    with pytest.raises(ModelError, match=r"'temperature'.*XINDAYA_LLM_EXTRA_BODY"):
        server.load(service(services.gpt_5)).translate("Hello.")
    for bad in ("{temperature: 1}", "[]", '{"stream": true}'):
        monkeypatch.setenv("XINDAYA_LLM_EXTRA_BODY", bad)
        with pytest.raises(UsageError, match="XINDAYA_LLM_EXTRA_BODY"):
            server.load()


def test_a_hosted_model_is_found_with_a_prefix_or_unlisted(server, monkeypatch):
    server.listing = Answer(200, {"data": [{"id": "models/gemini-2.5-flash"}]})
    assert server.load(in_turn("Hallo."), model="llm:gemini-2.5-flash").translate("Hello.").text == "Hallo."
    monkeypatch.setattr(
        http.client,
        "HTTPSConnection",
        lambda *place, context, **rest: http.client.HTTPConnection(*place, **rest),
    )
    hosted = {"target": "de", "endpoint": server.url.replace("http", "https")}
    server.script = service(lambda asked: asked["model"] != "unlisted" and error("Model Not Exist"))
    assert xindaya.load("llm:unlisted", **hosted).name == "llm:unlisted"
    with pytest.raises(ModelError, match=r"no model 'typo'\. It has llm:models/gemini"):
        xindaya.load("llm:typo", **hosted)


def token(data, probability, *others):
    text = data.decode(errors="replace")
    return {
        "token": text,
        "bytes": list(data),
        "logprob": math.log(probability),
        "top_logprobs": list(others),
    }


def with_tokens(content, tokens):
    return {"choices": [{"message": {"content": content}, "logprobs": {"content": tokens}}]}


def test_tokens_are_asked_for_and_joined_into_whole_characters(server):
    cat = "猫".encode()
    tokens = [
        token(b"</think>", 1),
        token(b"A", 0.5, token(b"A", 0.5), token(b"The", 0.25), token(cat[:1], 0.1)),
        token(cat[:2], 0.5, token(b"x", 0.1)),
        token(cat[2:], 0.5),
        token(b"<|im_end|>", 1),
    ]
    model = backend(server, in_turn(Answer(200, with_tokens("A猫", tokens))))
    _, reply = model.complete(
        [REQUEST, CompletionRequest(prompt="Hi", max_tokens=9, with_probabilities=True)]
    )
    assert [asked.get("logprobs") for asked in server.asked] == [None, True]
    assert reply.tokens == (
        Token("A", math.log(0.5), (Token("The", math.log(0.25)),)),
        Token("猫", 2 * math.log(0.5)),
    )


@given(st.text("a é猫😀", max_size=12), st.sets(st.integers(0, 48)))
def test_tokens_spell_the_reply_wherever_its_bytes_are_cut(text, cuts):
    data, edges = text.encode(), [0, *sorted(cuts), 99]
    pieces = list(filter(None, (data[start:end] for start, end in pairwise(edges))))
    tokens = read_reply(with_tokens(text, [token(piece, 0.5) for piece in pieces])).tokens
    assert "".join(one.text for one in tokens) == text
    assert sum(one.log_probability for one in tokens) == pytest.approx(len(pieces) * math.log(0.5))


_KEYS = st.sampled_from("choices message content logprobs token logprob bytes error detail loc usage".split())
_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text("a猫", max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(_JSON)
def test_any_json_is_read_without_a_crash(body):
    assert isinstance(read_error(400, body).message, str)
    assert read_reply(with_tokens("a", [body, {"token": "a", "logprob": 0, "bytes": body}])).content == "a"
    assert read_reply({"choices": [{"message": {"content": body}, "logprobs": body}], "usage": body})
