"""Word alignment of a single sentence pair, with no corpus to learn from. Start with `aligner.py`.

`words.py` splits each side into words, `features.py` scores each pair of them by spelling, numbers, CC-CEDICT
and token vectors, `hmm.py` adds a model of position, and `model.py` joins them and chooses the links.
`weights.json` is written by scripts/tune_pair_aligner.py.
"""
