"""Builders of Apple's and Java's catalogues, and slow, obvious readers of the two flat formats."""

import json
import plistlib
import re

FORMAT = "NSStringLocalizedFormatKey"


def variable(type="lld", **forms):
    return {
        "NSStringFormatSpecTypeKey": "NSStringPluralRuleType",
        "NSStringFormatValueTypeKey": type,
        **forms,
    }


def stringsdict(**entries):
    return plistlib.dumps(entries, sort_keys=False)


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def plural(state="translated", **forms):
    return {"variations": {"plural": {name: unit(text, state) for name, text in sorted(forms.items())}}}


def localized(**localizations):
    return {"localizations": {name.replace("_", "-"): one for name, one in sorted(localizations.items())}}


def xcstrings(strings):
    """A string catalogue, laid out as Xcode does."""
    root = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    text = json.dumps(root, ensure_ascii=False, indent=2, separators=(",", " : "))
    return re.sub(r"(?m)^( *)(.*)\{\}", r"\1\2{\n\n\1}", text).encode()


def _characters(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def load_strings(data):
    """Read a .strings file token by token."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    tokens = re.findall(r'(?s)"(?:[^"\\]|\\.)*"|/\*.*?\*/|//[^\r\n]*|[\w.]+|\S', text)
    pairs, statement = {}, []
    for token in (token for token in tokens if not token.startswith(("/*", "//"))):
        if token != ";":
            statement.append(token)
            continue
        assert len(statement) == 1 or (len(statement), statement[1]) == (3, "=")
        pairs[_unquoted(statement[0])], statement = _unquoted(statement[-1]), []
    assert not statement
    return pairs


def _unquoted(token):
    def character(escape):
        controls = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else controls.get(escape[1], escape[1])

    return _characters(re.sub(r"(?s)\\(U.{4}|.)", character, token[1:-1])) if token[0] == '"' else token


def load_properties(data, encoding="latin-1"):
    """Read a properties file line by line, as the Javadoc of `Properties.load` describes it."""
    pairs, line = {}, ""
    for natural in [*re.split(r"\r\n|\r|\n", data.decode(encoding)), ""]:
        natural = natural.lstrip(" \t\f")
        if not line and natural[:1] in ("", "#", "!"):
            continue
        line += natural
        if (len(natural) - len(natural.rstrip("\\"))) % 2:
            line = line[:-1]
            continue
        key, value = re.fullmatch(r"(?s)((?:\\.|[^=: \t\f])*)[ \t\f]*[=:]?[ \t\f]*(.*)", line).groups()
        pairs[_converted(key)], line = _converted(value), ""
    return pairs


def _converted(text):
    def character(escape):
        controls = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else controls.get(escape[1], escape[1])

    return _characters(re.sub(r"(?s)\\(u.{4}|.)", character, text))


def _shape(value):
    return {key: _shape(one) for key, one in value.items()} if isinstance(value, dict) else type(value)


def _lines(template):
    return lambda texts: "".join(template.format(*one) for one in texts.items()).encode()


CONTRACT_ROWS = {
    "strings": (lambda data: list(load_strings(data)), _lines('"s{}" = "{}";\n'), "message"),
    "properties": (lambda data: list(load_properties(data)), _lines("s{}={}\n"), "message"),
    "stringsdict": (
        lambda data: _shape(plistlib.loads(data)),
        lambda texts: stringsdict(**{f"s{key}": {FORMAT: text} for key, text in texts.items()}),
        "message",
    ),
    "xcstrings": (
        lambda data: _shape(json.loads(data)),
        lambda texts: xcstrings({f"s{key}": localized(en=unit(text)) for key, text in texts.items()}),
        "message",
    ),
}
"""These formats' rows in the filters' contract: what must not change, a builder, and the kind of unit."""
