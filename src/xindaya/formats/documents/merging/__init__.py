"""Bring a translated document up to date with its source, and keep the markup and layout that people gave it.

It is a three-way merge that patches the person's file, the *target*. The other side is a *fresh* rendering of
the new source. The *base* is the fresh rendering of the last run, which is known only by short hashes.

1. Each format shows a file as a tree of blocks (`layout`), whose hashes go in the lock file (`stored`).
2. `matching` pairs the blocks of each side with the base's, starting from the paragraphs that are paired.
3. `trees` makes the source's changes to the target's tree.
4. `plan` and `splicing` make each changed paragraph from the person's sentences and the fresh ones.
5. `merge` has the format write the result, reads it again, and checks that no text is missing.

A format that has no tree is merged as a whole (`whole`).
"""
