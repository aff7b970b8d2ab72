"""Lexical transfer, which chooses each word's sense, and structural transfer, which applies the templates."""

from collections.abc import Sequence
from functools import lru_cache

from xindaya.core.types import Span
from xindaya.engines.rules.languages.base import Language
from xindaya.engines.rules.notation.grammar import Template, TemplateItem
from xindaya.engines.rules.notation.lexicon import Sense
from xindaya.engines.rules.notation.morphology import Morphology
from xindaya.engines.rules.notation.tags import TagSet, passes
from xindaya.engines.rules.stages.trees import Branch, Node, Word

_OFFSETS = (1, -1, 2, -2, 3, -3, 4, -4)
_SENSES_REMEMBERED = 100_000


def choose_senses(words: Sequence[Node]) -> None:
    """Give each word the sense that the nearest word calls for, or else the first that needs none."""
    for at, word in enumerate(words):
        senses = word.readings[0].senses
        word.sense = senses[0] if len(senses) == 1 else _chosen(senses, words, at)


def _chosen(senses: Sequence[Sense], words: Sequence[Node], at: int) -> Sense:
    if special := [sense for sense in senses if sense.near]:
        for offset in _OFFSETS:
            if 0 <= at + offset < len(words):
                neighbour = words[at + offset].readings[0].lemma
                for sense in special:
                    if neighbour in sense.near:
                        return sense
    return next(sense for sense in senses if not sense.near)


class TargetWords:
    """A maker of target words, which gives them the tags of their classes."""

    def __init__(self, language: Language, morphology: Morphology, tags: TagSet) -> None:
        self._language, self._morphology, self._tags = language, morphology, tags
        self._categories, self._word, self._kept = tags.role("categories"), tags.of("word"), tags.of("kept")
        self._own_tags = lru_cache(_SENSES_REMEMBERED)(self._find_tags)

    def tags_of(self, text: str, tags: int) -> int:
        """Return the tags that the target language gives the head of a sense."""
        _, head, own = self._own_tags(text, tags & (self._categories | self._kept))
        return own[head]

    def of(self, text: str, tags: int, sources: tuple[Span, ...]) -> tuple[list[Word], Word]:
        """Return the words of a sense, and its head, which alone gets `tags`."""
        texts, head, own = self._own_tags(text, tags & (self._categories | self._kept))
        words = [Word(text, tags, sources) for text, tags in zip(texts, own, strict=True)]
        words[head].tags |= tags
        return words, words[head]

    def _find_tags(self, text: str, tags: int) -> tuple[list[str], int, list[int]]:
        if tags & self._kept:
            return [text], 0, [self._word]
        texts = text.split() or [text]
        head = self._language.head_of(texts, tags) if len(texts) > 1 else 0
        own = [
            self._word | self._tags.of_word(word) | self._morphology.classes(word, tags * (place == head))
            for place, word in enumerate(texts)
        ]
        return texts, head, own


class Transfer:
    """Structural transfer, which writes each phrase by its template, and hands features down to the words."""

    def __init__(self, words: TargetWords, tags: TagSet) -> None:
        self._words, self._governing = words, tags.of("governing")
        self._categories, self._features = tags.role("categories"), tags.role("features") & ~tags.of("word")
        self._spreading, self._agreeing = tags.role("spreading"), tags.role("agreeing")
        # These describe one word, and must not reach a word that a template puts in its place.
        self._private = tags.of("kept.unknown")

    def branch(self, node: Node, added: int = 0, dropped: int = 0, sense: str = "") -> Branch:
        """Return a node's tree in the target.

        The phrases above it decide `added`, `dropped` and any `sense`.
        """
        if node.rule is None:
            return self._leaf(node, added, dropped, sense)
        templates, head = node.rule.templates, node.rule.head
        template = templates[0]
        if len(templates) > 1:
            word = node.head_word
            tags = (node.tags | added | self._words.tags_of(word.sense.text, word.tags)) & ~dropped
            template = next(one for one in templates if passes(one.guard, tags))
        added = (node.tags & self._features & ~self._private | added) & ~dropped
        branch = Branch(node, [], [])
        made: dict[int, Branch] = {}
        # What agrees with an element must wait for it.
        for is_agreeing in (False, True):
            for item in template.items:
                if item.kind == "element" and (item.agrees_with >= 0) == is_agreeing:
                    if (child := node.children[item.element]) is None:
                        continue
                    is_head = item.is_head or item.element == head
                    more, fewer = self._handed(item, is_head, added, dropped, made)
                    wanted = item.text or (sense if item.element == head else "")
                    made[item.element] = self.branch(child, more, fewer, wanted)
        self._assemble(branch, template, made, added, dropped)
        return branch

    def _handed(
        self, item: TemplateItem, is_head: bool, added: int, dropped: int, made: dict[int, Branch]
    ) -> tuple[int, int]:
        """Return the features that an item of a template gains from its phrase, and those that it loses."""
        if not is_head:
            added, dropped = added & self._spreading, dropped & self._spreading
        if (partner := made.get(item.agrees_with)) and partner.head:
            added = added & ~self._agreeing | partner.head.tags & self._agreeing
        present, absent = item.change
        return added & ~absent | present, dropped & ~present | absent

    def _assemble(
        self, branch: Branch, template: Template, made: dict[int, Branch], added: int, dropped: int
    ) -> None:
        node, words = branch.node, branch.words
        assert node.rule
        lost: tuple[Span, ...] = ()
        if template.removed:
            branch.removed = tuple(filter(None, map(node.children.__getitem__, template.removed)))
            lost = tuple(word.span for child in branch.removed for word in child.words())
        gathering, has_inserted = None, False
        for item in template.items:
            part = made.get(item.element)
            if item.kind == "element" and part:
                branch.parts.append(part)
                words += part.words
                branch.head = branch.head or (part.head if item.is_head else None)
            elif item.kind == "word":
                tags, _ = self._handed(item, item.is_head, added, dropped, made)
                new, head = self._words.of(item.text, tags, lost or (node.head_word.span,))
                self._adopt(branch, new, tags)
                branch.head, has_inserted = branch.head or (head if item.is_head else None), True
            elif item.kind == "copy" and part and (head_word := part.head):
                tags = head_word.tags & ~item.change.absent | item.change.present
                # In another category, such as its measure word, even a term takes a form.
                tags &= ~self._private if item.change.present & self._categories else -1
                self._adopt(branch, [Word(head_word.text, tags, head_word.sources)], 0)
            elif item.kind == "gather":
                gathering = len(branch.parts), len(words), item.change.present
        if gathering:
            among_parts, place, tag = gathering
            branch.gathered = among_parts, _gather(words, place, tag)
        if branch.head is None:
            head_part = made.get(node.rule.head)
            branch.head = head_part.head if head_part else words[-1] if words else None
        if lost and branch.head and not has_inserted:
            branch.head.sources += lost

    def _adopt(self, branch: Branch, words: list[Word], tags: int) -> None:
        for word in words:
            word.tags |= tags & self._spreading
        branch.parts += words
        branch.words += words

    def _leaf(self, node: Node, added: int, dropped: int, wanted: str) -> Branch:
        if wanted and not node.tags & self._private:
            node.sense = Sense(wanted)
        tags = node.tags & (self._features if added & self._categories else self._features | self._categories)
        tags = (tags | added) & ~dropped
        words, head = self._words.of(node.sense.text, tags, (node.span,))
        if node.sense.governed and tags & self._governing:
            words += self._words.of(node.sense.governed, 0, (node.span,))[0]
        branch = Branch(node, [], [], head)
        self._adopt(branch, words, tags)
        return branch


def _gather(words: list[Word], place: int, tag: int) -> list[Word]:
    """Move the words that have a tag to a place, take the tag off them, and return them."""
    moved = [word for word in words if word.tags & tag]
    before, after = ([one for one in part if not one.tags & tag] for part in (words[:place], words[place:]))
    for word in moved:
        word.tags &= ~tag
    words[:] = before + moved + after
    return moved
