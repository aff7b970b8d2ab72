"""MOVED: all of this is in aligner.py."""

from xindaya.align.words.aligner import Alignments as Alignments  # MOVED
from xindaya.align.words.aligner import score_against as score_against  # MOVED
