"""Moved to engines/neural/training."""  # MOVED
