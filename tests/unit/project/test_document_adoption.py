"""What sync does with a translation that was there before its first run."""

import pytest

from tests.support.one_document import OneDocument
from tests.support.projects import Folder, counts

SOURCE = """# Green tea

Heat the water to 80 degrees. Pour it over the leaves.

## Storing

Keep the leaves in a closed tin, away from light.
"""
TARGET = """# Grüner Tee

Das Wasser auf 80 Grad erhitzen. Über die Blätter gießen.

## Lagerung

Die Blätter in einer dunklen, dichten Dose aufbewahren.
"""


def test_an_existing_translation_is_peoples_work(tmp_path):
    tea = OneDocument(tmp_path, SOURCE, target=TARGET)
    assert (tea.synced(), tea.seen) == (TARGET, None)
    assert tea.states() == ["translated person"] * 5
    tea.revise("80", "70")
    assert "HEAT THE WATER TO 70 DEGREES. Über die Blätter gießen." in tea.synced()
    assert tea.report.review[0].close_match == "Das Wasser auf 80 Grad erhitzen."


def test_what_it_lacks_or_has_as_a_copy_is_new(tmp_path):
    target = TARGET.replace("## Lagerung\n\n", "").replace(
        "Über die Blätter gießen", "Pour it over the leaves"
    )
    tea = OneDocument(tmp_path, SOURCE, target=target)
    assert tea.synced() == TARGET.replace("Lagerung", "STORING").replace(
        "Über die Blätter gießen", "POUR IT OVER THE LEAVES"
    )
    assert counts(tea.report) == (2, 0, 3, 0, 0)


def test_a_section_that_it_lacks_comes_with_its_code(tmp_path):
    section = "- Run it:\n\n```sh\nbrew --hot\n```\n"
    tea = OneDocument(tmp_path, f"{SOURCE}\n{section}", target=TARGET)
    assert tea.synced() == f"{TARGET}\n{section.replace('Run it', 'RUN IT')}"


def test_a_name_that_the_translator_kept_stays(tmp_path):
    tea = Folder(tmp_path, [("en.md", "{lang}.md")], ["zh"])
    tea.write("en.md", "# Azure Pages\n\nHeat 2 cups.\n\n# Storing\n\nKeep the leaves in a tin.\n")
    tea.write("zh.md", tea.text("en.md").replace("Heat 2 cups.", "加热2杯水。"))
    tea.sync()
    assert set(tea.seen) == {"Storing", "Keep the leaves in a tin."}


def test_a_copy_of_an_older_source_is_new_and_its_text_is_kept(tmp_path):
    old = "Keep the dry leaves in a closed tin, well away from light, heat and damp air."
    new = old.replace("dry", "fine dry")
    tea = OneDocument(tmp_path, f"{SOURCE}\n{new}\n", target=f"{TARGET}\n{old}\n")
    assert tea.synced() == f"{TARGET}\n{new.upper()}\n"
    assert old in tea.text("xindaya.lock")


def test_a_copy_of_the_source_is_translated(tmp_path):
    assert OneDocument(tmp_path, SOURCE, target=SOURCE).synced() == SOURCE.upper()


@pytest.mark.slow
def test_sentences_that_were_joined_are_paired_by_the_aligner(tmp_path):
    source = "Heat 2 cups. Add 3 leaves. Wait for 15 minutes, and then pour it all into 4 bowls.\n"
    target = "Erhitze 2 Tassen mit 3 Blättern. Warte 15 Minuten, und gieße dann alles in 4 Schalen.\n"
    tea = OneDocument(tmp_path, source, "txt", target)
    assert tea.synced() == target
    tea.revise("15", "20")
    assert tea.synced().startswith("Erhitze 2 Tassen mit 3 Blättern. WAIT FOR 20")


@pytest.mark.slow
def test_another_document_is_left_alone_unless_it_may_be_overwritten(tmp_path):
    other = "".join(f"- Punkt {name}\n" for name in "eins zwei drei vier fünf sechs sieben acht neun".split())
    tea = OneDocument(tmp_path, SOURCE, target=other)
    assert "cannot be paired" in str(tea.sync().failures["de.md"])
    assert tea.text("de.md") == other
    assert tea.synced(overwrite=True) == SOURCE.upper()
    assert "Punkt neun" in tea.text("xindaya.lock")
