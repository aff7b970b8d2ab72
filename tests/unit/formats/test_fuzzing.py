"""Whatever a file holds, its reader gives a sound result or one of our own errors."""

import io
import random
import shutil
import zipfile
from contextlib import contextmanager, suppress
from itertools import pairwise

import pytest

import xindaya
from tests.support import format_samples
from tests.support.documents import backwards, hostile, texts, translated
from tests.support.epub import book
from tests.support.mutations import ROUNDS, damages, mutated
from tests.support.office import members, pptx
from tests.support.office_samples import word, workbook
from tests.support.paths import FIXTURES
from tests.support.scripted import translator
from xindaya.align.sentences.gold import read_beads
from xindaya.formats.documents.registry import format_of

PAIR = {"source": "en", "target": "de"}
ARCHIVES = {"docx": word, "pptx": pptx, "xlsx": workbook, "epub": book}
CODECS = ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030", "big5", "shift_jis", "cp1252"]
RULES = {path.name: path.read_text("utf-8") for path in sorted((FIXTURES / "rules-v1").iterdir())}


def survives(use, changed):
    try:
        with suppress(xindaya.XindayaError):
            use(changed)
    except Exception as error:
        error.add_note(f"The input was {changed[:3000]!r}")
        raise


def fuzz(text, use, count):
    """Use the sample, which must be read, and then changed copies of it, which may be refused."""
    use(text)
    for seed in range(count * ROUNDS):
        survives(use, mutated(text, random.Random(seed)))


@contextmanager
def reading_our_own_output():
    """Fail on a refusal, which `survives` would take for a refusal of the input."""
    try:
        yield
    except xindaya.XindayaError as error:
        raise AssertionError(f"What was written cannot be read: {error}") from error


def in_file(path, use):
    def through_file(text):
        path.write_bytes(text.encode())
        use(path)

    return through_file


def translate(data, format, encoding="utf-8"):
    """Translate a document, and read the result again. The data seeds the choices, so a failure repeats."""
    chance = random.Random(data)
    script, target = chance.choice([backwards, hostile(0)]), chance.choice(["de", "zh", "ru"])
    translator(script, target=target)[0].translate_file(
        io.BytesIO(data),
        output := io.BytesIO(),
        format=format,
        bilingual=chance.random() < 0.3,
        encoding=encoding,
    )
    with reading_our_own_output():
        if format == "txt":
            assert output.getvalue().decode().strip()
        else:
            texts(output.getvalue(), format_of("", format))


def assert_spans_are_in_range(result, source):
    for one in (result, *result.alternatives):
        for link in one.links:
            assert 0 <= link.source.start <= link.source.end <= len(source)
            assert 0 <= link.target.start <= link.target.end <= len(one.text)


def zipped(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return stream.getvalue()


@pytest.mark.parametrize("name", format_samples.DOCUMENTS)
def test_documents(name):
    fuzz(format_samples.DOCUMENTS[name], lambda text: translate(text.encode(), name.partition(".")[2]), 20)


@pytest.mark.parametrize("name", format_samples.DOCUMENTS)
def test_documents_whose_encoding_must_be_found(name):
    text, chance = format_samples.DOCUMENTS[name], random.Random(name)
    for codec in chance.sample(CODECS, min(2 * ROUNDS, len(CODECS))):
        data = mutated(text, chance).encode(codec, errors="replace")
        for changed in [data, *chance.sample(list(filter(None, damages(data, chance))), 3 * ROUNDS)]:
            survives(lambda data: translate(data, name.partition(".")[2], encoding=None), changed)


@pytest.mark.parametrize("opening", ["<select><option>a", "<p title=a><b>", "<svg><text>a"])
def test_nesting_does_not_double_the_work_at_each_level(opening):
    assert "A" in translated(opening * 45 + "a", "html", bilingual=True).decode()


@pytest.mark.slow
@pytest.mark.parametrize("format", ARCHIVES)
def test_each_part_of_an_archive(format):
    parts = members(ARCHIVES[format]())
    for name, data in parts.items():
        if data.startswith(b"<") and "theme" not in name:
            fuzz(data.decode(), lambda text, name=name: translate(zipped(parts | {name: text}), format), 2)


@pytest.mark.parametrize("name", format_samples.CORPORA)
def test_corpora(name, tmp_path):
    def use(path):
        if pairs := list(xindaya.read_corpus(path, **PAIR)):
            xindaya.write_corpus(pairs, copy := tmp_path / "copy.jsonl", overwrite=True, **PAIR)
            with reading_our_own_output():
                assert list(xindaya.read_corpus(copy, **PAIR)) == pairs

    fuzz(format_samples.CORPORA[name], in_file(tmp_path / name, use), 15)


@pytest.mark.parametrize("name", format_samples.GLOSSARIES)
def test_glossaries(name, tmp_path):
    def use(path):
        terms = xindaya.load_glossary(path, **PAIR).find(text := "A cat has Tea, =tea, or Two lines.", "en")
        assert all(term.target.strip() and term.span.of(text).strip() for term in terms)
        assert all(one.span.end <= other.span.start for one, other in pairwise(terms))

    fuzz(format_samples.GLOSSARIES[name], in_file(tmp_path / name, use), 15)


@pytest.mark.slow
def test_arpa(tmp_path):
    def use(path):
        model = xindaya.load_language_model(path)
        model.save(tmp_path / "again.arpa", threads=1)
        with reading_our_own_output():
            again = xindaya.load_language_model(tmp_path / "again.arpa")
        first, second = (one.score("y x z x y x", tokenized=True) for one in (model, again))
        assert second == pytest.approx(first, rel=1e-4)

    fuzz(format_samples.MOSES["lm.arpa"], in_file(tmp_path / "a.arpa", use), 40)


@pytest.mark.slow
@pytest.mark.parametrize("name", format_samples.MOSES)
def test_moses(name, tmp_path):
    def use(path):
        model = xindaya.import_model(path.parent, name="moses", overwrite=True, **PAIR)
        result = xindaya.load(model.path, threads=1).translate(text := "a b c b a", n_best=3, evidence=True)
        assert result.text and len(result.alternatives) < 3
        assert_spans_are_in_range(result, text)

    for other, text in format_samples.MOSES.items():
        (tmp_path / other).write_bytes(text.encode())
    fuzz(format_samples.MOSES[name], in_file(tmp_path / name, use), 15)


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_rules(name, tmp_path):
    def use(path):
        text = "The cats do not see Ana. I cannot dream."
        result = xindaya.load(path.parent).translate(text, evidence=True)
        assert "Ana" in result.text
        assert_spans_are_in_range(result, text)
        assert all(xindaya.check_rules(path.parent))

    fuzz(RULES[name], in_file(shutil.copytree(FIXTURES / "rules-v1", tmp_path / "rules") / name, use), 15)


def test_gold_beads(tmp_path):
    def use(path):
        beads = read_beads(path, None)
        path.write_text("".join(f"{list(one)}:{list(other)}\n" for one, other in beads), "utf-8")
        with reading_our_own_output():
            assert read_beads(path, None) == beads

    fuzz("[0, 1]:[0]\n[2]:[]\n[]:[1]\n", in_file(tmp_path / "beads", use), 20)


@pytest.mark.slow
def test_gold_links(tmp_path):
    def use(path):
        assert 0 <= found.score(path).aer <= 100

    found = xindaya.align_words([("a b", "x y"), ("b", "y")], method="ibm1", tokenized=True, threads=1)
    fuzz("0-0 1?1\n0-0\n", in_file(tmp_path / "links", use), 20)
