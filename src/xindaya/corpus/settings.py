"""The choices and defaults that the command line shows, kept apart from code that is slow to import."""

from typing import Literal

Format = Literal["tsv", "csv", "xlsx", "jsonl", "tmx", "xliff", "po", "bars", "prefix"]
REASONS = ("empty", "duplicate", "copy", "ratio", "language")
MAX_RATIO = 3.0
