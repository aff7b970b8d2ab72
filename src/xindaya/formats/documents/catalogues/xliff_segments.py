"""Find the sentences of an XLIFF segment, and make the elements that hold their translations."""

from copy import deepcopy
from typing import NamedTuple

from xindaya.formats.documents.catalogues.xml_codes import insert_after, text_of
from xindaya.formats.xliff import UNTRANSLATED, segment_marks
from xindaya.formats.xml import XML_LANG, XML_SPACE, Element, find, local_name


class SentenceElements(NamedTuple):
    """The elements that hold one sentence and its translation."""

    source: Element
    target: Element | None
    """The translation, or None if the sentence still needs one."""


def _is_filled(element: Element) -> bool:
    return bool(text_of(element).strip()) or any(code.get("mtype") != "seg" for code in element.findall("*"))


def is_locked(segment: Element, mark: Element | None = None) -> bool:
    """Tell whether a segment is locked, as by memoQ and Phrase, or one of its marks, as by Trados."""
    locks = [str(value) for name, value in segment.items() if str(name).endswith("}locked")]
    # Trados calls the first half of a split segment "1 a", and its mark "1_x0020_a".
    name = None if mark is None else mark.get("mid", "").replace("_x0020_", " ")
    for definition in segment.iterfind("{*}seg-defs/{*}seg"):
        if name in (None, definition.get("id")):
            locks.append(definition.get("locked", ""))
    return any(lock.lower() in ("true", "locked", "yes", "1") for lock in locks)


def sentences_of(segment: Element) -> list[SentenceElements]:
    """List a segment's sentences. XLIFF 1.2 may mark several in <seg-source> and <target>."""
    source, target = find(segment, "source"), find(segment, "target")
    assert source is not None
    if target is not None:
        is_copy = segment.get("state") == "initial" and text_of(target) == text_of(source)
        if is_copy or target.get("state") in UNTRANSLATED or not _is_filled(target):
            target = None
    sources, targets = segment_marks(find(segment, "seg-source")), segment_marks(target)
    if not sources or (target is not None and targets.keys() != sources.keys()):
        return [SentenceElements(source, target)]
    filled = {name: mark for name, mark in targets.items() if _is_filled(mark)}
    return [SentenceElements(mark, filled.get(name)) for name, mark in sources.items()]


def add_targets(segment: Element) -> list[tuple[Element, Element]]:
    """Pair each sentence that is neither translated nor locked with an element, made here, for its target."""
    sentences, target = sentences_of(segment), find(segment, "target")
    is_marked = local_name(sentences[0].source) == "mrk"
    locked = [is_locked(segment, one.source if is_marked else None) for one in sentences]
    if all(locked):
        return []
    if all(sentence.target is None for sentence in sentences):
        source = find(segment, "seg-source" if is_marked else "source")
        assert source is not None
        old, target = segment_marks(target), copy_as_target(source)
        for (name, mark), is_left in zip(segment_marks(target).items(), locked, strict=False):
            if is_left:
                mark.text = old[name].text if name in old else None
                mark[:] = list(old.get(name, []))
    assert target is not None
    marks = segment_marks(target)
    holders = [marks[name] for name in segment_marks(find(segment, "seg-source"))] if is_marked else [target]
    return [
        (one.source, holder)
        for one, holder, is_left in zip(sentences, holders, locked, strict=True)
        if one.target is None and not is_left
    ]


def copy_as_target(source: Element) -> Element:
    """Copy a source into its segment's <target>. An existing target keeps its attributes and its place."""
    segment, target = source.getparent(), deepcopy(source)
    assert segment is not None
    target.tag = source.tag.removesuffix(local_name(source)) + "target"
    for name in set(target.attrib) - {XML_LANG, XML_SPACE}:
        del target.attrib[name]
    if (old := find(segment, "target")) is not None:
        target.attrib.update(dict(old.attrib))
        target.tail = old.tail
        segment.replace(old, target)
    else:
        segmented = find(segment, "seg-source")
        insert_after(source if segmented is None else segmented, target)
    return target
