"""Recognise how a folder keeps its sources and their translations, for `init`.

1. `targets.py` lists where a file's translations could be, and finds those that exist.
2. `sources.py` chooses the files that are to be translated, and a target for each.
3. `grouping.py` describes those with as few `[[files]]` tables as will do.
"""
