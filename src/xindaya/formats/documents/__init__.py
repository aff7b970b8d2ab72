"""Documents: each gives its text as fragments, and takes their translations back."""
