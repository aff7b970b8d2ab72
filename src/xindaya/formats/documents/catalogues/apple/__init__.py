"""Apple's catalogues: `.strings`, `.stringsdict` and `.xcstrings`."""
