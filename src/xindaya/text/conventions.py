"""How each language abbreviates, contracts and punctuates: what tokenising and detokenising must agree on."""

from dataclasses import dataclass, replace

from xindaya.core.languages import base


@dataclass(frozen=True, slots=True)
class Conventions:
    """One language's rules for tokens. Each list of words is one string, with spaces between them."""

    abbreviations: str = ""
    """Words that keep their full stop. One in lower case may also have a capital."""
    before_numbers: str = ""
    """Words that keep their stop only before a number, since they can also end a sentence."""
    proclitics: str = ""
    """Tokens that lean on the next word, in any case."""
    enclitics: str = ""
    """Tokens that lean on the word before, in any case."""
    quotes: str = '""'
    """How a pair of straight quotes is written."""
    spaced_marks: str = ""
    """Closing marks that have a space before them."""


_TITLES = "Mr Mrs Ms Dr Prof St Jr Sr Inc Ltd Co Corp etc vs"
_ENGLISH = Conventions(
    abbreviations=f"{_TITLES} Mx Messrs Rev Fr Hon Gov Sen Rep Pres Gen Col Maj Capt Lt Sgt Cpl Adm Supt Det "
    "Mt Ft Ave Blvd Rd Bros Dept Univ Ph.D approx cf viz v",
    before_numbers="no nos vol p pp fig art ch sec op ca c Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec",
    enclitics="n't 's 'm 'd 're 've 'll",
)
_FRENCH = Conventions(
    abbreviations=f"{_TITLES} M MM Mgr cf env av apr boul éd chap vol hab tél ex J.-C",
    before_numbers="p pp art fig janv févr avr juil sept oct nov déc",
    proclitics="c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'",
    enclitics="-t-il -t-elle -t-on -je -tu -il -elle -on -nous -vous -ils -elles -ce -moi -toi",
    spaced_marks=":;?!%»",
)
_CONVENTIONS = {
    "en": _ENGLISH,
    "fr": _FRENCH,
    "de": Conventions(
        abbreviations=f"{_TITLES} Hr Fr Dipl Ing Nr Str Abs Abb Bd Jh Mio Mrd Tel Std bzw ca usw vgl ggf "
        "evtl inkl zzgl bspw sog geb gest bzgl z d u v o s",
        before_numbers="Art Kap Jan Feb Apr Aug Sept Okt Nov Dez",
        enclitics="'s",
        quotes="„“",
        spaced_marks="%",
    ),
    "es": Conventions(
        abbreviations=f"{_TITLES} Sra Srta Sres Dra Dña Ud Uds Lic Ing Avda EE UU EE.UU aprox ej pág núm",
        before_numbers="art cap vol p",
    ),
    "it": Conventions(
        abbreviations=f"{_TITLES} sig dott prof avv ing ecc pag",
        before_numbers="art cap vol n p",
        proclitics="c' d' l' m' n' s' t' v' un' all' dall' dell' nell' sull' coll' quest' quell' nessun' "
        "senz' anch' com' cos' dov' tutt'",
    ),
    "ca": Conventions(
        abbreviations=f"{_TITLES} Sra Dra pàg núm",
        proclitics="d' l' m' n' s' t'",
        enclitics="'l 'ls 'm 'n 'ns 's 't",
    ),
    "pt": Conventions(abbreviations=f"{_TITLES} Sra Dra Eng Exmo Exma Av pág", before_numbers="art n p"),
    "nl": Conventions(abbreviations=f"{_TITLES} dhr mevr mr dr drs ir prof bijv blz enz nr ca"),
    "ru": Conventions(abbreviations="г гг ул стр см тыс руб проф св т др пр", before_numbers="с д"),
}
_OTHER = Conventions(abbreviations=_TITLES)
# English and French clitics seldom look like anything else, so they are safe to find in any text.
_UNKNOWN = replace(_ENGLISH, proclitics=_FRENCH.proclitics)


def conventions(language: str | None) -> Conventions:
    """Return a language's conventions. With None, return those that are safe in any text."""
    return _UNKNOWN if language is None else _CONVENTIONS.get(base(language), _OTHER)
