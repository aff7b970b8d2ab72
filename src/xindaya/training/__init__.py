"""A whole training job, from a corpus to a model folder, for every kind of engine."""
