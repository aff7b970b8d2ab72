"""The way from micro-batches to new weights: the loss, gradient accumulation and the optimisers."""
