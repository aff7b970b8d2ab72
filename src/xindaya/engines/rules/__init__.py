"""The rule-based engine: analysis, lexical transfer, structural transfer and generation."""
