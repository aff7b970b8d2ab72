"""The words of an explanation, in each language that it is written in."""

import tomllib
from functools import cache

from xindaya.core.errors import UsageError
from xindaya.formats.markup import asset

LANGUAGES = ("en", "zh")


@cache
def _phrases(language: str) -> dict[str, str]:
    return tomllib.loads(asset(__package__, f"{language}.toml"))


class Wording:
    """The message catalogue of one language. Calling it with a key and values gives the message."""

    def __init__(self, language: str = "en") -> None:
        if language not in LANGUAGES:
            raise UsageError(f"An explanation is written in {' or '.join(LANGUAGES)}, not {language!r}.")
        self._phrases = _phrases(language)

    def __call__(self, key: str, **values: object) -> str:
        return self._phrases[key].format(**values)

    def each(self, keys: str) -> list[str]:
        """Return the messages for several keys, which are separated by spaces."""
        return [self(key) for key in keys.split()]

    def get(self, key: str, default: str = "") -> str:
        """Return a message, or the default: a key that is made from a name in a model may have none."""
        return self._phrases.get(key, default)
