"""Numbers as values: read them in digits or words, compare two texts' numbers, and write one anew."""
