"""Alignment: which sentences of two documents, and which words of two sentences, translate each other."""
