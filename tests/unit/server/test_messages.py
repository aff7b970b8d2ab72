"""The server's callers have no command line, so its messages name no flag."""

import ast
import re
from importlib import resources

import pytest

from xindaya.server.messages import without_flags


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "a.txt is not utf-8 text. Name it with --encoding (such as big5), or save it as UTF-8.",
            "a.txt is not utf-8 text. Save it as UTF-8.",
        ),
        (
            "a.po says that it is in German. Check --from.",
            "a.po says that it is in German. Check the source language.",
        ),
        (
            "It looks like zh. Swap --from and --to, or add a header.",
            "It looks like zh. Swap the two languages, or add a header.",
        ),
        ("It has de, fr. Choose a language with --to.", "It has de, fr. Choose a language."),
        ("A term is too long. For whole sentences, use --memory.", "A term is too long."),
        ("It is old. Save it as .docx, or run: soffice --headless FILE", "It is old. Save it as .docx."),
        ("a.xml is no catalogue; add --format html.", "a.xml is no catalogue."),
        ("It has no such pair. Train one: `xindaya train CORPUS`.", "It has no such pair."),
        ("x has no beam, so --beam does not change it.", "x has no beam, so beam does not change it."),
        (
            "The model dropped 'a. Use --force'. Check --from.",
            "The model dropped 'a. Use --force'. Check the source language.",
        ),
        ("my --old.txt is empty.", "my --old.txt is empty."),
    ],
)
def test_the_cause_stays_and_so_do_the_remedies_that_a_caller_has(message, expected):
    assert without_flags(message) == expected


def messages_in(folder):
    """Each text in a package's code that names a flag, with `x` for its values."""
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "x" for part in parts)
            if re.search(r" --[a-z]", text):
                yield text


def test_no_message_of_the_library_keeps_a_flag():
    packages = ("core", "corpus", "formats", "pipeline", "resources", "engines/llm")
    messages = [one for name in packages for one in messages_in(resources.files("xindaya").joinpath(name))]
    assert len(messages) > 20
    for message in messages:
        assert re.fullmatch(r"(?s)(?:(?! --[a-z]).)+", without_flags(f"It failed. {message}")), message
