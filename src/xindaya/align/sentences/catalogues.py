"""Pair the messages of two catalogues by their keys, in whatever order they stand."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from xindaya.align.sentences.alignment import Bead
from xindaya.align.sentences.documents import Name, SplitText

Forms = dict[str | None, dict[int, list[int]]]
"""The sentences of one message, by plural form and then by part."""
Messages = dict[Name, Forms]

_HAVE_LISTS = {"json", "android", "yaml"}


def beads_by_key(
    one: SplitText, other: SplitText, by_content: Callable[[SplitText, SplitText], list[Bead]]
) -> list[Bead] | None:
    """Return a bead for every sentence, in the source's order, or None if the two have no key in common.

    An index is no key if the two lists differ in length, so such lists are aligned `by_content`.
    """
    sources, targets = _without_roots(_messages(one), _messages(other))
    beads: list[Bead] = []
    has_lists = {one.format, other.format} <= _HAVE_LISTS
    for source_names, target_names in _uneven_lists(sources, targets) if has_lists else ():
        rows, columns = _take(sources, source_names), _take(targets, target_names)
        for bead in by_content(one.selected(rows), other.selected(columns)):
            source_indices = tuple(rows[at] for at in bead.source_indices)
            target_indices = tuple(columns[at] for at in bead.target_indices)
            beads.append(replace(bead, source_indices=source_indices, target_indices=target_indices))
    # One tool nests what another joins with dots.
    by_path = {_path(name): forms for name, forms in targets.items()}
    shared = [(forms, by_path.pop(_path(name))) for name, forms in sources.items() if _path(name) in by_path]
    if not shared and not beads:
        return None
    beads += (
        Bead(tuple(source), tuple(target), one.joined(source), other.joined(target), 1.0)
        for source_forms, target_forms in shared
        for source, target in _paired_sentences(source_forms, target_forms)
    )
    return with_omissions(beads, one, other)


def with_omissions(beads: Sequence[Bead], one: SplitText, other: SplitText) -> list[Bead]:
    """Add an omission for each sentence that is in no bead, and sort. The target's come last."""
    sources = {at for bead in beads for at in bead.source_indices}
    targets = {at for bead in beads for at in bead.target_indices}
    complete = [
        *beads,
        *(Bead((at,), (), text, "", 1.0) for at, text in enumerate(one.sentences) if at not in sources),
        *(Bead((), (at,), "", text, 1.0) for at, text in enumerate(other.sentences) if at not in targets),
    ]
    return sorted(
        complete, key=lambda bead: (not bead.source_indices, bead.source_indices, bead.target_indices)
    )


def _messages(text: SplitText) -> Messages:
    """Group a text's sentences by key. Of two messages with one key the later counts, as it does in JSON."""
    messages: Messages = {}
    numbers: dict[tuple[Name, str | None], int] = {}
    for at, key in enumerate(text.keys):
        forms = messages.setdefault(key.name, {})
        if numbers.get((key.name, key.form)) != key.message:
            numbers[key.name, key.form], forms[key.form] = key.message, {}
        forms[key.form].setdefault(key.part, []).append(at)
    messages.pop((), None)
    return messages


def _without_roots(sources: Messages, targets: Messages) -> tuple[Messages, Messages]:
    """Drop the name under which all of each file's messages stand: its language, or in XLIFF its own file."""

    def without_root(messages: Messages) -> Messages:
        has_root = len({name[0] for name in messages}) == 1 and all(len(name) > 1 for name in messages)
        return {name[1:]: forms for name, forms in messages.items()} if has_root else messages

    shorter = without_root(sources), without_root(targets)
    for one, other in ((sources, targets), (shorter[0], targets), (sources, shorter[1]), shorter):
        if not set(map(_path, one)).isdisjoint(map(_path, other)):
            return one, other
    return sources, targets


def _path(name: Name) -> str:
    return ".".join(filter(None, name))


def _uneven_lists(sources: Messages, targets: Messages) -> Iterator[tuple[list[Name], list[Name]]]:
    """Yield the names within each list that has more items in one catalogue than in the other."""
    lists = _lists(sources), _lists(targets)
    for parent in sorted(lists[0].keys() & lists[1].keys(), key=lambda parent: (len(parent), parent)):
        one, other = (own[parent] for own in lists)
        last_indexes = {names[-1][len(parent)] for names in (one, other)}
        # A list within another may have been taken with that.
        if len(last_indexes) > 1 and one[0] in sources and other[0] in targets:
            yield one, other


def _lists(messages: Messages) -> dict[Name, list[Name]]:
    """Return the names within each list. Numbers that do not count up from 0, as error codes, are keys."""
    within: defaultdict[Name, list[Name]] = defaultdict(list)
    for name in messages:
        for at, piece in enumerate(name):
            if piece.isdecimal():
                within[name[:at]].append(name)

    def is_list(parent: Name) -> bool:
        indexes = dict.fromkeys(name[len(parent)] for name in within[parent])
        return list(indexes) == list(map(str, range(len(indexes))))

    return {parent: within[parent] for parent in within if is_list(parent)}


def _take(messages: Messages, names: Iterable[Name]) -> list[int]:
    """Remove some messages, and return the indices of their sentences in order."""
    taken = (messages.pop(name) for name in names if name in messages)
    return sorted(at for forms in taken for parts in forms.values() for part in parts.values() for at in part)


def _paired_sentences(source: Forms, target: Forms) -> Iterator[tuple[list[int], list[int]]]:
    for one, other in _paired_forms(source, target):
        for own, translated in _paired_parts(list(source[one].values()), list(target[other].values())):
            if len(own) == len(translated):
                yield from (([left], [right]) for left, right in zip(own, translated, strict=True))
            else:
                yield own, translated


def _paired_forms(source: Forms, target: Forms) -> list[tuple[str | None, str | None]]:
    """Pair forms of one category. A message with no plural forms translates the other's general plural."""
    if source.keys() == {None} and "other" in target and None not in target:
        return [(None, "other")]
    if target.keys() == {None} and "other" in source and None not in source:
        return [("other", None)]
    return [(form, form) for form in source if form in target]


def _paired_parts(source: list[list[int]], target: list[list[int]]) -> list[tuple[list[int], list[int]]]:
    """Pair the parts of `one|many`. However many there are, the first is singular and the last general."""
    if len(source) == len(target):
        return list(zip(source, target, strict=True))
    ends = (0, -1) if min(len(source), len(target)) > 1 else (-1,)
    return [(source[end], target[end]) for end in ends]
