"""The constants of the default method. They are saved with each aligner."""

from typing import NamedTuple


class Settings(NamedTuple):
    null: float = 0.1
    pseudo_count: float = 3e-4
    discount: float = 0.7
    affinity_count: float = 2.0
    affinity_boost: float = 2.0
    threshold: float = 0.5
    jump_prior: float = 20.0
    fertility_prior: float = 10.0
    classes: int = 100
    fert: float = 1.0
    fact: float = 0.0
    cross: float = 0.0
    cross0: float = 0.0
    nullmode: int = 0
    power: float = 0.75
    temp: float = 1.0
    nullscale: float = 1.0
    m1null: float = 1.0
    nbw: float = 0.0
    tdisc: float = 0.0
    side: float = 0.0
    diag: float = 0.0
    comp: float = 0.0
    mix: float = 0.0
    dicw: float = 1.0
    dicpart: float = 0.0
    cog: float = 0.5
    m1: int = 4
    hmm: int = 4
    views: int = 0
    stem: int = 5
    pin: float = 0.8
    count_floor: float = 0.02
