"""The command spells the options that the library's messages name as its own flags."""

import pytest

import xindaya
from tests.support.command import invoke
from xindaya.cli.flags import with_flags


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Check `source=` and `target=`.", "Check --from and --to."),
        ("For `n_best=`, add `json=True`.", "For --n-best, add --json."),
        ('Give `format="text"`, or `model="llm:NAME"`.', "Give --format text, or --model llm:NAME."),
        ("Try `minutes=12`, with `tokenized=False`.", "Try --minutes 12, with --no-tokenized."),
        ("Give `corpus=(SOURCE, TARGET)`.", "Give --pair SOURCE TARGET."),
        (
            "The files' names and the model's differ: see `raw=`.",
            "The files' names and the model's differ: see --raw.",
        ),
        ("It dropped 'set `source=`'. Check `source=`.", "It dropped 'set `source=`'. Check --from."),
        ('“`beam=`” and "`beam=4`" are lost.', '“`beam=`” and "`beam=4`" are lost.'),
        ("Set `clean = false`, or run `xindaya train`.", "Set `clean = false`, or run `xindaya train`."),
    ],
)
def test_options_become_flags_and_quotations_stay(message, expected):
    assert with_flags(message) == expected


def test_one_error_names_a_keyword_in_python_and_a_flag_in_the_command():
    with pytest.raises(xindaya.UsageError, match="`target=`") as raised:
        xindaya.load()
    message = invoke("translate", "Hello.").stderr
    assert "--to" in message and message == f"Error: {with_flags(str(raised.value))}\n"
