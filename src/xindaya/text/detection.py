"""Identify a text's language, by its sentences' matrix language and not by the names that they hold."""

import marshal
import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import regex

from xindaya.core.disk_cache import cached_bytes
from xindaya.core.languages import base, find_code, script
from xindaya.text.chinese import is_traditional
from xindaya.text.english_words import is_english_word
from xindaya.text.matrix_language import COMMON_ENGLISH, EAST_ASIAN, LATIN, MatrixWords, matrix_words
from xindaya.text.words import HAN, KANA, WORD

_COMMON_LANGUAGES = frozenset("ar de en es fr hi id it nl pl pt ru tr uk vi".split())
"""The languages that the classifier is asked about most, and that doubt favours."""

_PIECE = regex.compile(r"\S[^\n]{0,250}(?:[^\s\p{Han}]{0,50})")
_MOST_PIECES = 100
_WORDS_CLASSIFIED_AT_ONCE = 20
# A few words say little, so the classifier's log-likelihoods get a prior, in nats.
_COMMON_BONUS = 5.0
_EXPECTED_BONUS = 6.0
_ENGLISH_BONUS = 3.0
"""English gets this for each of its commonest words, for a Chinese name, and twice if all words are known."""
_MOST_WORDS_LOOKED_UP = 5
_MOST_WORDS_OF_A_LABEL = 2
_FEWEST_ENGLISH_LABELS, _LEAST_SHARE_OF_ENGLISH_LABELS = 3, 0.75
_WEIGHT_OF_NAMES = 0.2
# English with foreign words passes for Nigerian Pidgin.
_NOT_CLASSIFIED = frozenset({"zxx", "pcm", "zh", "yue", "wuu", "ja", "ko"})
_CLASSIFIER_CODES = {"nb": "no", "fil": "tl"}
_LEAST_SHARE_OF_A_SOURCE = 0.2
_COMMON_CHINESE = regex.compile("[我你他她的了是不在這們]")
_HIRAGANA_RUN = regex.compile(r"\p{Hiragana}+")
_FEWEST_HIRAGANA = 2
"""The hiragana that show Japanese grammar. Chinese borrows a lone の."""
_HANGUL = regex.compile(r"\p{Hangul}")

_RECOGNISED = _COMMON_LANGUAGES | {"zh", "ja", "ko"}
"""The only languages that may contradict the user, since lists of names and codes pass for rarer ones."""
# The classifier confuses these, or a user may choose one's model for another on purpose.
_CLOSE = [
    set(family.split())
    for family in (
        "zh yue lzh wuu nan hak",
        "es pt gl ca an ast ext oc",
        "it ca co la lij lmo nap sc scn vec",
        "fr gcf gcr ht oc wa",
        "de gsw lb nds",
        "nl af fy li",
        "id ms ace jv su",
        "ru uk be bg mk sr",
        "pl cs sk szl",
        "tr az crh tk",
        "ar ary arz",
        "hi mr ne sa",
        "en pcm sco",
    )
]
# A script shows in a few words, where a language takes a paragraph.
_FEWEST_WORDS, _FEWEST_IN_ONE_SCRIPT = 3, 40
# A line of Latin letters may be a product's name in any language.
_CERTAIN_FROM, _CERTAIN_OF_EAST_ASIAN_FROM = 15, 8
_FEWEST_DISTINCT = 8
"""The distinct words needed, since a column that says "No" a thousand times says no more than one."""
_LEAST_OTHER_SHARE, _MOST_OWN_SHARE = 0.6, 0.1
_SHARE_OF_COMMON_ENGLISH = 0.12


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


def sample_of(texts: Iterable[str]) -> list[MatrixWords]:
    """Take lines from all over the texts, since the first may be an abstract or a licence."""
    pieces = [piece for text in texts for piece in _PIECE.findall(text)]
    if len(pieces) <= _MOST_PIECES:
        return list(filter(None, map(matrix_words, pieces)))
    # Every nth line could be all of one side of a bilingual text.
    order = random.Random(0).sample(range(len(pieces)), len(pieces))
    with_words = ((index, words) for index in order if (words := matrix_words(pieces[index])))
    return [words for _, words in sorted(islice(with_words, _MOST_PIECES))]


def count_languages(sample: Sequence[MatrixWords], expected: Iterable[str] = ()) -> Counter[str]:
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
    """Return py3langid's classifier, from a cache. Its own loader unpacks 70 MB at every start."""
    import numpy as np
    from py3langid.langid import LanguageIdentifier

    data = cached_bytes(_unpacked_model, "py3langid")
    # marshal stops after the small parts, and leaves the two large arrays that follow them.
    classes, priors, rows, features, weight_bytes, move_bytes = marshal.loads(data)
    moves, weights = data[-move_bytes:].cast("I"), data[-move_bytes - weight_bytes : -move_bytes]
    by_class = np.frombuffer(weights, np.float16).reshape(-1, len(classes))  # (features, languages)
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


def _groups(sample: Sequence[MatrixWords]) -> Iterator[list[MatrixWords]]:
    """Gather neighbouring lines until they are long enough to classify. The last group takes the rest."""
    group: list[MatrixWords] = []
    size, left = 0.0, sum(one.size for one in sample)
    for one in sample:
        group.append(one)
        size, left = size + one.size, left - one.size
        if min(size, left) >= _WORDS_CLASSIFIED_AT_ONCE:
            yield group
            group, size = [], 0.0
    yield group


def _east_asian(group: Sequence[MatrixWords], favoured: Collection[str]) -> str:
    """Tell Chinese, Japanese and Korean apart by their scripts, which does better than statistics."""
    text = "".join(one.text for one in group)
    han = HAN.findall(text)
    if 2 * len(_HANGUL.findall(text)) > len(text):
        return "ko"
    # Chinese may hold a Japanese name, but Japanese grammar takes a run of hiragana every few words.
    if sum(map(is_simplified_only, han)) >= max(1, len(_HIRAGANA_RUN.findall(text))):
        return "zh"
    is_chinese_prose = len(_COMMON_CHINESE.findall(text)) > len(text) / 20
    may_be_kanji = "ja" in favoured and "zh" not in favoured and not is_chinese_prose
    return "ja" if may_be_kanji or len(KANA.findall(text)) > len(text) / 10 else "zh"


def _classify(group: Sequence[MatrixWords], favoured: Collection[str]) -> str | None:
    """Return the likeliest language of a group of lines, by the classifier's scores and a prior."""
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
        prior = _COMMON_BONUS * (code in _COMMON_LANGUAGES or is_favoured) + _EXPECTED_BONUS * is_favoured
        return scores[code] + prior, is_favoured, code == "en"

    return find_code(max((code for code in scores if code not in _NOT_CLASSIFIED), key=posterior))


def _are_english(words: Sequence[str]) -> bool:
    """Tell whether a few words are all in the English dictionary. More than a few speak for themselves."""
    if not 0 < len(words) <= _MOST_WORDS_LOOKED_UP or not all(map(str.isascii, words)):
        return False
    return all(word in COMMON_ENGLISH or is_english_word(word) for word in map(str.lower, words))


def _are_english_labels(group: Sequence[MatrixWords]) -> bool:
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


class Mismatch(NamedTuple):
    """The finding that a text is not in the language that was given for it."""

    language: str
    """The language of most of the text."""
    is_certain: bool
    """Whether the text is long enough to tell by, and next to none of it is in the given language."""


def find_mismatch(sample: Sequence[MatrixWords], given: str) -> Mismatch | None:
    """Return the language of most of a sample, if it plainly cannot be `given`. Doubt trusts the user."""
    counts = _count_if_doubtful(sample, given)
    close = {base(given)}.union(*(family for family in _CLOSE if base(given) in family))
    if not (found := _commonest(counts)) or base(found) in close or base(found) not in _RECOGNISED:
        return None
    total, differs_in_script = counts.total(), _is_east_asian(found) != _is_east_asian(given)
    is_varied = len({word for one in sample for word in WORD.findall(one.text.lower())}) >= _FEWEST_DISTINCT
    fewest = max(_FEWEST_WORDS if differs_in_script else _FEWEST_IN_ONE_SCRIPT, _LEAST_OTHER_SHARE * total)
    if not (differs_in_script or is_varied) or counts[found] < fewest:
        return None
    if not (differs_in_script or _is_east_asian(given) or base(given) in classifier().nb_classes):
        return None
    own = sum(count for language, count in counts.items() if base(language) in close)
    is_long = counts[found] >= (_CERTAIN_OF_EAST_ASIAN_FROM if _is_east_asian(found) else _CERTAIN_FROM)
    return Mismatch(found, is_varied and is_long and own < _MOST_OWN_SHARE * total)


def _count_if_doubtful(sample: Sequence[MatrixWords], given: str) -> Counter[str]:
    """Count the languages, but load the classifier only for a text that looks wrong without it."""
    size = sum(one.size for one in sample)
    east_asian = [one for one in sample if one.script == EAST_ASIAN]
    is_mostly_east_asian = 2 * sum(one.size for one in east_asian) >= size
    if _is_east_asian(given):
        return count_languages(east_asian if is_mostly_east_asian else sample, [given])
    english = sum(word.lower() in COMMON_ENGLISH for one in sample for word in one.plain)
    is_plain_english = base(given) == "en" and english >= _SHARE_OF_COMMON_ENGLISH * size
    if not is_mostly_east_asian and (size < _FEWEST_IN_ONE_SCRIPT or is_plain_english):
        return Counter()
    return count_languages(sample, [given])


def _is_east_asian(language: str) -> bool:
    return script(language) in ("Hans", "Hant", "Jpan", "Kore")
