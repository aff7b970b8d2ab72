"""Services' errors in their own words, and functions that give a service's error for a request, if any."""

from tests.support.chat_server import Answer


def error(message, status=400, **fields):
    return Answer(status, {"error": {"message": message, "type": "invalid_request_error", **fields}})


def google_error(message):
    return Answer(400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])


FILTERS = {
    "DeepSeek": error("Content Exists Risk", param=None, code="invalid_request_error"),
    "DashScope": error("Input data may contain inappropriate content.", code="data_inspection_failed"),
    "Azure": error(
        "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
        type=None,
        param="prompt",
        code="content_filter",
    ),
    "Zhipu": Answer(
        400, {"error": {"code": "1301", "message": "系统检测到输入或生成内容可能包含不安全或敏感内容"}}
    ),
    "Moonshot": error("The request was rejected because it was considered high risk", type="content_filter"),
    "Doubao": error(
        "The request failed because the input text may contain sensitive information.",
        code="SensitiveContentDetected",
    ),
    "MiniMax": error("input new_sensitive (1026)", 500, type="api_error"),
    "OpenRouter": error('m requires moderation on OpenAI. Your input was flagged for "violence".', 403),
}
OVERFLOWS = {
    "OpenAI": error("This model's maximum context length is 4096 tokens.", code="context_length_exceeded"),
    "llama.cpp": error("request (600 tokens) exceeds the available context size (512 tokens)"),
    "DashScope": error(
        "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 1024]"
    ),
    "Zhipu": Answer(400, {"error": {"code": "1261", "message": "Prompt 超长"}}),
    "Moonshot": error("Invalid request: Your request exceeded model token limit: 8192"),
    "a proxy": Answer(413, b"<html>"),
}
STANDARD = {
    *"model messages stream temperature top_p seed stop max_tokens max_completion_tokens".split(),
    *"logprobs top_logprobs reasoning_effort".split(),
}


def gpt_5(asked):
    if unknown := sorted(set(asked) - STANDARD):
        return error(f"Unknown parameter: '{unknown[0]}'.", param=unknown[0], code="unknown_parameter")
    if "max_tokens" in asked:
        return error(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            param="max_tokens",
            code="unsupported_parameter",
        )
    if asked.get("temperature", 1) != 1:
        return error(
            "Unsupported value: 'temperature' does not support 0 with this model. "
            "Only the default (1) value is supported.",
            param="temperature",
            code="unsupported_value",
        )
    if asked.get("reasoning_effort") == "none":
        return error(
            "Unsupported value: 'reasoning_effort' does not support 'none' with this model. "
            "Supported values are: 'minimal', 'low', 'medium', and 'high'.",
            param="reasoning_effort",
            code="unsupported_value",
        )
    return (
        error("You are not allowed to request logprobs from this model", 403) if "logprobs" in asked else None
    )


def gemini(asked):
    unknown = sorted(set(asked) - (STANDARD - {"seed"}))
    lines = [f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.' for name in unknown]
    return google_error("\n".join(lines)) if lines else None


def gemma_on_google(asked):
    refusal = google_error("Developer instruction is not enabled for models/gemma-3-27b-it")
    return gemini(asked) or (refusal if has_system(asked) else None)


def qwen3_on_dashscope(asked):
    refusal = error("parameter.enable_thinking must be set to false for non-streaming calls")
    return None if asked.get("enable_thinking") is False else refusal


def always_thinks_on_dashscope(asked):
    refusal = error("The value of the enable_thinking parameter is restricted to True.")
    return refusal if "enable_thinking" in asked or "thinking" in asked else None


def qwen_mt(asked):
    refusal = error("Role must be in [user, assistant].", code="invalid_parameter_error")
    return refusal if has_system(asked) else None


def transformers_serve(asked):
    unknown = set(asked) - STANDARD - {"chat_template_kwargs"}
    return Answer(422, {"detail": f"Unexpected fields in the request: {unknown}"}) if unknown else None


def pydantic_server(asked):
    faults = [
        {
            "type": "extra_forbidden",
            "loc": ["body", name],
            "msg": "Extra inputs are not permitted",
            "input": asked,
        }
        for name in sorted(set(asked) - STANDARD)
    ]
    return Answer(422, {"detail": faults}) if faults else None


def template_without_system(asked):
    return error("System role not supported", 500, type="server_error") if has_system(asked) else None


def gateway_that_names_nothing(asked):
    is_bad = has_system(asked) or not set(asked) <= {"model", "messages", "stream", "temperature"}
    return error("Bad request.") if is_bad else None


def has_system(asked):
    return any(message["role"] == "system" for message in asked["messages"])
