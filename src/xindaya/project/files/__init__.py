"""Which files a project translates, and where their targets go."""
