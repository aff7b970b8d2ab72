"""Qt's own plural rules, which `lrelease` compiles into a catalogue. Many differ from CLDR's."""

import re

_ONE_FORM = "nplurals=1; plural=0;"
_NO_TEEN = "(n%100<10 || n%100>19)"
_FEW = f"n%10>=2 && n%10<=4 && {_NO_TEEN}"
_ENDS_IN_ONE = "n%10==1 && n%100!=11"
# The number of forms and the rule, by language. Any other has one form, as Chinese, Hungarian and Turkish do.
_FAMILIES = {
    "aa ab af am as ay az ba bg bn ca co da de el en eo es et eu fi fo fur fy gl gu ha he hi ia ie it ka kk "
    "kl km kn ks ku kw ky la lb ln lo mg ml mn mr nb ne nl nn no nso oc or pa ps pt-pt qu rm rn rw sd si "
    "sn so sq ss st sv sw ta te tg tk tn to ts ug ur uz vo wo xh yi zu": (2, "n!=1"),
    "br fil fr hy pt ti tl wa": (2, "n>1"),
    "is": (2, f"{_ENDS_IN_ONE} ? 0 : 1"),
    "lv": (3, f"{_ENDS_IN_ONE} ? 0 : n!=0 ? 1 : 2"),
    "dv ga gv ik iu mi sa se sm": (3, "n==1 ? 0 : n==2 ? 1 : 2"),
    "cs sk": (3, "n==1 ? 0 : n>=2 && n<=4 ? 1 : 2"),
    "mk": (3, "n%10==1 ? 0 : n%10==2 ? 1 : 2"),
    "lt": (3, f"{_ENDS_IN_ONE} ? 0 : n%10!=0 && {_NO_TEEN} ? 1 : 2"),
    "be bs hr ru sr uk": (3, f"{_ENDS_IN_ONE} ? 0 : {_FEW} ? 1 : 2"),
    "pl": (3, f"n==1 ? 0 : {_FEW} ? 1 : 2"),
    "ro": (3, "n==1 ? 0 : n==0 || (n%100>=1 && n%100<=19) ? 1 : 2"),
    "gd": (4, "n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>=3 && n<=19 ? 2 : 3"),
    "sl": (4, "n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3"),
    "mt": (4, "n==1 ? 0 : n==0 || (n%100>=1 && n%100<=10) ? 1 : n%100>=11 && n%100<=19 ? 2 : 3"),
    "cy": (5, "n==0 ? 0 : n==1 ? 1 : n<=5 ? 2 : n==6 ? 3 : 4"),
    "ar": (6, "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5"),
}
_RULES = {
    language: f"nplurals={forms}; plural=({formula});"
    for languages, (forms, formula) in _FAMILIES.items()
    for language in languages.split()
}


def numerus_rule(language: str) -> str:
    """Return the rule of a language such as `pt_BR`, as gettext's Plural-Forms field."""
    tag = re.sub("[_@]", "-", language.lower())
    return _RULES.get(tag) or _RULES.get(tag.partition("-")[0], _ONE_FORM)
