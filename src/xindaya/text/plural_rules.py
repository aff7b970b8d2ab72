"""The plural forms of each language, as Unicode CLDR 49 gives them for whole numbers."""

import gettext
from functools import cache
from typing import NamedTuple

from xindaya.core.languages import base

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
COUNTS_TRIED = 200
"""The counts below this show all that a rule does, but for its form for millions."""


class PluralRule(NamedTuple):
    """A language's rule for which form of a message each count takes."""

    forms: int
    """The number of forms that gettext has."""
    formula: str
    """Gettext's expression for the form that `n` takes."""
    categories: tuple[str, ...]
    """CLDR's names for those forms, and after them for any that only fractions or millions take."""

    @property
    def field(self) -> str:
        """The value of Plural-Forms."""
        return f"nplurals={self.forms}; plural={f'({self.formula})' if self.forms > 1 else 0};"

    def category(self, count: int) -> str:
        """Return the CLDR category that a count takes."""
        return self.categories[gettext.c2py(self.formula)(count)]

    def counts(self, category: str) -> list[int]:
        """List the counts below 200 that take a category."""
        return [count for count, form in enumerate(_forms(self.formula)) if self.categories[form] == category]


@cache
def _forms(formula: str) -> tuple[int, ...]:
    return tuple(map(gettext.c2py(formula), range(COUNTS_TRIED)))


_SLAVIC_FEW = "n%10>=2 && n%10<=4 && (n%100<12 || n%100>14)"
_SLAVIC = f"n%10==1 && n%100!=11 ? 0 : {_SLAVIC_FEW} ? 1 : 2"
_NO_TEEN = "(n%100<11 || n%100>19)"
_BRETON = "n%100/10!=1 && n%100/10!=7 && n%100/10!=9"
_ALL = "zero one two few many other"
_FAMILIES = {
    "bm bo dz hnj id ig ii ja jbo jv jw kde kea km ko lkt lo lzh ms my nqo": (1, "0", "other"),
    "osa sah ses sg su th to tpi wo wuu yo yue zh": (1, "0", "other"),
    "ak am as bho bn csw doi fa ff gu guw hi hy kab kn kok ln mg nso pa pcm": (2, "n > 1", "one other"),
    "si tg ti vi wa zu": (2, "n > 1", "one other"),
    "fr pt": (2, "n > 1", "one other many"),
    "ca es gl it lld pt-PT scn vec": (2, "n != 1", "one other many"),
    "is mk": (2, "n%10!=1 || n%100==11", "one other"),
    "ceb fil tl": (2, "n%10==4 || n%10==6 || n%10==9", "one other"),
    "be ru uk": (3, _SLAVIC, "one few many other"),
    "bs hr sh sr": (3, _SLAVIC, "one few other"),
    "pl": (3, f"n==1 ? 0 : {_SLAVIC_FEW} ? 1 : 2", "one few many other"),
    "cs sk": (3, "n==1 ? 0 : n>=2 && n<=4 ? 1 : 2", "one few other many"),
    "lt": (3, f"n%10==1 && {_NO_TEEN} ? 0 : n%10>=2 && {_NO_TEEN} ? 1 : 2", "one few other many"),
    "lv prg": (3, "n%10==0 || (n%100>=11 && n%100<=19) ? 0 : n%10==1 ? 1 : 2", "zero one other"),
    "mo ro": (3, "n==1 ? 0 : n==0 || (n%100>=1 && n%100<=19) ? 1 : 2", "one few other"),
    "he iu naq sat se sma smi smj smn sms": (3, "n==1 ? 0 : n==2 ? 1 : 2", "one two other"),
    "dsb hsb sl": (4, "n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3", "one two few other"),
    "gd": (4, "n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>=3 && n<=19 ? 2 : 3", "one two few other"),
    "ga": (5, "n==1 ? 0 : n==2 ? 1 : n>=3 && n<=6 ? 2 : n>=7 && n<=10 ? 3 : 4", "one two few many other"),
    "mt": (
        5,
        "n==1 ? 0 : n==2 ? 1 : n==0 || (n%100>=3 && n%100<=10) ? 2 : n%100>=11 && n%100<=19 ? 3 : 4",
        "one two few many other",
    ),
    "ar ars": (6, "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5", _ALL),
    "cy": (6, "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5", _ALL),
    "blo cv ksh lag": (3, "n==0 ? 0 : n==1 ? 1 : 2", "zero one other"),
    "shi": (3, "n<=1 ? 0 : n<=10 ? 1 : 2", "one few other"),
    "tzm": (2, "n>=2 && (n<11 || n>99)", "one other"),
    "gv": (4, "n%10==1 ? 0 : n%10==2 ? 1 : n%20==0 ? 2 : 3", "one two few other many"),
    "sgs": (
        4,
        f"n%10==1 && {_NO_TEEN} ? 0 : n==2 ? 1 : n%10>=2 && {_NO_TEEN} ? 2 : 3",
        "one two few other many",
    ),
    "br": (
        5,
        f"n%10==1 && {_BRETON} ? 0 : n%10==2 && {_BRETON} ? 1 "
        f": (n%10==3 || n%10==4 || n%10==9) && {_BRETON} ? 2 : n!=0 && n%1000000==0 ? 3 : 4",
        "one two few many other",
    ),
    "kw": (
        6,
        "n==0 ? 0 : n==1 ? 1 : n%20==2 || n%1000000==100000 || (n%1000==0 && n%100000!=0 "
        "&& (n%100000<=20000 || n%20000==0)) ? 2 : n%20==3 ? 3 : n%20==1 ? 4 : 5",
        _ALL,
    ),
}
_FIRST_SECOND = "n%10==1 && n%100!=11 ? 0 : n%10==2 && n%100!=12 ? 1"
_INDIC = "n==2 || n==3 ? 1 : n==4 ? 2"
_ORDINAL_FAMILIES = {
    "bal fil fr ga hy lo mo ms ro tl vi": ("n!=1", "one other"),
    "en": (f"{_FIRST_SECOND} : n%10==3 && n%100!=13 ? 2 : 3", "one two few other"),
    "bg": (f"{_FIRST_SECOND} : (n%10==3 || n%10==4) && {_NO_TEEN} ? 2 : 3", "one two few other"),
    "mk": (f"{_FIRST_SECOND} : (n%10==7 || n%10==8) && {_NO_TEEN} ? 2 : 3", "one two many other"),
    "es": ("(n%10!=1 && n%10!=3) || n%100==11", "one other"),
    "sv": (f"(n%10==1 || n%10==2) && {_NO_TEEN} ? 0 : 1", "one other"),
    "hu": ("n!=1 && n!=5", "one other"),
    "ne": ("n<1 || n>4", "one other"),
    "af": ("n%100<2 || n%100>19", "few other"),
    "be": (f"(n%10==2 || n%10==3) && {_NO_TEEN} ? 0 : 1", "few other"),
    "uk": ("n%10!=3 || n%100==13", "few other"),
    "tk": ("n%10!=6 && n%10!=9 && n!=10", "few other"),
    "kk": ("n%10==6 || n%10==9 || (n%10==0 && n!=0) ? 0 : 1", "many other"),
    "it lld sc vec": ("n!=8 && n!=11 && n!=80 && n!=800", "many other"),
    "lij scn": ("n!=8 && n!=11 && n/10!=8 && n/100!=8", "many other"),
    "blo": ("n==0 ? 0 : n==1 ? 1 : n<=6 ? 2 : 3", "zero one few other"),
    "ca": ("n==1 || n==3 ? 0 : n==2 ? 1 : n==4 ? 2 : 3", "one two few other"),
    "gd": ("n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n==3 || n==13 ? 2 : 3", "one two few other"),
    "kok mr": (f"n==1 ? 0 : {_INDIC} : 3", "one two few other"),
    "gu hi": (f"n==1 ? 0 : {_INDIC} : n==6 ? 3 : 4", "one two few many other"),
    "as bn": (f"n==1 || n==5 || (n>=7 && n<=10) ? 0 : {_INDIC} : n==6 ? 3 : 4", "one two few many other"),
    "or": (f"n==1 || n==5 || (n>=7 && n<=9) ? 0 : {_INDIC} : n==6 ? 3 : 4", "one two few many other"),
    "cy": ("n==0 || (n>=7 && n<=9) ? 0 : n==1 ? 1 : n==2 ? 2 : n<=4 ? 3 : n<=6 ? 4 : 5", _ALL),
    "sq": ("n==1 ? 0 : n%10==4 && n%100!=14 ? 1 : 2", "one many other"),
    "kw": ("n%20>=1 && n%20<=4 ? 0 : n%100==5 ? 1 : 2", "one many other"),
    "ka": ("n==1 ? 0 : n==0 || (n%100>=2 && n%100<=20) || (n%20==0 && n%100!=0) ? 1 : 2", "one many other"),
    "az": (
        "n%10==3 || n%10==4 || (n%100==0 && n%1000!=0) ? 1 "
        ": n==0 || n%10==6 || n%100==40 || n%100==60 || n%100==90 ? 2 "
        ": n%10==9 || n%100==0 || n%100==10 || n%100==30 ? 3 : 0",
        "one few many other",
    ),
}
_RULES = {language: rule for languages, rule in _FAMILIES.items() for language in languages.split()}
_ORDINAL_RULES = {name: rule for languages, rule in _ORDINAL_FAMILIES.items() for name in languages.split()}


def plural_rule(language: str) -> PluralRule:
    """Return the rule for counts. A language that is not listed counts as English does."""
    forms, formula, names = _RULES.get(language) or _RULES.get(base(language), (2, "n != 1", "one other"))
    return PluralRule(forms, formula, tuple(names.split()))


def ordinal_rule(language: str) -> PluralRule:
    """Return the rule for ranks, as in 1st and 2nd. A language that is not listed has one form."""
    formula, names = _ORDINAL_RULES.get(base(language), ("0", "other"))
    return PluralRule(len(names.split()), formula, tuple(names.split()))
