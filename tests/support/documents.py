"""Engines and calls that the tests of every format of document share."""

import io
import random
import re

from tests.support.scripted import translator
from xindaya import Link, Span, Translation
from xindaya.formats.documents.registry import open_document

NASTY = [
    "<b>",
    "</p>",
    "&amp;",
    "&",
    "]]>",
    "=1+1",
    "**",
    "`",
    "[x](y)",
    "# ",
    "|",
    '"',
    "'",
    "\\",
    "%s",
    "%",
]
NASTY += ["{x}", "{", "-->", "\t", "\n\n", "\x07", "@", "_x000D_", "\u2028"]


def identity(text, options):
    return text


def shouting(text, options):
    """Unlike `identity`, it makes a format build each fragment anew."""
    return text.upper()


def backwards(text, options):
    """The words in capitals and in reverse order, with true links."""
    words, links, at = list(re.finditer(r"\w+|[^\w\s]", text))[::-1], [], 0
    for word in words:
        links.append(Link(Span(*word.span()), Span(at, at + len(word[0].upper()))))
        at = links[-1].target.end + 1
    return Translation(" ".join(word[0].upper() for word in words), links=tuple(links))


def hostile(seed):
    """It shuffles, drops and doubles words, writes markup of every format, and gives random links."""

    def script(text, options):
        chance = random.Random(f"{seed} {text}")
        words = [word for word in text.upper().split() for _ in range(chance.choice([0, 1, 1, 1, 2]))]
        words += chance.sample(NASTY, chance.randrange(4))
        chance.shuffle(words)
        output = " ".join(words)

        def span(length):
            start = chance.randrange(length + 1)
            return Span(start, min(length, start + chance.randrange(12)))

        links = (
            Link(span(len(text)), span(len(output))) for _ in range(chance.randrange(2 * len(words) + 1))
        )
        return Translation(output, links=tuple(links))

    return script


def _stream(data):
    return io.BytesIO(data.encode() if isinstance(data, str) else data)


def opened(data, format, target=None, bilingual=False):
    return open_document(_stream(data), format, None, target, bilingual)


def texts(data, format):
    """What a reader of the document sees."""
    return [fragment.segment.text for fragment in opened(data, format).fragments]


def translated(data, format, script=shouting, source="en", target="de", bilingual=False):
    """The bytes of the translated document."""
    output = io.BytesIO()
    translator(script, source, target)[0].translate_file(
        _stream(data), output, format=format, bilingual=bilingual
    )
    return output.getvalue()
