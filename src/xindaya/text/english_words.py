"""English word classes and inflections, from LemmInflect's table of the SPECIALIST lexicon."""

import gzip
from pathlib import Path

from xindaya.core.disk_cache import prepared_table

_CATEGORIES = {"noun": "n", "verb": "v", "adj": "adj", "adv": "adv"}
COLUMNS = {
    "n": ("plural",),
    "v": ("past", "participle", "ing", "third"),
    "adj": ("comparative", "superlative"),
    "adv": ("comparative", "superlative"),
}


def _read_paradigms() -> dict[str, dict[str, list[str]]]:
    """For each lemma and category, a cell for each of COLUMNS, with / between its spellings."""
    from importlib.metadata import distribution

    # The package itself would import NumPy and any spaCy, and its fallback models are pickles.
    path = Path(str(distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")))
    found: dict[str, dict[str, list[str]]] = {}
    for line in gzip.decompress(path.read_bytes()).decode().splitlines():
        lemma, category, *cells = line.split(",")
        if category in _CATEGORIES:
            if category == "verb" and not cells[1]:
                cells[1] = cells[0]
            found.setdefault(lemma, {})[_CATEGORIES[category]] = cells
    return found


paradigms = prepared_table("lemminflect")(_read_paradigms)


def categories_of(lemma: str) -> dict[str, list[str]]:
    return paradigms().get(lemma, {})


@prepared_table("lemminflect")
def lemmas_by_form() -> dict[str, list[tuple[str, str, str]]]:
    """The lemma, category and feature of each inflected form."""
    found: dict[str, list[tuple[str, str, str]]] = {}
    for lemma, categories in _read_paradigms().items():
        for category, cells in categories.items():
            for feature, cell in zip(COLUMNS[category], cells, strict=False):
                for form in cell.split("/"):
                    # Water is listed as a plural of itself, and put as its own past.
                    if form and form != lemma:
                        found.setdefault(form, []).append((lemma, category, feature))
    return found


def is_english_word(word: str) -> bool:
    """Tell whether a lower-case word is an English noun, verb, adjective or adverb, in any form."""
    return bool(categories_of(word)) or word in lemmas_by_form()
