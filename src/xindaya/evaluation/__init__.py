"""Evaluate translations of a test set: scores, significance tests, and a page of checks and examples."""
