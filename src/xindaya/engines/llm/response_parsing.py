"""Find the translation in a reply, among reasoning, greetings, notes, quotes and echoes of the prompt.

Where some words may be either the model's own or a translation, the source decides: they stay if it has their
like.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import regex

from xindaya.core.engine import Options
from xindaya.core.languages import base, english_name
from xindaya.core.types import Translation
from xindaya.engines.llm.prompt import TAG, Pair, escaped
from xindaya.text.words import WORD, punctuation_set_apart, width

_THOUGHT = r"(?:\w{1,10}:)?(?:think|thinking|thought|reasoning)"
_REASONING_STARTS = regex.compile(rf"(?i)<{_THOUGHT}>|\[THINK\]|<\|channel\|?>(?:analysis|thought)")
# Some chat templates open the reasoning themselves, so a reply may have only its end.
_REASONING_ENDS = regex.compile(rf"(?ir)</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>")
_OPENS = regex.compile(r"(?i)<translation(?: [^<>]{0,40})?>")
_CLOSES = regex.compile(r"(?i)</translation>")
_ECHO = regex.compile(r"(?is)<(heading|context|note|memory|glossary|source)>.*?(?:</\1>|$)")
_SPECIAL_TOKEN = regex.compile(r"(?i)</?answer>|<[|｜][\w▁]{1,40}[|｜]>|</s>|<end_of_turn>")
_STRAY_TAG = regex.compile(rf"{_SPECIAL_TOKEN.pattern}|</?(?:translation|source|target)>")
_FENCED = regex.compile(r"(?s)```(?:[\w-]*+\n)?(.*?)(?:```|$)")
_CONTROL = regex.compile(r"[\p{Cc}--\s]", regex.V1)

_TRANSLATION = (
    r"translat(?:ion|ed|es)|übersetzung|traduction|traducción|tradução|traduzione|vertaling|перевод"
    r"|翻[译譯訳]|[译譯訳]文|번역"
)
_NAMES_TRANSLATION = regex.compile(_TRANSLATION, regex.IGNORECASE)
_ASSENT = r"(?:sure|certainly|of course|okay|ok|absolutely|好的|当然)[!,.！，。]"
_ASSENTS = regex.compile(_ASSENT, regex.IGNORECASE)
_RULE = regex.compile(r"(?m)^ *[-*_=]{3,} *$")
_ENGLISH_OPENING = regex.compile(r"(?i)^(?:sure|certainly|of course|absolutely)[!,.] +(?=\S)")
_NOTE = (
    r"[(（\[*_ ]{0,4}(?:(?:(?:translator's )?notes?|explanation|alternative(?:ly)?|literally|pinyin|hinweis"
    r"|anmerkung|remarque|nota|注意?|注释|说明|解释)\**[ ]?[:：]|let me know|i hope this|hope this helps"
    r"|feel free to|(?:this|the) translation (?:is|keeps|maintains|preserves|uses)|希望[这对])"
)
_NOTE_LINE = regex.compile(_NOTE, regex.IGNORECASE)
_SENTENCE_END = r"""(?:[.!?]["”»']? |[。！？]["”」]?)"""
_ENDS_SENTENCE = regex.compile(rf"{_SENTENCE_END} ?$")
_NOTE_AFTER = regex.compile(rf"(?i)(?:(?<={_SENTENCE_END})| (?=\()){_NOTE}")
_HAS_MORE = regex.compile(rf"{_SENTENCE_END}.|[(（]")
_COLONS = (":", "：")
_COLON = regex.compile(r"[:：](?![0-9]{2}|//)")
_QUOTE = regex.compile(r"""["“”„«»「」『』《》`]|(?<!\w)['‘’]|['‘’](?!\w)|\*+""")
_WRAPPERS = [
    *zip("“‘„„«»「『", "”’“”»«」』", strict=True),
    *((mark, mark) for mark in ('"', "'", "`", "**", "*")),
]
_REFUSAL = regex.compile(
    r"(?i)\bI(?: can(?:no|['’])t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:assist|comply|fulfil|help (?:you )?with|translate|provide)"
    r"|\bas an AI(?:,| language model| assistant)"
    r"|我(?:无法|不能)(?:为[你您])?(?:翻译|协助|提供|满足)"
)
# A source that has one of these may well be a refusal itself.
_DECLINES = regex.compile(
    r"(?i)\b(?:sorry|can['’]?t|cannot|unable|won['’]t|not able|leider|leid|kann|désolée?|peux|siento|puedo"
    r"|posso|могу|AI|KI|IA)\b|抱歉|对不起|不能|不会|[无没]法|不了|人工智能|申し訳|でき|죄송|없"
)
# A narrower sentence may be part of another's translation by chance.
_NARROWEST_ECHO = 20


def has_reasoning(reply: str) -> bool:
    """Return whether a reply has a tag that opens or closes reasoning."""
    return bool(_REASONING_STARTS.search(reply) or _REASONING_ENDS.search(reply))


def is_closed(reply: str) -> bool:
    """Return whether a reply starts with a whole tagged translation, even if it goes on and is cut off."""
    answer = _answer(reply).lstrip()
    return bool(_OPENS.match(answer) and _CLOSES.search(answer))


def answer_start(reply: str) -> int:
    """Return the offset in a reply that follows its reasoning, and the tag that opens its translation."""
    start = end.end() if (end := _REASONING_ENDS.search(reply)) else 0
    closing = _CLOSES.search(reply, start)
    openings = _OPENS.finditer(reply, start, closing.start() if closing else None)
    return max((opening.end() for opening in openings), default=start)


def answer_lines(reply: str) -> list[str]:
    """Return the lines of a reply that have text, without reasoning and special tokens."""
    lines = _SPECIAL_TOKEN.sub("", _CONTROL.sub("", _answer(reply))).splitlines()
    return list(filter(None, map(str.strip, lines)))


def plain_translation(text: str, options: Options) -> Translation:
    """Return a text as a Translation, tokenised if that is wanted, for a model that cannot be told so."""
    return Translation(punctuation_set_apart(text).text if options.tokenized and not options.raw else text)


def repeats_pair(text: str, source: str, pairs: Iterable[Pair]) -> bool:
    """Return whether a translation holds either side of a pair whose words are not in its source."""

    def spelling(sentence: str) -> str:
        return " ".join(WORD.findall(sentence.casefold()))

    return any(
        spelling(pair[0]) not in spelling(source)
        for pair in pairs
        if any(side == text or (side in text and width(side) >= _NARROWEST_ECHO) for side in pair if side)
    )


def extract_translation(reply: str, source: str, target_language: str) -> str:
    """Return the translation in a chat model's reply, on one line and with any inline tags, or else ""."""
    text = _CONTROL.sub("", _answer(reply))
    # The model may have announced the tag before it used it.
    *before_tag, text = _OPENS.split(_CLOSES.split(text, 1)[0])
    # A translation may have been put in the source's own tags.
    text = _STRAY_TAG.sub("", _ECHO.sub("\n", text).strip() or _echoed_source(text))
    if "```" not in source and (fenced := _FENCED.search(text)):
        text = fenced[1].strip() or text.replace("```", "")
    lines = _without_asides([line.strip() for line in _RULE.sub("", text).splitlines()], source)
    if before_tag:
        # Between the tags, "Note: ..." or "Here is our plan:" is more likely a clause of the source.
        return _unwrapped(" ".join(filter(None, lines)), source)
    lines = list(_first_paragraph(lines, is_one_sentence=not _HAS_MORE.search(source)))
    text = _without_opening(" ".join(filter(None, lines)), source, target_language)
    if not _HAS_MORE.search(source) and (note := _NOTE_AFTER.search(text)):
        text = text[: note.start()].strip()
    return _unwrapped(text, source)


def _answer(reply: str) -> str:
    """Return a reply without its reasoning."""
    end = _REASONING_ENDS.search(reply)
    return _REASONING_STARTS.split(reply[end.end() :] if end else reply, 1)[0]


def _echoed_source(text: str) -> str:
    return next((echo[0] for echo in _ECHO.finditer(text) if echo[1].lower() == "source"), "")


def _without_asides(lines: Sequence[str], source: str) -> list[str]:
    """Drop the lines that introduce the translation, and any notes after it. A sole line is never dropped."""
    filled = [index for index, line in enumerate(lines) if line]
    while len(filled) > 1 and _is_introduction(lines[filled[0]], lines[filled[1]], source):
        del filled[0]
    end = next((index for index in filled[1:] if _NOTE_LINE.match(lines[index])), len(lines))
    return list(lines[filled[0] : end]) if filled else []


def _first_paragraph(lines: Sequence[str], *, is_one_sentence: bool) -> Iterator[str]:
    for line in takewhile(bool, lines):
        yield line
        if is_one_sentence and _ENDS_SENTENCE.search(f"{line} ") and not _ASSENTS.match(line):
            return


def _is_introduction(line: str, following: str, source: str) -> bool:
    plain = TAG.sub("", line).strip("*#_ ")
    if _NOTE_LINE.match(following):
        # One of the two is the translation, and it is the note only if the line cannot be.
        return plain.endswith(_COLONS) and _says_more_of_translation(plain, source)
    both = f"{plain} {following}"
    announces = bool(_NAMES_TRANSLATION.search(plain)) and _says_more_of_translation(both, source)
    if plain.endswith(_COLONS):
        return announces or len(_COLON.findall(both)) > len(_COLON.findall(source))
    is_title = announces and (line[0] in "#*" or bool(_ASSENTS.match(plain)))
    is_echo = plain.rstrip('"').endswith(escaped(source).rstrip('"'))
    return is_title or is_echo or bool(_ASSENTS.fullmatch(line))


def _says_more_of_translation(text: str, source: str) -> bool:
    return len(_NAMES_TRANSLATION.findall(text)) > len(_NAMES_TRANSLATION.findall(source))


def _without_opening(text: str, source: str, target_language: str) -> str:
    """Drop an opening such as `Here is the translation:`, `German:` or `Sure!`."""
    colons = list(_COLON.finditer(text))
    if len(colons) > len(_COLON.findall(source)):
        opening, rest = text[: colons[0].start()], text[colons[0].end() :]
        language = regex.escape(english_name(base(target_language)))
        is_label = regex.fullmatch(rf"(?i)\W*(?:in |simplified )?{language}\W*", opening)
        announces = _NAMES_TRANSLATION.search(opening) and _says_more_of_translation(text, source)
        if is_label or announces or regex.fullmatch(rf"(?i)(?:{_ASSENT} )?here(?: is|'s| you go).*", opening):
            text = rest.removeprefix("**" if opening.count("**") == 1 else "").strip()
    return text if base(target_language) == "en" or text == source else _ENGLISH_OPENING.sub("", text)


def _unwrapped(text: str, source: str) -> str:
    """Drop quotation marks or emphasis around the whole text, if the source has none to match."""
    for opening, closing in _WRAPPERS * 2:
        has_both = len(text) > len(opening + closing) and text.startswith(opening) and text.endswith(closing)
        inner = text[len(opening) : -len(closing)].strip()
        is_added = len(_QUOTE.findall(text)) >= len(_QUOTE.findall(source)) + 2
        if has_both and is_added and not _closes_first(inner, opening, closing):
            text = inner
    return text


def _closes_first(inner: str, opening: str, closing: str) -> bool:
    """Return whether the opening mark is closed before the end, as in `"Yes" or "no"`."""
    first = next((mark for mark in _QUOTE.finditer(inner) if mark[0] in (opening, closing)), None)
    if first and opening == closing:
        return inner[: first.start()][-1:] not in ("", " ", ":", "：")
    return bool(first and first[0] == closing)


def is_refusal(text: str, source: str) -> bool:
    """Return whether the model declines to translate, in words that the source does not account for."""
    return bool(_REFUSAL.search(text)) and not _DECLINES.search(source)
