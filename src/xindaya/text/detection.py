"""Tell which language a text is in, by its sentences' own words and not by their names."""

import marshal
import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import regex

from xindaya.core.disk_cache import prepared
from xindaya.core.languages import base, find_code, script
from xindaya.text.chinese import is_traditional
from xindaya.text.english_words import is_english_word
from xindaya.text.own_words import COMMON_ENGLISH, EAST_ASIAN, LATIN, OwnWords, own_words
from xindaya.text.words import HAN

COMMON = frozenset("ar de en es fr hi id it nl pl pt ru tr uk vi".split())
"""The languages that the classifier is asked about most, and that doubt favours."""

_PIECE = regex.compile(r"\S[^\n]{0,250}(?:[^\s\p{Han}]{0,50})")
_MOST_PIECES = 100
_WORDS_CLASSIFIED_AT_ONCE = 20
# A few words say little, so the classifier's log-likelihoods get a prior, in nats.
_COMMON_BONUS = 5.0
_EXPECTED_BONUS = 6.0
_ENGLISH_BONUS = 3.0
"""For each of its commonest words, for a Chinese name, and twice if its dictionary has every word."""
_MOST_WORDS_LOOKED_UP = 5
_MOST_WORDS_OF_A_LABEL = 2
_FEWEST_ENGLISH_LABELS, _LEAST_SHARE_OF_ENGLISH_LABELS = 3, 0.75
_WEIGHT_OF_NAMES = 0.2
# English with foreign words passes for Nigerian Pidgin.
_NOT_CLASSIFIED = frozenset({"zxx", "pcm", "zh", "yue", "wuu", "ja", "ko"})
_CLASSIFIER_CODES = {"nb": "no", "fil": "tl"}
_LEAST_SHARE_OF_A_SOURCE = 0.2
_COMMON_CHINESE = regex.compile("[我你他她的了是不在這們]")
_KANA, _HIRAGANA_RUN = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Hiragana}+")
_FEWEST_HIRAGANA = 2
"""Chinese borrows a lone の."""
_HANGUL = regex.compile(r"\p{Hangul}")


def detect_language(text: str, expected: Iterable[str] = ()) -> str | None:
    """Return the language of most of a text, or None if it has no words. Doubt favours the `expected`."""
    return _commonest(count_languages(sample_of([text]), expected))


def detect_source(texts: Iterable[str], sources: Sequence[str], targets: Sequence[str]) -> str | None:
    """Return the language to translate texts from: one of `sources`, unless they are plainly in another.

    Of the other languages, doubt favours the `targets`.
    """
    sample = sample_of(texts)
    readable = set(map(base, sources))
    counts = count_languages(sample, sources)
    if (found := _commonest(counts)) is None or base(found) in readable:
        return found
    found = _commonest(count_languages(sample, [*sources, *targets]))
    # What is in the target language already, such as an abstract, is not what the user wants translated.
    if found and base(found) in map(base, targets):
        for language, words in counts.most_common():
            if base(language) in readable and words >= _LEAST_SHARE_OF_A_SOURCE * counts.total():
                return language
    return found


def sample_of(texts: Iterable[str]) -> list[OwnWords]:
    """Take lines from all over the texts, since the first may be an abstract or a licence."""
    pieces = [piece for text in texts for piece in _PIECE.findall(text)]
    if len(pieces) <= _MOST_PIECES:
        return list(filter(None, map(own_words, pieces)))
    # Every nth line could be all of one side of a bilingual text.
    order = random.Random(0).sample(range(len(pieces)), len(pieces))
    with_words = ((index, words) for index in order if (words := own_words(pieces[index])))
    return [words for _, words in sorted(islice(with_words, _MOST_PIECES))]


def count_languages(sample: Sequence[OwnWords], expected: Iterable[str] = ()) -> Counter[str]:
    """Count about how many words of a sample are in each language."""
    favoured = {_CLASSIFIER_CODES.get(code, code) for code in map(base, expected)}
    counts = Counter[str]()
    for writing in dict.fromkeys(one.script for one in sample):
        for group in _groups([one for one in sample if one.script == writing]):
            language = _east_asian(group, favoured) if writing == EAST_ASIAN else _classify(group, favoured)
            if language:
                counts[language] += math.ceil(sum(one.size for one in group))
    if "zh" in counts and is_traditional("".join(one.text for one in sample if one.script == EAST_ASIAN)):
        counts["zh-Hant"] = counts.pop("zh")
    return counts


def is_plainly_japanese(run: str) -> bool:
    """Tell whether a run of Han and kana has Japanese grammar, and no sign of Chinese."""
    has_grammar = sum(map(len, _HIRAGANA_RUN.findall(run))) >= _FEWEST_HIRAGANA
    return has_grammar and not _COMMON_CHINESE.search(run) and not any(map(is_simplified_only, run))


def is_simplified_only(character: str) -> bool:
    """Tell whether a character is in China's basic character set, and not in Japan's."""
    return bool(character.encode("gb2312", "ignore")) and not character.encode("cp932", "ignore")


@cache
def classifier() -> Any:
    """py3langid's. Its own way of loading unpacks 70 MB at every start."""
    import numpy as np
    from py3langid.langid import LanguageIdentifier

    data = prepared(_unpacked_model, "py3langid")
    # This ignores what follows the small parts.
    classes, priors, rows, features, weight_bytes, move_bytes = marshal.loads(data)
    moves, weights = data[-move_bytes:].cast("I"), data[-move_bytes - weight_bytes : -move_bytes]
    by_class = np.frombuffer(weights, np.float16).reshape(-1, len(classes))
    return LanguageIdentifier(by_class, np.array(priors, np.float32), classes, moves, features, tk_row=rows)


def _unpacked_model() -> bytes:
    from py3langid.langid import MODEL_DIR, MODEL_FILE
    from py3langid.modelio import load_model

    weights, priors, classes, moves, rows, features = load_model(MODEL_DIR / MODEL_FILE)
    assert (weights.dtype, moves.typecode) == ("float16", "I")
    small = (classes, priors.tolist(), rows.tolist(), features, weights.nbytes, len(moves) * moves.itemsize)
    return b"".join([marshal.dumps(small), weights.tobytes(), moves])


def _commonest(counts: Counter[str]) -> str | None:
    return max(counts, key=counts.__getitem__, default=None)


def _groups(sample: Sequence[OwnWords]) -> Iterator[list[OwnWords]]:
    """Gather neighbouring lines until they are long enough to classify. The last group takes the rest."""
    group: list[OwnWords] = []
    size, left = 0.0, sum(one.size for one in sample)
    for one in sample:
        group.append(one)
        size, left = size + one.size, left - one.size
        if min(size, left) >= _WORDS_CLASSIFIED_AT_ONCE:
            yield group
            group, size = [], 0.0
    yield group


def _east_asian(group: Sequence[OwnWords], favoured: Collection[str]) -> str:
    """Their scripts tell these languages apart better than statistics do."""
    text = "".join(one.text for one in group)
    han = HAN.findall(text)
    if 2 * len(_HANGUL.findall(text)) > len(text):
        return "ko"
    # Chinese may hold a Japanese name, but Japanese grammar takes a run of hiragana every few words.
    if sum(map(is_simplified_only, han)) >= max(1, len(_HIRAGANA_RUN.findall(text))):
        return "zh"
    is_chinese_prose = len(_COMMON_CHINESE.findall(text)) > len(text) / 20
    may_be_kanji = "ja" in favoured and "zh" not in favoured and not is_chinese_prose
    return "ja" if may_be_kanji or len(_KANA.findall(text)) > len(text) / 10 else "zh"


def _classify(group: Sequence[OwnWords], favoured: Collection[str]) -> str | None:
    # A word that repeats, as in a column of a table, is no more evidence than it was the first time.
    text = " ".join(dict.fromkeys(word for one in group for word in one.text.split()))
    plain = list(dict.fromkeys(word for one in group for word in one.plain))
    scores = _likelihoods(text)
    if plain and any(one.size > len(one.plain) for one in group):
        without_names = _likelihoods(" ".join(plain))
        scores = {
            code: _WEIGHT_OF_NAMES * score + (1 - _WEIGHT_OF_NAMES) * without_names[code]
            for code, score in scores.items()
        }
    # Foreign names and loanwords hold more n-grams than the short words that carry the grammar.
    if group[0].script != LATIN:
        favoured = [code for code in favoured if script(code) != "Latn"]
    signs = len(COMMON_ENGLISH.intersection(map(str.lower, plain)))
    signs += any(one.cites_east_asian for one in group)
    if max(scores, key=scores.__getitem__) != "en":
        if "en" in favoured and _are_english_labels(group):
            return "en"
        signs += 2 * _are_english(plain or text.split())
    scores["en"] += _ENGLISH_BONUS * signs

    def posterior(code: str) -> tuple[float, bool, bool]:
        is_favoured = code in favoured
        prior = _COMMON_BONUS * (code in COMMON or is_favoured) + _EXPECTED_BONUS * is_favoured
        return scores[code] + prior, is_favoured, code == "en"

    return find_code(max((code for code in scores if code not in _NOT_CLASSIFIED), key=posterior))


def _are_english(words: Sequence[str]) -> bool:
    """Tell whether a few words are all in the English dictionary. More than a few speak for themselves."""
    if not 0 < len(words) <= _MOST_WORDS_LOOKED_UP or not all(map(str.isascii, words)):
        return False
    return all(word in COMMON_ENGLISH or is_english_word(word) for word in map(str.lower, words))


def _are_english_labels(group: Sequence[OwnWords]) -> bool:
    """Tell whether lines are a table's cells with English words. Their n-grams are those of loanwords."""
    if any(len(one.text.split()) > _MOST_WORDS_OF_A_LABEL for one in group):
        return False
    words = {word.lower() for one in group for word in one.plain}
    known = sum(_are_english([word]) for word in words)
    return known >= _FEWEST_ENGLISH_LABELS and known >= _LEAST_SHARE_OF_ENGLISH_LABELS * len(words)


def _likelihoods(text: str) -> dict[str, float]:
    """Score each language against the best. With no known n-gram they tie, too low for a prior to move."""
    ranking = classifier().rank(f" {text} ")
    return {code: score - ranking[0][1] for code, score in ranking}
