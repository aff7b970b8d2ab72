"""N-gram language models, and word classes."""
