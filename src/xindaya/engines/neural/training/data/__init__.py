"""The data of training: subwords, the encoded corpus, data augmentation and micro-batches."""
