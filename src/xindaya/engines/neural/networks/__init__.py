"""The three architectures in PyTorch.

In tensor shapes, B is sentences, S source tokens and T target tokens.
"""
