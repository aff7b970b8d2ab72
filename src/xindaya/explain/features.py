"""Plain names and meanings for the features of statistical models."""

import re

from xindaya.explain.wording import Wording

# Moses numbers its features, and the columns of those that have several: TranslationModel0[2].
_MOSES_NAME = re.compile(r"([A-Za-z]+)(\d+)(?:\[(\d+)\])?")
_MOSES_KINDS = {
    "TranslationModel": "phrase_table",
    "PhraseDictionaryMemory": "phrase_table",
    "LexicalReordering": "reordering_table",
    "Distortion": "distortion",
    "WordPenalty": "words",
    "PhrasePenalty": "phrases",
    "UnknownWordPenalty": "unknown",
    **dict.fromkeys(("LM", "KENLM", "SRILM", "IRSTLM"), "language_model"),
}


def feature_name(feature: str, say: Wording) -> str:
    """Return what a reader calls a feature. A name that a user gave it in moses.ini stays."""
    kind, numbers = _kind_and_numbers(feature)
    return " ".join(filter(None, [say.get(f"name_{kind}", feature), ".".join(map(str, numbers))]))


def feature_meaning(feature: str, say: Wording) -> str:
    return say.get(f"feature_{_kind_and_numbers(feature)[0]}")


def _kind_and_numbers(feature: str) -> tuple[str, list[int]]:
    """Return the key of a feature's wording, and the numbers that tell it from others of its kind."""
    found = _MOSES_NAME.fullmatch(feature)
    if not found or found[1] not in _MOSES_KINDS:
        return feature, []
    which, column = int(found[2]), found[3]
    return _MOSES_KINDS[found[1]], [which + 1] * bool(which) + ([int(column) + 1] if column else [])
