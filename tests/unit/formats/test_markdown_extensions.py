"""The syntax that site generators and Pandoc add to Markdown stays, and the text within it is translated."""

import random
import unicodedata

import pytest

from tests.support.documents import backwards, hostile, identity, shouting, texts, translated
from xindaya.formats.documents.web.markdown_tables import read_grid


def markdown(text, script=shouting, **options):
    return translated(text, "markdown", script, **options).decode()


@pytest.mark.parametrize(
    "kept",
    [
        "\\[\n\\sin x = \\log y\n- z\n\\]",
        "\\\\[\nx = y\n\\\\]",
        "$$ a_i *b*\n\n+ cost $$ {#eq-one}",
        "\\begin{align*}\na &= b \\\\\n\ncost &= d\n\\end{align*}",
        "{% highlight python linenos %}\nfor cup in cups:\n\n    print(cup)\n{% endhighlight %}",
        "{%- codeblock lang:js -%}\nlet cup\n{%- endcodeblock -%}",
        "{% mermaid() %}\ngraph TD\n{% end %}",
        '{{< highlight go "linenos=table" >}}\nreturn cup\n\n# tea\n{{< /highlight >}}',
        "{{<mermaid>}}\ngraph TD\n{{</mermaid>}}",
        "{{< code-toggle file=hugo >}}\ntitle = 'tea'\n{{< /code-toggle >}}",
        '{{< tab header="Go" lang="go" >}}\nreturn cup\n{{< /tab >}}',
        '<div class="mermaid">\n\ngraph TD\n\n</div>',
        "<div>\n{% highlight py %}\none\n\ntwo\n{% endhighlight %}\n</div>",
        "<Tabs\n  values={[\n    {label: 'one', run: () => two},\n  ]}>\n</Tabs>",
        "import {\n  Tea,\n} from './tea';",
        "export const Tea = () => (\n  <b>hot</b>\n);",
        '--8<-- "tea and cups.md"',
        "<<< @/tea.js#cups",
        ":::{figure} tea.png\n:width: half\n:::",
    ],
)
def test_code_and_formulas_keep_their_bytes(kept):
    assert markdown(f"Run this:\n\n{kept}\n\nthen stop\n") == f"RUN THIS:\n\n{kept}\n\nTHEN STOP\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"area is \(\pi r^2\) or \\(a_b*c*\\) here", r"AREA IS \(\pi r^2\) OR \\(a_b*c*\\) HERE"),
        (r"tea \[see above\] and \(x\)", r"TEA [SEE ABOVE] AND \(x\)"),
        (
            "run {% highlight sh %}make tea{% endhighlight %} now",
            "RUN {% highlight sh %}make tea{% endhighlight %} NOW",
        ),
        ("{{% note %}}\nhot tea\n{{% /note %}}", "{{% note %}}\nHOT TEA\n{{% /note %}}"),
        ("{{< code x />}}\nhot tea\n{{< /code >}}", "{{< code x />}}\nHOT TEA\n{{< /code >}}"),
        ('{{< figure src="a.png" caption="hot tea" >}}', '{{< figure src="a.png" caption="HOT TEA" >}}'),
        (
            "kettle\npot\n: it boils\n  water\n: hot\n\n    more",
            "KETTLE\nPOT\n: IT BOILS WATER\n: HOT\n\n    MORE",
        ),
        ("cup\n\n:   small bowl\n\nmug\n  ~ big cup", "CUP\n\n:   SMALL BOWL\n\nMUG\n  ~ BIG CUP"),
        ("> [!tip]- hot water\n> take\n> care", "> [!tip]- HOT WATER\n> TAKE CARE"),
        ("> **Note**\n> Take care", "> **NOTE**\n> TAKE CARE"),
        ("| old pond\n|   frog jumps", "| OLD POND\n|   FROG JUMPS"),
        ("a. warm pot\nb. add\n   tea", "a. WARM POT\nb. ADD TEA"),
        ("**name:** tea\n**size:** big", "**NAME:** TEA\n**SIZE:** BIG"),
        (
            '=== "small cup"\n\n    one spoon\n\n        code',
            '=== "SMALL CUP"\n\n    ONE SPOON\n\n        code',
        ),
        (
            '===+ ":tea: pot"\n    !!! tip inline "be *calm*"\n        hot',
            '===+ ":tea: POT"\n    !!! tip inline "BE *CALM*"\n        HOT',
        ),
        (
            '- ??? note "why"\n      so\n- !!! tip inline end',
            '- ??? note "WHY"\n      SO\n- !!! tip inline end',
        ),
        ("::: details see more {open}\ntea\n:::", "::: details SEE MORE {open}\nTEA\n:::"),
        (":::tip[be **calm**]\ntea\n:::", ":::tip[BE **CALM**]\nTEA\n:::"),
        ('::: {.callout-tip title="be calm"}\n:::', '::: {.callout-tip title="BE CALM"}\n:::'),
        ("/// tab | small cup\ntea\n///", "/// tab | SMALL CUP\nTEA\n///"),
        ("*[PG]: pure green\n*[OP]: orange pekoe", "*[PG]: PURE GREEN\n*[OP]: ORANGE PEKOE"),
        (
            '<TabItem value="a" label="pot">\n    hot\n    ```\n    code\n    ```\n</TabItem>',
            '<TabItem value="a" label="POT">\n    HOT\n    ```\n    code\n    ```\n</TabItem>',
        ),
        ("<div markdown>\n- one\n- two\n</div>", "<div markdown>\n- ONE\n- TWO\n</div>"),
        (
            "# tea { data-search-exclude }\n# cup {/* #c */}",
            "# TEA { data-search-exclude }\n# CUP {/* #c */}",
        ),
        ("press ++ctrl+c++ for ==hot tea==", "PRESS ++ctrl+c++ FOR ==HOT TEA=="),
        (
            "use [tea][^1] or [tea]{ .b }\n\n[tea]: file:t",
            "USE [TEA][tea][^1] OR [TEA][tea]{ .b }\n\n[tea]: file:t",
        ),
        ("</div>\n[tea]: /t\n\n<!-- x --> see [tea]", "</div>\n[tea]: /t\n\n<!-- x --> SEE [TEA][tea]"),
        ("<p markdown>see [tea]</p>\n\n[tea]: /t", "<p markdown>SEE [TEA][tea]</p>\n\n[tea]: /t"),
        ("<small>\nsee [tea](a/b)\n</small>", "<small>\nSEE [TEA](a/b)\n</small>"),
        ("tea|cup\n--|--|--\nhot|big", "TEA|CUP\n--|--|--\nHOT|BIG"),
        ("[toc](a.md) first", "[TOC](a.md) FIRST"),
        ("see [it][r]\n\n[r]: {{ site.url }}/a", "SEE [IT][r]\n\n[r]: {{ site.url }}/a"),
    ],
)
def test_syntax_stays_around_translated_text(text, expected, line_end):
    text, expected = (one.replace("\n", line_end) for one in (text, expected))
    assert markdown(text) == expected
    assert markdown(text, identity) == text


@pytest.mark.parametrize(
    "end",
    [
        "]({{ site.url }}/guide.html)",
        "]({% link notes.md %})",
        ']({{< ref "a b.md" >}}#c)',
        "]({{ url_for('a', b=1) }})",
        "](a.md){ .button target=_blank }",
        "][defined.elsewhere]",
    ],
)
def test_a_link_stays_whole_when_its_words_move(end):
    assert markdown(f"read [guide{end} today", backwards) == f"TODAY [GUIDE{end} READ"


def test_a_paired_shortcode_stays_around_its_words():
    assert markdown("drink {{< b >}}tea{{< /b >}} now", backwards) == "NOW {{< b >}}TEA{{< /b >}} DRINK"


@pytest.mark.parametrize(
    ("text", "said", "expected"),
    [
        ('::: {title="word"}', 'say "hi"', '::: {title="say “hi”"}'),
        (":::tip[word]", "a] b", ":::tip[a\\] b]"),
        ("| word", "a | b", "| a \\| b"),
        ("word", ": so", "\\: so"),
    ],
)
def test_an_engine_cannot_end_or_start_such_syntax(text, said, expected):
    assert markdown(text, lambda text, options: said) == expected


def test_bilingual_titles_and_definitions_keep_their_lines():
    assert markdown('=== "cup"\n\n    pot\n    : hot\n', bilingual=True) == (
        '=== "cup / CUP"\n\n    pot / POT\n    : hot<br>HOT\n'
    )


GRID = """\
+-------+---------+
| fruit | price   |
+:======+========:+
| green | - cheap |
| apple | - nice  |
+-------+---------+
| both of these   |
+-------+---------+
| tall  | up      |
|       +---------+
|       | down    |
+-------+---------+
"""


def test_a_grid_table_is_drawn_around_its_translations():
    def script(text, options):
        return {"price": "每一公斤的价格", "green apple": "青苹果"}.get(text, text.upper())

    assert texts(GRID, "markdown")[2:6] == ["green apple", "cheap", "nice", "both of these"]
    assert markdown(GRID, script, target="zh") == (
        "+--------+----------------+\n"
        "| FRUIT  | 每一公斤的价格 |\n"
        "+:=======+===============:+\n"
        "| 青苹果 | - CHEAP        |\n"
        "|        | - NICE         |\n"
        "+--------+----------------+\n"
        "| BOTH OF THESE           |\n"
        "+--------+----------------+\n"
        "| TALL   | UP             |\n"
        "|        +----------------+\n"
        "|        | DOWN           |\n"
        "+--------+----------------+\n"
    )


def test_a_simple_table_keeps_its_columns_and_their_alignment():
    table = "  cost kind     size\n------ ------- ------\n    12 tea     big\n\n: prices\n"
    result = markdown(
        table,
        lambda text, options: {"cost": "每一斤价格", "tea": "GREEN TEA"}.get(text, text.upper()),
        target="zh",
    )
    assert result.splitlines() == [
        " 每一斤价格  KIND         SIZE",
        "-----------  ----------  ------",
        "         12  GREEN TEA    BIG",
        "",
        ": PRICES",
    ]


def test_a_grid_table_that_is_out_of_line_keeps_its_lines():
    assert markdown("+---+---+\n| green | tea |\n+---+---+\n") == "+---+---+\n| GREEN | TEA |\n+---+---+\n"


@pytest.mark.parametrize("seed", range(10))
def test_no_engine_can_break_a_grid_table(seed):
    text = GRID.replace("\n", "\n> ").removesuffix("> ")
    result = markdown(f"> {text}", hostile(seed), bilingual=random.Random(seed).random() < 0.5)
    lines = [line.removeprefix("> ") for line in result.split("\n")[:-1]]
    widths = {sum(1 + (unicodedata.east_asian_width(one) == "W") for one in line) for line in lines}
    assert (len(lines), len(widths), len(read_grid(lines).cells)) == (12, 1, 8)
