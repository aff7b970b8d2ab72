"""Spell the options that the library's messages name as the command's flags."""

from xindaya.core.options import respell

# Any other keyword is its own flag: `n_best=` is --n-best.
_FLAGS = {
    "source": "--from",
    "target": "--to",
    "models": "--model",
    "hypotheses": "--hyp",
    "references": "--ref",
    "originals": "--src",
    "api_keys": "--api-key",
    "cors_origins": "--cors-origin",
    "allowed_hosts": "--allow-host",
}
# The settings that have a flag of their own.
_FLAGS_BY_VALUE = {
    ("corpus", "(SOURCE, TARGET)"): "--pair SOURCE TARGET",
    ("dev", "(SOURCE, TARGET)"): "--dev-pair SOURCE TARGET",
    ("output", "(SOURCE, TARGET)"): "--output-pair SOURCE TARGET",
    ("lowercase", "False"): "--keep-case",
}


def with_flags(message: str) -> str:
    """Return the message with `source=` as --from, `format="text"` as --format text, and so on."""
    return respell(message, flag_for)


def flag_for(keyword: str, value: str) -> str:
    """Return what a user types to give a keyword of the Python API that value, or just its flag for none."""
    if (keyword, value) in _FLAGS_BY_VALUE:
        return _FLAGS_BY_VALUE[keyword, value]
    flag = _FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")
    if value == "False":
        return f"--no-{flag[2:]}"
    return flag if value in ("", "True") else " ".join([flag, value.strip("\"'")])
