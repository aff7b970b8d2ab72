"""The tools that statistical models are trained with: compiled kernels, numbered text, and work in blocks."""
