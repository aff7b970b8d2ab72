"""Systems that were trained with Moses."""
