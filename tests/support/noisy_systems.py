"""Seeded outputs of systems that differ from a reference by known amounts."""

import random


def noisy_systems(*rates):
    chance = random.Random(0)
    vocabulary = [f"w{index}" for index in range(50)]
    references = [chance.choices(vocabulary, k=chance.randint(3, 25)) for _ in range(80)]
    systems = {
        f"noise {rate}": [
            " ".join("x" if chance.random() < rate else word for word in line) for line in references
        ]
        for rate in rates
    }
    return systems, [" ".join(line) for line in references]
