"""Edit the members of a ZIP file."""

import io
import zipfile

from tests.support.office import members


def rezipped(data, changes):
    """Each change is a member's new bytes, or pairs of an old and a new text in it."""
    found = members(data)
    for name, change in changes.items():
        for old, new in () if isinstance(change, bytes) else change:
            assert old.encode() in found[name], (old, found[name])
            found[name] = found[name].replace(old.encode(), new.encode(), 1)
        found[name] = change if isinstance(change, bytes) else found[name]
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, content in found.items():
            archive.writestr(name, content)
    return result.getvalue()
