"""Train the statistical engines: from a corpus to a phrase table, language models and tuned weights."""
