"""The source's docstrings say, in their first line, what a thing is or does."""

import ast
import re

import pytest

from tests.support.paths import ROOT

SOURCE = ROOT / "src" / "xindaya"
PACKAGES = sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))

# A line that opens with one of these leans on the name or the signature, and makes no sense alone.
PRONOUNS = "it its they their them this that these those such whose we our"
PREPOSITIONS = (
    "about above after against among around as at before below between by during for from in inside into "
    "of on over per through to under until with within without"
)
CONJUNCTIONS = "also and but if or otherwise so unless"
PHRASES = r"(each|both|all|some) (is|are|has|have)|(none|true|false),? (if|when|where|unless|for|without)"
WORDS = "|".join(f"{PRONOUNS} {PREPOSITIONS} {CONJUNCTIONS}".split())
WEAK_OPENING = re.compile(rf"({WORDS}|{PHRASES})(?![\w-])", re.IGNORECASE)


def fault_of(docstring):
    """Return what is wrong with a docstring's first line, or None."""
    line = docstring.splitlines()[0]
    if opening := WEAK_OPENING.match(line):
        return f"opens with {opening[0]!r}"
    if not line.endswith(".") or line.endswith(("...", " e.g.", " i.e.", " et al.")):
        return "has a first line that is not a whole sentence, with its full stop"
    return None


def faults_in(code):
    """Yield the line, the name and the fault of each docstring that is missing or breaks the rule."""
    module = ast.parse(code)
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            line, name = getattr(node, "lineno", 1), getattr(node, "name", "the module")
            if docstring := ast.get_docstring(node):
                if fault := fault_of(docstring):
                    yield line, name, fault
            elif node is module or (node in module.body and not name.startswith("_")):
                yield line, name, "has no docstring"


@pytest.mark.parametrize(
    "docstring",
    [
        "It is its own finder.",
        "Of pairs that it has.",
        "Those that the material allows.",
        "Each is begun as it is taken.",
        "None if the engine cannot.",
        "Return the count of each\npair of words.",
        "Return the counts",
    ],
)
def test_a_riddle_is_found(docstring):
    assert fault_of(docstring)


@pytest.mark.parametrize(
    "docstring", ["Format a count.", "In-context matches of a memory.", "Return the count.\n\nIt may be 0"]
)
def test_a_plain_sentence_passes(docstring):
    assert fault_of(docstring) is None


def test_only_modules_and_their_public_names_need_one():
    code = "class A:\n    def b(self): ...\nasync def c(): ...\ndef _d(): ...\ndef _e():\n    'Of that.'"
    assert [name for _, name, _ in faults_in(code)] == ["the module", "A", "c", "_e"]


@pytest.mark.parametrize("package", [*PACKAGES, "top"])
def test_docstrings_make_sense_alone(package):
    files = SOURCE.glob("*.py") if package == "top" else (SOURCE / package).rglob("*.py")
    found = [
        f"{path.relative_to(SOURCE).as_posix()}:{line}: {name} {fault}"
        for path in sorted(files)
        for line, name, fault in sorted(faults_in(path.read_bytes()))
    ]
    if found:
        pytest.fail("\n".join([*found, "CONTRIBUTING.md has the rule."]), pytrace=False)
