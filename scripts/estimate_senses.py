"""Estimate which sense of a word the rules should prefer, from word-aligned training text.

python scripts/estimate_senses.py DATA

DATA has a folder for each of CORPORA, with train.zh and train.en. This rewrites the files of the built-in
rules whose names hold "estimated".
"""

import argparse
import shutil
import tempfile
import textwrap
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import xindaya
from xindaya.engines.rules.folders import BUILT_IN
from xindaya.engines.rules.language_pair import DICTIONARIES, LanguagePair

# Manuals use everyday words in senses of their own, so their counts weigh little.
CORPORA = {"tatoeba-zh-en": 1.0, "pydocs-zh-en": 0.2, "libreoffice-zh-en": 0.2, "handbook-zh-en": 0.2}
MOST_TECHNICAL_PAIRS = 8000
CREDIT = """\
# Written by scripts/estimate_senses.py. To change a word, put it in an earlier file.
# It is counted from the training splits of Tatoeba (tatoeba.org, CC BY 2.0 FR), Python's documentation in
# Chinese (CC0; the English is the PSF's), LibreOffice's help (MPL-2.0) and the Debian Administrator's
# Handbook (Hertzog and Mas, CC BY-SA 3.0), and it orders senses of CC-CEDICT (MDBG). This file is under
# CC BY-SA 4.0, as CC-CEDICT is.
"""
OPEN = ("n", "v", "adj", "adv", "name")
PARTICLES = {"的", "了", "地", "得", "着", "过", "很", "个", "一", "被", "在", "们", "是", "把"}
VERB_PARTICLES = {"up", "down", "out", "off", "away", "back", "home"}
MOST_SENSES, MOST_NEIGHBOURS = 4, 8


class Counts:
    """How often each word has each category and sense, and beside which words."""

    def __init__(self) -> None:
        self.senses = defaultdict(lambda: defaultdict(Counter))
        self.neighbours = defaultdict(lambda: defaultdict(Counter))
        self.uses = defaultdict(Counter)

    def add(self, corpus: str, words, at: int, category: str, sense: str) -> None:
        lemma = words[at].readings[0].lemma
        self.senses[lemma][category, sense][corpus] += 1
        if CORPORA[corpus] == 1:
            for other in {word.readings[0].lemma for word in words[max(0, at - 2) : at + 3]} - {lemma}:
                self.neighbours[lemma, category][other][sense] += 1


def analysed(data: Path, pairs: dict[str, LanguagePair]):
    for corpus, weight in CORPORA.items():
        text = xindaya.read_corpus(data / corpus / "train", source="zh", target="en")
        for both in islice(text, None if weight == 1 else MOST_TECHNICAL_PAIRS):
            if len(both[1]) < 200:
                sides = [
                    pairs[code].analyse(xindaya.Segment(one)).words
                    for code, one in zip(pairs, both, strict=True)
                ]
                if all(sides):
                    yield corpus, *sides


def count(data: Path, pairs: dict[str, LanguagePair]) -> tuple[dict[str, Counts], dict[str, Counter]]:
    sentences, tags = list(analysed(data, pairs)), pairs["en"].grammar.tags
    lemmas = [
        [[word.readings[0].lemma.replace(" ", "_") for word in side] for side in both]
        for _, *both in sentences
    ]
    alignments = xindaya.align_words(lemmas, source="zh", target="en", tokenized=True)
    counts, habits = {"zh": Counts(), "en": Counts()}, defaultdict(Counter)
    categories, measure = {name: tags.of(name) for name in OPEN}, pairs["zh"].grammar.tags.of("measure")
    for (corpus, chinese, english), alignment in zip(sentences, alignments, strict=True):
        kinds = [next((name for name, bit in categories.items() if word.tags & bit), "") for word in english]
        kinds = [
            "" if word.tags & tags.of("aux") else kind for word, kind in zip(english, kinds, strict=True)
        ]
        to_english, to_chinese = defaultdict(list), defaultdict(list)
        for one, other in sorted(alignment.links):
            to_english[one].append(other)
            to_chinese[other].append(one)
        for at, word in enumerate(chinese):
            counts["zh"].uses[word.readings[0].lemma][corpus] += 1
            # A word that only shares its translation with another has not that sense by itself.
            partners = {one for other in to_english[at] if kinds[other] for one in to_chinese[other]} - {at}
            is_alone = all(chinese[one].readings[0].lemma in PARTICLES for one in partners)
            if is_alone and (found := english_sense(english, kinds, to_english[at])):
                counts["zh"].add(corpus, chinese, at, *found)
        for at, word in enumerate(english):
            counts["en"].uses[word.readings[0].lemma][corpus] += 1
            places = [one for one in to_chinese[at] if chinese[one].readings[0].lemma not in PARTICLES]
            if len(places) > 1 and chinese[places[0]].tags & measure:
                del places[0]
            is_alone = all(other == at or not kinds[other] for one in places for other in to_english[one])
            if kinds[at] and is_alone and places and places[-1] - places[0] == len(places) - 1 < 3:
                counts["en"].add(
                    corpus, english, at, kinds[at], "".join(chinese[one].readings[0].lemma for one in places)
                )
            if CORPORA[corpus] == 1:
                note_habit(habits, english, at, kinds, tags)
    return counts, habits


def english_sense(words, kinds: list[str], linked: list[int]) -> tuple[str, str] | None:
    places = [at for at in linked if kinds[at]]
    if not places or places[-1] - places[0] >= min(len(places), 3):
        return None
    head = places[0] if kinds[places[0]] == "v" else places[-1]
    texts = [words[at].readings[0].lemma for at in places]
    after = places[-1] + 1
    if kinds[head] == "v" and after in linked and words[after].readings[0].lemma in VERB_PARTICLES:
        texts.append(words[after].readings[0].lemma)
    return kinds[head], " ".join(texts)


def note_habit(habits: dict[str, Counter], words, at: int, kinds: list[str], tags) -> None:
    """The article and number of a noun with no other determiner; the tense of a verb after its subject."""
    word, before = words[at], words[at - 1]
    lemma = word.readings[0].lemma
    if kinds[at] == "v" and at and before.tags & tags.of("pron.name"):
        habits[lemma]["past" if word.tags & tags.of("past") else "present"] += 1
    elif kinds[at] == "n" and kinds[at + 1 : at + 2] != ["n"]:
        article = before.readings[0].lemma if at else ""
        if article in ("a", "an", "the") or not at or before.tags & tags.of("v.prep"):
            habits[lemma][
                "plural"
                if word.tags & tags.of("plural")
                else {"an": "a", "a": "a", "the": "the"}.get(article, "bare")
            ] += 1


def weight(by_corpus: Counter) -> float:
    return sum(
        times if CORPORA[name] == 1 else CORPORA[name] * times**0.5 for name, times in by_corpus.items()
    )


def entries(source: str, target: str, counts: Counts, pair: LanguagePair):
    dictionary = DICTIONARIES[source, target]
    for lemma, seen in sorted(counts.senses.items()):
        if (
            lemma in pair.lexicon
            or not lemma.replace(" ", "").isalpha()
            or (source == "zh") == lemma.isascii()
        ):
            continue
        glosses, scores = dictionary.glosses(lemma), {}
        names = {gloss.tags.partition(".")[0]: gloss.tags for gloss in glosses}
        for place, gloss in enumerate(glosses):
            for rank, sense in enumerate(gloss.senses):
                scores[gloss.tags.partition(".")[0], sense] = 1.5 / (1 + rank) / (1 + place)
        for (category, sense), by_corpus in seen.items():
            times = by_corpus.total()
            is_frequent = times >= 3 and times >= 0.25 * counts.uses[lemma].total()
            is_frequent = is_frequent or by_corpus["tatoeba-zh-en"] >= 8
            fits = category in names or not names or (category == "adj" and source == "zh")
            fits = fits and (category == "name") == (lemma + sense != (lemma + sense).lower())
            is_plain = sense.replace(" ", "").isalpha() and (target == "en") == sense.isascii()
            # The aligner may give the 不 of "uncomfortable" to another word.
            fits = fits and not (lemma.startswith(("un", "in", "im", "dis")) and sense[0] not in "不无没未非")
            if (category, sense) in scores or (is_plain and is_frequent and fits):
                scores[category, sense] = scores.get((category, sense), 0) + weight(by_corpus)
        ranked = defaultdict(list)
        for category, sense in sorted(scores, key=scores.get, reverse=True):
            ranked[category].append(sense)
        order = sorted(ranked, key=lambda one: -sum(scores[one, sense] for sense in ranked[one][:2]))
        found = [(category, ranked[category][0]) for category in order]
        is_as_dictionary = found == [(gloss.tags.partition(".")[0], gloss.senses[0]) for gloss in glosses]
        lines = [
            f"{lemma} {names.get(category, category)} = "
            + "; ".join(with_neighbours(ranked[category][:MOST_SENSES], counts.neighbours[lemma, category]))
            for category in order
        ]
        if not is_as_dictionary or any("(" in line for line in lines):
            yield from lines


def with_neighbours(senses: list[str], neighbours: dict[str, Counter]):
    yield senses[0]
    for sense in senses[1:]:
        telling = [
            word
            for word, found in sorted(neighbours.items(), key=lambda item: -item[1][sense])
            if found[sense] >= 3 and found[sense] >= 0.6 * found.total() and word.isalpha()
        ]
        yield f"{sense} ({' '.join(telling[:MOST_NEIGHBOURS])})" if telling else sense


def classes(habits: dict[str, Counter]):
    def usually(habit: str, share: float, *rivals: str) -> list[str]:
        return sorted(
            lemma
            for lemma, found in habits.items()
            if lemma.isalpha()
            and lemma.islower()
            and found[habit] >= 3
            and found[habit] >= share * sum(found[one] for one in (habit, *rivals))
        )

    for name, words in {
        "v.eventive": usually("past", 0.6, "present"),
        "n.mass": usually("bare", 0.55, "a", "the", "plural"),
        "n.usually-plural": usually("plural", 0.55, "a", "the", "bare"),
        "n.usually-indefinite": usually("a", 0.5, "the", "plural", "bare"),
    }.items():
        yield from (f"{name}: {line}" for line in textwrap.wrap(" ".join(words), 95))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as work:
        folder = shutil.copytree(BUILT_IN, Path(work, "rules"), ignore=shutil.ignore_patterns("*estimated*"))
        pairs = {"zh": LanguagePair(folder, "zh", "en"), "en": LanguagePair(folder, "en", "zh")}
    counts, habits = count(parser.parse_args().data, pairs)
    files = {"en.classes.2-estimated.txt": classes(habits)}
    for source, target in (("zh", "en"), ("en", "zh")):
        files[f"{source}-{target}.words.4-estimated.txt"] = entries(
            source, target, counts[source], pairs[source]
        )
    for name, lines in files.items():
        (BUILT_IN / name).write_text("\n".join([CREDIT, *lines, ""]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
