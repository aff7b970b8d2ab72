"""Whatever a file holds, its reader gives a result or one of our own errors."""

import io
import random
import shutil
import zipfile
from contextlib import suppress

import pytest

import xindaya
from tests.support import format_samples
from tests.support.documents import backwards, hostile, translated
from tests.support.epub import book
from tests.support.mutations import ROUNDS, mutated
from tests.support.office import members, pptx
from tests.support.office_samples import word, workbook
from tests.support.paths import FIXTURES
from tests.support.scripted import translator
from xindaya.align.sentences.gold import read_beads

PAIR = {"source": "en", "target": "de"}
ARCHIVES = {"docx": word, "pptx": pptx, "xlsx": workbook, "epub": book}
RULES = {path.name: path.read_text("utf-8") for path in sorted((FIXTURES / "rules-v1").iterdir())}


def fuzz(text, use, count):
    """The sample itself must be read."""
    use(text)
    for seed in range(count * ROUNDS):
        changed = mutated(text, random.Random(seed))
        try:
            with suppress(xindaya.XindayaError):
                use(changed)
        except Exception as error:
            error.add_note(f"The input was {changed[:3000]!r}")
            raise


def in_file(path, use):
    def through_file(text):
        path.write_bytes(text.encode())
        use(path)

    return through_file


def translate(data, format):
    """The data decides how, so that a failure can be repeated."""
    chance = random.Random(data)
    script, target = chance.choice([backwards, hostile(0)]), chance.choice(["de", "zh", "ru"])
    translator(script, target=target)[0].translate_file(
        io.BytesIO(data), io.BytesIO(), format=format, bilingual=chance.random() < 0.3, encoding="utf-8"
    )


def zipped(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return stream.getvalue()


@pytest.mark.parametrize("name", format_samples.DOCUMENTS)
def test_documents(name):
    fuzz(format_samples.DOCUMENTS[name], lambda text: translate(text.encode(), name.partition(".")[2]), 20)


@pytest.mark.parametrize("opening", ["<select><option>a", "<p title=a><b>", "<svg><text>a"])
def test_nesting_does_not_double_the_work_at_each_level(opening):
    assert "A" in translated(opening * 45 + "a", "html", bilingual=True).decode()


@pytest.mark.parametrize("format", ARCHIVES)
def test_each_part_of_an_archive(format):
    parts = members(ARCHIVES[format]())
    for name, data in parts.items():
        if data.startswith(b"<") and "theme" not in name:
            fuzz(data.decode(), lambda text, name=name: translate(zipped(parts | {name: text}), format), 2)


@pytest.mark.parametrize("name", format_samples.CORPORA)
def test_corpora(name, tmp_path):
    use = in_file(tmp_path / name, lambda path: list(xindaya.read_corpus(path, **PAIR)))
    fuzz(format_samples.CORPORA[name], use, 15)


@pytest.mark.parametrize("name", format_samples.GLOSSARIES)
def test_glossaries(name, tmp_path):
    use = in_file(tmp_path / name, lambda path: xindaya.load_glossary(path, **PAIR).find("A cat", "en"))
    fuzz(format_samples.GLOSSARIES[name], use, 15)


def test_arpa(tmp_path):
    def use(path):
        model = xindaya.load_language_model(path)
        assert model.perplexity(["y x z x y x"], tokenized=True).perplexity >= 0
        model.save(tmp_path / "again.arpa", threads=1)

    fuzz(format_samples.MOSES["lm.arpa"], in_file(tmp_path / "a.arpa", use), 40)


@pytest.mark.parametrize("name", format_samples.MOSES)
def test_moses(name, tmp_path):
    def use(path):
        model = xindaya.import_model(path.parent, name="moses", overwrite=True, **PAIR)
        xindaya.load(model.path, threads=1).translate("a b c b a", n_best=3, evidence=True)

    for other, text in format_samples.MOSES.items():
        (tmp_path / other).write_bytes(text.encode())
    fuzz(format_samples.MOSES[name], in_file(tmp_path / name, use), 15)


@pytest.mark.parametrize("name", RULES)
def test_rules(name, tmp_path):
    def use(path):
        xindaya.load(path.parent).translate("The cats do not see Ana. I cannot dream.", evidence=True)
        xindaya.check_rules(path.parent)

    fuzz(RULES[name], in_file(shutil.copytree(FIXTURES / "rules-v1", tmp_path / "rules") / name, use), 15)


def test_gold_alignments(tmp_path):
    fuzz("[0, 1]:[0]\n[2]:[]\n[]:[1]\n", in_file(tmp_path / "beads", lambda path: read_beads(path, None)), 20)
    found = xindaya.align_words([("a b", "x y"), ("b", "y")], method="ibm1", tokenized=True, threads=1)
    fuzz("0-0 1?1\n0-0\n", in_file(tmp_path / "links", found.score), 20)
