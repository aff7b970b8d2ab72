"""Encodes a corpus as neural training does. Importing it needs PyTorch."""

from xindaya.engines.neural.learning import examples, subwords


def encoded(folder, pairs, longest=256):
    (folder / examples.SUBWORDS_FILE).write_bytes(subwords.learn_subwords(pairs, None, False, 0)[0])
    examples.encode_corpus(pairs, len(pairs), folder, longest)
    return examples.Examples(folder)
