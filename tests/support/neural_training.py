"""Encodes a corpus as neural training does. Importing it needs PyTorch."""

from xindaya.engines.neural.training.data.corpus import SUBWORDS_FILE, EncodedCorpus, encode_corpus
from xindaya.engines.neural.training.data.subwords import learn_subwords


def encoded(folder, pairs, longest=256):
    (folder / SUBWORDS_FILE).write_bytes(learn_subwords(pairs, None, False, 0)[0])
    encode_corpus(pairs, len(pairs), folder, longest)
    return EncodedCorpus(folder)
