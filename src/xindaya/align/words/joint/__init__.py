"""The joint aligner, which is the method `best`: two HMMs that are trained to agree (Liang et al. 2006)."""
