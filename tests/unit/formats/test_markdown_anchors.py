"""Links to a heading of Markdown still reach it after it is translated."""

from pathlib import Path

import pytest

from tests.support.documents import translated
from tests.support.scripted import translator
from xindaya.formats.documents.web import slugs
from xindaya.formats.documents.web.links import FolderLinks, links_in


def in_german(text, options):
    return text.replace("Open the door", "Tür auf").replace("Example", "Beispiel").replace("安装", "Einbau")


def markdown(text, **options):
    return translated(text, "markdown", in_german, **options).decode()


@pytest.mark.parametrize(
    ("heading", "fragment", "expected"),
    [
        ("# Open the door", "open-the-door", "# {}Tür auf"),
        ("## Open the door ##", "Open-The-Door", "## {}Tür auf ##"),
        ("Open the door\n---", "open-the-door", "{}Tür auf\n---"),
        ("> - # Open the door", "open-the-door", "> - # {}Tür auf"),
        ("# Open the door & `go.py`", "open-the-door--gopy", "# {}Tür auf & `go.py`"),
        ("# Open the door & `go.py`", "open-the-door-gopy", "# {}Tür auf & `go.py`"),
        ("# Open the door & `go.py`", "open-the-door-go-py", "# {}Tür auf & `go.py`"),
        ("# 1. Open the door", "_1-open-the-door", "# {}1. Tür auf"),
        ("# 1. Open the door", "open-the-door", "# {}1. Tür auf"),
        ("# 🚪 Open the door", "-open-the-door", "# {}🚪 Tür auf"),
        ("# :door: Open the door", "open-the-door", "# {}:door: Tür auf"),
        ("# Open the door ![a key](k.png)", "open-the-door-", "# {}Tür auf ![a key](k.png)"),
        ("# Open the door", "markdown-header-open-the-door", "# {}Tür auf"),
        ("# Example\n# Example", "example-1", "# Beispiel\n# {}Beispiel"),
        ("# Example\n# Example", "example_1", "# Beispiel\n# {}Beispiel"),
        ("# Example 1\n# Example\n# Example", "example-2", "# Beispiel 1\n# Beispiel\n# {}Beispiel"),
        ("# 安装", "_1", "# {}Einbau"),
        ('<h2 align="center">Open the door</h2>', "open-the-door", '<h2 align="center">{}Tür auf</h2>'),
    ],
)
def test_a_linked_heading_keeps_its_anchor(heading, fragment, expected):
    link = f"\n\n[go](#{fragment})\n"
    assert markdown(heading + link) == expected.format(f'<a id="{fragment}"></a>') + link


@pytest.mark.parametrize(
    "link",
    ["[go](#安装)", "[go](#%E5%AE%89%E8%A3%85 'x')", "[go][r]\n\n[r]: #安装", '<a href="#安装">go</a>'],
)
def test_each_way_to_link_to_a_chinese_heading(link):
    assert markdown(f"# 安装\n\n{link}") == f'# <a id="安装"></a>Einbau\n\n{link}'


@pytest.mark.parametrize(
    "text",
    [
        "# Open the door\n\n[go](https://example.com/#open-the-door) [on](other.md#open-the-door)",
        "# Open the door {#open-the-door}\n\n[go](#open-the-door)",
        "# Open the door { #门 }\n\n[go](#门)",
        '<a name="example"></a>\n\n# Example\n\n[go](#example)',
        "# Docker\n\n[go](#docker)",
    ],
)
def test_no_anchor_is_added_in_vain(text):
    assert markdown(text) == in_german(text, None)


def test_a_bilingual_heading_keeps_its_anchor():
    result = markdown("# Open the door\n\n[go](#open-the-door)", bilingual=True)
    assert result.startswith('# <a id="open-the-door"></a>Open the door / Tür auf\n')


def test_hugo_gets_an_attribute_as_it_drops_html():
    page = "---\nweight: 1\n---\n# {}\n\n[go](#example)"
    assert markdown(page.format("Example")) == page.format("Beispiel {#example}")


def test_a_file_may_link_to_itself_by_name(tmp_path):
    (tmp_path / "a.md").write_bytes(b"# Example\n\n[go](./a.md#example)")
    translator(in_german)[0].translate_file(tmp_path / "a.md", tmp_path / "b.md")
    assert (tmp_path / "b.md").read_bytes().startswith(b'# <a id="example"></a>Beispiel')


def test_links_from_other_files_of_a_folder(tmp_path):
    (tmp_path / "in/guide").mkdir(parents=True)
    (tmp_path / "in/guide/doors.md").write_bytes(b"# Open the door\n\n## Example\n\n## Example\n")
    (tmp_path / "in/a.md").write_bytes(b"# Example\n\nSee [it](guide/doors.md#open-the-door).\n")
    (tmp_path / "in/z.html").write_bytes(b'<a href="guide/doors.html#example-1">it</a>')
    translator(in_german)[0].translate_folder(tmp_path / "in", tmp_path / "out")
    assert (tmp_path / "out/guide/doors.md").read_text("utf-8") == (
        '# <a id="open-the-door"></a>Tür auf\n\n## Beispiel\n\n## <a id="example-1"></a>Beispiel\n'
    )
    assert (tmp_path / "out/a.md").read_text("utf-8").startswith("# Beispiel\n")


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("../b/my%20page.md#x", ["b/my page.md"]),
        ("<../b/my page.md#x>", ["b/my page.md"]),
        ("two#x", ["a/two.md"]),
        ("../two/?tab=1#x", ["a/two.md"]),
        ("../b/#x", ["b/README.md"]),
        ("/docs/v2/a/two.html#x", ["a/two.md"]),
        ("{{ site.baseurl }}/a/two#x", ["a/two.md"]),
        ("{{ '/a/two/' | relative_url }}#x", ["a/two.md"]),
        ("{% link a/two.md %}#x", ["a/two.md"]),
        ('{{< relref "two.md#x" >}}', ["a/two.md"]),
        ("/a-permalink/#x", ["a/two.md", "b/my page.md", "b/README.md"]),
        ("missing.md#x", []),
        ("https://example.com/a/two.md#x", []),
    ],
)
def test_which_files_a_link_counts_for(tmp_path, target, files):
    names = [Path(name) for name in ("a/one.md", "a/two.md", "b/my page.md", "b/README.md")]
    (tmp_path / "a").mkdir()
    (tmp_path / "a/one.md").write_bytes(f"It's [here]({target}).".encode("utf-16"))
    links = FolderLinks(tmp_path, names)
    assert [name.as_posix() for name in names[1:] if links.anchors(name) == {"x"}] == files


def test_quotes_in_prose_hide_no_link():
    text = """It's "here", [a](#f(x)), and "[b](b.md#it's)"."""
    assert list(links_in(text)) == [("", "f(x)"), ("b.md", "it's")]


@pytest.mark.parametrize(
    ("slug", "expected"),
    [
        (slugs.github, "2-café--c_d-v12-茶"),
        (slugs.mkdocs, "2-cafe-c_d-v12"),
        (slugs.mkdocs_unicode, "2-café-c_d-v12-茶"),
        (slugs.vitepress, "_2-cafe-c-d-v1-2-茶"),
        (slugs.pandoc, "café-c_d-v1.2-茶"),
        (slugs.kramdown, "caf--cd-v12-"),
    ],
)
def test_the_slug_of_each_renderer(slug, expected):
    assert slug("2. Café & c_d (v1.2) 茶") == expected
