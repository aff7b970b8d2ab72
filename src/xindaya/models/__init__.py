"""The model catalogue, downloads and the store, and the loading of a model as a Translator."""
