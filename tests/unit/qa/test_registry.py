import ast
import re

from tests.support.paths import ROOT
from xindaya import Fault, Span, Translation
from xindaya.qa.registry import CHECKS, penalty


def test_the_registry_has_just_the_kinds_that_the_source_gives():
    kinds = set()
    for path in (ROOT / "src").rglob("*.py"):
        text = path.read_text("utf-8")
        for node in ast.walk(ast.parse(text)) if "Fault(" in text else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Fault":
                # A kind that is not a literal was given elsewhere first, such as one read back from a store.
                kinds.update(kind.value for kind in node.args[:1] if isinstance(kind, ast.Constant))
    assert kinds == set(CHECKS)


def test_the_manual_lists_each_kind_with_its_severity():
    pages = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("faithfulness", "checking"))
    listed = set(re.findall(r"^\| `(\w+)` \| (error|warning) \|", pages, re.MULTILINE))
    assert listed == {(kind, check.severity) for kind, check in CHECKS.items()}


def test_a_kind_of_a_users_own_engine_costs_least():
    def cost(*kinds):
        return penalty(Translation("", warnings=tuple(Fault(kind, "", Span(0, 0)) for kind in kinds)))

    assert 0 == cost() < cost("mine") == min(check.penalty for check in CHECKS.values())
    assert cost("language") > cost("loop", "omission")
