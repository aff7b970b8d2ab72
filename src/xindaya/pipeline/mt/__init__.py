"""Machine translation of sentences: masking, batching, the engine, retries and terminology."""
