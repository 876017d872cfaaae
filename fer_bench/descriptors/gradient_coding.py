"""Local gradient coding (Yang et al. 2019): five tables of pixel pairs.

The 5x5 positions are derived from the paper's equations. The whole image is coded before it is cut into
cells, whereas the paper cuts first.
"""

from typing import ClassVar

import numpy as np

from fer_bench.core.settings import component
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.window import Offset, Window


def _positions(picture: list[list[int]]) -> dict[int, Offset]:
    radius = len(picture) // 2
    return {g: (y - radius, x - radius) for y, row in enumerate(picture) for x, g in enumerate(row) if g}


# fmt: off
_SMALL = _positions([
    [1, 2, 3],
    [4, 0, 5],
    [6, 7, 8],
])
_LARGE = _positions([
    [ 1,  0,  9,  0,  2],
    [ 0,  3, 10,  4,  0],
    [13, 14,  0, 15, 16],
    [ 0,  5, 11,  6,  0],
    [ 7,  0, 12,  0,  8],
])
# fmt: on
_DIAGONALS = ((1, 8), (3, 6), (2, 7), (4, 5))
_ROWS = ((1, 2), (3, 4), (5, 6), (7, 8))


@component
class PairCoding(Pattern):
    """The pair (a, b) sets its bit where g_a >= g_b. The first pair is the most significant."""

    positions: ClassVar[dict[int, Offset]] = _LARGE
    pairs: ClassVar[tuple[tuple[int, int], ...]]

    @property
    def n_bins(self) -> int:
        return 1 << len(self.pairs)

    def codes(self, images: np.ndarray) -> np.ndarray:
        return Window(images, 2).compare([(self.positions[a], self.positions[b]) for a, b in reversed(self.pairs)])


class LGC(PairCoding):
    positions = _SMALL
    pairs = ((1, 3), (4, 5), (6, 8), (1, 6), (2, 7), (3, 8), (1, 8), (3, 6))


class LGCHD(PairCoding):
    positions = _SMALL
    pairs = ((1, 3), (4, 5), (6, 8), (1, 8), (3, 6))


class LGCFN(PairCoding):
    pairs = (*_ROWS, *_DIAGONALS)


class LGCAD(PairCoding):
    pairs = (*_ROWS, (1, 7), (3, 5), (4, 6), (2, 8), *_DIAGONALS)


class CSLGC(PairCoding):
    pairs = ((13, 16), (14, 15), (9, 12), (10, 11), *_DIAGONALS)
