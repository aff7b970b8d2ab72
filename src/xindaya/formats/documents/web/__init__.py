"""The filters for HTML, Markdown and EPUB, which all read their text through one HTML pipeline.

The source is split into tokens (`html_tokens.py`), which are nested into a tree (`html_tree.py`). That
becomes a skeleton with a slot for each fragment (`html_skeleton.py`), which `html_writer.py` fills. Markdown
gives the same tokens, and an EPUB's chapters are pages.
"""
