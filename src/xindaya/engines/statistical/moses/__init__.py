"""Import phrase-based systems that were trained with Moses."""
