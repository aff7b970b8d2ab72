"""The beam search, as compiled kernels. It knows candidates and their scores, and no text."""
