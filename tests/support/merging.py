"""Take a file of text through an edit of its translation and a change of its source."""

from tests.support.projects import Folder


def replaced(text, pairs):
    for old, new in pairs:
        assert old in text, (old, text)
        text = text.replace(old, new, 1)
    return text


def updated(path, suffix, source, edits, changes, **options):
    """Return the first translation, the one after the edits and the source's changes, and the report."""
    folder = Folder(path, [(f"en.{suffix}", f"{{lang}}.{suffix}")])
    name = f"de.{suffix}"
    folder.write(f"en.{suffix}", source)
    folder.sync()
    first = folder.files()[name].decode()
    folder.write(name, edited := replaced(first, edits))
    assert not folder.sync().failures
    assert folder.files()[name].decode() == edited
    folder.write(f"en.{suffix}", replaced(source, changes))
    report = folder.sync(**options)
    after = folder.files()
    folder.sync()
    assert folder.files() == after
    return first, after[name].decode(), report
