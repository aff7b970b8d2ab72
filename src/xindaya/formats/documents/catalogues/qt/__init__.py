"""Qt Linguist's catalogues, which have the suffix .ts."""
