"""A corpus prepared for EM: numbered words, their co-occurrences, and shards of sentence pairs."""
