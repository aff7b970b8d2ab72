"""Compiled kernels, and running them on chunks."""
