"""The filter and the entries of XLIFF 1.2 and 2, and the XLIFF of Trados and memoQ."""
