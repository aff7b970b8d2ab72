"""From aligned text to tables and weights."""
