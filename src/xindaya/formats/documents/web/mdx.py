"""The filter for MDX, which is Markdown with JSX's elements, expressions, imports and exports."""

from xindaya.formats.documents.web.markdown import Markdown


class Mdx(Markdown):
    """A file of MDX. The children of its elements are Markdown, and none of its JavaScript is translated."""

    is_mdx = True
