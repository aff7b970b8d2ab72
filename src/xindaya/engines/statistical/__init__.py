"""Word-based and phrase-based translation, which share one table format and one search."""
