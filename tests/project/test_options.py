"""Messages name options as the Python API does, and the command can spell each of them."""

import ast
import inspect
import re
from functools import cache

import typer

import xindaya
from tests.support.paths import ROOT
from xindaya.cli.commands import app
from xindaya.cli.flags import flag_for
from xindaya.core.options import OPTION
from xindaya.pipeline.job import TranslateOptions

PACKAGE = ROOT / "src/xindaya"
# A whole command is advice for a shell, whoever reads it.
SHELL_COMMAND = re.compile(r"`?\b(?:xindaya|soffice|torchrun|diff) [^`]*")
# A key of a stored file, which is never shown.
STORED_KEYS = {"choice of --tokenized"}
# The custom properties of CSS look alike: `var(--from)` and `--from:`.
FLAG = re.compile(r"(?<![\w-])(?<!var\()--[a-z][a-z-]*(?![\w:-])")


def strings_in(node):
    """Yield each string below a node, with `x` for the values of an f-string. Docstrings are left out."""
    if isinstance(node, ast.JoinedStr):
        yield node, "".join(one.value if isinstance(one, ast.Constant) else "x" for one in node.values)
        for one in node.values:
            yield from () if isinstance(one, ast.Constant) else strings_in(one)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node, node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


@cache
def library_strings():
    return [
        (f"{file.relative_to(PACKAGE)}:{node.lineno}", text)
        for file in sorted(PACKAGE.rglob("*.py"))
        if file.parent.name != "cli" and re.search(rb"--[a-z]|`\w+=", source := file.read_bytes())
        for node, text in strings_in(ast.parse(source))
    ]


def flags_of(command):
    below = (flag for one in getattr(command, "commands", {}).values() for flag in flags_of(one))
    return {*below, *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}


def public_keywords():
    public = [getattr(xindaya, name) for name in xindaya.__all__]
    methods = (one for owner in filter(inspect.isclass, public) for _, one in inspect.getmembers(owner))
    functions = filter(inspect.isfunction, [*public, *methods])
    return {
        *TranslateOptions.__annotations__,
        *(name for function in functions for name in inspect.signature(function).parameters),
    }


def test_no_string_outside_the_command_holds_a_flag():
    found = [
        f"{place} {flag}"
        for place, text in library_strings()
        if text not in STORED_KEYS
        for flag in FLAG.findall(SHELL_COMMAND.sub("", text))
    ]
    assert not found, "Name these as core/options.py says:\n" + "\n".join(found)


def test_each_option_that_is_named_is_a_keyword_and_has_a_flag():
    keywords, flags = public_keywords(), flags_of(typer.main.get_command(app))
    named = [(place, option) for place, text in library_strings() for option in OPTION.finditer(text)]
    # The keyword of an f-string's `{name}=` is known only when it runs.
    named = [(place, option) for place, option in named if option["keyword"] != "x"]
    wrong = [
        f"{place} {option[0]}"
        for place, option in named
        if option["keyword"] not in keywords or flag_for(*option.groups()).split()[0] not in flags
    ]
    assert named and not wrong, "\n".join(wrong)
