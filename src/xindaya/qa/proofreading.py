"""Check the words of anyone's translation, with the checks that a model's translation goes through.

People borrow single words, and say things shortly, where a model that did so would be retried. So a word that
is left in the source's language counts only in a run of them, and an omission only in a long text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import regex

from xindaya.core.languages import base, script
from xindaya.core.types import Fault
from xindaya.qa.checks import Checker
from xindaya.qa.messages import Checked
from xindaya.qa.omission import text_width
from xindaya.qa.placeholder_syntax import Style, find_placeholders
from xindaya.qa.punctuation import punctuation_faults
from xindaya.qa.tags import find_tags
from xindaya.qa.untranslated import copied_words
from xindaya.qa.wordings import Wording
from xindaya.resources.glossary import Glossary
from xindaya.text.chinese import in_script_of
from xindaya.text.edits import blanked
from xindaya.text.numbers.finding import find_numbers
from xindaya.text.protected import find_protected, is_code
from xindaya.text.syntax import Level
from xindaya.text.words import HAN

_REMEDIES = {
    "number": "Check it against the source.",
    "untranslated": "Translate it, unless it is a name.",
    "omission": "Check that nothing is left out.",
}
_SHORTEST_WITH_OMISSION = 100
# What is quoted or in brackets may be a command or a label, which stays as it is.
_QUOTED = regex.compile(r"""(?<!\w)['"‘`].{1,200}?['"’`](?!\p{Latin})|[“「«„(（\[<].{1,200}?[”」»“)）\]>]""")
_LATIN_RUN = regex.compile(
    r"(?<![\p{Latin}-])\p{Latin}++(?:['’]\p{Ll}++)?(?:,? \p{Latin}++(?:['’]\p{Ll}++)?){3,}"
)


@dataclass(frozen=True)
class Proofreader:
    """The warnings about numbers, terms, untranslated text and punctuation, for one language pair."""

    source_language: str
    target_language: str
    glossary: Glossary | None = None

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.source_language, self.target_language, subject="The translation")

    def faults(self, checked: Checked) -> list[Fault]:
        """Return the warnings about a message's wordings. One that several of them have comes once."""
        found = (fault for one in checked.wordings for fault in self._faults(one, checked.style))
        return list({fault.message: fault for fault in found}.values())

    def _faults(self, wording: Wording, style: Style | None) -> Iterator[Fault]:
        source, target = _without_markup(wording.source, style), _without_markup(wording.target, style)
        if self.glossary:
            yield from self._term_faults(source, target, self.glossary)
        # Finding addresses and code takes longer than the checks do, so it waits until those find something.
        if (style and style.is_date) or not any(self._text_faults(source, target, wording)):
            return
        if not is_code(wording.source, Level.MESSAGE):
            source, target = (blanked(text, find_protected(text)) for text in (source, target))
            for fault in self._text_faults(source, target, wording):
                yield replace(fault, message=f"{fault.message} {_REMEDIES.get(fault.kind, '')}".strip())

    def _text_faults(self, source: str, target: str, wording: Wording) -> Iterator[Fault]:
        is_variant = base(self.source_language) == base(self.target_language)
        if not is_variant and (copied := self._copied(source, target)):
            yield self._checker.copy_fault(copied)
        # "1 file" may be "a file".
        if source != target and not wording.implies_count and _has_numbers(source, self.source_language):
            yield from self._checker.number_faults(source, target)
        if 3 * len(source) >= _SHORTEST_WITH_OMISSION <= (width := text_width(source)):
            yield from self._checker.omission_faults(source, target, (width, text_width(target)))
        if base(self.target_language) == "zh":
            yield from punctuation_faults(source, target)

    def _copied(self, source: str, target: str) -> str | None:
        """Return the part of a source that was left untranslated, if any was."""
        scripts = script(self.source_language), script(self.target_language)
        if source.split() == target.split():
            words = copied_words(source, target, self.source_language)
            if scripts[0] != "Latn":
                return (
                    source
                    if scripts[0] != scripts[1] and regex.search(r"\p{L}(?<!\p{Latin})", source)
                    else None
                )
            # Languages of one script share many a word.
            return source if len(words) > (scripts[0] == scripts[1]) else None
        if scripts[0] == "Latn" != scripts[1] and _LATIN_RUN.search(target):
            runs = (run for run in _LATIN_RUN.findall(_QUOTED.sub("\n", target)) if run in source)
            return next((run for run in runs if len(copied_words(run, run, self.source_language)) > 3), None)
        if (
            scripts[1] == "Latn"
            and HAN.search(target)
            and (words := copied_words(source, target, self.source_language))
        ):
            return words[0].of(source)
        return None

    def _term_faults(self, source: str, target: str, glossary: Glossary) -> Iterator[Fault]:
        if not glossary.find(source, self.source_language):
            return
        for found in glossary.find(source, self.source_language, find_protected(source)):
            term = replace(found, target=in_script_of(found.required(source), self.target_language))
            if self._checker.lacks_term(source, target, term):
                written, required = term.span.of(source)[:60], term.required(source)[:60]
                message = f"The translation lacks {required!r}, the glossary's term for {written!r}. Use it."
                yield Fault("term", message, term.span)


@lru_cache(maxsize=1 << 15)
def _has_numbers(source: str, language: str) -> bool:
    """Tell whether a source has a number to look for. It is read once for all its translations."""
    return any(number.is_certain for number in find_numbers(source, language))


def _without_markup(text: str, style: Style | None) -> str:
    if not style:
        return text
    tags = find_tags(text)[0] if "<" in text or "[" in text else []
    return blanked(text, [*(one.span for one in find_placeholders(text, style)), *(tag.span for tag in tags)])
