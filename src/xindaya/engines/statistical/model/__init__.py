"""A statistical model as it is stored: its settings, vocabularies, phrase table and language models."""
