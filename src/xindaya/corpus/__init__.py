"""Parallel corpora: read, write, clean, split and count streams of sentence pairs."""
