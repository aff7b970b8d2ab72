"""What the classic models and the joint aligner share: options, the HMM, symmetrisation and saving."""
