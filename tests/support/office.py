"""Small Office files, written by hand in the ways that Word, PowerPoint and Excel write them."""

import io
import zipfile

from lxml import etree

ROOT = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{ROOT}/wordprocessingml/2006/main",
    "p": f"{ROOT}/presentationml/2006/main",
    "x": f"{ROOT}/spreadsheetml/2006/main",
    "a": f"{ROOT}/drawingml/2006/main",
    "c": f"{ROOT}/drawingml/2006/chart",
    "wp": f"{ROOT}/drawingml/2006/wordprocessingDrawing",
    "m": f"{ROOT}/officeDocument/2006/math",
    "r": f"{ROOT}/officeDocument/2006/relationships",
    "mc": f"{ROOT}/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "dc": "http://purl.org/dc/elements/1.1/",
}


def package(parts, strict=False):
    """Each part is (name, the part that refers to it, the kind of reference, XML). Its id is its name."""
    declared = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    members, references = {}, {}
    for name, source, kind, xml in parts:
        members[name] = xml.replace(">", f"{declared}>", 1)
        references.setdefault(f"_rels/{source}.rels", []).append(
            f'<Relationship Id="{name}" Type="{NAMESPACES["r"]}/{kind}" Target="{name}"/>'
        )
    members |= {name: f"<Relationships>{''.join(all)}</Relationships>" for name, all in references.items()}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in members.items():
            if strict:
                xml = xml.replace(ROOT, "http://purl.oclc.org/ooxml").replace("/2006/", "/")
            archive.writestr(name, xml)
    return data.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def select(data, path, name="main.xml"):
    return etree.fromstring(members(data)[name]).xpath(path, namespaces=NAMESPACES)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content):
    return f"<w:p>{''.join(one if one.startswith('<') else run(one) for one in content)}</w:p>"


def field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field_head(code):
    return f"{field_mark('begin')}<w:r><w:instrText> {code} </w:instrText></w:r>{field_mark('separate')}"


def field(code, result):
    return field_head(code) + run(result) + field_mark("end")


def docx(body, strict=False, **parts):
    """The other parts are given by kind, and lie beside the main one."""
    roots = {"header": "hdr", "footer": "ftr", "fontTable": "fonts"}
    others = [
        (f"{kind}.xml", "main.xml", kind, f"<w:{roots.get(kind, kind)}>{xml}</w:{roots.get(kind, kind)}>")
        for kind, xml in parts.items()
    ]
    main = ("main.xml", "", "officeDocument", f"<w:document><w:body>{body}</w:body></w:document>")
    return package([main, *others], strict)


def shape(text, placeholder=""):
    content = text if text.startswith("<") else f"<a:r><a:t>{text}</a:t></a:r>"
    return (
        f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"<p:txBody><a:p>{content}</a:p></p:txBody></p:sp>"
    )


def slide(*shapes):
    return f"<p:sld><p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld></p:sld>"


def pptx(strict=False):
    sentence = (
        '<a:r><a:rPr lang="en-US" sz="900"/><a:t>We se</a:t></a:r>'
        '<a:r><a:rPr lang="en-GB" sz="900" err="1"/><a:t>ll </a:t></a:r>'
        '<a:r><a:rPr sz="900"><a:hlinkClick r:id="x"/></a:rPr><a:t>comfortable chairs</a:t></a:r>'
        '<a:r><a:rPr sz="900"/><a:t> on </a:t></a:r>'
        '<a:fld type="slidenum"><a:t>2</a:t></a:fld><a:endParaRPr/>'
    )
    order = '<p:sldIdLst><p:sldId id="1" r:id="s2.xml"/><p:sldId id="2" r:id="s1.xml"/></p:sldIdLst>'
    series = "<c:strRef><c:strCache><c:pt><c:v>Price</c:v></c:pt></c:strCache></c:strRef>"
    picture = '<p:pic><p:cNvPr name="Picture 1" descr="A cat"/></p:pic>'
    core = "<core><dc:title>Spring</dc:title><dc:language>en-US</dc:language></core>"
    parts = [
        ("main.xml", "", "officeDocument", f"<p:presentation>{order}</p:presentation>"),
        ("s1.xml", "main.xml", "slide", slide(shape(sentence))),
        ("s2.xml", "main.xml", "slide", slide(shape("First"), picture)),
        ("notes.xml", "s1.xml", "notesSlide", slide(shape("Speak up"))),
        ("notes.xml", "s2.xml", "notesSlide", slide(shape("Speak up"))),
        ("chart.xml", "s2.xml", "chart", f"<c:chartSpace>{series}</c:chartSpace>"),
        ("data.xml", "s2.xml", "diagramData", slide(shape("Plan"))),
        ("drawn.xml", "s2.xml", "diagramDrawing", slide(shape("Plan"))),
        ("master.xml", "main.xml", "slideMaster", slide(shape("Click here", "<p:ph/>"), shape("Secret"))),
        ("core.xml", "", "core-properties", core),
    ]
    return package(parts, strict)
