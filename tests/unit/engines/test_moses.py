"""Imported systems. Small random ones also check the search against an exhaustive one."""

import gzip
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

import xindaya
from tests.support import naive_statistical as naive
from tests.support.command import invoke

EXACT = {"tokenized": True, "raw": True}
INI = """# A comment
[input-factors]
0
[distortion-limit]
{limit}
[feature]
PhraseDictionaryMemory name=TM num-features=2 path=/gone/model/phrase-table input-factor=0 output-factor=0
LexicalReordering num-features={width} type=wbe-{kind}-bidirectional-fe-allff path=reordering-table
Distortion
KENLM name=LM0 factor=0 path=lm.arpa order=3
WordPenalty
PhrasePenalty
UnknownWordPenalty
[weight]
TM= {weights[0]}
LexicalReordering0= {weights[1]}
Distortion0= {weights[2]}
LM0= {weights[3]}
WordPenalty0= {weights[4]}
PhrasePenalty0= {weights[5]}
UnknownWordPenalty0= 1
"""


class System(NamedTuple):
    ini: Path
    table: dict
    reordering: dict
    arpa: dict
    weights: list


def random_system(folder, seed=0, kind="msd", limit=3):
    generator, width = random.Random(seed), 2 * {"msd": 3, "mslr": 4}.get(kind, 2)

    def phrase(words, longest):
        return " ".join(generator.choices(words, k=generator.randint(1, longest)))

    def values(count):
        return [round(generator.uniform(0.05, 1), 3) for _ in range(count)]

    sources = ["a", "b", "c", *(phrase("abc", 3) for _ in range(10))]
    table = {source: {phrase("uvwx", 2): values(2) for _ in range(2)} for source in sources}
    reordering = {(s, t): values(width) for s in table for t in table[s] if generator.random() < 0.8}
    rows = (
        f"{s} ||| {t} ||| {a} {b} ||| 0-0 ||| 1 1 1 ||| |||\n"
        for s in table
        for t, (a, b) in table[s].items()
    )
    (folder / "phrase-table.gz").write_bytes(gzip.compress("".join(rows).encode()))
    rows = (f"{s} ||| {t} ||| {' '.join(map(str, row))} \n" for (s, t), row in reordering.items())
    (folder / "reordering-table").write_text("".join(rows))
    text = [phrase("uvw", 6) for _ in range(15)]
    xindaya.train_language_model(text, order=3, tokenized=True).save(folder / "lm.arpa")
    weights = [[round(value - 0.2, 3) for value in values(count)] for count in (2, width, 1, 1, 1, 1)]
    written = [" ".join(map(str, own)) for own in weights]
    (folder / "moses.ini").write_text(INI.format(limit=limit, width=width, kind=kind, weights=written))
    arpa = naive.read_arpa((folder / "lm.arpa").read_text().splitlines())
    return System(folder / "moses.ini", table, reordering, arpa, [*(w for own in weights for w in own), 1])


def imported(ini, **languages):
    return xindaya.load(xindaya.import_model(ini, **(languages or {"source": "de", "target": "en"})).name)


def totals(translation):
    found = Counter()
    for step in translation.steps:
        found.update(step.scores)
    return found


@pytest.mark.parametrize("limit", [0, 2, 3, 6])
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(["msd", "mslr", "monotonicity", "leftright"])))
@pytest.mark.slow
def test_unpruned_search_equals_exhaustive_search(tmp_path, seed, kind, limit):
    system, generator = random_system(tmp_path, seed + 4 * limit, kind, limit), random.Random(seed)
    translator = imported(system.ini)
    for length in (1, 3, 4, 5 if limit else 9):
        words, best = generator.choices("aabbccx", k=length), {}
        for path in naive.derivations(words, system.table, limit):
            values = naive.moses_features(words, path, system.table, system.reordering, kind, system.arpa)
            score = sum(value * weight for value, weight in zip(values, system.weights, strict=True))
            text = " ".join(target for *_, target in path)
            best[text] = max(best.get(text, score), score)
        result = translator.translate(" ".join(words), n_best=20, evidence=True, **EXACT)
        found = [result, *result.alternatives]
        assert [one.score for one in found] == pytest.approx(sorted(best.values())[::-1][:20], abs=1e-4)
        for one in found:
            assert best[one.text] == pytest.approx(one.score, abs=1e-4)
            assert totals(one)["total"] == pytest.approx(one.score, abs=1e-4)
        for step in result.steps:
            others = set(system.table.get(step.source.of(" ".join(words)), ())) - {step.label}
            assert {rival.label for rival in step.runners_up} == others
        forced = translator.score(" ".join(words), worst := min(best, key=best.get), **EXACT)
        assert (forced.score, forced.warnings) == (pytest.approx(best[worst], abs=1e-4), ())


def test_what_cannot_be_reached_is_scored_with_a_warning(tmp_path):
    translator = imported(random_system(tmp_path).ini)
    for target in ("green tea with milk and two sugars", ""):
        scored = translator.score("a b", target, tokenized=True)
        assert {fault.kind for fault in scored.warnings} == {"unreachable"}
        assert scored.score < translator.translate("a b", tokenized=True).score


def test_plain_text_is_spelt_as_the_system_knows_it(tmp_path):
    system = random_system(tmp_path)
    with gzip.open(tmp_path / "phrase-table.gz", "wt") as table:
        table.write("je ne ||| I don &apos;t ||| 1 1\n\nsais ||| know ||| 1 1\n&amp; ||| &amp; ||| 1 1\n")
    system.ini.write_text(system.ini.read_text().replace("limit]\n3", "limit]\n0"))
    translator = imported(system.ini, source="fr", target="en")
    assert translator.translate("Je ne sais & sais").text == "I don't know & know"
    assert translator.translate("je ne sais &amp; &", tokenized=True).text == "I don &apos;t know &amp; &amp;"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "Distortion\n",
            "Distortion\nOpSequenceModel name=OSM\nKENLM factor=1\n",
            "OpSequenceModel, factors",
        ),
        ("wbe-", "hier-", "hier-msd"),
        ("PhraseDictionaryMemory", "PhraseDictionaryCompact", "PhraseDictionaryCompact.*text table"),
        ("order=3", "oov-feature=1", "oov-feature of LM0"),
        ("[feature]", "[ttable-file]", "Moses 1.0"),
        ("path=lm.arpa", "path=other.arpa", "line 10: other.arpa does not exist"),
        ("LM0= ", "LM0= 1 ", "LM0 needs 1"),
        ("LM0= ", "LM0= x", "line 18"),
        ("path=reordering-table", "path=lm.arpa", "lm.arpa, line 2"),
    ],
)
def test_what_is_not_supported_is_named(tmp_path, old, new, message):
    ini = random_system(tmp_path).ini
    ini.write_text(ini.read_text().replace(old, new))
    with pytest.raises(xindaya.XindayaError, match=message):
        imported(ini)
    assert [model.name for model in xindaya.list_models() if model.path] == ["rules"]


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    ini = random_system(tmp_path / "old").ini
    assert "models import" in invoke("translate", "a", "--model", ini).stderr
    assert invoke("models", "import", ini, "--from", "de", "--to", "en").stdout == "old\n"
    result = json.loads(invoke("translate", "a b", "--model", "old", "--tokenized", "--evidence").stdout)
    assert sum(step["scores"]["total"] for step in result["steps"]) == pytest.approx(
        result["score"], abs=1e-4
    )


def test_the_reference_system_scores_as_moses_does(data):
    folder, lists = data / "moses-reference", defaultdict(list)
    for line in (folder / "nbest.txt").read_text("utf-8").splitlines():
        number, text, features, score, _ = line.split(" ||| ")
        values = [float(value) for value in features.split() if not value.endswith("=")]
        lists[int(number)].append((text.strip(), values, float(score)))
    names = [
        *(f"LexicalReordering0[{n}]" for n in range(6)),
        *("Distortion0", "LM0", "WordPenalty0", "PhrasePenalty0"),
        *(f"TranslationModel0[{n}]" for n in range(4)),
    ]
    translator = xindaya.load(xindaya.import_model(folder / "moses.ini").name)
    assert (translator.source, translator.target) == ("zh", "en")
    sources = (folder / "input.zh").read_text("utf-8").splitlines()
    as_high = compared = 0
    for number, result in enumerate(translator.translate_many(sources, n_best=5, evidence=True, **EXACT)):
        as_high += result.score > lists[number][0][2] - 1e-3
        ours = {one.text: one for one in (result, *result.alternatives)}
        for text, values, score in lists[number]:
            # The same words with another score came by another path.
            if text in ours and abs(ours[text].score - score) < 6e-4:
                assert [totals(ours[text])[name] for name in names] == pytest.approx(values, abs=1e-3)
                compared += 1
    assert as_high >= 0.97 * len(sources)
    assert compared >= 0.95 * sum(map(len, lists.values()))
