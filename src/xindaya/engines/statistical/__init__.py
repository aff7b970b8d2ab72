"""Word-based and phrase-based translation, which share one table format and one search.

Start with `engine.py`. `text/` turns a sentence into words, `decoding/` collects its translation options and
writes the result, and `search/` finds the best of them. `training/` and `moses/` make the files in `model/`.
"""
