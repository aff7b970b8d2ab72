"""Slow, obvious versions of the statistical algorithms, straight from their definitions."""

import math
from collections import Counter, defaultdict
from itertools import product


def kneser_ney(sentences, order, prune=()):
    """Gives P(word | context), for words in the model's vocabulary."""
    raw = Counter()
    for sentence in sentences:
        words = ("<s>", *sentence, "</s>")
        raw.update(
            words[start : start + n] for n in range(1, order + 1) for start in range(len(words) - n + 1)
        )
    extended = Counter(gram[1:] for gram in raw)
    counts = {gram: raw[gram] if len(gram) == order or gram[0] == "<s>" else extended[gram] for gram in raw}
    del counts["<s>",]
    thresholds = [*prune, *[max(prune, default=0)] * order]
    kept = {gram for gram in counts if raw[gram] > thresholds[len(gram) - 1] or gram == ("</s>",)}
    following = defaultdict(list)
    for gram in counts:
        following[gram[:-1]].append(gram)

    def discounts(length):
        n = Counter(count for gram, count in counts.items() if len(gram) == length)
        if n[1] and n[2] and n[3]:
            found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return found
        return [0.5, 1, 1.5]

    taken = {length: discounts(length) for length in range(1, order + 1)}
    size = sum(len(gram) == 1 for gram in kept) + 1

    def own(gram):
        return counts[gram] - taken[len(gram)][min(counts[gram], 3) - 1] if gram in kept else 0

    def probability(word, context):
        context = tuple(context)[max(len(context) - order + 1, 0) :]
        lower = probability(word, context[1:]) if context else 1 / size
        if not (total := sum(counts[gram] for gram in following[context])):
            return lower
        return (own((*context, word)) + (total - sum(map(own, following[context]))) * lower) / total

    return probability


def read_arpa(lines):
    rows = (line.rstrip("\n").split("\t") for line in lines if "\t" in line)
    return {tuple(row[1].split(" ")): (float(row[0]), float(row[2]) if row[2:] else 0.0) for row in rows}


def backed_off(arpa, word, context):
    context = tuple(context)
    if (*context, word) in arpa:
        return arpa[*context, word][0]
    return arpa.get(context, (0, 0))[1] + backed_off(arpa, word, context[1:])


def phrase_pairs(m, n, links, longest):
    """The spans of each pair that holds a link, and that no link leaves."""
    spans = [
        [(a, b) for a in range(size) for b in range(a + 1, min(a + longest, size) + 1)] for size in (m, n)
    ]
    return {
        (a, b, c, d)
        for (a, b), (c, d) in product(*spans)
        if any(a <= i < b for i, _ in links) and all((a <= i < b) == (c <= j < d) for i, j in links)
    }


def derivations(words, table, limit):
    """Every list of (start, end, target) that Moses's distortion limit allows."""

    def extend(path, covered):
        if len(covered) == len(words):
            yield path
            return
        gap, cursor = min(set(range(len(words))) - covered), path[-1][1] if path else 0
        for start, end in product(range(len(words)), range(len(words) + 1)):
            span = set(range(start, end))
            if (
                span
                and not span & covered
                and abs(start - cursor) <= limit
                and (start == gap or end - gap <= limit)
            ):
                unknown = [words[start]] if end == start + 1 else []
                for target in table.get(" ".join(words[start:end]), unknown):
                    yield from extend([*path, (start, end, target)], covered | span)

    return extend([], set())


def orientation(kind, before, start, end):
    is_monotone, is_swap, is_right = start == before[1], end == before[0], start >= before[1]
    return {
        "msd": 0 if is_monotone else 1 if is_swap else 2,
        "mslr": 0 if is_monotone else 1 if is_swap else 2 + is_right,
        "monotonicity": int(not is_monotone),
        "leftright": int(not is_right),
    }[kind]


def moses_features(words, path, table, reordering, kind, arpa):
    """Translation, reordering, distortion, language model, words, phrases and unknown words."""
    width = {"msd": 3, "mslr": 4}.get(kind, 2)
    translation, orientations, distortion, unknown = [0.0, 0.0], [0.0] * (2 * width), 0, 0
    before, earlier = (-1, 0), None
    for start, end, target in path:
        source = " ".join(words[start:end])
        unknown -= 100 * (source not in table)
        for column, value in enumerate(table.get(source, {}).get(target, ())):
            translation[column] += math.log(value)
        own, found = reordering.get((source, target)), orientation(kind, before, start, end)
        orientations[found] += math.log(own[found]) if own else 0
        orientations[width + found] += math.log(earlier[width + found]) if earlier else 0
        distortion -= abs(start - before[1])
        before, earlier = (start, end), own
    output = " ".join(target for *_, target in path).split()
    text = ["<s>", *(word if (word,) in arpa else "<unk>" for word in output), "</s>"]
    fluency = math.log(10) * sum(backed_off(arpa, text[n], text[:n]) for n in range(1, len(text)))
    return [*translation, *orientations, distortion, fluency, -len(output), len(path), unknown]
