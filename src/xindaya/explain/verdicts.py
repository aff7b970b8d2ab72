"""Put a comparison into words and tables: where the user's translation falls behind, or cannot be written."""

import string
from collections.abc import Iterator, Sequence

from xindaya.core.types import Step
from xindaya.explain.blocks import Block, Note, Table, Texts
from xindaya.explain.cells import Cell, Quoted, bars, number, percent
from xindaya.explain.comparing import Comparison
from xindaya.explain.neural import display_name, word_probabilities
from xindaya.explain.phrases import feature_meaning, feature_name, features_of, phrase_order
from xindaya.explain.tokens import Word, words_written
from xindaya.explain.traces import Trace
from xindaya.explain.wording import Wording
from xindaya.text.diff import diff_runs

_LEAST_SHOWN = 0.005


def comparison_blocks(comparison: Comparison, say: Wording) -> Iterator[Block]:
    """Yield the two translations, the verdict, and where they differ by sense, feature or word."""
    source, own, yours, *_ = comparison
    texts = Quoted(source, "source"), Quoted(own, "target"), Quoted(yours, "target")
    yield Texts(list(zip(say.each("source models yours"), texts, strict=True)))
    yield from _verdict_blocks(comparison, say)
    yield from (Note(say(remark)) for remark in comparison.remarks)


def _verdict_blocks(comparison: Comparison, say: Wording) -> Iterator[Block]:
    verdict = comparison.verdict
    if not comparison.scored:
        yield Note(say(f"verdict_{verdict}", items=_listed(comparison.missing, say)), "verdict")
        return
    own, yours = comparison.scored
    if own.family == "rules":
        yield from _by_sense(own, yours, verdict, say)
        return
    yield Note(say(f"verdict_{verdict}", own=number(own.score), yours=number(yours.score)), "verdict")
    if own.family == "statistical" and verdict == "unreachable":
        yield from _without_phrases(own, yours, say)
    elif own.family == "statistical":
        yield from _by_feature(own, yours, verdict, say)
    elif own.family == "neural":
        yield from _by_word(own, yours, say)


def _listed(items: Sequence[str], say: Wording) -> str:
    return say("comma").join(f"“{item}”" for item in dict.fromkeys(items))


def _by_sense(own: Trace, yours: Trace, verdict: str, say: Wording) -> Iterator[Block]:
    written = {step.source: own.target_of(step) for step in own.steps}

    def why(step: Step) -> str:
        if step.kind == "unreachable":
            return say("no_sense")
        if step.scores["total"]:
            return say("rank", n=1 - int(step.scores["total"]))
        form = yours.target_of(step).casefold()
        return say("other_form") * (written.get(step.source, form).casefold() != form)

    rows: list[list[Cell]] = []
    for step in filter(why, yours.steps):
        word, your_word = yours.quoted(step)
        rows.append([word, Quoted(written.get(step.source) or step.label, "target"), your_word, why(step)])
    yield Note(say("rules_other_form" if verdict == "level" and rows else f"rules_{verdict}"), "verdict")
    if rows:
        yield Table(say.each("word models yours why"), rows)


def _without_phrases(own: Trace, yours: Trace, say: Wording) -> Iterator[Block]:
    """List the words that no phrase writes or reads. The search paired them at random, so none is linked."""
    lacking = [step for step in yours.steps if step.kind == "unreachable"]
    sides = {
        "no_phrase_writes": _new_words(own, yours, lacking),
        "no_phrase_reads": map(yours.source_of, sorted(lacking, key=lambda step: step.source)),
    }
    for key, texts in sides.items():
        if found := list(filter(None, texts)):
            yield Note(say(key, items=_listed(found, say)))


def _new_words(own: Trace, yours: Trace, lacking: Sequence[Step]) -> list[str]:
    """Return what some steps write, but for words that the model's own translation shows it can write."""
    known = set(own.target_of(own).casefold().split())
    runs = [yours.target_of(step).split() for step in lacking]
    known |= {word.strip(string.punctuation) for word in known}
    new = [" ".join(word for word in run if word.casefold() not in known) for run in runs]
    return new if any(new) else list(map(" ".join, runs))


def _by_feature(own: Trace, yours: Trace, verdict: str, say: Wording) -> Iterator[Block]:
    yield phrase_order(yours, say("yours"))
    shares = [{name: one.share for name, one in features_of(trace.steps).items()} for trace in (own, yours)]
    pairs = {name: (shares[0].get(name, 0.0), shares[1].get(name, 0.0)) for name in shares[0] | shares[1]}
    gaps = {name: theirs - mine for name, (mine, theirs) in pairs.items()}
    names = sorted((name for name in gaps if abs(gaps[name]) >= _LEAST_SHOWN), key=gaps.__getitem__)
    if verdict == "behind" and names:
        yield Note(say("loses_on_feature", feature=feature_name(names[0], say), gap=number(-gaps[names[0]])))
    rows: list[list[Cell]] = [
        [feature_name(name, say), *pairs[name], gap, feature_meaning(name, say)]
        for name, gap in zip(names, bars([gaps[name] for name in names]), strict=True)
    ]
    total: list[Cell] = [say("total"), own.score, yours.score, yours.score - own.score, ""]
    yield Table(say.each("feature models yours difference meaning"), [*rows, total])


def _by_word(own: Trace, yours: Trace, say: Wording) -> Iterator[Block]:
    mine, theirs = words_written(own), words_written(yours)
    if lacking := [word.text for word in theirs if any(step.kind == "unreachable" for step in word.steps)]:
        yield Note(say("not_in_vocabulary", items=_listed(lacking, say)))
        return
    yield word_probabilities(yours, theirs)
    for one, other in zip(mine, theirs, strict=False):
        if one.text != other.text:
            names = {"own": display_name(one, say), "yours": display_name(other, say)}
            odds = {"own_chance": percent(one.probability), "your_chance": percent(other.probability)}
            yield Note(say("first_parting", **names, **odds))
            break
    diff = diff_runs([word.text for word in mine], [word.text for word in theirs])
    runs = [([mine[at] for at in old], [theirs[at] for at in new]) for old, new, _ in diff] + [(mine, theirs)]
    sums = [[sum((word.log_probability for word in side), 0.0) for side in run] for run in runs]
    gaps = [second - first for first, second in sums]
    rows: list[list[Cell]] = [
        [_quoted(left, own, say), first, _quoted(right, yours, say), second, gap]
        for (left, right), (first, second), gap in zip(runs, sums, bars(gaps[:-1]), strict=False)
    ]
    total: list[Cell] = [say("total"), sums[-1][0], "", sums[-1][1], gaps[-1]]
    yield Table(say.each("models log_probability yours log_probability difference"), [*rows, total])
    yield Note(say("by_word_note"))


def _quoted(words: Sequence[Word], trace: Trace, say: Wording) -> Quoted:
    text = trace.translation.text[words[0].span.start : words[-1].span.end] if words else ""
    ends = bool(words) and words[-1].is_end
    return Quoted(f"{text} {say('end') * ends}".strip(), "target")
