"""The way from micro-batches to new weights: gradient accumulation, the optimisers and shared embeddings."""
