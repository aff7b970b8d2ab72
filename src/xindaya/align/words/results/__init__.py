"""What is made of links: text formats, drawings, a lexicon, and scores against reference links."""
