"""Move inline tags from a source text to its translation."""
