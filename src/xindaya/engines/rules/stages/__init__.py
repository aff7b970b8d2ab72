"""The stages of translation, in order: word analysis, chunking, transfer and generation."""
