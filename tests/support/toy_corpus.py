"""A small German and English grammar. German puts the participle last."""

import random

NOUNS = {
    "Hund": "dog",
    "Mann": "man",
    "Ball": "ball",
    "Garten": "garden",
    "Tisch": "table",
    "Vogel": "bird",
    "Apfel": "apple",
    "Baum": "tree",
}
ADJECTIVES = {"kleine": "small", "rote": "red", "alte": "old", "grüne": "green", "schöne": "nice"}
VERBS = {"gesehen": "seen", "gefunden": "found", "gemalt": "painted", "gekauft": "bought"}


def pairs(count, seed=0):
    generator = random.Random(seed)

    def thing(article):
        noun, adjective = generator.choice(list(NOUNS)), generator.choice([None, *ADJECTIVES])
        if generator.random() < 0.1:
            return (copied := generator.choice(["{name}", "{item}", "%1$s"])), copied
        if adjective:
            return f"{article} {adjective} {noun}", f"the {ADJECTIVES[adjective]} {NOUNS[noun]}"
        return f"{article} {noun}", f"the {NOUNS[noun]}"

    found = []
    for _ in range(count):
        (one, first), (other, second), verb = thing("Der"), thing("den"), generator.choice(list(VERBS))
        if generator.random() < 0.3:
            found.append((f"{other} {verb}", f"{VERBS[verb]} {second}"))
            continue
        found.append(
            (f"{one} hat {other} {verb}.", f"{first.replace('the', 'The')} has {VERBS[verb]} {second}.")
        )
    return found


def written(path, rows):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in rows), "utf-8")
    return path
