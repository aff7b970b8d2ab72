"""Split a text unit into sentences, and join their translations."""
