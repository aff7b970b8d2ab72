"""The filter for LaTeX."""
