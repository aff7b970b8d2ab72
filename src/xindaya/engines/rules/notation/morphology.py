"""A language's files of forms (`lemma tags = form`) and of classes (`tags: word word`)."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xindaya.engines.rules.notation.files import Line, files_of, lines_of
from xindaya.engines.rules.notation.tags import TagSet

_FORM = re.compile(r"(\S+)\s+([A-Za-z][\w.-]*)\s*[=＝]\s*(.+)")
_CLASS = re.compile(r"([A-Za-z][\w.-]*)\s*[:：](.*)")
_STEM = "*"


class _Form(NamedTuple):
    lemma: str
    tags: int
    form: str


class Morphology:
    """A language's irregular forms, regular endings and word classes.

    Several pairs share these files, so a line with a tag that this grammar lacks is skipped.
    """

    def __init__(self, folder: Path, language: str, tags: TagSet) -> None:
        self._categories = tags.role("categories")
        self._by_lemma: dict[str, list[_Form]] = {}
        self._by_form: dict[str, list[_Form]] = {}
        self._endings: list[_Form] = []
        self._classes: dict[str, list[int]] = {}
        self.given = 0
        """Every tag that these files can give a word."""
        self.language = language
        self.passed_over: dict[Line, str] = {}
        """The lines that were skipped, each with its tags."""
        for line in lines_of(*files_of(folder, f"{language}.forms")):
            match = _FORM.fullmatch(line.text)
            if not match or _STEM in match[1][1:] or (_STEM in match[3] and match[1][0] != _STEM):
                raise line.error("Write `mouse n.plural = mice` or, for an ending, `*y n.plural = *ies`.")
            if all(map(tags.of, match[2].split("."))):
                self._add(_Form(match[1], tags.of(match[2]), match[3]))
            else:
                self.passed_over[line] = match[2]
        for line in lines_of(*files_of(folder, f"{language}.classes")):
            if not (match := _CLASS.fullmatch(line.text)):
                raise line.error("Write tags, a colon and words, as in `n.mass: water sand`.")
            if all(map(tags.of, match[1].split("."))):
                self.given |= (given := tags.of(match[1]))
                for word in match[2].split():
                    self._classes.setdefault(word.replace("_", " "), []).append(given)
            else:
                self.passed_over[line] = match[1]

    def _add(self, form: _Form) -> None:
        self.given |= form.tags
        if form.lemma.startswith(_STEM):
            self._endings.append(form._replace(lemma=form.lemma[1:]))
        else:
            self._by_lemma.setdefault(form.lemma, []).append(form)
            self._by_form.setdefault(form.form, []).append(form)

    def classes(self, lemma: str, tags: int) -> int:
        """Return the features that the classes give a lemma, in the category that `tags` has."""
        found = 0
        for given in self._classes.get(lemma, ()):
            if not given & self._categories & ~tags:
                found |= given
        return found

    def listed_form(self, lemma: str, tags: int) -> str | None:
        """Return a lemma's irregular form for these tags, or None if none is listed."""
        for form in self._by_lemma.get(lemma, ()):
            if tags & form.tags == form.tags:
                return form.form
        return None

    def regular_form(self, lemma: str, tags: int) -> str:
        """Inflect a lemma by the first ending that fits. With none, return the lemma."""
        for ending, needed, form in self._endings:
            if tags & needed == needed and lemma.endswith(ending):
                return form.replace(_STEM, lemma.removesuffix(ending))
        return lemma

    def listed_analyses(self, form: str) -> Iterator[tuple[str, int]]:
        """Yield the lemma and tags of each irregular form that is spelt so."""
        return ((found.lemma, found.tags) for found in self._by_form.get(form, ()))

    def regular_analyses(self, form: str) -> Iterator[tuple[str, int]]:
        """Yield the lemma and tags that each ending would give a form, whether or not that lemma exists."""
        for ending, tags, pattern in self._endings:
            before, stem, after = pattern.partition(_STEM)
            if stem and form.startswith(before) and form.endswith(after) and len(form) > len(before + after):
                yield form[len(before) : len(form) - len(after)] + ending, tags
