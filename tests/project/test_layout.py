"""The tests keep to the layout that CONTRIBUTING.md describes."""

import ast

from tests.support.paths import ROOT, TESTS

STARTS_A_PROCESS = (
    "subprocess",
    "multiprocessing",
    "tests.support.command.COMMAND",
    "tests.support.command.run",
    "tests.support.serving",
    "tests.support.workbooks.calculated",
)


def imports_under(folder):
    """Yield each file under a folder with the full name of each thing that it imports."""
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(TESTS), prefix + alias.name) for alias in node.names)


def is_in(name, *modules):
    return any(f"{name}.".startswith(f"{module}.") for module in modules)


def test_tests_share_code_only_through_support():
    found = [(path, name) for path, name in imports_under(TESTS) if is_in(name, "tests")]
    assert found
    assert [(path, name) for path, name in found if not is_in(name, "tests.support")] == []


def test_unit_tests_start_no_process():
    found = [(path, name) for path, name in imports_under(TESTS / "unit") if is_in(name, *STARTS_A_PROCESS)]
    assert found == [], "Use `invoke`, or move the test to tests/integration."


def test_each_test_file_is_in_a_known_folder_that_is_a_package():
    packages = {TESTS / "unit" / path.parent.name for path in ROOT.glob("src/xindaya/*/__init__.py")}
    known = packages | {TESTS / kind for kind in ("contract", "integration", "project")}
    folders = {path.parent for path in TESTS.rglob("test_*.py")}
    assert folders <= known
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []
