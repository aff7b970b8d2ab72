"""The code for what rules cannot say about a language: how it is cut into words, and its dictionaries."""
