"""The ZIP container of Office files and EPUB books, read within limits and written back in its order."""

import io
import zipfile
from collections.abc import Mapping

from xindaya.core.errors import InputError
from xindaya.formats.documents.base import DocumentInput
from xindaya.formats.plain import as_input_error
from xindaya.formats.xml import Element, parse_xml

MAX_MEMBERS = 50_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PARSED_BYTES = 200_000_000
"""The limit for all members that hold text, together. Parsed XML takes some ten times its size."""

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_IS_ENCRYPTED = 0x1


class Archive:
    """A ZIP file, checked as it is opened for encryption, damage and size.

    An archive `within` another counts towards the limits of the outermost.
    """

    def __init__(self, request: DocumentInput, within: "Archive | None" = None) -> None:
        self._name, self._outermost, self.data = request.name, within or self, request.data
        self._parsed = self._unpacked_size = 0
        if request.data.startswith(_COMPOUND_FILE):
            raise InputError(
                f"{self._name} is encrypted, or in an old Office format under a new name. "
                "Open it, and save it again with no password."
            )
        with as_input_error(self._damaged):
            self._zip = zipfile.ZipFile(io.BytesIO(request.data))
        members = self._zip.infolist()
        if any(member.flag_bits & _IS_ENCRYPTED for member in members):
            raise InputError(f"{self._name} is encrypted. Save it again with no password.")
        self._outermost._unpacked_size += sum(member.file_size for member in members)
        if len(members) > MAX_MEMBERS or self._outermost._unpacked_size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self._name} unpacks to more than {MAX_MEMBERS:,} files or "
                f"{MAX_UNPACKED_BYTES // 10**6:,} MB. Split it into smaller documents."
            )
        # zipfile stops at a member's stated size only for these two, which are all that the formats allow.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise InputError(f"{self._name} is packed in a way that its format forbids. Save it again.")
        with as_input_error(self._damaged):
            if damaged := self._zip.testzip():
                raise ValueError(f"{damaged} fails its checksum")
        self.names = dict.fromkeys(self._zip.namelist())
        """The names of the members, in order."""

    def read(self, member: str) -> bytes:
        """Return the bytes of a member that is to be parsed, and count them towards `MAX_PARSED_BYTES`."""
        if member not in self.names:
            raise InputError(
                f"{self._name} has no {member}, so it is damaged or of another format. "
                "Check its suffix, or save it again."
            )
        self._outermost._parsed += self._zip.getinfo(member).file_size
        if self._outermost._parsed > MAX_PARSED_BYTES:
            raise InputError(
                f"{self._name} unpacks to more than {MAX_PARSED_BYTES // 10**6} MB of text. "
                "Split it into smaller documents."
            )
        return self.unpacked(member)

    def xml(self, member: str) -> Element:
        """Parse a member as XML, and return its root."""
        return parse_xml(self.read(member), f"{self._name} ({member})")

    def rewritten(self, changed: Mapping[str, bytes | None], mimetype: str | None = None) -> bytes:
        """Return a copy in which the `changed` members are replaced or added, or if None are left out.

        A `mimetype` is written first and uncompressed, as EPUB requires.
        """
        result = io.BytesIO()
        with zipfile.ZipFile(result, "w") as copy:
            if mimetype:
                copy.writestr(zipfile.ZipInfo("mimetype"), mimetype)
            for name in {**self.names, **changed}:
                data = changed[name] if name in changed else self.unpacked(name)
                if data is None or (mimetype and name == "mimetype"):
                    continue
                new = zipfile.ZipInfo(name)
                new.compress_type = zipfile.ZIP_DEFLATED
                if name in self.names:
                    old = self._zip.getinfo(name)
                    new.date_time = max(old.date_time, new.date_time)
                    new.compress_type, new.external_attr = old.compress_type, old.external_attr
                copy.writestr(new, data)
        return result.getvalue()

    def checksum(self, member: str) -> str:
        """Return the size and the CRC of a member, which tell two pictures apart without unpacking them."""
        info = self._zip.getinfo(member)
        return f"{info.file_size}-{info.CRC}"

    def unpacked(self, member: str) -> bytes:
        """Return the bytes of a member that is only copied."""
        with as_input_error(self._damaged), self._zip.open(member) as stream:
            # With a size, no more is inflated than the archive states.
            return stream.read(self._zip.getinfo(member).file_size + 1)

    def _damaged(self, error: Exception) -> str:
        return f"{self._name} is damaged ({str(error) or 'it is cut short'}). Copy or save it again."
