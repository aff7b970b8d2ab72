"""Score translations against references: BLEU, chrF, TER and the paired bootstrap."""
