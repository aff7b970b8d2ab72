"""Exchange translations with the rest of the project: offer a target's pairs, and reuse past ones."""

from collections.abc import Sequence
from contextlib import suppress

from xindaya.core.types import Span, Translation
from xindaya.core.units import State
from xindaya.formats.documents.catalogues.entries import SINGLE
from xindaya.project.documents.bitext import SentencePair, joint_hash
from xindaya.project.documents.marks import NamedCode, Translated, named_codes, placed_marks
from xindaya.project.documents.parsed import ParsedFile
from xindaya.project.documents.revising import Draft, Revised
from xindaya.project.hashing import word_hashes
from xindaya.project.records import Author, PastTranslation
from xindaya.project.update import Matches

_MOST_JOINED = 4


def past_translation(pair: SentencePair, file: str, target: ParsedFile | None) -> PastTranslation:
    """Return a pair of a target as a past translation, with its inline codes and its source's."""
    codes = named_codes(target, pair.paragraph, pair.span) if target and pair.paragraph is not None else []
    words = "".join(one.words or word_hashes(one.text) for one in pair.sources) if pair.is_human else ""
    source = "" if pair.is_untranslated else pair.source_hash
    author = Author.PERSON if pair.is_human else pair.author
    markup = {"source": pair.source_codes, "target": [list(code) for code in codes]} if codes else None
    return PastTranslation(source, words, file, pair.key, pair.state, author, {SINGLE: pair.text}, markup)


def reuse(revised: Revised, source: ParsedFile, matches: Matches, *, afresh: bool) -> list[PastTranslation]:
    """Give the drafts that wait for a translation any that the project has, and return those.

    With `afresh`, only people's count.
    """
    reused = []
    for drafts in revised.paragraphs:
        at = 0
        while at < len(drafts):
            for count, past in _found(drafts[at : at + _MOST_JOINED], matches):
                if past.author == Author.PERSON or not afresh:
                    drafts[at : at + count] = [_reused(drafts[at : at + count], past, source, revised)]
                    reused.append(past)
                    break
            at += 1
    return reused


def _found(drafts: Sequence[Draft], matches: Matches) -> list[tuple[int, PastTranslation]]:
    """Return the translations of the first few drafts together, best first, each after their number."""
    found = []
    for count in range(len(drafts), 0, -1) if any(draft.is_pending for draft in drafts) else ():
        own = drafts[:count]
        hash = joint_hash([sentence for draft in own for sentence in draft.pair.sources])
        # A sentence that a person had joined to another gives way when that other is changed back.
        is_wanted = all(draft.is_pending or draft.pair.close_match == hash for draft in own)
        if is_wanted and any(draft.is_pending for draft in own) and not any(one.pair.is_human for one in own):
            # A repeated sentence that is changed back gets its own translation, and not another repeat's.
            former = matches.pushed_out(hash) if own[0].pair.close_match == hash else None
            found += [(count, past) for past in (former, *matches.exact(hash)) if past and _is_usable(past)]
    return sorted(found, key=lambda one: one[1].author != Author.PERSON)


def _is_usable(past: PastTranslation) -> bool:
    return past.state != State.NEW and len(past.texts) == 1 and bool(past.texts.get(SINGLE))


def _reused(drafts: Sequence[Draft], past: PastTranslation, source: ParsedFile, revised: Revised) -> Draft:
    sources, text = tuple(one for draft in drafts for one in draft.pair.sources), past.texts[SINGLE]
    pair = SentencePair(sources, past.state, past.author).with_text(text)
    pair.span = Span(0, len(text))
    if not pair.is_human and drafts[0].pair.state == State.NEEDS_REVIEW:
        pair.state, pair.close_match = State.NEEDS_REVIEW, drafts[0].pair.close_match
    revised.changes.update((one, "kept") for one in sources if revised.changes[one] == "new")
    spans = [one.span for one in sources]
    marks = placed_marks(source, sources[0].paragraph, spans, _with_codes(past), may_align=True)
    return Draft(pair, translation=Translation(text, marks=tuple(marks)))


def _with_codes(past: PastTranslation) -> Translated:
    """Return a past translation with its codes, or with none if its markup is a catalogue's or is damaged."""
    with suppress(TypeError, ValueError, KeyError):
        codes = [NamedCode(str(name), int(start), int(end)) for name, start, end in past.markup["target"]]
        codes = [code for code in codes if 0 <= code.start <= code.end <= len(past.text)]
        return Translated(past.text, codes, str(past.markup["source"]))
    return Translated(past.text, (), "")
