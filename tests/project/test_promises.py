"""What the manual shows, against its record in promises.yaml."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
import typer

from tests.support import surface
from tests.support.surface import RENEW, breaks, class_surface, commands, flags_of, keys_of, parameters_of


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return surface.surface(tmp_path_factory.mktemp("surface"))


@pytest.mark.slow
def test_no_promise_is_broken(found):
    broken = "\n".join(breaks(surface.recorded(), found))
    assert not broken, (
        f"The manual shows these. If users gain by the break, give its upgrade step in CHANGELOG.md and run "
        f"`{RENEW}`. Do not keep the old form beside the new one.\n{broken}"
    )


@pytest.mark.slow
def test_all_that_the_manual_shows_is_recorded(found):
    changes = breaks(surface.promised(found, surface.manual()), surface.recorded())
    added = [
        re.sub(" is gone| no longer has", "", change) for change in changes if "become required" not in change
    ]
    assert not added, f"The manual shows these, so run `{RENEW}`:\n" + "\n".join(added)


def test_only_what_the_manual_shows_is_promised():
    found = {
        "xindaya.load()": {"model": ["required"], "beam": [], "beam_size": [], "old": []},
        "xindaya.helper()": {},
        "GET /items/{id}": {},
    }
    text = "Call `xindaya.load(name, beam=4)`, or get `/items/ID`."
    assert surface.promised(found, text, earlier={"xindaya.load()": {"old": []}}) == {
        "xindaya.load()": {"model": ["required"], "beam": [], "old": []},
        "GET /items/{id}": {},
    }


def test_a_break_needs_an_upgrade_step_in_the_newest_release():
    broken = ["run: --fast is gone", "run: --beam no longer has default 4", "xindaya.old() is gone"]
    changelog = (
        "# Changes\n## Next\n### Upgrading\nFor `--fast`, give `--quick`.\n### Mended\n`--beam`\n"
        "## Last\n### Upgrading\n`xindaya.old`\n"
    )
    assert surface.without_upgrade_step(broken, changelog) == broken[1:]


def test_every_command_that_prints_json_is_covered():
    with_json = {name for name, command in commands() if "--json" in flags_of(command)}
    assert with_json == {f"xindaya {name}" for name in surface.JSON_COMMANDS}


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (lambda text, model=None, extra=0, *, beam=4, more=None: 0, None),
        (lambda text="", model=None, beam=4: 0, None),
        (lambda text, *, beam=4: 0, "model is gone"),
        (lambda text, name=None, *, beam=4: 0, "model is gone"),
        (lambda text, /, model=None, *, beam=4: 0, "text is gone"),
        (lambda text, extra=0, model=None, *, beam=4: 0, "model no longer has position 2"),
        (lambda text, *, model=None, beam=4: 0, "model no longer has position 2"),
        (lambda text, model=None, *, beam=5: 0, "beam no longer has default 4"),
        (lambda text, model, *, beam=4: 0, "model has become required"),
        (lambda text, model=None, *, beam=4, key: 0, "key has become required"),
    ],
)
def test_the_checker_on_a_function(changed, message):
    promised = {"f": parameters_of(lambda text, model=None, *, beam=4: 0)}
    broken = list(breaks(promised, {"f": parameters_of(changed)}))
    assert f"f: {message}" in broken if message else not broken


def test_the_checker_on_a_class():
    @dataclass
    class Before:
        start: int
        end: int

        def of(self, text): ...

    @dataclass
    class After:
        end: int
        start: int

    assert set(breaks(dict(class_surface("Span", Before)), dict(class_surface("Span", After)))) == {
        "xindaya.Span: start no longer has position 1",
        "xindaya.Span: end no longer has position 2",
        "xindaya.Span: of() is gone",
        "xindaya.Span.of() is gone",
    }


def test_the_checker_on_a_command():
    def before(
        text: str,
        model: Annotated[list[str] | None, typer.Option("--model", "-m")] = None,
        device: Literal["cpu", "cuda"] | None = None,
    ): ...

    def after(
        text: str,
        file: str,
        model: Annotated[str | None, typer.Option("--model")] = None,
        device: Literal["cpu", "auto"] | None = None,
    ): ...

    def described(function):
        app = typer.Typer(add_completion=False)
        app.command()(function)
        return {"run": flags_of(typer.main.get_command(app))}

    assert set(breaks(described(before), described(after))) == {
        "run: --model no longer has also -m, repeatable",
        "run: --device no longer has choice cuda",
        "run: argument 2 has become required",
    }


def test_the_checker_on_json():
    before = dict(keys_of({"text": "", "links": [{"source": 0, "target": 0}]}))
    after = dict(keys_of({"text": "", "score": 0, "links": [{"from": 0, "target": 0}]}))
    assert list(breaks({"json": before}, {"json": after})) == ["json: .links[] no longer has source"]
