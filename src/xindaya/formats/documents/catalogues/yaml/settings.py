"""Tell the strings of a YAML catalogue that are settings, such as the format of a date, from its prose."""

import re

# Rails' own keys. A program may keep a copy of them under one of its own, such as `js`.
_RAILS_KEY = re.compile(
    r"(?:\A|\.)(?:(?:date|time|datetime)\.formats\.[^.]+|date\.order\.\d|i18n\.(?:plural|transliterate)\..+"
    r"|number\.(?:\w+\.){0,2}format(?:\.\w+)?)\Z"
)
# What a site's data and a program's settings name with one word in lower case.
_NAMING_KEY = re.compile(
    r"(?:\A|[._-])(?:id|key|slug|layout|template|icon|class|type|kind|style|theme|colou?r|font|fontname|align"
    r"|lang|language|locale|dir|direction|encoding|charset|format|url|href|path|permalink|ref|target)\Z"
)
_NAME = re.compile(r"[a-z0-9][a-z0-9_./-]*|(?:UTF|ISO)-[\d-]+")
_ENCODING_KEY = re.compile(r"(?:encoding|charset|fontname)\Z")
# A date's fields, with no word between them: strftime's, or those of Moment.js, whose words are in brackets.
_DATE_FIELDS = re.compile(
    r"(?:%[-_0^:]?[A-Za-z]|(?:M{1,4}|D[Do]?|Y{2,4}|LTS?|L{1,4}|l{1,4}|d{2,4}|[Hh]{1,2}|mm|ss|[aAzZ])\b"
    r"|\[[^\[\]]{0,40}\]|<br ?/?>|[\W\d_年月日时時分秒T])++"
)
# printf has %d and %s too.
_SURELY_DATE = re.compile(r"%[-_0^]?[aAbBeHIjklmMpPSyYzZ]|\b(?:MMMM?|YY(?:YY)?|LT|LLL?|dddd?|[Hh]:mm|HH)\b")


def is_setting(key: str, text: str, *, is_rails: bool) -> bool:
    """Tell whether a string is for the program to act on, although it may look like words."""
    if _DATE_FIELDS.fullmatch(text) and _SURELY_DATE.search(text):
        return True
    if is_rails and ("format" in key or "date.order" in key or "i18n." in key) and _RAILS_KEY.search(key):
        return True
    # Rails has such keys for the names of a form's fields, which may well be in lower case.
    return bool(_NAME.fullmatch(text) and (_ENCODING_KEY if is_rails else _NAMING_KEY).search(key))
