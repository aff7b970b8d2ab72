"""Filters for the message catalogues of programs: PO, XLIFF, JSON and Android strings."""
