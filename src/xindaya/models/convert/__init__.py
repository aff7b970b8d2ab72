"""Conversion of other tools' models, and of our own networks, to CTranslate2 folders."""
