"""WordprocessingML: paragraphs, styles, numbering, languages and layout."""
