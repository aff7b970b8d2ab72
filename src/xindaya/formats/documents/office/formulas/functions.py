"""A table of what Excel's functions do with the text in their arguments.

Functions that look things up or return references are traced in `tracing.py`. Any other that is not listed
here is taken to read every character, as LEFT, LEN, EXACT, VALUE and SORT do.
"""

from enum import Enum, auto
from typing import NamedTuple


class Use(Enum):
    """The use that a function makes of the text in one of its arguments."""

    IGNORED = auto()
    """Only the argument's type or place counts."""
    SUMMED = auto()
    """Text in a reference is skipped, and any other is converted to a number."""
    NUMBER = auto()
    """Text is converted to a number, a date or a truth value."""
    RETURNED = auto()
    JOINED = auto()
    """The text becomes part of a new text."""
    READ = auto()
    """Every character may count."""


class Signature(NamedTuple):
    """The uses of a function's arguments: first the `leading` ones, and then the `repeated` in a cycle."""

    leading: tuple[Use, ...]
    repeated: tuple[Use, ...]


_GROUPS = {
    Signature((), (Use.IGNORED,)): """
        AREAS COLUMN COLUMNS COUNTA COUNTBLANK ERROR.TYPE ISBLANK ISERR ISERROR ISFORMULA ISLOGICAL ISNA
        ISNONTEXT ISNUMBER ISREF ISTEXT N ROW ROWS TYPE""",
    Signature((), (Use.SUMMED,)): """
        AGGREGATE AND AVEDEV AVERAGE AVERAGEA CORREL COUNT COVAR COVARIANCE.P COVARIANCE.S DEVSQ FREQUENCY
        GEOMEAN HARMEAN INTERCEPT KURT MAX MAXA MEDIAN MIN MINA MODE MODE.MULT MODE.SNGL OR PEARSON PRODUCT
        RSQ SKEW SLOPE STDEV STDEV.P STDEV.S STDEVA STDEVP STDEVPA STEYX SUBTOTAL SUM SUMPRODUCT SUMSQ VAR
        VAR.P VAR.S VARA VARP VARPA XOR""",
    Signature((), (Use.NUMBER,)): """
        + ABS ACOS ASIN ATAN ATAN2 CEILING CEILING.MATH COMBIN COS CUMIPMT CUMPRINC DATE DATEDIF DAY DAYS
        DAYS360 DB DDB DEGREES EDATE EFFECT EOMONTH EVEN EXP FACT FLOOR FLOOR.MATH FORECAST
        FORECAST.LINEAR FV GCD GROWTH HOUR INT IPMT IRR ISEVEN ISODD ISOWEEKNUM LARGE LCM LINEST LN LOG LOG10
        MINUTE MINVERSE MIRR MMULT MOD MONTH MROUND NA NETWORKDAYS NOMINAL NORM.DIST NORM.INV NORM.S.DIST
        NORM.S.INV NORMDIST NORMINV NORMSDIST NORMSINV NOT NOW NPER NPV ODD PERCENTILE PERCENTILE.EXC
        PERCENTILE.INC PERCENTRANK PI PMT POWER PPMT PV QUARTILE QUARTILE.EXC QUARTILE.INC QUOTIENT RADIANS
        RAND RANDBETWEEN RANK RANK.AVG RANK.EQ RATE ROUND ROUNDDOWN ROUNDUP SECOND SEQUENCE SIGN SIN SLN SMALL
        SQRT SYD TAN TIME TODAY TREND TRIMMEAN TRUNC WEEKDAY WEEKNUM WORKDAY XIRR XNPV YEAR YEARFRAC""",
    Signature((), (Use.RETURNED,)): "{} ANCHORARRAY HSTACK IFERROR IFNA SINGLE T TRANSPOSE VSTACK",
    Signature((Use.NUMBER,), (Use.RETURNED,)): "CHOOSE IF",
    Signature((), (Use.NUMBER, Use.RETURNED)): "IFS",
    Signature((Use.RETURNED,), (Use.NUMBER,)): "CHOOSECOLS CHOOSEROWS DROP TAKE TOCOL TOROW",
    Signature((Use.RETURNED, Use.NUMBER), (Use.RETURNED,)): "FILTER WRAPCOLS WRAPROWS",
    Signature((Use.RETURNED,), (Use.READ,)): "SORTBY",
    Signature((Use.READ,), (Use.RETURNED,)): "HYPERLINK",
    Signature((), (Use.JOINED,)): "& CLEAN CONCAT CONCATENATE LOWER PROPER TEXTJOIN TRIM UPPER",
    Signature((Use.JOINED,), (Use.NUMBER,)): "REPT",
}
SIGNATURES = {name: signature for signature, names in _GROUPS.items() for name in names.split()}

READ_FOR_A_NUMBER = frozenset(
    "CODE DATEVALUE EXACT FIND FINDB LEN LENB NUMBERVALUE SEARCH SEARCHB TIMEVALUE UNICODE VALUE".split()
)
"""Functions that read every character, but are known to return no text."""

DATABASE = frozenset("DAVERAGE DCOUNT DCOUNTA DGET DMAX DMIN DPRODUCT DSTDEV DSTDEVP DSUM DVAR DVARP".split())

FIRST_CRITERION = {"SUMIF": 0, "AVERAGEIF": 0, "COUNTIF": 0, "COUNTIFS": 0} | dict.fromkeys(
    ("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), 1
)
"""The argument at which pairs of a range and a criterion start."""
