"""Folders of small files."""


def write_files(folder, files):
    """Write a mapping of paths to texts, or names that are parted by spaces, each with some text."""
    for name, text in (dict.fromkeys(files.split(), "") if isinstance(files, str) else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((text or _USUAL.get(name.rpartition(".")[2], "Tea.\n")).encode())
    return folder


_USUAL = {
    "xml": '<resources><string name="a">Tea</string></resources>',
    "ts": '<!DOCTYPE TS>\n<TS version="2.1"></TS>',
    "png": "\x89PNG\0\0\0\x01\x02\x03",
}
