"""Give each reference to Trados's locked content a unit of its own, as Trados requires.

Trados keeps a locked phrase in a <trans-unit> whose id begins with `lockTU_`, and puts an <x> in its place.
The <x> of the source, of the <seg-source> and of the target each name a different copy.
"""

import uuid
from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from itertools import count

from xindaya.formats.xml import Element, find

PREFIX = "lockTU_"


def locked_units(root: Element) -> dict[str, Element]:
    """Return the units that hold locked content, by id."""
    return {
        name: unit for unit in root.iter("{*}trans-unit") if (name := unit.get("id", "")).startswith(PREFIX)
    }


def references(element: Element | None) -> list[Element]:
    """List the references to locked content within an element."""
    return [] if element is None else [x for x in element.iter("{*}x") if x.get("xid", "").startswith(PREFIX)]


def copy_locked_content(root: Element, segments: Iterable[Element], source: Element | None = None) -> None:
    """Add the units that some changed segments refer to. `source` may have any that are missing."""
    if not (segments := [segment for segment in dict.fromkeys(segments) if references(segment)]):
        return
    own, codes = locked_units(root), references(root)
    known = {**locked_units(root if source is None else source), **own}
    uses, taken = Counter(x.get("xid") for x in codes), {x.get("id") for x in codes}
    free_ids = (name for number in count(len(taken)) if (name := f"locked{number}") not in taken)
    for segment in segments:
        in_target, originals = references(find(segment, "target")), references(find(segment, "source"))
        # A stored translation may name a copy that has gone.
        for x, original in zip(in_target, originals, strict=False):
            if x.get("xid") not in known:
                x.set("xid", original.get("xid", ""))
                uses[x.get("xid")] += 1
        written = set(in_target)
        for x in references(segment):
            name = x.get("xid", "")
            is_shared = x in written and uses[name] > 1
            if name not in known or (name in own and not is_shared):
                continue
            copy = deepcopy(known[name])
            if is_shared:
                uses[name] -= 1
                x.set("id", next(free_ids))
                x.set("xid", PREFIX + str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {x.get('id')}")))
                copy.set("id", x.get("xid", ""))
            copy.tail, own[copy.get("id", "")] = None, copy
            segment.addprevious(copy)
