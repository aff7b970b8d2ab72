"""A model on a server, through the OpenAI chat protocol. `chat.open_server` is the way in."""
