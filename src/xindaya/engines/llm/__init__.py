"""Large language models: a GGUF file in this process, or a model on a server. Only the backend differs."""
