"""Write and read one simple document in several formats, without the filters.

A document is a list of paragraphs, each a string with `**bold**` and `[links](address)`.
"""

import io
import re
import zipfile

from lxml import etree

_CODE = re.compile(r"\*\*(.+?)\*\*|\[(.+?)\]\((.+?)\)")
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def plain(text):
    return _CODE.sub(lambda code: code[1] or code[2], text)


class Text:
    suffix, has_markup = "txt", False

    def dumps(self, paragraphs):
        return "\n".join(f"{text}\n" for text in paragraphs).encode()

    def loads(self, data):
        return list(filter(None, data.decode().split("\n")))


class Markdown(Text):
    suffix, has_markup = "md", True


class Html:
    suffix, has_markup = "html", True

    def dumps(self, paragraphs):
        def tagged(code):
            return f"<b>{code[1]}</b>" if code[1] else f'<a href="{code[3]}">{code[2]}</a>'

        body = "".join(f"<p>{_CODE.sub(tagged, text)}</p>\n" for text in paragraphs)
        return f"<div>\n{body}</div>\n".encode()

    def loads(self, data):
        text = re.sub(r'<a href="(.*?)">(.*?)</a>', r"[\2](\1)", re.sub("</?b>", "**", data.decode()))
        return re.findall("<p[^>]*>(.+?)</p>", text)


class Word:
    suffix, has_markup = "docx", True

    def dumps(self, paragraphs):
        addresses = {}

        def run(text, properties=""):
            return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>' * bool(
                text
            )

        def runs(text):
            pieces = _CODE.split(text)
            for before, bold, title, address in zip(*[iter(pieces)] * 4, strict=False):
                yield run(before) + run(bold, "<w:b/>")
                if address:
                    number = addresses.setdefault(address, len(addresses))
                    yield f'<w:hyperlink r:id="rId{number}">{run(title)}</w:hyperlink>'
            yield run(pieces[-1])

        def related(*items):
            tags = "".join(
                f'<Relationship Id="rId{number}" Type="{_OFFICE}/{kind}" Target="{target}"{mode}/>'
                for number, (kind, target, mode) in enumerate(items)
            )
            return f'<Relationships xmlns="{_PACKAGE}/relationships">{tags}</Relationships>'

        body = "".join(f"<w:p>{''.join(runs(text))}</w:p>" for text in paragraphs)
        parts = {
            "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Override PartName="/word/document.xml" ContentType='
            '"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": related(("officeDocument", "word/document.xml", "")),
            "word/document.xml": f'<w:document xmlns:w="{_WORD}" xmlns:r="{_OFFICE}"><w:body>{body}</w:body>'
            "</w:document>",
            "word/_rels/document.xml.rels": related(
                *(("hyperlink", address, ' TargetMode="External"') for address in addresses)
            ),
        }
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for name, xml in parts.items():
                archive.writestr(zipfile.ZipInfo(name), xml)
        return data.getvalue()

    def loads(self, data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            body = etree.fromstring(archive.read("word/document.xml"))
            related = etree.fromstring(archive.read("word/_rels/document.xml.rels"))
        addresses = {one.get("Id"): one.get("Target") for one in related}

        def marked(element):
            text = "".join(one.text or "" for one in element.iter("{*}t"))
            if address := addresses.get(element.get(f"{{{_OFFICE}}}id")):
                return f"[{text}]({address})"
            bold = element.find("{*}rPr/{*}b")
            is_bold = text and bold is not None and bold.get(f"{{{_WORD}}}val") not in ("0", "false")
            return f"**{text}**" if is_bold else text

        found = ("".join(map(marked, paragraph)).replace("****", "") for paragraph in body.iter("{*}p"))
        return list(filter(None, found))
