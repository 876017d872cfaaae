"""Putting together several sets of arrays that have the same names."""

from collections.abc import Sequence

import numpy as np

from fer_bench.core.cache import Arrays


def stacked(parts: Sequence[Arrays]) -> Arrays:
    """The arrays of each name, joined along a new first axis."""
    return {name: np.stack([part[name] for part in parts]) for name in parts[0]}


def joined(parts: Sequence[Arrays]) -> Arrays:
    """The arrays of each name, one after the other along their first axis."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
