"""The aligner of single sentence pairs, as the pipeline and the checks hold it.

This module is light. NumPy and the dictionary are loaded only once a pair is aligned.
"""

from dataclasses import dataclass
from functools import lru_cache

from xindaya.align.pairs.alignment import PairAlignment
from xindaya.core.engine import TokenVectors
from xindaya.core.languages import base


@dataclass(frozen=True)
class PairAligner:
    """Links the words of a sentence and its translation. The links depend on that pair alone."""

    source_language: str
    target_language: str
    token_vectors: TokenVectors | None = None

    @property
    def knows_meanings(self) -> bool:
        """Whether it has a dictionary or vectors. If not, it goes by spelling, numbers and position alone."""
        languages = {base(self.source_language), base(self.target_language)}
        return languages == {"zh", "en"} or self.token_vectors is not None

    def align(self, source: str, target: str) -> PairAlignment:
        """Align a text and its translation, in time that grows with their length."""
        return _align(self, source, target)


# The checks, the terms and the tags may each ask about one pair.
@lru_cache(maxsize=64)
def _align(aligner: PairAligner, source: str, target: str) -> PairAlignment:
    from xindaya.align.pairs.model import align_sides, side_of

    return align_sides(
        side_of(source, aligner.source_language, aligner.token_vectors),
        side_of(target, aligner.target_language, aligner.token_vectors),
    )
