"""SpreadsheetML: the strings of cells, and the layout of sheets."""
