"""Patterns of edge directions: LDP, and the baselines of Maheswari et al.

All follow the field's usual definitions, not checked against their sources, so all are reconstructions.
Where values are ranked, the lower ring index wins a tie.
"""

from itertools import permutations
from typing import ClassVar

import numpy as np

from fer_bench.core.settings import component
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.binary import lbp
from fer_bench.descriptors.histograms import look_up, uniform_table
from fer_bench.descriptors.window import Window, ascending, differences, nine_bit_codes, pack

_THREE_BITS = np.array([code.bit_count() == 3 for code in range(256)])
_LDP_BINS = (_THREE_BITS.cumsum() - 1).clip(0).astype(np.uint8)


def _keys(values: list[np.ndarray]) -> list[np.ndarray]:
    """Values made distinct: the three lowest bits hold 7 minus the ring index."""
    return [value * 8 + (7 - index) for index, value in enumerate(values)]


def ldp(images: np.ndarray) -> np.ndarray:
    """The bits of the three strongest of the eight Kirsch responses."""
    window = Window(images, dtype=np.int16)
    ring = window.ring
    total = 3 * sum(ring[1:], ring[0])
    keys = _keys([abs(8 * (ring[i - 1] + ring[i] + ring[(i + 1) % 8]) - total) for i in range(8)])
    third = ascending(keys)[-3]
    return window.maps([pack(key >= third for key in keys)])


@component
class LDP(Pattern):
    """Local directional pattern, with a bin for each of its 56 codes. A reconstruction."""

    @property
    def n_bins(self) -> int:
        return 56

    def codes(self, images: np.ndarray) -> np.ndarray:
        return look_up(_LDP_BINS, ldp(images))


@component
class NineBitPattern(Pattern):
    @property
    def n_bins(self) -> int:
        return 512


class DBC(NineBitPattern):
    """Directional binary code: signs of the derivative at 0, 45, 90 and 135 degrees. A reconstruction."""

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images)
        return nine_bit_codes(window, (window.centre > window.ring[i] for i in (4, 1, 2, 3)))


class DLEP(NineBitPattern):
    """Directional local extrema: whether a pixel is an extremum along four axes. A reconstruction."""

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images)
        centre, ring = window.centre, window.ring
        axes = zip(ring[:4], ring[4:], strict=True)
        return nine_bit_codes(window, ((centre >= np.maximum(a, b)) | (centre <= np.minimum(a, b)) for a, b in axes))


class LMEBP(NineBitPattern):
    """Local maximum edge binary patterns: the signs of the eight edges, strongest first. A reconstruction."""

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        steps = differences(window)
        keys = [key * 2 + (step <= 0) for key, step in zip(_keys([abs(s) for s in steps]), steps, strict=True)]
        return nine_bit_codes(window, ((key & 1).astype(bool) for key in reversed(ascending(keys))))


class SMEPOP(NineBitPattern):
    """The positions of the three greatest signed differences, as an octal number. A reconstruction."""

    by_magnitude: ClassVar[bool] = False

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        steps = [abs(step) if self.by_magnitude else step for step in differences(window)]
        third, second, first = (~key & 7 for key in ascending(_keys(steps))[-3:])
        return window.maps([(64 * first + 8 * second + third).view(np.uint16)])


class MMEPOP(SMEPOP):
    """As SMEPOP, by the differences' magnitudes. A reconstruction."""

    by_magnitude = True


def tetra_patterns(images: np.ndarray) -> np.ndarray:
    """A map for each ordered pair of the four derivative directions, then the LBP of the magnitude."""
    window = Window(images, dtype=np.int16)
    across, up = window[0, 1] - window.centre, window[-1, 0] - window.centre
    below = up < 0
    quadrants = Window(window.images(pack([(across < 0) ^ below, below])))
    around = [pack(neighbour == quadrant for neighbour in quadrants.ring) for quadrant in range(4)]
    here = [(quadrants.centre == quadrant).view(np.uint8) for quadrant in range(4)]
    directions = quadrants.maps(here[a] * around[b] for a, b in permutations(range(4), 2))
    strength = np.square(across, dtype=np.int32) + np.square(up, dtype=np.int32)
    return np.concatenate([directions, lbp(window.images(strength))], axis=1)


@component
class LTrP(Pattern):
    """Local tetra pattern: thirteen maps with uniform bins. A reconstruction."""

    @property
    def n_bins(self) -> int:
        return 59

    def codes(self, images: np.ndarray) -> np.ndarray:
        return look_up(uniform_table(8), tetra_patterns(images))
