"""Turn text into the words of a model, and back off for the words that it lacks."""
