"""The alignment models as the papers write them, from the tables that a user can read.

`a[j - 1]` is the position, from 1, of the given word that generates word j; 0 is NULL.
"""

from collections import defaultdict
from itertools import combinations, product
from math import ceil, comb, factorial, prod

UNSEEN = 1e-7


def alignments(m, l):
    return product(range(l + 1), repeat=m)


def links_of(a):
    return [(i - 1, j) for j, i in enumerate(a) if i]


def neighbourhood(a, l):
    found = {(*a[:j], i, *a[j + 1 :]) for j in range(len(a)) for i in range(l + 1)}
    for j, k in combinations(range(len(a)), 2):
        found.add((*a[:j], a[k], *a[j + 1 : k], a[j], *a[k + 1 :]))
    return found


def cepts(a, l):
    return [[j for j, link in enumerate(a, 1) if link == i] for i in range(l + 1)]


def normalised(counts):
    return {key: {word: n / sum(row.values()) for word, n in row.items()} for key, row in counts.items()}


def nested():
    return defaultdict(lambda: defaultdict(float))


class Reference:
    """Of a forward model, in which the source is given."""

    def __init__(self, aligner):
        model = aligner.model("forward")
        self.method, self.parameters = aligner.method, model.parameters
        self.tables = {name: dict(model.table(name)) for name in model.table_names}
        if self.method in ("ibm4", "ibm5"):
            self.given_class, self.generated_class = map(model.word_classes, ("source", "target"))

    def probability(self, e, f, a):
        words = prod(self.tables["t"][[None, *e][i]].get(word, UNSEEN) for word, i in zip(f, a, strict=True))
        return words * getattr(self, self.method)(e, f, a)

    def ibm1(self, e, f, a):
        return (len(e) + 1) ** -len(f)

    def ibm2(self, e, f, a):
        return prod(self.tables["a"][j, len(f), len(e)][i] for j, i in enumerate(a, 1))

    def diagonal(self, e, f, a):
        null, base, total = self.parameters["null"], 2.718281828459045 ** -self.parameters["tension"], 1
        for j, link in enumerate(a, 1):
            weights = [base ** abs(i / len(e) - j / len(f)) for i in range(1, len(e) + 1)]
            total *= (1 - null) * weights[link - 1] / sum(weights) if link else null
        return total

    def hmm(self, e, f, a):
        jump, null, state, total = self.tables["jump"][()], self.parameters["null"], 0, 1
        for link in a:
            weights = [jump[min(max(i - state, min(jump)), max(jump))] for i in range(1, len(e) + 1)]
            total *= (1 - null) * weights[link - 1] / sum(weights) if link else null
            state = link or state
        return total

    def fertilities(self, e, phi):
        """Equation 31 of Brown et al. (1993), and n."""
        p1, real = self.parameters["p1"], sum(phi[1:])
        null = comb(real, phi[0]) * (1 - p1) ** (real - phi[0]) * p1 ** phi[0]
        return null * prod(self.tables["n"][word][count] for word, count in zip(e, phi[1:], strict=True))

    def ibm3(self, e, f, a):
        phi = list(map(len, cepts(a, len(e))))
        places = prod(self.tables["d"][i, len(f), len(e)][j] for j, i in enumerate(a, 1) if i)
        return self.fertilities(e, phi) * prod(map(factorial, phi[1:])) * places

    def ibm4(self, e, f, a):
        groups = cepts(a, len(e))
        total, centre, before = self.fertilities(e, list(map(len, groups))), 0, 0
        for word, cept in zip(e, groups[1:], strict=True):
            for k, j in enumerate(cept):
                kind = self.generated_class[f[j - 1]]
                total *= (
                    self.tables["d>1"][kind][j - cept[k - 1]]
                    if k
                    else self.tables["d1"][before, kind][j - centre]
                )
            if cept:
                centre, before = ceil(sum(cept) / len(cept)), self.given_class[word]
        return total

    def ibm5(self, e, f, a):
        groups = cepts(a, len(e))
        total, centre, vacant = self.fertilities(e, list(map(len, groups))), 0, list(range(1, len(f) + 1))
        for cept in filter(None, groups[1:]):
            for k, j in enumerate(cept):
                origin = sum(place <= (cept[k - 1] if k else centre) for place in vacant)
                weights = self.tables["d>1" if k else "d1"][self.generated_class[f[j - 1]]]
                leaving_room = range(origin + 1 if k else 1, len(vacant) - (len(cept) - k - 1) + 1)
                total *= weights[vacant.index(j) + 1 - origin] / sum(
                    weights[v - origin] for v in leaving_room
                )
                vacant.remove(j)
            centre = ceil(sum(cept) / len(cept))
        return total


def symmetrized(forward, reverse, name):
    """Koehn et al. (2005), on sets of links, visiting them in order."""
    links, union = forward & reverse, sorted(forward | reverse)

    def unlinked(i, j):
        return all(i != x for x, _ in links) + all(j != y for _, y in links)

    if name == "union":
        return set(union)
    size = -1
    while name.startswith("grow") and size != len(links):
        size = len(links)
        for i, j in union:
            if unlinked(i, j) and any(abs(i - x) <= 1 and abs(j - y) <= 1 for x, y in links):
                links.add((i, j))
    for link in [*sorted(forward), *sorted(reverse)] if "final" in name else []:
        if unlinked(*link) >= (2 if name.endswith("and") else 1):
            links.add(link)
    return links
