"""Sentence alignment: find which sentences of a document and of its translation belong together.

Sentences are grouped into beads, such as 1-1 or 1-2. A bead's score adds a lexical score, a model of lengths
and punctuation, and optionally the similarity of sentence embeddings. Dynamic programming finds the best
sequence of beads, in a band around anchor pairs.
"""
