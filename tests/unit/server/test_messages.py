"""The server spells options as its callers' fields, and leaves out advice that they cannot follow."""

import pytest

from xindaya.server.messages import spellings_at, with_fields


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/api/documents", "It is in German. Swap `from` and `to`, or give `model`."),
        ("/translate_file", "It is in German. Swap `source` and `target`."),
        ("/v2/document", "It is in German. Swap `source_lang` and `target_lang`."),
    ],
)
def test_each_protocol_has_its_own_fields(path, expected):
    message = "It is in German. Swap `source=` and `target=`, or give `model=`."
    assert with_fields(message, spellings_at(path)) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "a.txt is not utf-8 text. Name it with `encoding=` (such as big5), or save it as UTF-8.",
            "a.txt is not utf-8 text. Save it as UTF-8.",
        ),
        ("A term is too long. For whole sentences, use `memory=`.", "A term is too long."),
        ("It is old. Save it as .docx, or run: soffice --headless FILE", "It is old. Save it as .docx."),
        ('a.xml is no catalogue; add `format="html"`.', "a.xml is no catalogue."),
        ("It has no such pair. Train one: `xindaya train CORPUS`.", "It has no such pair."),
        ("x has no beam, so `beam=` does not change it.", "x has no beam, so `beam` does not change it."),
        ('It takes no style. Give `model="llm:NAME"`.', 'It takes no style. Give `model` as "llm:NAME".'),
        (
            "The model dropped 'a. Use `raw=`, or `to=`'. Check `source=`.",
            "The model dropped 'a. Use `raw=`, or `to=`'. Check `from`.",
        ),
        ("my --old.txt is empty; so is b. Check it", "my --old.txt is empty; so is b. Check it"),
    ],
)
def test_the_cause_stays_and_so_do_the_remedies_that_a_caller_has(message, expected):
    assert with_fields(message, spellings_at("/api/translate")) == expected
