"""Array types, and joining by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def positions(wanted: Sequence[str], among: Sequence[str]) -> Integers:
    """Where each wanted name stands among the others, or -1."""
    index = {name: position for position, name in enumerate(among)}
    return np.fromiter((index.get(name, -1) for name in wanted), np.int64, len(wanted))
