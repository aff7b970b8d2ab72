"""Find sentences, words, subwords, numbers and scripts in a text, all with character offsets."""
