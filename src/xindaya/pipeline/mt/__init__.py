"""Machine translation of sentences. `translate.translate_sentences` is the way in, and shows the steps."""
