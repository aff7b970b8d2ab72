"""The filter and the entries of JSON and ARB catalogues."""
