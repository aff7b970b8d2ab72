"""Neural engines: the networks, their search and runtimes, and their training and fine-tuning."""
