"""Projects: keep a folder's files translated, and keep every correction that people make to them."""
