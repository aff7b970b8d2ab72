"""A GGUF model in this process, on llama.cpp. `backend.open_gguf` is the way in."""
