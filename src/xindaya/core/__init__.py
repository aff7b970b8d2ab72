"""The types, errors, languages and file handling that every other package shares."""
