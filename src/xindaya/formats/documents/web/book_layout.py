"""Show an EPUB book as a tree of blocks for merging: its members, and the elements of those with text."""

from collections.abc import Callable, Mapping
from typing import Self

from xindaya.formats.documents.archive import Archive
from xindaya.formats.documents.merging.layout import CONTENT, Block, Layout, MergedBlock, Merging
from xindaya.formats.documents.merging.outline import Outline, PageWriter, SourceBlock
from xindaya.formats.documents.web.layout import html_blocks


class BookLayout(Layout):
    """The tree of a book. `texts` has the outline of each member with text, and `encoders` its encoder."""

    def __init__(
        self,
        archive: Archive,
        outline: Outline,
        texts: Mapping[str, str],
        encoders: Mapping[str, Callable[[str], bytes]],
    ) -> None:
        self._archive, self._outline, self._texts, self._encoders = archive, outline, texts, encoders
        others = (name for name in sorted(archive.names) if name not in texts and not name.endswith("/"))
        self.root = Block("", children=[html_blocks(outline, text, name) for name, text in texts.items()])
        self.root.children += (
            Block(f"file {name}", {CONTENT: archive.checksum(name)}, place=name) for name in others
        )

    def write(self, root: MergedBlock, fresh: Self, merging: Merging) -> bytes:
        writer = PageWriter(self._outline, fresh._outline, merging)
        # A member that is not among the merged ones has left the source.
        members: dict[str, bytes | None] = {one.place: None for one in self.root.children}
        for block in root.children:
            name = (block.target or block.fresh).place
            if isinstance(block.target or block.fresh, SourceBlock):
                members[name] = (self if block.target else fresh)._encoders.get(name, str.encode)(
                    writer.page(block)
                )
            elif block.changed and block.edited:
                merging.overruled(name)
                del members[name]
            elif block.changed or not block.target:
                members[name] = fresh._archive.unpacked(name)
            else:
                del members[name]
        known = self._archive.names
        changed = {
            name: data for name, data in members.items() if name not in known or data != self._written(name)
        }
        return (
            self._archive.rewritten(changed, mimetype="application/epub+zip")
            if changed
            else self._archive.data
        )

    def _written(self, name: str) -> bytes:
        """Return what a member would be written as if nothing in it changed."""
        if name not in self._texts:
            return self._archive.unpacked(name)
        return self._encoders.get(name, str.encode)(self._outline.filled(self._texts[name], {}))
