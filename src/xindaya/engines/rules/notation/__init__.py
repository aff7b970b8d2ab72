"""The files that a user writes, and what they are read into: tags, grammars, lexicons and morphologies."""
