"""Apply a source's changes to its translation: decide which pairs stay, and where new sentences go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xindaya.core.types import Translation
from xindaya.core.units import State
from xindaya.project.documents.bitext import Bitext, SentencePair, SourceParagraph, SourceSentence, joint_hash
from xindaya.project.documents.comparing import Comparison
from xindaya.project.documents.sketches import similarity, union
from xindaya.project.records import Author
from xindaya.project.update import Change
from xindaya.text.sequences import longest_rising

_ALIKE = 0.45


@dataclass(eq=False, slots=True)
class Draft:
    """A pair of the new target. It is kept from the old target, or else waits for a translation."""

    pair: SentencePair
    """Its sources are those of the new source."""
    is_pending: bool = False
    translation: Translation | None = None
    """What it is a part of, at `pair.span`, if it is not kept. The marks are the source paragraph's."""
    made_for: str = ""
    """If it is kept, the codes that its source had."""
    has_new_breaks: bool = False
    """Whether the line breaks before its source have changed."""

    @property
    def is_restyled(self) -> bool:
        """Whether it is kept, and its source has other markup."""
        return self.made_for != self.pair.source_codes


class Revised:
    """The drafts of a new source's translation, given the bitext of the old one."""

    def __init__(self, old: Bitext, paragraphs: Sequence[SourceParagraph], *, afresh: bool = False) -> None:
        """Compare the two sources. With `afresh`, what no person wrote waits for a translation again."""
        olds = [sentence for paragraph in old.paragraphs for sentence in paragraph.sentences]
        news = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
        comparison = Comparison([one.fingerprint for one in olds], [one.fingerprint for one in news])
        self.origins = comparison.paragraphs
        """The old paragraph that each new one is a version of, if it is one."""
        self._successors = {
            olds[at]: [news[to] for to in new] for old, new in comparison.revisions for at in old
        }
        self._staying = self._staying_sentences()
        self.changes: dict[SourceSentence, Change] = dict.fromkeys(news, "new")
        self.dropped: list[SentencePair] = []
        """The old pairs that the new target will lack."""
        self.in_doubt: dict[SentencePair, SentencePair] = {}
        """The dropped corrections that may be for the new source, each with the pair that it would be."""
        self.removed = sum(
            one not in self._successors
            for pair in old.pairs
            if pair.state != State.NEW
            for one in pair.sources
        )
        self._drafts: dict[SourceSentence, Draft] = {}
        self._kept: dict[SentencePair, Draft] = {}
        self._decide(old.pairs, afresh)
        for sentence in news:
            self._pending(sentence)
        self.held = old.translations()
        """The old pairs that make up each old paragraph's translation."""
        held = {pair for pairs in self.held for pair in pairs}
        self.notes = [pair for pair in old.pairs if pair.paragraph is not None and pair not in held]
        """The pairs of the paragraphs that only the target has."""
        self.paragraphs = self._arranged(paragraphs)
        """The drafts of each new paragraph, in the order of the target."""
        self.is_same = not self.dropped and list(map(_content, olds)) == list(map(_content, news))
        """Whether the source has the sentences that it had, and each has its translation."""
        self.is_same &= not any(draft.is_pending for draft in self._drafts.values())

    @property
    def counts(self) -> Counter[Change]:
        counts = Counter(change for sentence, change in self.changes.items() if sentence.has_words)
        return +(counts + Counter[Change]({"removed": self.removed}))

    def _staying_sentences(self) -> set[SourceSentence]:
        """Return the old sentences that the author did not move. Their translations stay where they are."""
        within: dict[int, dict[tuple[int, int], SourceSentence]] = defaultdict(dict)
        for old, (new, *_) in self._successors.items():
            if self.origins.get(new.paragraph) == old.paragraph:
                within[old.paragraph][old.number, new.number] = old
        return {pairs[pair] for pairs in within.values() for pair in longest_rising(pairs)}

    def _decide(self, pairs: Sequence[SentencePair], afresh: bool) -> None:
        changed = []
        self._follow_merged_lines(pairs)
        for pair in (one for one in pairs if one.sources):
            new = self._new_sources(pair)
            is_same = [one.hash for one in new] == [one.hash for one in pair.sources]
            is_redone = pair.is_untranslated or (afresh and pair.hash and not pair.is_human)
            if is_same and not is_redone and self._are_free(new):
                self._keep(pair, replace(pair, sources=new), "kept")
            else:
                changed.append(pair)
        # A person's edit since the last run may already be for the new source.
        for pair in sorted(changed, key=lambda one: not one.is_edited):
            new = self._new_sources(pair)
            if new and pair.is_edited and pair.hash and self._are_free(new):
                in_doubt = replace(pair, sources=new, state=State.NEEDS_REVIEW, close_match=pair.source_hash)
                if _is_surely_updated(pair, new):
                    self._keep(pair, in_doubt, "changed")
                else:
                    self.in_doubt[pair] = in_doubt
                    self._drop(pair, new)
            elif new and pair.is_human and pair.close_match == joint_hash(new) and self._are_free(new):
                self._keep(
                    pair, replace(pair, sources=new, state=State.TRANSLATED, close_match=""), "changed"
                )
            else:
                self._drop(pair, new)

    def _follow_merged_lines(self, pairs: Sequence[SentencePair]) -> None:
        """Give a sentence to the pair that the target has, if the record has a second that it has just lost.

        That is no deletion. Two branches changed one paragraph, and the lock file has the lines of both.
        """
        lost = [pair.sources[0] for pair in pairs if pair.is_edited and not pair.hash]
        by_hash = {source.hash: source for source in lost if source in self._successors}
        for source in (source for pair in pairs if pair.hash for source in pair.sources):
            if source not in self._successors and source.hash in by_hash:
                self._successors[source] = self._successors.pop(by_hash.pop(source.hash))

    def _new_sources(self, pair: SentencePair) -> tuple[SourceSentence, ...]:
        return tuple(dict.fromkeys(new for old in pair.sources for new in self._successors.get(old, ())))

    def _are_free(self, sentences: Sequence[SourceSentence]) -> bool:
        return all(one not in self._drafts and one.paragraph == sentences[0].paragraph for one in sentences)

    def _keep(self, old: SentencePair, new: SentencePair, change: Change) -> None:
        has_new_breaks = old.sources[0].breaks != new.sources[0].breaks
        self._kept[old] = Draft(new, made_for=old.source_codes, has_new_breaks=has_new_breaks)
        self._drafts.update(dict.fromkeys(new.sources, self._kept[old]))
        self.changes.update(dict.fromkeys(new.sources, change))

    def _drop(self, pair: SentencePair, successors: Sequence[SourceSentence]) -> None:
        self.dropped.append(pair)
        for sentence in (one for one in successors if self._drafts.get(one, self._pending(one)).is_pending):
            self.changes[sentence] = "new" if pair.is_untranslated else "changed"
            new = self._drafts[sentence].pair
            if pair.is_human and not pair.is_untranslated:
                new.state, new.close_match = State.NEEDS_REVIEW, pair.source_hash
            elif pair.state == State.NEEDS_REVIEW and not new.close_match:
                new.state, new.close_match = pair.state, pair.close_match

    def _pending(self, sentence: SourceSentence) -> Draft:
        """Return a sentence's draft. If it has none yet, it gets one that waits for a translation."""
        if sentence not in self._drafts:
            self._drafts[sentence] = Draft(
                SentencePair((sentence,), State.NEW, Author.MODEL), is_pending=True
            )
        return self._drafts[sentence]

    def _arranged(self, paragraphs: Sequence[SourceParagraph]) -> list[list[Draft]]:
        """Leave what the author did not move where the person has it. The rest follows its neighbour."""
        images = {old: new for new, old in self.origins.items()}
        arranged: list[list[Draft]] = [[] for _ in paragraphs]
        notes: dict[Draft, list[Draft]] = defaultdict(list)
        placed: set[Draft] = set()
        for number, pairs in enumerate(self.held):
            before = None
            for pair in pairs:
                if pair.sources:
                    staying = [one for one in self._in_place_of(pair, number) if one not in placed]
                    before = self._kept.get(pair) or (staying[-1] if staying else None)
                    if staying and number in images:
                        arranged[images[number]] += staying
                        placed.update(staying)
                elif before or number in images:
                    (notes[before] if before else arranged[images[number]]).append(Draft(pair))
                else:
                    self.dropped.append(pair)
        return [
            [
                one
                for draft in self._filled(drafts, paragraph, placed)
                for one in (draft, *notes.get(draft, ()))
            ]
            for drafts, paragraph in zip(arranged, paragraphs, strict=True)
        ]

    def _in_place_of(self, pair: SentencePair, paragraph: int) -> list[Draft]:
        """Return the drafts that take an old pair's place in the translation of an old paragraph."""
        first, kept = pair.sources[0], self._kept.get(pair)
        if first not in self._staying:
            return []
        if first.paragraph != paragraph:
            # A person moved it here. Only its own paragraph could give it new words or markup.
            return [kept] if kept and not kept.is_restyled else []
        home = self._successors[first][0].paragraph
        drafts = (self._drafts[one] for one in self._new_sources(pair) if one.paragraph == home)
        return [kept] if kept else [draft for draft in drafts if draft.is_pending]

    def _filled(self, drafts: list[Draft], paragraph: SourceParagraph, placed: set[Draft]) -> Iterator[Draft]:
        """Yield a paragraph's placed drafts, each with the others that follow it in the source."""
        following: dict[Draft | None, list[Draft]] = defaultdict(list)
        here, before = set(drafts), None
        for draft in dict.fromkeys(self._drafts[sentence] for sentence in paragraph.sentences):
            if draft in here:
                before = draft
            elif draft not in placed:
                following[before].append(draft)
        # A note that opens the paragraph stays first.
        first = next((at for at, draft in enumerate(drafts) if draft.pair.sources), len(drafts))
        yield from (*drafts[:first], *following[None])
        for draft in drafts[first:]:
            yield from (draft, *following[draft])


def _is_surely_updated(edit: SentencePair, new: Sequence[SourceSentence]) -> bool:
    """Tell whether an edit was made for a changed source, without asking the model.

    People correct the model's text whether or not its source changes. They mostly return to their own because
    it has, but a small edit does not make theirs the translation of another sentence altogether.
    """
    return any(one.is_human for one in edit.replaced) and (
        _likeness(edit.sources, new) >= _ALIKE or _likeness(edit.replaced, [edit]) < _ALIKE
    )


def _likeness(*sides: Sequence[SourceSentence | SentencePair]) -> float:
    return similarity(*(union(one.sketch for one in side) for side in sides))


def _content(sentence: SourceSentence) -> tuple[int, str, str, str]:
    return sentence.paragraph, sentence.hash, sentence.codes, sentence.breaks
