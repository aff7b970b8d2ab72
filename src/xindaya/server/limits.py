"""What one request may hold, and what the server keeps. docs/serving.md lists them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """The server's fixed limits on sizes, counts and times."""

    characters: int = 100_000
    """The total length of the texts of one request."""
    evidence_characters: int = 5_000
    texts: int = 1_000
    n_best: int = 10
    body_bytes: int = 2_000_000
    upload_bytes: int = 30_000_000
    unpacked_bytes: int = 100_000_000
    arriving_bytes: int = 300_000_000
    """The total size of the bodies that are being read at one time."""
    stall_seconds: float = 60
    queued_requests: int = 128
    queued_characters: int = 500_000
    """A character counts once for each translation that is asked of it."""
    documents: int = 100
    stored_document_bytes: int = 300_000_000
    document_seconds: float = 3600
    glossaries: int = 1_000
    glossary_terms: int = 100_000
    glossary_bytes: int = 10_000_000
    stored_glossary_bytes: int = 500_000_000


LIMITS = Limits()
