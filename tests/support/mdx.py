"""The structure of a page of MDX, found without the filter."""

import re
from collections import Counter

_SYNTAX = re.compile(
    r"\\.|(</?[A-Z]\w*|\{[^{}\n]*\}|^(?:import|export) |^:::|^---$|^```|^ *- |^# )", re.MULTILINE
)


def mdx_tags(data):
    """Count the components, the expressions and the lines of syntax that are not escaped."""
    text = re.sub(r"""^(?:title|description): .*|="[^"]*\"""", "", data.decode(), flags=re.MULTILINE)
    return Counter(filter(None, _SYNTAX.findall(text)))
