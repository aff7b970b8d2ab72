"""The default method: two HMMs that are trained to agree (Liang et al. 2006)."""
