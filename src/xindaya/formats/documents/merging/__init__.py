"""Bring a translated document up to date with its source, and keep the markup and layout that people gave it."""
