"""Seeded bilingual text whose true links are known."""

import random


def toy_corpus(size, longest=6, words=12, seed=0):
    """Pairs, and their links. Neighbours swap, one word becomes two, and one comes from nowhere."""
    generator, pairs, links = random.Random(seed), [], []
    for _ in range(size):
        source = generator.sample(range(words), generator.randint(1, longest))
        target = [(f"{word}y", i) for i, word in enumerate(source)]
        if len(source) > 1 and source[0] % 3 == 0:
            target[:2] = target[1::-1]
        if 1 in source:
            target.insert(target.index(("1y", source.index(1))) + 1, ("twin", source.index(1)))
        if generator.random() < 0.2:
            target.append(("la", None))
        pairs.append((" ".join(f"x{word}" for word in source), " ".join(word for word, _ in target)))
        links.append({(i, j) for j, (_, i) in enumerate(target) if i is not None})
    return pairs, links
