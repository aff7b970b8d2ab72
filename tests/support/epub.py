"""A small EPUB book."""

import io
import zipfile


def book(**others):
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>\n<body>{}</body></html>'.format
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "mimetype": "application/epub+zip",
        "OPS/book.opf": """<package version="3.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
            <metadata><dc:title>Tea</dc:title><dc:creator>Anon</dc:creator><dc:language>en</dc:language>
            </metadata><manifest>
            <item id="nav" href="nav.xhtml" media-type="application/xhtml+xml"/>
            <item id="b" href="../b%20b.xhtml" media-type="application/xhtml+xml"/>
            <item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
            <item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
            </manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>""",
        "OPS/toc.ncx": "<ncx><navLabel><text>Leaves &amp; pots</text></navLabel></ncx>",
        "OPS/nav.xhtml": page('<nav><ol><li><a href="a.xhtml">Leaves</a></li></ol></nav>'),
        "OPS/a.xhtml": page("<p>First</p>"),
        "b b.xhtml": page("<p>Second</p>"),
    }
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (members | others).items():
            archive.writestr(name, text)
    return result.getvalue()
