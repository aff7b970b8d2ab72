"""A whole job: from a corpus to a model folder."""
