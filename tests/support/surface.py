"""The public surface as plain data: {entry: {part: [facts]}}. `python -m tests.support.surface` records it.

Only what the manual shows is a promise. One is kept while every recorded fact still holds, and nothing has
become `required`. A break can be recorded once the changelog gives its upgrade step.
"""

import dataclasses
import inspect
import json
import os
import re
import shutil
import sys
import tempfile
import typing
from contextlib import chdir
from pathlib import Path
from unittest import mock

import typer
import yaml

import xindaya
from tests.support.command import run_here
from tests.support.paths import FIXTURES, ROOT
from xindaya.cli.commands import app
from xindaya.server.app import create_app

RECORD = ROOT / "tests" / "project" / "promises.yaml"
RENEW = "python -m tests.support.surface"
REQUIRED = "required"

# The package uses these across its modules, and the manual does not offer them.
INTERNAL = {
    *("Span.overlaps", "Span.within", "Span.shifted", "Step.moved", "Translation.moved"),
    *("Constraint.required", "Corpus.is_line_for_line", "Corpus.files", "LengthBand.label"),
}
# Of the classes that are no plain records, users make only these themselves.
CONSTRUCTED = {"Glossary", "Memory", "Tokenizer", "Translator"}

JSON_COMMANDS = {
    "translate": [
        "translate --from zh --to en -m rules --n-best 2 --memory tea.tsv --evidence 我喜欢喝茶。",
        "translate --from zh --to en -m rules --memory tea.tsv {name}睡觉。",
        "translate --from zh --to en -m rules -i tea.md",
    ],
    "train": ["train tea.tsv -o trained"],
    "evaluate": ["evaluate tea.tsv -m rules"],
    "explain": [
        "explain --from zh --to en -m rules --compare Tea. 我喜欢茶。",
        "explain -m phrase Tee",
        "explain -m transformer Hund",
    ],
    "align words": ["align words tea.tsv --method ibm1 --direction forward"],
    "corpus stats": ["corpus stats tea.tsv"],
    "corpus clean": ["corpus clean tea.tsv -o clean.tsv"],
    "corpus split": ["corpus split tea.tsv --dev 1 --test 1 -o parts"],
    "lm score": ["lm score tea.lm tea.tsv", "lm score tea.lm tea.tsv --lines"],
    "models list": ["models list"],
    "sync": ["sync project"],
    "check": ["check project"],
}
_TEA = "zh\ten\n我喜欢茶。\tI like tea.\n他喝水。\tHe drinks water.\n{name}睡觉。\tThe cat sleeps.\n"
_PROJECT = {
    "xindaya.toml": 'source = "en"\ntargets = ["zh"]\n[[files]]\nsource = "a.pot"\ntarget = "{lang}.po"\n',
    "a.pot": 'msgid "Add 2 cups"\nmsgstr ""\n',
    "zh.po": '#, fuzzy\nmsgid "Add 2 cups"\nmsgstr "加 3 杯"\n',
}
# The keys under these are one model's or one text's own.
_FREE_KEYS = re.compile(r"(?:(?:steps|children|runners_up|input)\[\]\.scores|\.warnings|\.features)$")


def breaks(promised, found):
    """What `found` lacks of `promised`, or newly demands."""
    for entry, parts in promised.items():
        if entry not in found:
            yield f"{entry} is gone"
            continue
        for part, facts in parts.items():
            if part not in found[entry]:
                yield f"{entry}: {part} is gone"
            elif lost := [fact for fact in facts if fact not in [*found[entry][part], REQUIRED]]:
                yield f"{entry}: {part} no longer has {', '.join(lost)}"
        for part, facts in found[entry].items():
            if REQUIRED in facts and REQUIRED not in parts.get(part, ()):
                yield f"{entry}: {part} has become required"


def name_in(label):
    """The word by which a page would show an entry or a part: `align` for `xindaya.Aligner.align()`."""
    return re.split(r"[ .]", label.partition(",")[0].replace("[]", "").removesuffix("()"))[-1]


def shows(text, label):
    name = re.sub(r"\\\{\w+\\\}", r"[^/\\s]+", re.escape(name_in(label)))
    return bool(re.search(rf"(?<![\w-]){name}(?![\w-])", text))


def manual():
    return "\n".join(page.read_text("utf-8") for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])


def promised(found, text, earlier=()):
    """The part of a surface that a manual shows, or that was promised `earlier`."""

    def is_whole(entry):
        # The manual promises DeepL's API, and leaves its details to DeepL's own.
        return bool(re.match(r"[A-Z]+ /v[23]/", entry))

    def is_promised(entry, part, facts):
        is_unnamed = part.startswith(("argument ", "is a ", "__")) or part == "."
        names = [part, *(fact for fact in facts if fact.startswith("also "))]
        is_shown = is_whole(entry) or is_unnamed or any(shows(text, name) for name in names)
        return is_shown or REQUIRED in facts or (entry in earlier and part in earlier[entry])

    return {
        entry: {part: facts for part, facts in parts.items() if is_promised(entry, part, facts)}
        for entry, parts in found.items()
        if entry in earlier or is_whole(entry) or shows(text, entry)
    }


def without_upgrade_step(broken, changelog):
    """The breaks whose names are not under "Upgrading" in the changelog's newest release."""
    newest = re.split(r"(?m)^## ", changelog)[1]
    steps = newest.partition("### Upgrading")[2].partition("\n### ")[0]
    labels = (
        re.sub(" (is gone|no longer has .*|has become required)$", "", one).split(": ")[-1] for one in broken
    )
    return [one for one, label in zip(broken, labels, strict=True) if not shows(steps, label)]


def parameters_of(function):
    parts, position = {}, 0
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "self" or name.startswith("_"):
            continue
        if parameter.kind == parameter.VAR_KEYWORD:
            (options,) = typing.get_args(typing.get_type_hints(function)[name])
            parts |= {option: [] for option in options.__annotations__}
            continue
        facts = [] if parameter.kind == parameter.KEYWORD_ONLY else [f"position {(position := position + 1)}"]
        if parameter.kind == parameter.POSITIONAL_ONLY:
            name = f"{name}, by position only"
        if parameter.kind == parameter.VAR_POSITIONAL:
            facts.append("repeatable")
        else:
            facts += [REQUIRED] if parameter.default is parameter.empty else _default(parameter.default)
        parts[name] = facts
    return parts


def _default(value):
    is_plain = value is None or isinstance(value, str | int | float | tuple)
    return [f"default {value!r}"] if is_plain else []


def python_surface():
    for name in xindaya.__all__:
        value = getattr(xindaya, name)
        if inspect.isclass(value):
            yield from class_surface(name, value)
        else:
            yield f"xindaya.{name}()", parameters_of(value)


def class_surface(name, kind):
    is_record = dataclasses.is_dataclass(kind) or issubclass(kind, tuple)
    fields = parameters_of(kind) if is_record else {}
    assigned = re.findall(r"self\.([a-z]\w*)[\w., ]* = ", inspect.getsource(kind))
    members, methods = {}, {}
    for member in dict.fromkeys([*fields, *assigned, *vars(kind)]):
        if member.startswith("_") or f"{name}.{member}" in INTERNAL:
            continue
        if member not in fields and callable(method := getattr(kind, member, None)):
            methods[f"xindaya.{name}.{member}()"] = parameters_of(method)
            # Whoever has written an engine would have to add it.
            members[f"{member}()"] = [REQUIRED] * (typing.Protocol in kind.__bases__)
        else:
            members[member] = fields.get(member, [])
    bases = [base.__name__ for base in kind.__bases__ if base not in (object, typing.Protocol)]
    members |= {f"is a {base}": [] for base in bases if not base.startswith("_")}
    members |= {f"{hook}()": [] for hook in ("__iter__", "__len__", "__getitem__") if hook in vars(kind)}
    yield f"xindaya.{name}", members
    if name in CONSTRUCTED:
        yield f"xindaya.{name}()", parameters_of(kind)
    yield from methods.items()


def commands(command=None, name="xindaya"):
    command = command or typer.main.get_command(app)
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def flags_of(command):
    parts, position = {}, 0
    for parameter in command.params:
        name, *aliases = [*parameter.opts, *parameter.secondary_opts]
        facts = [f"also {alias}" for alias in aliases]
        if not name.startswith("-"):
            name = f"argument {(position := position + 1)}"
        elif parameter.is_flag:
            facts.append("no value")
        else:
            facts.append("a value" if parameter.nargs == 1 else f"{parameter.nargs} values")
        facts += ["repeatable"] * (parameter.multiple or parameter.nargs == -1)
        facts += [f"choice {choice}" for choice in _choices(parameter.type_descriptor.annotation)]
        facts += [f"variable {parameter.envvar}"] * bool(parameter.envvar)
        if parameter.required:
            facts.append(REQUIRED)
        elif parameter.default is not None and parameter.default is not False:
            facts += _default(parameter.default)
        parts[name] = facts
    return parts


def _choices(annotation):
    return typing.get_args(annotation) if typing.get_origin(annotation) is typing.Literal else ()


def server_surface():
    server = create_app(None)
    described = server.openapi()["paths"]
    for included in server.routes:
        for route in [included] if hasattr(included, "path") else included.original_router.routes:
            for method in sorted(route.methods):
                yield f"{method} {route.path}", _fields(described.get(route.path, {}).get(method.lower(), {}))


def _fields(operation):
    parts = {one["name"]: [REQUIRED] * one["required"] for one in operation.get("parameters", ())}
    for content in operation.get("requestBody", {}).get("content", {}).values():
        schema = content["schema"]
        for name, field in schema.get("properties", {}).items():
            needed = [REQUIRED] * (name in schema.get("required", ()))
            parts[name] = _default(field["default"]) if "default" in field else needed
    return parts


def keys_of(value, path=""):
    """Each object's keys, under its path. A tree's deeper levels count as its first."""
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict) and _FREE_KEYS.search(path):
        for item in value.values():
            yield from keys_of(item, f"{path}.*")
    elif isinstance(value, dict):
        path = re.sub(r"(\.children\[\])+$", "", path)
        yield path or ".", list(value)
        for key, item in value.items():
            yield from keys_of(item, f"{path}.{key}")


def json_surface(folder):
    for name in ("statistical", "neural"):
        shutil.unpack_archive(FIXTURES / f"{name}-v1.tar.xz", folder, filter="data")
    (folder / "tea.tsv").write_text(_TEA, encoding="utf-8")
    (folder / "tea.md").write_text("我喜欢茶。", encoding="utf-8")
    (folder / "project").mkdir()
    for name, text in _PROJECT.items():
        (folder / "project" / name).write_text(text, encoding="utf-8")
    for name, lines in JSON_COMMANDS.items():
        parts = {}
        for line in lines:
            with chdir(folder), mock.patch.dict(os.environ, XINDAYA_HOME=str(folder / "home")):
                status, output = run_here([*line.split(), "--json"])
            assert not status, line
            for record in output.splitlines():
                for path, keys in keys_of(json.loads(record)):
                    parts[path] = sorted({*parts.get(path, ()), *keys})
        yield f"xindaya {name} --json", parts


def surface(folder):
    flags = ((name, flags_of(command)) for name, command in commands())
    return dict([*python_surface(), *flags, *json_surface(folder), *server_surface()])


def recorded():
    return yaml.safe_load(RECORD.read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        found = surface(Path(scratch))
    earlier = recorded() if RECORD.exists() else {}
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    if broken := without_upgrade_step(list(breaks(earlier, found)), changelog):
        sys.exit("\n".join([*broken, "Nothing was recorded. Give each an upgrade step in CHANGELOG.md."]))
    record = promised(found, manual(), earlier)
    text = yaml.safe_dump(record, default_flow_style=None, sort_keys=False, allow_unicode=True, width=1000)
    heading = f"# What the manual shows, and so must keep working. `{RENEW}` records it.\n"
    RECORD.write_bytes((heading + text).encode())
