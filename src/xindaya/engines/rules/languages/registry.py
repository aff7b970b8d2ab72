"""The code that serves a language, or a pair."""

from xindaya.engines.rules.languages.base import Dictionary, Language
from xindaya.engines.rules.languages.chinese import Chinese
from xindaya.engines.rules.languages.dictionaries import ChineseToEnglish, EnglishToChinese
from xindaya.engines.rules.languages.english import English

_LANGUAGES = {"zh": Chinese, "en": English}
_DICTIONARIES: dict[tuple[str, str], type[Dictionary]] = {
    ("zh", "en"): ChineseToEnglish,
    ("en", "zh"): EnglishToChinese,
}


def language_for(code: str) -> type[Language]:
    return _LANGUAGES.get(code, Language)


def dictionary_for(source: str, target: str) -> Dictionary:
    return _DICTIONARIES.get((source, target), Dictionary)()
