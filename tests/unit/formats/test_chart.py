from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from xindaya.formats.chart import Panel, line_chart, numeric_axis


@given(st.floats(0, 5000), st.floats(0, 5000))
def test_an_axis_holds_its_values(low, span):
    axis = numeric_axis(low, low + span, steps=4, finest_step=1)
    assert axis.low <= low <= low + span <= axis.high + 1e-9
    assert 2 <= len(axis.ticks) <= 6


def test_an_axis_may_have_fractions():
    assert list(numeric_axis(0, 0.55).ticks.values()) == [[f"{tenth / 10:g}"] for tenth in range(7)]


def test_a_file_has_its_lines_and_leaves_out_empty_ones():
    lines = {"<a>": [(0, 0), (60, 6)], "empty": []}
    svg = ElementTree.fromstring(line_chart([Panel("Loss", "Step", lines), Panel("BLEU", "Step", {})]))
    (line,) = svg.findall(".//{*}polyline")
    assert line.get("points") == "0.0,208.0 372.0,0.0"
    texts = {text.text for text in svg.findall(".//{*}text")}
    assert {"Loss", "● <a>"} <= texts and texts.isdisjoint({"BLEU", "● empty"})
