"""The blocks of site generators whose content is code, a formula or a diagram, and so is not translated."""

_NAMES = (
    "code codeblock highlight prism terminal console kbd comment javascript schema style stylesheet "
    "mermaid plantuml graphviz goat kroki chart chartjs echarts katex latex math mathjax tex"
)
_NAME = rf"(?:[a-z]{{1,20}}[-_])?(?:code[-_][a-z]{{1,20}}|{'|'.join(_NAMES.split())})"
# These hold other blocks, with prose between them.
_NO_GROUP = r"(?![\w-]{0,40}(?:tab|group))"

CODE_BLOCK = (
    # Jekyll, Hexo and Eleventy end it with {% endNAME %}, and Zola with {% end %}.
    rf"\{{%-?\s*{_NO_GROUP}(?P<liquid>{_NAME})(?![\w-])"
    r"(?:(?!\{%-?\s*(?P=liquid)\b).)*?\{%-?\s*end(?P=liquid)?\s*-?%\}"
    # Hugo's {{< NAME />}} has no end. In Docsy and Istio, a tab or a text that names a language is code.
    rf"|\{{\{{[<%]\s*(?P<hugo>{_NO_GROUP}{_NAME}"
    r"|tab(?=[^{}]{0,200}\b(?:code)?lang=)|text(?= [a-z]))(?![\w-])"
    r"[^{}]{0,1000}?(?<![/\s])\s*+[>%]\}\}"
    r"(?:(?!\{\{[<%]\s*(?P=hugo)\b).)*?\{\{[<%]\s*/\s*(?P=hugo)\s*[>%]\}\}"
)
"""For `re` with DOTALL. It gives up at the next block of its name, so that unclosed ones take linear time."""
