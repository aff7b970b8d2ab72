"""The one table of what is not language: placeholders, markup, addresses, codes, patterns and labels.

`protected.py` searches with it. Repeats are bounded, or anchored at the start of a word, or give up at the
next opening sign, so that every search stays linear.
"""

from enum import IntEnum
from typing import NamedTuple

from xindaya.text.words import CJK, WIDE_PUNCTUATION


class Level(IntEnum):
    """How much of a text is taken for syntax. Each level includes those before it."""

    CORPUS = 0
    """What tokenisers and training treat as one item. Saved models depend on it, so it must not change."""
    PROSE = 1
    """The mild level: what is hardly ever a word, in any text."""
    MESSAGE = 2
    """The strict level: in a program's catalogue, a changed placeholder costs more than a word left as is."""


class Kind(NamedTuple):
    """One kind of syntax within a text."""

    level: Level
    signs: str
    """Characters of which each match holds one, so that other texts are skipped. Empty to search all."""
    pattern: str
    """A pattern for the `regex` module. A group named `text` is language, and the rest is syntax."""


def _between(start: str, end: str, inside: str = r"[\s\S]") -> str:
    return f"{start}(?:(?!{start}){inside})*?{end}"


def _one_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_START = r"(?<![A-Za-z0-9_.+/\\-])"
_END = r"(?![A-Za-z0-9_])"
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}"
_DIGITS = "0123456789"

EMOJI = (
    r"(?:[#*0-9]\ufe0f?\u20e3|[\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"[\p{Emoji_Modifier}\ufe0e\ufe0f\u200d\U000e0020-\U000e007f]*)"
)

# Addresses and files

_ADDRESS_PART = rf"""[^\s<>"“”‘’«»`()\[\]{WIDE_PUNCTUATION}{CJK}]"""
# After a slash, Han characters are part of the address only if it goes on or a space shows its end.
# Otherwise they are the rest of a Chinese sentence.
_HAN_ELEMENT = rf"(?<=[/\\=#_])[{CJK}]++(?=[/\\\s)]|[._-][A-Za-z0-9]|\.?$)|(?<=/wiki/|/item/|=)[{CJK}]+"
_ADDRESS_TAIL = (
    rf"(?:{_ADDRESS_PART}|{_HAN_ELEMENT}|\({_ADDRESS_PART}{{0,99}}\)|\[{_ADDRESS_PART}{{0,99}}\])+"
    r"(?<![.,;:!?'])"
)
_FILE_TYPES = (
    "bat|c|cfg|conf|cpp|css|csv|deb|dll|docx?|exe|gif|gz|h|html?|ini|java|jpe?g|js|json|log|md|mp[34]|pdf|"
    "php|png|po|pptx?|py|rs|sh|sql|svg|tar|toml|ts|tsv|txt|xlsx?|xml|ya?ml|zip"
)
# No word is among these, so a missing space ("the end.it was") makes no address. Any other needs a path.
_TOP_DOMAINS = _one_of(
    "com org net edu gov mil info biz io ai app dev xyz tv cc cn hk tw sg jp kr uk eu de fr nl ch ru "
    "ca au nz br pl cz fi dk co cx fm gg ly mx vn kz sk hu ro gr gl ws tk local example"
)
# These are words too, so they count only in a name of three parts, or after "example".
_WORD_DOMAINS = r"(?<=(?:[a-z0-9]{2}\.[a-z0-9-]{2,63}|example)\.)" + _one_of(
    "at be es in is it me no se so to us "
    "blog cloud club link live news online page shop site store tech top wiki"
)
_HOST = r"(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}+\.){1,8}"
_PORT = r":\d{2,5}(?!\d)"
_BARE_ADDRESS = (
    rf"{_START}(?:{_HOST}(?:(?:{_TOP_DOMAINS}|{_WORD_DOMAINS})(?![A-Za-z0-9]|\.[a-z])"
    rf"|[a-z]{{2,12}}(?=/[A-Za-z0-9~#?]|{_PORT}))"
    rf"|localhost(?=/|{_PORT})|(?!\d+(?:\.\d{{3}}){{3}}(?![:/]))\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\.?\d))"
    rf"(?:{_PORT})?(?:(?=/|[?#][a-z]){_ADDRESS_TAIL})?"
)
_GLOB_PART = r"[A-Za-z0-9_-]{0,60}"
_GLOB = (
    rf"{_START}(?<!\*)(?!\*\w{{1,60}}\.\*)(?:(?:[A-Za-z0-9_.-]{{1,60}}|\*\*?)/){{0,10}}"
    rf"(?:{_GLOB_PART}[*?]{{1,4}}{_GLOB_PART}(?:\.(?:[a-z][a-z0-9]{{0,11}}|\*|\{{[a-z0-9,]{{1,60}}\}})){{1,4}}"
    rf"|[A-Za-z0-9_-]{{1,60}}(?:\.[a-z]{{1,12}}){{0,4}}[._]\*(?<!\*[^*\n]{{1,200}}\*)|(?<=/)\*\*?){_END}"
)

# Markup

TAG_NAME = r"[A-Za-z0-9][\w:.-]{0,60}"
TAG_START = rf"<(?P<slash>/?)(?P<name>{TAG_NAME})"
_QUOTED_VALUE = r""""[^"]{0,2000}"|'[^']{0,2000}'"""
_BOOLEAN_ATTRIBUTE = _one_of(
    "allowfullscreen async autofocus autoplay checked controls defer disabled download hidden loop multiple "
    "muted open readonly required reversed selected"
)
_KEPT_ELEMENTS = "script style pre code kbd samp svg math"
_KEPT_ATTRIBUTE = r"""translate=["']?no\b|class=["']?[\w -]{0,200}\bnotranslate\b"""

TEMPLATE = "|".join(
    [
        r"\{\{\{[^{}]*\}\}\}|\{\{(?:[^{}]|\{[^{}]*\})*?\}\}|\$\{[^{}\n]*\}",
        _between(r"\{%", r"%\}"),
        _between(r"\{#\s", r"\s#\}"),
        _between("<%", "%>"),
        _between(r"<\?", r"\?>"),
    ]
)
"""A tag of Jinja, Liquid, Handlebars, Hugo, ERB or PHP, which may span lines. It suits `re` too."""

_LINK_TEXT = r"[^\[\]\n]{0,200}"
_LINK_PART = r"\{\{[^{}\n]{0,200}\}\}|\{%[^{}\n]{0,200}%\}|%\(\w{1,60}\)|\([^()\s]{0,200}\)|[^()\s]"
_LINK_END = rf"""\]\((?>{_LINK_PART}){{1,500}}+(?: "[^"\n]{{0,200}}")?\)"""
_SHORTCODE_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,40}+"
_SHORTCODE_VALUE = rf"""=(?:{_QUOTED_VALUE}|[^\s\[\]"']{{1,500}}+)"""

_ROLE = r"(?<![A-Za-z0-9]):(?:[a-z][\w.+-]{0,30}:){1,3}"
_TEXT_ROLE = _one_of("dfn emphasis guilabel menuselection strong")
_BEFORE_RST = rf"""(?<![^\s(\[{{<"'“‘/:{WIDE_PUNCTUATION}-])"""
_AFTER_RST = rf"""(?![^\s)\]}}>"'”’/\\:.,;!?{WIDE_PUNCTUATION}-])"""

TEX = "|".join(
    [
        _between(r"\\\(", r"\\\)"),
        _between(r"\\\[", r"\\\]"),
        # "$$5 or $$6" is how some catalogues write prices.
        r"(?<!\$)\$\$(?:[^$\\]|\\[\s\S])++\$\$(?![\d$])",
        r"\\begin\{(?P<environment>[A-Za-z]{1,30}\*?)\}"
        r"(?:(?!\\begin\{(?P=environment)\})[\s\S]){0,20000}?\\end\{(?P=environment)\}",
    ]
)
"""Mathematics in `\\( \\)`, `\\[ \\]`, `$$ $$` or an environment, which may span lines. It suits `re` too."""

# Other commands that begin with n, r or t are taken for an escape and a word: "one\ntwo".
_TEX_LIKE_ESCAPE = _one_of(
    "nabla neg neq newline noindent notin nu rangle ref rho right rightarrow tanh? tau text(?:bf|it|rm|tt)? "
    "theta tilde times"
)
TEX_COMMAND = (
    rf"(?<!\\)\\(?:{_TEX_LIKE_ESCAPE}|(?![nrt])[A-Za-z]{{2,30}})(?![A-Za-z0-9]|\.[a-z])"
    r"(?:\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,200}\}){0,3}"
)

# Placeholders

PRINTF_CONVERSION = r"(?:hh?|ll?|z)?[diufFeEgGxXoscpr@]"
"""The end of a placeholder that is safe to look for in prose."""
_PRINTF_ARGUMENT = r"(?:\d{1,2}\$(?:\(\w{1,60}\))?|\([\w.-]{1,60}\)|<(?!PRI)\w{1,60}>|\[\d{1,2}\])"
_PRINTF_SIZE = r"(?:\d{1,3}|\*(?:\d\$)?)?(?:\.(?:\d{1,3}|\*(?:\d\$)?)?)?"
PRINTF_FORMAT = (
    rf"[-+ #0',]{{0,5}}{_PRINTF_SIZE}(?:<PRI\w{{1,20}}>|(?:hh?|ll?|[Ljzt]|q(?=[diuxX]\b))?[A-Za-z@])"
)
"""The part that may follow the argument's number or name, in any language's printf."""
PRINTF = f"%{_PRINTF_ARGUMENT}?{PRINTF_FORMAT}"
"""A placeholder of a string that is known to be formatted."""
_AFTER_NO_NUMBER = r"(?<!(?<!%)\d)"
LIKELY_PRINTF = rf"{_AFTER_NO_NUMBER}(?!%[-+#0',]{{0,5}} ){PRINTF}"
"""A placeholder of any other message, where "50% sure" and "5%ige" are prose."""
PLURAL_VARIABLE = r"#@\w{1,100}@"
"""What follows the percent sign, or an argument's number, in a reference to one of Apple's variables."""
PERCENT_NAME = (
    rf"%(?:\d{{1,2}}\$)?{PLURAL_VARIABLE}"
    r"|%%[a-z_]{3,60}%%|%[A-Za-z_][A-Za-z0-9_]{3,60}%"
    r"|%[A-Za-z_][A-Za-z0-9_.-]{0,60}[A-Za-z0-9]%(?![A-Za-z0-9%(@]|\.\d)"
)
"""Apple's `%#@name@`, Yoast's `%%name%%` and Symfony's `%name%`."""
PERCENT_WORD = rf"{_AFTER_NO_NUMBER}%[a-z][a-z_]{{3,40}}+(?![A-Z0-9%])"
"""Drupal's `%name`, which printf would read as `%n` and a word."""
PERCENT = rf"{PERCENT_NAME}|%%|%L\d{{1,2}}|{LIKELY_PRINTF}|{_AFTER_NO_NUMBER}%\d{{1,2}}"
UNNUMBERED = (
    rf"%{PLURAL_VARIABLE}|(?:{PERCENT_NAME}|%%|%L\d)(*SKIP)(*FAIL)"
    rf"|(?<![0-9A-F])%{PRINTF_FORMAT}|\{{(?:[:!][^{{}}]*)?\}}"
)
"""A placeholder that takes whichever argument is next, so that its order must not change."""
_COUNT_NAME = r"(?i:\w{0,30}count|n|num\w{0,30}|total|amount|quantity)"
COUNT = (
    rf"\{{\{{-?\s*\.?{_COUNT_NAME}\s*(?:,[^{{}}]{{0,60}})?\}}\}}|[%$]?\{{\s*\$?{_COUNT_NAME}\s*(?:[,:][^{{}}]{{0,60}})?\}}"
    rf"|%{_COUNT_NAME}%|:count\b|%\({_COUNT_NAME}\)s|%(?:\d{{1,2}}\$)?(?:\(\w{{1,60}}\))?[,']?(?:ll?|[qzt])?[diu]|%L?n\b"
)
"""A placeholder that its name or its type shows to be a count. It suits `re` too."""
PLURAL_RANGE = r"(?:^(?=[^|]*\|)|(?<=\| ?))(?:\{\d[\d,]{0,20}\}|[\[\]][-\w*]{1,9}, ?[-+\w*]{1,9}[\[\]])"
"""What Symfony and Laravel may put before each form of `a|b`: `{0}`, `]1,Inf[` or `[2,*]`."""
_DOLLAR_ENDS = r"(?![.,]?\d|[A-Za-z]|[ -][mbt]r?illion)"

# Options, keys, codes and patterns

_SHORT_WORD = _one_of(
    "ah all an and are as at be but by for he her his if in is it me my no not of oh ok on or she so the to "
    "up us was we who why yes yet you"
)
_OPTION_VALUE = rf"(?:={_ADDRESS_TAIL})?"
_OPTION = (
    rf"(?<![^\s(\[/|\"'“‘{WIDE_PUNCTUATION}{CJK}])"
    rf"(?:--(?!{_SHORT_WORD} )[a-z][A-Za-z0-9]{{1,30}}(?:[-_.][A-Za-z0-9]{{1,30}}){{0,10}}"
    # A dash also opens a speaker's turn: "-Hi. -I know."
    rf"|-(?!{_SHORT_WORD}\b)[a-z]{{1,4}}|(?<=[\p{{Ll}},] |[(\[/|{CJK}] ?)-[A-Z]|-[B-HJ-NP-XZ](?![.-]\p{{L}}))"
    rf"(?![\p{{Latin}}\d'’-]){_OPTION_VALUE}"
)
_MODIFIER = rf"(?i:{_one_of('ctrl control alt altgr shift cmd command option opt meta super win fn strg')})"
_NAMED_KEY = (
    r"f\d\d?|enter|return|tab|esc(?:ape)?|del(?:ete)?|ins(?:ert)?|backspace|space(?:bar)?|home|end|break|pause"
    r"|page ?(?:up|down)|pg(?:up|dn)|print ?screen|plus|minus|(?:arrow ?)?(?:up|down|left|right)(?: arrow)?"
)
_KEY_CHORD = (
    rf"{_START}(?:(?:{_MODIFIER} ?\+ ?){{1,4}}(?:(?:{_MODIFIER}|(?i:{_NAMED_KEY})|[A-Za-z0-9]){_END}"
    r"|(?<=\+)[-+=/\\*;,.\[\]`])"
    rf"|{_MODIFIER}(?:\+{_MODIFIER}){{0,3}}(?=\+)"
    rf"|(?:(?=[A-Z]|ctrl)(?!Super|Win){_MODIFIER}-){{1,4}}(?:[A-Za-z0-9]|F\d\d?|Del(?:ete)?|Enter|Return|Tab|Esc){_END}"
    rf"|(?:[CM]-){{1,3}}[a-z]{_END})"
    rf"|[⌘⌥⇧⌃](?: ?\+? ?[⌘⌥⇧⌃]){{0,3}}(?: ?\+ ?)?(?:[A-Z0-9]|(?i:{_NAMED_KEY})){_END}"
)
# These have a translation, or begin an amount.
_NO_CODE = _one_of(
    "COVID SARS MERS TOP MID PRE POST UNDER OVER FY USD EUR GBP RMB CNY JPY HKD AUD CAD CHF INR NT HK US"
)
_PART_NUMBER = (
    rf"{_START}(?<![$€£¥])(?!{_NO_CODE}-?\d)(?=[A-Z_-]{{0,60}}\d)"
    r"(?:[A-Z][A-Z0-9]{0,20}+(?:-[A-Z0-9]{1,20}+){2,10}|[A-Z][A-Z0-9]{1,20}+-[A-Z]{0,20}\d[A-Z0-9]{0,20}+"
    r"|[A-Z]{1,20}\d[A-Z0-9]{0,20}+-[A-Z0-9]{1,20}+|[A-Z]{1,10}\d{3}[A-Z0-9]{0,20}+"
    r"|\d{2,10}(?:-[A-Z0-9]{1,20}+){1,8}-\d[A-Z0-9]{0,20}+(?<=[A-Z][\w-]{0,60}))"
    r"(?![a-z]|[.,]\d)"
)
_TELEPHONE = (
    r"(?<![A-Za-z0-9$€£¥+-]|\d[., ])(?:"
    r"\+[1-9]\d{0,2}(?![ .]\d{3}[ .]000)(?:[ .-]?(?:\(\d{1,4}\)|\d)){7,13}"
    r"|(?:1[ -])?[(（]\d{2,4}[)）] ?\d{3,4}[ -]?\d{4}|(?:1-)?\d{3}[.-]\d{3,4}[.-]\d{4}"
    r"|1-8\d\d-(?:\d{3}-)?[A-Z][A-Z-]{2,12}[A-Z]|1[3-9]\d \d{4} \d{4}|[48]00 \d{3} \d{4}"
    r"|0[1-9]\d{0,3}(?:-\d{7,8}|(?:[ -]\d{3,4}){2}|(?:[ .]\d\d){4}| \d{6,8})|\d{3}-0\d{3}"
    r"|(?<=(?i:call|dial|fax|phone|tel\.?|电话|手机|传真|致电|拨打|热线)[:：]? ?)\d(?:-?\d){6,12}"
    r")(?: ?(?:x|ext\.? ?)\d{1,5})?(?![A-Za-z0-9]|[.,-]\d)"
)
_LONG_FIELD = "(?:yyyy|YYYY|yy|YY|MM{1,3}|dd{1,3}|DD|HH|hh|mm|ss|SSS?)"
_DATE_PATTERN = (
    rf"{_START}(?=[yYMdDHhms/.:年月-]{{0,12}}{_LONG_FIELD})"
    rf"(?:(?:{_LONG_FIELD}|[MdDy])(?:[/.-](?:{_LONG_FIELD}|[MdDy])){{2}}|(?:MM|mm)[/-](?i:dd|yyyy|yy)"
    r"|(?i:dd|yyyy)[/-](?:MM|mm)|(?i:hh?:mm|mm:ss)(?::ss|:SS)?|(?i:yyyy|yy)(?:MM|mm)(?i:dd)"
    rf"|(?i:yyyy)年M{{1,2}}月(?:(?i:dd?)日)?)(?:(?:T|'T'| )(?i:hh?:mm(?::ss)?))?{_END}"
)

_CORPUS, _PROSE, _MESSAGE = Level

KINDS = {
    # reStructuredText and Sphinx
    "rst_title": Kind(
        _PROSE,
        "`",
        rf"{_ROLE}`(?P<text>[^`<>\s][^`<>]{{0,300}}?)\s<[^`<>]{{1,300}}>`"
        rf"|:{_TEXT_ROLE}:`(?P<text>[^`<>]{{1,300}})`"
        r"|`(?P<text>[^`<>\s][^`<>]{0,300}?)\s<[^`<>]{1,500}>`__?",
    ),
    "rst_role": Kind(_PROSE, "`", rf"{_ROLE}`[^`]{{1,300}}`|`[^`\s][^`\n]{{0,300}}`__?{_END}"),
    "rst_reference": Kind(
        _PROSE,
        "|_",
        rf"{_BEFORE_RST}(?:\|\w(?:[\w .-]{{0,40}}\w)?\|_{{0,2}}|(?:\[[\w#*.-]{{1,30}}\]"
        rf"|(?<![/:-])[A-Za-z][A-Za-z0-9.-]{{0,40}}[A-Za-z0-9])_){_AFTER_RST}",
    ),
    "rst_literal_block": Kind(_PROSE, ":", r"(?<!:)::(?=\s*+\Z|\r?\n)"),
    # The old way of quoting, as in `%s', opens no code.
    "old_quote": Kind(_MESSAGE, "`", r"`(?=[^`'\s(=]{1,80}'(?![^\s.,:;!?)]))"),
    "code": Kind(_CORPUS, "`", r"``[^`\n]{1,300}``|`[^`\n]{1,300}`"),
    # TeX. A single dollar on each side needs a sign of mathematics between, or it is a price or a variable.
    "tex": Kind(_PROSE, "\\$", TEX),
    "tex_inline": Kind(
        _PROSE,
        "$",
        r"(?<![A-Za-z0-9$\\])\$(?:[A-Za-z]|(?=[^$\n]{0,200}[\\^_=+<>(])[^$\s{][^$\n]{0,200}(?<![\s(=/]))"
        r"\$(?![A-Za-z0-9_{($])",
    ),
    "tex_command": Kind(_PROSE, "\\", TEX_COMMAND),
    # Addresses and files
    "url": Kind(
        _CORPUS, ":.", rf"(?<![A-Za-z0-9])(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|www\.|mailto:){_ADDRESS_TAIL}"
    ),
    "email": Kind(_CORPUS, "@", rf"{_START}{_NAME}@[A-Za-z0-9-]{{1,63}}(?:\.[A-Za-z0-9-]{{1,63}}){{1,8}}"),
    "bare_address": Kind(_PROSE, ".:/", _BARE_ADDRESS),
    "glob": Kind(_PROSE, "*?", _GLOB),
    "windows_path": Kind(
        _CORPUS,
        "\\/",
        rf"(?:{_START}[A-Za-z]:[\\/]|\\\\|%\w{{1,40}}%\\"
        # "one\ntwo" holds an escape, and "src\test.py" does not.
        rf"|{_START}{_NAME}\\(?=[^nrt\W]|[\w\\]{{1,200}}\.(?:{_FILE_TYPES})\b))"
        # A folder's name may hold spaces, as in C:\Program Files (x86)\.
        rf"(?:[\w.-]{{1,60}}(?: [\p{{Lu}}\d(][\w.()-]{{0,30}}| and){{0,3}}\\)*+(?:{_ADDRESS_TAIL})?",
    ),
    "unix_path": Kind(
        _CORPUS, "/", rf"{_START}(?<![\p{{Latin}}<)%])(?:~|\.\.?)?/(?=[A-Za-z_.]){_ADDRESS_TAIL}"
    ),
    "file": Kind(
        _CORPUS, ".", rf"{_START}(?:{_NAME}/){{0,20}}{_NAME}\.(?:{_FILE_TYPES})(?![A-Za-z0-9]|\.[A-Za-z])"
    ),
    "dot_file": Kind(
        _PROSE, ".", rf"(?<=^|[\w,] |[(\"'“‘])\.[a-z]{{2,20}}(?:[._-][a-z0-9]{{1,20}}){{0,4}}{_END}"
    ),
    # Placeholders and template tags. A version's "v" belongs to its placeholder.
    "version": Kind(
        _PROSE,
        "{%.",
        rf"{_START}[vV](?:\{{\{{[^{{}}\n]{{1,80}}\}}\}}|[$%]?\{{[^{{}}\n]{{0,80}}\}}"
        rf"|\d{{1,4}}(?:\.\d{{1,6}}){{1,3}}(?:-[a-z]{{1,10}}\.?\d{{0,4}})?{_END})",
    ),
    "message_link": Kind(
        _PROSE,
        "@",
        r"@(?:\.[a-z]{1,20})?:(?:\w(?:[\w.-]{0,100}\w)?|\([\w .-]{1,100}\)|\{[^{}\n]{1,100}\})",
    ),
    "message_call": Kind(_PROSE, "$", r"\$t\((?:[^()\n]|\([^()\n]{0,200}\)){1,300}\)"),
    "template": Kind(_CORPUS, "{<", r"\{\{\{?[^{}\n]{0,200}\}\}\}?|\{%[^\n]{0,200}?%\}|<%[^\n]{0,200}?%>"),
    "long_template": Kind(_PROSE, "{<", TEMPLATE),
    "quoted_brace": Kind(_PROSE, "{}", r"'[{}]{1,4}'"),
    "braces": Kind(_CORPUS, "{[", r"[$%#]?\{[^{}\n]{0,80}\}|\[\[[^\[\]\n]{1,80}\]\]"),
    "nested_braces": Kind(
        _PROSE, "{", r"\$?\{ ?[$-]?[A-Za-z0-9_]{1,60}+[:!,(](?:[^{}\n]|\{\w{0,60}\}){0,200}\}"
    ),
    "percent_name": Kind(_PROSE, "%", rf"(?<![0-9])(?:{PERCENT_NAME})"),
    "percent_word": Kind(_PROSE, "%", PERCENT_WORD),
    "percent_argument": Kind(_PROSE, "%", rf"(?=%[<\[]|%\d{{1,2}}\$\S){PRINTF}|(?<![0-9])%L?n{_END}"),
    "dollar_name": Kind(_MESSAGE, "$", r"(?<!\$)\$[A-Za-z0-9_@]{1,60}\$|\$[A-Za-z_][A-Za-z0-9_]{0,60}"),
    "colon_name": Kind(_PROSE, ":", rf"(?<![^\s(\[\"“‘]):[a-z][a-z0-9_]{{1,40}}(?::{_END}|{_END})"),
    "any_colon_name": Kind(_MESSAGE, ":", r"(?<![A-Za-z0-9:\])}]):[A-Za-z_][A-Za-z0-9_]{0,60}"),
    "marked_name": Kind(
        _PROSE,
        "_|<",
        r"(?<![A-Za-z0-9_])__[A-Za-z][A-Za-z0-9_]{0,60}__|\*\|[A-Z][A-Z0-9_:]{0,60}\|\*|<<\w{1,60}>>",
    ),
    # Maven fills these in as it copies a resource.
    "build_property": Kind(_MESSAGE, "@", rf"{_START}@[A-Za-z][\w-]{{0,40}}(?:\.[\w-]{{1,40}}){{1,8}}@"),
    "bang_name": Kind(_MESSAGE, "!", r"(?<![^\s(])![a-z][a-z_]{2,40}"),
    "colour_code": Kind(_MESSAGE, "§", r"(?:§[a-fk-or]|§\d(?=[A-Za-z§%{]))+"),
    # Markdown and shortcodes. Apple's adds attributes, as in `^[%lld cup](inflect: true)`.
    "attributes": Kind(_MESSAGE, "^", r"\^\[(?P<text>[^\[\]\n]{1,300}+)\]\(\w{1,60}:[^()\n]{1,300}\)"),
    "link": Kind(_PROSE, "[", rf"!?\[(?P<text>(?:[^\[\]\n]|\[{_LINK_TEXT}\]){{1,300}}+){_LINK_END}"),
    "emphasis": Kind(
        _MESSAGE,
        "*",
        r"(?<![A-Za-z0-9*\\%])(?P<stars>\*{1,3})(?P<text>[\w%{][^*\n]{0,300}(?<![\s%]))(?P=stars)(?![A-Za-z0-9*])",
    ),
    "markdown_link": Kind(
        _CORPUS, "]", rf"!?\[(?={_LINK_TEXT}\]\([^()\s]{{1,500}}\))|\]\([^()\s]{{1,500}}\)"
    ),
    "shortcode": Kind(
        _PROSE,
        "[",
        rf"\[(?P<slash>/)(?P<name>{_SHORTCODE_NAME})\]|\[(?P<name>{_SHORTCODE_NAME})(?:"
        rf"(?:(?:\s[\w-]{{1,40}}){{1,5}}{_SHORTCODE_VALUE}){{1,30}}(?:\s[\w-]{{1,40}}){{0,5}}\s?/?\]"
        # "[sic]" and "[default=yes]" are no tags, as they are never closed.
        rf"|\s?/\]|(?:{_SHORTCODE_VALUE})?\](?=[\s\S]{{0,5000}}?\[/(?P=name)\]))",
    ),
    # $2 is a price unless there is a $1, which is as well kept either way.
    "numbered": Kind(
        _CORPUS,
        "$",
        rf"\$1{_DOLLAR_ENDS}|\$[2-9]{_DOLLAR_ENDS}"
        rf"(?:(?<=\$1\D.{{0,200}})|(?=.{{0,200}}\$1{_DOLLAR_ENDS}))",
    ),
    "environment": Kind(_CORPUS, "%", r"%[A-Z][A-Z0-9_]{1,40}%|%[A-Z][A-Z_]{2,40}"),
    "variable": Kind(_CORPUS, "$", r"\$\(\w{1,60}\)|(?<![A-Z])\$[A-Za-z_][A-Za-z0-9_]*"),
    # No space flag, and no digit before: "50% sure" and "5%ige" are prose.
    "printf": Kind(
        _CORPUS,
        "%",
        r"(?<![0-9])%(?:\d{1,2}\$|\(\w{1,60}\))?[-+#0]?(?:\d{1,3}|\*)?(?:\.(?:\d{1,2}|\*))?"
        rf"{PRINTF_CONVERSION}|%%|(?<![0-9])%L?\d{{1,2}}(?!\d)",
    ),
    # HTML
    "comment": Kind(_PROSE, "<", _between("<!--", "-->")),
    "kept_element": Kind(
        _PROSE,
        "<",
        "(?i:"
        + "|".join(_between(rf"<{name}[\s>]", f"</{name}>") for name in _KEPT_ELEMENTS.split())
        + rf"|<(?P<name>[a-z][a-z0-9]{{0,20}}+)\s[^<>]{{0,500}}?(?<![\w-])(?:{_KEPT_ATTRIBUTE})"
        r"(?:(?!</?(?P=name)[\s>])[\s\S]){0,5000}+</(?P=name)>)",
    ),
    "any_tag": Kind(
        _MESSAGE,
        "<",
        rf"<(?P<slash>/?)(?P<name>(?>{TAG_NAME}))(?:\s[^<>=]{{0,60}}(?:=\s?(?:{_QUOTED_VALUE})|=)"
        rf"(?>=\s?(?:{_QUOTED_VALUE})|[^<>]){{0,2000}}+|(?:\s{_BOOLEAN_ATTRIBUTE}){{1,4}})?\s?/?>",
    ),
    "tag": Kind(_CORPUS, "<", rf"</?{TAG_NAME}(?:\s[^<>\n=]{{0,60}}=[^<>\n]{{0,500}})?\s?/?>"),
    "bare_attributes": Kind(
        _CORPUS,
        "<",
        r"<(?:button|details|input|option|script|select|textarea|video)(?: [a-z]{1,20}){1,4} ?/?>",
    ),
    "entity": Kind(_CORPUS, "&", r"&(?:[A-Za-z]{2,10}|#\w{1,7});"),
    "long_entity": Kind(_PROSE, "&", r"&[A-Za-z][A-Za-z0-9.-]{2,60};"),
    "escape": Kind(_CORPUS, "\\\x1b", r"(?:\\[nrt])+|\x1b\[[0-9;]{0,20}m"),
    # Names and codes
    "handle": Kind(_CORPUS, "@", rf"{_START}@[A-Za-z_][A-Za-z0-9_]{{1,40}}"),
    "option": Kind(_PROSE, "-", _OPTION),
    "key_chord": Kind(_PROSE, "+-⌘⌥⇧⌃", _KEY_CHORD),
    "date_pattern": Kind(_PROSE, "/.:-yY", _DATE_PATTERN),
    "date_field": Kind(
        _PROSE,
        "yY",
        rf"{_START}(?:(?:dddd|MMMM?),? (?:(?:MMMM?|[dD]{{1,2}}|Do),? ){{0,2}})?(?:yyyy|YYYY){_END}",
    ),
    "assignment": Kind(
        _PROSE, "=", rf"{_START}[A-Z][A-Z0-9]{{0,30}}(?:_[A-Z0-9]{{1,30}}){{1,8}}={_ADDRESS_TAIL}"
    ),
    "identifier": Kind(
        _CORPUS,
        "_",
        r"(?<![A-Za-z0-9_])(?:[A-Za-z][A-Za-z0-9]{0,60}+\.(?=[a-z])){0,5}"
        r"[A-Za-z][A-Za-z0-9]{0,60}(?:_[A-Za-z0-9]{1,60}){1,20}",
    ),
    "uuid": Kind(_PROSE, "-", rf"{_START}[0-9A-Fa-f]{{8}}(?:-[0-9A-Fa-f]{{4}}){{3}}-[0-9A-Fa-f]{{12}}{_END}"),
    "hash": Kind(_CORPUS, "", r"(?<![A-Za-z0-9])(?=[A-Za-z+/=]{0,30}\d)[A-Za-z0-9+/=]{32,}|\d{30,}"),
    "colour": Kind(
        _PROSE, "#", rf"(?<![\w&])#(?=\d{{0,7}}[A-Fa-f])[0-9A-Fa-f]{{6}}(?:[0-9A-Fa-f]{{2}})?{_END}"
    ),
    "telephone": Kind(_PROSE, _DIGITS, _TELEPHONE),
    "part_number": Kind(_PROSE, _DIGITS, _PART_NUMBER),
    "grade": Kind(_PROSE, "+/", rf"{_START}(?:[A-F]\+\+?|N/A|n/a)(?![A-Za-z0-9+/(])"),
    # "file(s)" is a word.
    "item_label": Kind(_PROSE, "(", r"(?<![A-Za-z_])\((?:[a-z]|[ivx]{2,4})\)"),
    "emoji": Kind(_CORPUS, "", f"{EMOJI}+"),
    "not_text": Kind(_CORPUS, "", r"[\p{Cs}\p{Co}]+"),
}
"""Every kind of syntax by name. Where several begin at the same place, the first of them wins."""

SIGN = (
    r"[`:@\\/{}<\[\]$%&_*+|#§\x1b©®\u203c-\u2fff\u3030\u303d\u3297\u3299\ud800-\uf8ff\U00010000-\U0010ffff]"
    r"|\.\S|\?\S|![a-z]|-(?:(?<![a-z]-)|.\b|[A-Z0-9]|[a-f]{0,3}\d)|\([a-z]{1,4}\)"
    r"|\d(?:\d{4}|\d* \d|(?<=[A-Z]\d))|[yY][yY]|[A-Za-z0-9+=]{30}"
)
"""A quick test for `re`: each kind of syntax holds a match of it, and most sentences hold none."""

# Texts that are a code as a whole, although they could be words within a sentence

_DATE_FIELD = r"(?>Do|jS|(?P<letter>[yYuMLdDEeHhkKmsSaAzZXxQwWGtfFT])(?P=letter){0,5})"
_DATE_LITERAL = r"'[^']{0,20}'|\[[^\[\]]{1,20}\]|[\s/.,:()年月日号时時分秒点點년월일-]"
_LOCALE = r"(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?"

VALUES = {
    "letter": (_PROSE, r"(?:[A-Z]|AAA?|BBB?|CCC?|AB)(?:[+−-]{1,2}|\.)?|\d?X{1,4}[SL]|N\.A\.|#N/A"),
    "letters": (_PROSE, r"[A-Za-z](?: ?[/,:×*+-] ?[A-Za-z]){1,8}"),
    "formula": (
        _PROSE,
        rf"(?=.*(?:[=^]|\\[A-Za-z]{{2}}))(?>{TEX_COMMAND}|[A-Za-z]{{1,2}}(?![A-Za-z])|\p{{Greek}}(?!\p{{L}})|\P{{L}})+",
    ),
    "date_pattern": (
        _PROSE,
        rf"(?=.*(?:{_LONG_FIELD}|EEE|LLL))(?:(?:{_DATE_LITERAL})*+(?:{_DATE_FIELD}(?![A-Za-z])|{_LONG_FIELD}+T?)){{2,}}"
        rf"(?:{_DATE_LITERAL})*+(?<!^mm?[ /]\w+)|yyyy年?|YYYY年?|MMMM?|dddd|EEEE?",
    ),
    "code": (
        _PROSE,
        rf"(?!{_NO_CODE}-?\d|(?:STEP|PART|DAY|PAGE|WEEK|LEVEL)\d\d?$)(?:[A-Z]{{2,}}\d+[A-Z0-9]*|[A-Z]+(?:[-/.]?\d+[A-Z]*)+(?<!^[QH]\d)"
        r"|[A-Za-z]+(?:-[A-Za-z]+)*-0\d+(?:-?[A-Za-z0-9]+)*|\d+(?:-[A-Z0-9]{1,3})+)",
    ),
    "media_type": (
        _PROSE,
        r"(?:application|multipart)/[a-z0-9.+-]+|(?:audio|font|image|text|video)/"
        r"(?!(?:audio|font|image|text|video|photo|picture)s?$)[a-z0-9.+*-]+(?:; ?charset=[\w-]+)?",
    ),
    "colour": (_PROSE, r"#[0-9A-Fa-f]{3,8}|(?:rgb|hsl)a?\([\d\s.,%/]+\)"),
    "small_letter": (_MESSAGE, "[a-z]"),
    "literal": (_MESSAGE, r"true|false|null|nil|NaN|ltr|rtl|utf-?8|_blank|_self"),
    # Two letters that are a word, as "no" and "it" are, need a script or a region.
    "locale": (
        _MESSAGE,
        rf"[a-z]{{2,3}}(?=[-_]){_LOCALE}|(?:en|zh|pt|fr|de|es)-[a-z]{{2}}(?<!en-us\w)|zh-han[st]"
        r"|ar|cs|de|en|fr|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|zh",
    ),
    "identifier": (
        _MESSAGE,
        r"[a-z]{2,}(?:[A-Z][a-z0-9]+)+[A-Z]*|[A-Za-z][A-Za-z0-9-]+(?:\.[a-z][A-Za-z0-9_-]+)+"
        r"|[a-z]+(?:(?:--|__)[a-z-]+)+|(?:btn|fa|mdi|icon|ic|bg)(?:-[a-z0-9]+)+|sans-serif",
    ),
    "time_zone": (
        _MESSAGE,
        r"(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)"
        r"(?:/(?!(?:Africa|America|Asia|Europe|Pacific)$)[A-Z][A-Za-z_+0-9-]+){1,2}",
    ),
    "css_length": (_MESSAGE, r"(?:-?[\d.]+(?:px|r?em|v[hw]|[sd]p) ?){1,4}"),
    "regular_expression": (_MESSAGE, r"\^\S+\$"),
    # CLDR's skeletons and short patterns, and PHP's and Django's patterns, which have one letter to a field.
    "short_date_pattern": (
        _MESSAGE,
        r"y(?:M{1,4}E{0,4}d?|Q{3,4})|M{1,4}E{0,4}d(?<!^Md)|[Hj]ms?"
        rf"|(?![ap]\.m\.)(?:(?:{_DATE_LITERAL})*+(?:jS|[aAdDEFgGhHijlLmMnNOPsSTuwWyYzZ])(?![A-Za-z'’])){{2,}}(?:{_DATE_LITERAL})*+",
    ),
}
"""The level and the pattern of each kind of whole value."""

# What stands at the edge of a sentence

BULLET = r"[•·▪◦‣●○■□◆]|(?:[*#>+=–—-]+|\[[ x]\]|\(?\d{1,3}\))(?=\s)"
ESCAPED_SPACE = r"\\[nrt]"

_ROMAN = r"(?:x{0,3}(?:ix|iv|vi{0,3}|i{1,3})|x{1,3})"
HAN_NUMERAL = "[一二三四五六七八九十]"
_HAN_NUMBER = "(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])"
_ITEM = rf"(?:\d{{1,3}}|[A-Za-z]|{_ROMAN}|{_ROMAN.upper()}|{_HAN_NUMBER})"
# After "2.1", these show that it is a quantity.
_UNIT = (
    r"(?:(?i:(?:thousand|million|billion|trillion|percent|per cent|inch(?:es)?|feet|times|(?:dollar|euro"
    r"|pound|mile|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|ton|degree|star|point|second|minute|hour"
    r"|line|day|week|month|year)s?))|[KMGT]i?(?:B|b|Hz|W|bps)|Hz|USD|EUR|GBP|RMB|CNY|[B-HJ-Z])\b"
    r"|[万萬亿億千兆倍米吨噸斤秒天岁歲寸折元块塊]|百[万萬分]|[个個](?!人)|公[里斤顷頃分升尺]|[美欧歐港日]元|英[镑鎊寸里尺]"
    r"|[厘毫][米克升秒]|平方|立方|分[钟鐘]|小[时時]|[级級]地震|[年周克升度分级級版](?![度期转隆级級析类類配别布权本])"
)
LABEL = (
    rf"[(（]{_ITEM}[)）](?![a-z])|\[(?:\d{{1,3}}|[a-z])\](?=\s)|{_ITEM}(?:\)(?=[\s{CJK}])|）)|[①-⒛㈠-㈩]"
    rf"|[A-Z]:(?= \p{{Lu}})|§§? ?\d{{1,4}}(?:\.\d{{1,3}}){{0,4}}(?=\s+[\p{{Lu}}{CJK}])"
    # "三、四个人" is three or four people.
    rf"|{_HAN_NUMBER}[、．](?!{HAN_NUMERAL}[、个個十百千万萬年月天岁歲号號楼樓线線季位名次])"
    r"|\d{1,3}(?:、(?!\d{1,2}(?!\d))|．(?!\d))|[A-Za-z][、．](?![A-Za-z](?![A-Za-z]))"
    # "E. coli" and "J. K. Rowling" have no label, nor has "M. Dupont".
    rf"|(?!M\.)(?:[A-Z]|{_ROMAN.upper()})\.(?=\s+(?!\p{{Lu}}\.)[^\s\p{{Ll}}]| ?[{CJK}])"
    rf"|(?:[a-z]|{_ROMAN})\.(?=\s+(?![a-z]\.)[^\s\d]|[{CJK}])|\d{{1,3}}\.(?=\s+(?!{_UNIT})\p{{Lu}}| ?[{CJK}])"
    rf"|(?:[1-9]\d?|[A-Z])(?:\.\d{{1,2}}){{1,5}}"
    rf"(?:\.?(?=\s+(?!{_UNIT})[\p{{Lu}}{CJK}])|(?=(?!{_UNIT})[{CJK}][^，。！？]{{0,30}}\Z))"
)
"""The label of a list item, to be matched at the start of a line: `(a)`, `A.`, `iv.`, `2.1`, `一、`."""
