"""Word alignment. Start with `aligner.py`, which reads a corpus, trains a model on it and links its words.

`data/` indexes the corpus, `classic/` has IBM Models 1 to 5 and the HMM, `joint/` has the default method,
`shared/` has what those two have in common, and `results/` writes, draws and scores the links.

Names follow Brown et al. (1993). A model generates the words f_1..f_m of one side from the words e_1..e_l of
the given side, and a_j = i links f_j to e_i. Position 0 and word 0 are NULL, on both sides.
"""
