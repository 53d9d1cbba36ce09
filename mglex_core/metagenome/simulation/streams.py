"""Random numbers. Each step of each genome has its own stream, so that it can be repeated by itself."""

from enum import IntEnum, auto

import numpy as np


class Step(IntEnum):
    SIZES = auto()
    TRAITS = auto()
    SEQUENCE = auto()
    ABUNDANCE = auto()
    ASSEMBLY = auto()
    ORDER = auto()
    DEPTH = auto()
    READS = auto()
    STRAINS = auto()
    MUTATIONS = auto()
    MARKERS = auto()


def stream(seed: int, step: Step, genome: int = 0, sample: int = 0) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(step, genome, sample)))
