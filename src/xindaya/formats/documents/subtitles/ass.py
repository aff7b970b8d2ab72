"""The filter for ASS and SSA subtitles."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xindaya.core.types import Translation
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.documents.codes import Code, Token, paired
from xindaya.formats.documents.inline import TextFragment, map_codes, plain_text
from xindaya.formats.documents.subtitles.ass_events import Event, read_events
from xindaya.formats.documents.subtitles.ass_text import DRAWING, escape_text, read_text
from xindaya.formats.documents.subtitles.cue_sentences import Cue, clock
from xindaya.formats.documents.subtitles.cues import Subtitles
from xindaya.formats.documents.subtitles.timestamps import KARAOKE

_POSITION = re.compile(r"\\(?:pos|move)\s*\(")
_SIGN_STYLE = re.compile(
    r"(?i:(?<![a-z])(?:signs?|titles?|typeset|notes?|staff)(?![a-z]))|标题|標題|注释|註釋|屏幕"
)
_SCROLLS = re.compile(r"(?i)banner;|scroll (?:up|down);")
_GENERATED = "fx"
"""The effect of the events that Aegisub makes from a karaoke template, one for each syllable."""
_ANY_LINE_END = re.compile(r"[\r\n\x85\u2028\u2029]+")
_MOSTLY = 0.9
_LONGEST_OVERLAP = 0.25
"""The seconds by which two parts of a sentence may overlap. Any longer, and two people speak at once."""


class Ass(Subtitles):
    """The filter for an ASS or SSA script.

    Dialogue is read by the sentence, one style and layer at a time. A sign, which is text that is placed in
    the picture, is a unit of its own and keeps its lines. The signs come after the dialogue.
    """

    can_roll = False

    def __init__(self, request: DocumentInput) -> None:
        self._dialogue: dict[int, Event] = {}
        """The events of dialogue, by the index of their line."""
        self.sign_events: list[Event] = []
        super().__init__(request)
        self.signs = [(event, one) for event in self.sign_events if (one := _sign(event)).has_words]
        """The event of each of the last fragments, with that fragment."""
        self.fragments += (fragment for _, fragment in self.signs)

    def find_cues(self) -> Iterator[Cue]:
        events = [one for one in read_events(self.lines, self.request.name) if one.effect != _GENERATED]
        events.sort(key=lambda event: event.start)
        # A script that was converted from broadcast captions places every line.
        placed = sum(bool(_POSITION.search(event.text)) for event in events)
        is_all_placed = placed > _MOSTLY * len(events) and len({event.style for event in events}) == 1
        tracks: dict[tuple[str, str], list[Event]] = {}
        for event in events:
            if _is_sign(event, is_all_placed):
                self.sign_events.append(event)
            else:
                self._dialogue[event.line] = event
                tracks.setdefault((event.style, event.layer), []).append(event)
        for track in tracks.values():
            for before, event in zip([None, *track], track, strict=False):
                lines, is_sung = range(event.line, event.line + 1), bool(KARAOKE.search(event.text))
                follows = before is not None and _may_follow(before, event)
                yield Cue(_place(event), event.start, event.end, lines, is_sung, event.speaker, follows)

    def tokens(self, cue: Cue) -> Iterable[Token]:
        return read_text(self._dialogue[cue.lines[0]].text, keeps_lines=False)

    def escaped(self, text: str) -> str:
        return escape_text(text)

    def written_cue(self, cue: Cue, text: str) -> str:
        return self._written(self._dialogue[cue.lines[0]], "\\N".join(filter(str.strip, text.split("\n"))))

    def _written(self, event: Event, text: str) -> str:
        if not self.request.bilingual:
            return event.head + text
        # The translation starts from the event's style, and the syllables have all been sung by then.
        reset = r"{\r}" * ("{\\" in event.text)
        return f"{event.head}{event.text}\\N{reset}{KARAOKE.sub('', text).replace('{}', '')}"

    def render(self, translations: Sequence[Translation], source: str | None) -> bytes:
        own = translations[len(translations) - len(self.signs) :]
        for (event, fragment), translation in zip(self.signs, own, strict=True):
            nodes = fragment.translated(translation)
            if nodes is fragment.nodes or not plain_text(nodes).strip():
                continue
            if self.request.bilingual:
                nodes = map_codes(nodes, lambda code: "" if DRAWING.search(str(code.markup.raw)) else code)
            self.lines[event.line] = self._written(event, _ANY_LINE_END.sub(" ", self.written_nodes(nodes)))
        return super().render(translations, source)


def _place(event: Event) -> str:
    return f"line {event.line + 1}, {clock(event.start)}"


def _sign(event: Event) -> TextFragment[Code]:
    nodes = paired(read_text(event.text, keeps_lines=True))
    return TextFragment(nodes, _place(event), kind="cue", note=event.speaker)


def _is_sign(event: Event, is_all_placed: bool) -> bool:
    if DRAWING.search(event.text):
        return True
    is_placed = _POSITION.search(event.text) and not is_all_placed
    is_named = _SIGN_STYLE.search(event.style) or _SCROLLS.match(event.effect)
    return bool(is_placed or is_named) and not KARAOKE.search(event.text)


def _may_follow(before: Event, event: Event) -> bool:
    """Tell whether an event may go on with the sentence of the one before it in its style and layer."""
    is_sung = KARAOKE.search(before.text) or KARAOKE.search(event.text)
    is_in_turn = before.end - event.start <= _LONGEST_OVERLAP and before.speaker == event.speaker
    return is_in_turn and not is_sung and before.text != event.text
