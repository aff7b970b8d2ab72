"""How well the aligner of single pairs serves a translation that has no links: its tags, and its omissions.

`tags` marks each source word that has a sure gold link, in turn, and gives the reference as the one pair of
a memory. A hit is a tag that covers a gold word and at most one other, as in tags.py. Chinese has no spaces.
`omissions` counts the warnings on whole translations, and on the same ones with a clause cut out.
"""

import argparse
import random
import re
import time
from dataclasses import replace
from pathlib import Path

import xindaya
from xindaya import Mark, Segment, Span, Translator
from xindaya.align.pairs.aligner import PairAligner
from xindaya.models.embedder import load_embedder
from xindaya.qa.checks import Checker
from xindaya.text.sentences import split_clauses
from xindaya.text.words import width

GOLD = {"zh": ("align-zh-en", "zh", "en")} | {
    language: (f"xl-wa/en-{language}", "en", language) for language in ("es", "hu", "it", "nl", "ru")
}
TIMED = 100


class NoEngine:
    """Stands for a language model. Every sentence is in the memory, so it is never asked."""

    def __init__(self, source, target, vectors):
        self.info = xindaya.EngineInfo(
            name="none", sources=(source,), targets=(target,), aligns=False, token_vectors=vectors
        )


def lines(path):
    return path.read_text("utf-8").splitlines()


def untokenised(line, language):
    """A line as it is written, and the span of each of its tokens. Chinese loses its spaces."""
    text, spans = "", []
    for token in line.split():
        is_joined = language == "zh" and not (text[-1:].isascii() and token[0].isascii())
        text += "" if is_joined or not text or re.fullmatch(r"[,.;:?!%)]|'s|n't", token) else " "
        spans.append(Span(len(text), len(text) + len(token)))
        text += token
    return text, spans


def gold_pairs(data, split, source, target):
    """Each pair's texts, their tokens' spans, and the gold target tokens of each source token."""
    folder, *order = GOLD[source if target == "en" else target]
    files = (lines(data / folder / f"{split}.{suffix}") for suffix in (source, target, "gold"))
    for one, other, gold in zip(*files, strict=True):
        wanted = {}
        for link in re.findall(r"(\d+)-(\d+)", gold):
            i, j = map(int, link if order[0] == source else link[::-1])
            wanted.setdefault(i, set()).add(j)
        yield *untokenised(one, source), *untokenised(other, target), wanted


def tags(translator, pairs):
    """For each marked word: the word, whether its tag hit, and whether it had a `markup` warning."""
    for text, tokens, reference, reference_tokens, wanted in pairs:
        marked = [index for index in wanted if tokens[index].of(text).isalpha()]
        segments = [Segment(text, marks=(Mark(tokens[index], "b"),)) for index in marked]
        words = [at for at, span in enumerate(reference_tokens) if re.search(r"\w", span.of(reference))]
        results = translator.translate_many(segments, memory=xindaya.Memory([(text, reference)]))
        for index, result in zip(marked, results, strict=True):
            assert result.text == reference
            covered = {at for at in words if reference_tokens[at].overlaps(result.marks[0].span)}
            is_hit = len(covered) <= 2 and not covered.isdisjoint(wanted[index])
            yield tokens[index].of(text), is_hit, any(fault.kind == "markup" for fault in result.warnings)


def share(flags):
    return f"{100 * sum(flags) / max(len(flags), 1):.1f}% of {len(flags):,}"


def report_tags(arguments, source, target, vectors):
    pairs = list(gold_pairs(arguments.data, arguments.split, source, target))[: arguments.first]
    found = list(tags(Translator(NoEngine(source, target, vectors), source, target), pairs))
    aligner, start = PairAligner(source, target, vectors), time.process_time()
    for text, _, reference, _, _ in pairs[:TIMED]:
        aligner.align(text, reference)
    print(
        f"{source}-{target}: all words {share([hit for _, hit, _ in found])};",
        f"long words {share([hit for word, hit, _ in found if width(word) >= 5])};",
        f"without a warning {share([hit for _, hit, is_guess in found if not is_guess])};",
        f"{1000 * (time.process_time() - start) / len(pairs[:TIMED]):.1f} ms a pair",
    )


def without_a_clause(text, generator):
    """A text less one of its clauses, of a fifth to a half of it, or None if it has no such clause."""
    clauses = [one for one in split_clauses(text, []) if 0.2 <= width(one.of(text)) / width(text) <= 0.5]
    start, end = generator.choice(clauses) if clauses else (0, 0)
    return (text[:start] + text[end:].lstrip()).strip() if clauses else None


def report_omissions(arguments, source, target, vectors):
    folder = arguments.data / arguments.test_set
    sources, systems = lines(folder / f"test.{source}"), {"reference": folder / f"test.{target}"}
    if arguments.test_set == "flores":
        outputs = sorted((arguments.data / f"system-outputs/{source}-{target}").glob("*"))
        systems |= {path.stem: path for path in outputs}
    plain = Checker(source, target)
    checkers = plain, replace(plain, aligner=PairAligner(source, target, vectors))
    for name, path in systems.items():
        whole, generator = list(zip(sources, lines(path), strict=True))[: arguments.first], random.Random(1)
        cut = [(text, less) for text, one in whole if (less := without_a_clause(one, generator))]
        for kind, pairs in (("whole", whole), ("cut", cut)):
            by_length, aligned = (
                share([any(one.kind == "omission" for one in checker.text_faults(*pair)) for pair in pairs])
                for checker in checkers
            )
            print(f"{source}-{target} {name}, {kind}: by length {by_length}; with the aligner {aligned}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["tags", "omissions"])
    parser.add_argument("data", type=Path, help="holds align-zh-en, xl-wa, flores and system-outputs")
    parser.add_argument("pairs", nargs="*", default=["zh-en", "en-zh"])
    parser.add_argument("--embedder", action="store_true", help="fetch the embedder, and use it")
    parser.add_argument("--split", default="test")
    parser.add_argument("--test-set", default="flores", help="for omissions")
    parser.add_argument("--first", type=int, help="use only so many pairs")
    arguments = parser.parse_args()
    vectors = load_embedder(1).token_vectors if arguments.embedder else None
    for pair in arguments.pairs:
        (report_tags if arguments.measure == "tags" else report_omissions)(
            arguments, *pair.split("-"), vectors
        )
