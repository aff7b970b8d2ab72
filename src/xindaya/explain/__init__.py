"""Explain why a model wrote what it did, from its own evidence. This package imports no engine.

`traces.py` sorts a translation's evidence by sentence, and `comparing.py` has the model score the user's own
translation. `outline.py` turns both into blocks, with the help of a module for each family of engine.
`terminal.py`, `page.py` and `picture.py` render the blocks.
"""
