"""The registry of the code that serves each language, and of each pair's dictionary."""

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
    """Return the class for a language code, or the general one."""
    return _LANGUAGES.get(code, Language)


def dictionary_for(source: str, target: str) -> Dictionary:
    """Return the public dictionary of a direction, or an empty one."""
    return _DICTIONARIES.get((source, target), Dictionary)()
