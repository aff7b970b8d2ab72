"""IBM Models 1 to 5 (Brown et al. 1993) and the HMM, each for one direction (Och and Ney 2003)."""
