"""Put Word's automatic numbers into the target's idiom: 第一章 is Chapter 1, and (a) stays (a)."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import chain

from xindaya.core.languages import base
from xindaya.formats.documents.inline import StandaloneCode, TextFragment
from xindaya.formats.documents.office.ooxml.elements import ensure
from xindaya.formats.documents.office.ooxml.package import Nodes, OfficeDocument
from xindaya.formats.documents.office.word.styles import attribute, set_attribute
from xindaya.formats.xml import Element, find, local_name
from xindaya.text.chinese import converter, in_script_of
from xindaya.text.numbers.chinese import plain_numerals, value_of
from xindaya.text.words import CJK_CHARACTER

# A model would take these few words for any of their other senses. The earlier of two is preferred.
_LABELS = [
    pair.split("=")
    for pair in """
    Chapter=第#章 Section=第#节 Article=第#条 Paragraph=第#款 Item=第#项 Part=第#部分 Volume=第#卷 Book=第#册
    Lesson=第#课 Unit=第#单元 Step=第#步 Question=第#题 Phase=第#阶段 Day=第#天 Week=第#周 Page=第#页
    Lecture=第#讲 Appendix=附录# Annex=附件# Schedule=附表# Figure=图# Table=表# Example=例# Note=注#
    Exercise=练习# Task=任务# Clause=第#条 Rule=第#条 Part=第#编 Part=第#篇 Part=第#部 Chapter=第#回
    Step=步骤# Question=问题# Exhibit=附件# Attachment=附件# Stage=第#阶段
    """.split()
]
_ENGLISH = {chinese: english for english, chinese in reversed(_LABELS)}
_CHINESE = {english.lower(): chinese for english, chinese in reversed(_LABELS)}
_NUMBERS = re.compile(r"(%[1-9](?:[-.．]%[1-9])*)")
_ENDING = ".:、．：)） \u3000-–—"
_HAS_WORD = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]")
_NARROW = str.maketrans("、．，：（）【】〔〕［］\u3000", "..,:()[][][] ")

# The values of ST_NumberFormat that write words or East Asian characters, with the languages that read them.
_FORMATS = {
    name: (languages.split(), replacement)
    for names, languages, replacement in [
        ("chineseCounting chineseCountingThousand ideographDigital", "zh ja", "decimal"),
        ("taiwaneseCounting taiwaneseCountingThousand taiwaneseDigital japaneseCounting", "zh ja", "decimal"),
        ("japaneseDigitalTenThousand koreanDigital2 ideographEnclosedCircle", "zh ja", "decimal"),
        ("decimalFullWidth decimalFullWidth2", "zh ja", "decimal"),
        ("chineseLegalSimplified ideographLegalTraditional japaneseLegal", "zh ja", "upperRoman"),
        ("ideographTraditional ideographZodiac ideographZodiacTraditional", "zh ja", "upperLetter"),
        ("aiueo aiueoFullWidth iroha irohaFullWidth", "ja", "lowerLetter"),
        ("koreanDigital koreanCounting koreanLegal", "ko", "decimal"),
        ("ganada chosung", "ko", "lowerLetter"),
    ]
    for name in names.split()
}
_SPELT = ("cardinalText", "ordinalText", "ordinal")
"""Word spells these in the paragraph's Western language."""
_AFTER_SUFFIX = ("lvlText", "lvlPicBulletId", "legacy", "lvlJc", "pPr", "rPr")
_SWITCH = re.compile(r"(?i)(\\\*\s*)(?:CHINESENUM[1-3]|DBNUM[1-4]|KANJINUM[1-3])\b")


class Numbering:
    """The list definitions of a Word document.

    A label that the table above lacks goes to the engine, if its level is among those `used`.
    """

    def __init__(self, document: OfficeDocument, used: Container[Element | None]) -> None:
        self._root, self._target = document.root_of("numbering"), document.request.target or ""
        self._is_east_asian = bool(document.locale.font)
        self._levels = [] if self._root is None else list(self._root.iter("{*}lvl"))
        self._labels: dict[Element, str] = {}
        for level in self._levels if self._target and not document.request.bilingual else ():
            label = attribute(find(level, "lvlText")) or ""
            if _format(level) == "bullet" or not _HAS_WORD.search(label):
                continue
            if known := self._known(label):
                self._labels[level] = known
            elif level in used:
                nodes: Nodes = [
                    StandaloneCode(piece, f"{{{index // 2}}}") if index % 2 else piece
                    for index, piece in enumerate(_NUMBERS.split(_in_english(label) or label))
                ]
                fragment = TextFragment(nodes, "automatic numbering")
                document.add(fragment, partial(self._receive, level), is_copy=True)

    def _known(self, label: str) -> str | None:
        """Return a label's translation from the table, if that has one for the target."""
        if base(self._target) == "en":
            return _in_english(label)
        chinese = label if CJK_CHARACTER.search(label) and _in_english(label) else _in_chinese(label)
        if base(self._target) == "zh" and chinese:
            return in_script_of(converter("t2s")(chinese), self._target)
        return None

    def _receive(self, level: Element, nodes: Nodes) -> None:
        # A per cent sign would stand for a number.
        pieces = (one.replace("%", "％") if isinstance(one, str) else one.markup for one in nodes)
        self._labels[level] = "".join(pieces)

    def write(self, other_roots: Iterable[Element]) -> None:
        """Change the lists, and the formats of page numbers and notes in the `other_roots`."""
        for level in self._levels:
            if (text := find(level, "lvlText")) is not None and _format(level) != "bullet":
                self._write_level(level, text)
        for root in (*other_roots, *([] if self._root is None else [self._root])):
            for holder in root.iter("{*}numFmt", "{*}pgNumType"):
                self._replace_format(holder)
            if not self._is_east_asian:
                _renumber_fields(root)

    def _write_level(self, level: Element, text: Element) -> None:
        old = attribute(text) or ""
        label, is_east_asian = self._labels.get(level, old), self._is_east_asian
        if not is_east_asian:
            label = label.translate(_NARROW)
        elif _format(level) == "ordinal" and "第" not in label:
            label = _NUMBERS.sub(r"第\1", label)
        own, list_of = _format(level), level.getparent()
        format = None
        is_relabelled_in_chinese = base(self._target) == "zh" and label != old
        if is_relabelled_in_chinese and own in ("upperRoman", "cardinalText", "ordinalText"):
            format = "chineseCountingThousand" if label.startswith("第") and _stands_alone(level) else None
        elif self._replacement(own) == "decimal" and list_of is not None and _stands_alone(level):
            # 一、 and 1. are different levels of the usual Chinese outline.
            alike = (one for one in list_of.iterchildren("{*}lvl") if _format(one) == "decimal")
            format = "upperRoman" if any(_shape(one) == _shape(level) for one in alike) else None
        for holder in level.iter("{*}numFmt") if format else ():
            set_attribute(holder, "val", format)
        if label != old:
            set_attribute(text, "val", label)
            # Chinese needs no space after its label.
            if not is_east_asian and attribute(find(level, "suff")) == "nothing" and not label.endswith(" "):
                set_attribute(ensure(level, "suff", _AFTER_SUFFIX), "val", "space")

    def _replacement(self, format: str | None) -> str | None:
        if format in _SPELT and self._is_east_asian:
            return "decimal"
        languages, replacement = _FORMATS.get(format or "", ([base(self._target)], None))
        return None if base(self._target) in languages else replacement

    def _replace_format(self, holder: Element) -> None:
        name = "fmt" if attribute(holder, "fmt") else "val"
        if CJK_CHARACTER.search(attribute(holder, "format") or "") and not self._is_east_asian:
            set_attribute(holder, "format", None)
            set_attribute(holder, name, "decimal")
        elif replacement := self._replacement(attribute(holder, name)):
            set_attribute(holder, name, replacement)


def _renumber_fields(root: Element) -> None:
    """Give digits to the fields that ask for Chinese numerals, and to their saved results."""
    for field in root.iter("{*}instrText", "{*}fldSimple"):
        is_simple = attribute(field, "instr") is not None
        code, count = _SWITCH.subn(r"\1ARABIC", attribute(field, "instr") or field.text or "")
        if not count:
            continue
        if is_simple:
            set_attribute(field, "instr", code)
        else:
            field.text = code
        result = list(field.iter("{*}t") if is_simple else _result_after(field))
        numeral = "".join(one.text or "" for one in result)
        if numeral and (value := value_of(plain_numerals(numeral))) is not None:
            for text in result:
                text.text = str(value) if text is result[0] else ""


def _result_after(code: Element) -> Iterator[Element]:
    run = code.getparent()
    for later in () if run is None else chain([run], run.itersiblings("{*}r")):
        for one in code.itersiblings("*") if later is run else later.iterchildren("*"):
            if attribute(one, "fldCharType") in ("begin", "end"):
                return
            if local_name(one) == "t":
                yield one


def _format(level: Element) -> str | None:
    return attribute(next(level.iter("{*}numFmt"), None))


def _shape(level: Element) -> str:
    return re.sub("%[1-9]", "%", attribute(find(level, "lvlText")) or "").translate(_NARROW).strip()


def _stands_alone(level: Element) -> bool:
    """Tell whether no other level shows this one's number in its format, as 1.1 does."""
    index = attribute(level, "ilvl") or ""
    own = f"%{int(index) + 1}" if index in tuple("012345678") else "%"
    others = (one for one in level.itersiblings("{*}lvl") if find(one, "isLgl") is None)
    return not any(own in (attribute(find(one, "lvlText")) or "") for one in others)


def _parts(label: str) -> tuple[str, str, str] | None:
    """Split a label such as `Chapter %1:` into `Chapter#`, its number and its ending."""
    pieces = _NUMBERS.split(bare := label.rstrip(_ENDING))
    if len(pieces) != 3:
        return None
    return "".join(f"{pieces[0]}#{pieces[2]}".split()), pieces[1], label[len(bare) :]


def _in_english(label: str) -> str | None:
    parts = _parts(converter("t2s")(label)) if CJK_CHARACTER.search(label) else None
    if not parts or parts[0] not in _ENGLISH:
        return None
    return f"{_ENGLISH[parts[0]]} {parts[1]}{parts[2].translate(_NARROW)}"


def _in_chinese(label: str) -> str | None:
    parts = _parts(label)
    if not parts or not (chinese := _CHINESE.get(parts[0].lower().strip("#"))):
        return None
    return chinese.replace("#", parts[1]) + parts[2].replace(".", "").replace(":", "：")
