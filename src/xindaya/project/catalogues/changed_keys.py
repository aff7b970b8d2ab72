"""Find the entry that a new one continues, where its key and its source have both changed."""

from collections.abc import Mapping

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from xindaya.project.hashing import as_words

_LEAST_ALIKE = 0.5
"""Messages are short, so this is below the 60% at which a memory offers a fuzzy match."""
_MOST_COMPARISONS = 10_000_000


def pair_by_words(new: Mapping[str, str], removed: Mapping[str, str]) -> dict[str, str]:
    """Return the removed key that is most like each new one, given their sources' `word_hashes`.

    The closest pairs are made first, and a removed key is used once.
    """
    free = {key: as_words(words) for key, words in removed.items() if words}
    found, scorer = [], Levenshtein.normalized_similarity
    for key in list(new)[: _MOST_COMPARISONS // len(free)] if free else ():
        if best := extractOne(as_words(new[key]), free, scorer=scorer, score_cutoff=_LEAST_ALIKE):
            found.append((-best[1], key, best[2]))
    return {key: old for _, key, old in sorted(found) if free.pop(old, None)}
