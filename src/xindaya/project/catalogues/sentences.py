"""Pair the parts of a message with those of its translation: its plural forms, and its sentences."""

import re
from collections.abc import Mapping
from functools import lru_cache

from xindaya.formats.documents.catalogues.entries import SINGLE, Forms
from xindaya.project.hashing import text_hash
from xindaya.project.records import UnitRecord

_INNER_STOP = re.compile(r"[.!?]\s+\S|[。！？]\s*\S")
_PLACEHOLDER = re.compile(r"%?\{\{?[\w.]+\}\}?|%\(\w+\)[sd]")
# A filter escapes these as it writes, or numbers them across the whole message.
_SYNTAX = re.compile(r"[%{}<>&$|\\_]|''")


def paired_forms(source: Forms, target: Forms) -> list[tuple[str, str]]:
    """Return the pairs of texts that translate each other. The last numbered form is the general one."""
    if len(source) == 1 and SINGLE in source and SINGLE in target:
        return [(source[SINGLE], target[SINGLE])]
    named, numbered = dict(target), [target[form] for form in sorted(filter(str.isdecimal, target), key=int)]
    if numbered:
        named |= dict.fromkeys(["other", SINGLE], numbered[-1]) | (
            {"one": numbered[0]} if len(numbered) in (2, 3) else {}
        )
    return [(text, named[form]) for form, text in source.items() if text and named.get(form)]


def sentence_hashes(original: Forms, language: str) -> str:
    """Return the hashes of a message's sentences for the lock file, if it has several and no plural."""
    text = original.get(SINGLE, "") if len(original) == 1 else ""
    return _sentence_hashes(text, language) if _INNER_STOP.search(text) else ""


@lru_cache(maxsize=50_000)
def _sentence_hashes(text: str, language: str) -> str:
    sentences = _sentences(text, language)
    return ",".join(map(text_hash, sentences)) if len(sentences) > 1 else ""


def translations_by_sentence(unit: UnitRecord, texts: Forms, language: str) -> Mapping[str, str]:
    """Return the sentences of a translation by the hashes of their sources, if the two have as many."""
    hashes, sentences = unit.details.split(","), _sentences(texts.get(SINGLE, ""), language)
    if len(hashes) != len(sentences):
        return {}
    pairs = zip(hashes, sentences, strict=True)
    return {source: text for source, text in pairs if not _SYNTAX.search(_PLACEHOLDER.sub("", text))}


def _sentences(text: str, language: str) -> list[str]:
    # Most runs split no message, and are spared this import.
    from xindaya.text.sentences import split_sentences

    return [span.of(text) for span in split_sentences(text, language)]
