"""The search, which knows candidates and scores, and no text."""
