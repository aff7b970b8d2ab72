"""Training from scratch, and the loop, optimisers and process group that fine-tuning uses too.

Start at `trainer.py`, and then read `loop.py`.
"""
