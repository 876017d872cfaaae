"""Patterns that sort differences into several levels: LTP, GLTP, LAID and LDSMP."""

from math import ceil
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.settings import NonNegative, Positive, component
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.gradients import Kernel, magnitude
from fer_bench.descriptors.histograms import look_up, uniform_table
from fer_bench.descriptors.window import RING, Window, ascending, differences, pack


@component
class GLTP(Pattern):
    """Gradient local ternary pattern (Holder and Tapamo 2017): a positive and a negative map.

    The paper does not say whether the magnitude is rescaled, so `magnitude` is a reconstruction: `raw`
    keeps it, `saturate` rounds it to 8 bits, and `sobel_gain` gives Scharr's kernel the gain of Sobel's.
    """

    threshold: NonNegative = 10
    kernel: Kernel = "sobel"
    magnitude: Literal["raw", "saturate", "sobel_gain"] = "raw"

    def gradient(self, images: np.ndarray) -> np.ndarray:
        gradient = magnitude(images, self.kernel)
        if self.magnitude == "saturate":
            return np.minimum(gradient.round(), 255)
        return gradient / 4 if (self.magnitude, self.kernel) == ("sobel_gain", "scharr") else gradient

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(self.gradient(images))
        high, low = window.centre + self.threshold, window.centre - self.threshold
        return window.maps([pack(n > high for n in window.ring), pack(n < low for n in window.ring)])


@component
class IGLTP(GLTP):
    """The operator of Improved GLTP: GLTP on Scharr's gradient."""

    kernel: Kernel = "scharr"


def _ternary(window: Window, steps: list[np.ndarray], least: np.ndarray | int) -> np.ndarray:
    most = -least
    return window.maps([pack(step >= least for step in steps), pack(step <= most for step in steps)])


def _median_bound(ordered: list[np.ndarray]) -> np.ndarray:
    """A bound that divides eight ordered values as their median does: none lies between the middle two."""
    return ordered[4]


@component
class LTP(Pattern):
    """Local ternary pattern: an upper and a lower map. The default threshold is a reconstruction.

    The neighbours are the pixels nearest to a circle of `radius`. `uniform` gives each map 59 bins.
    """

    threshold: NonNegative = 5
    radius: Annotated[int, Field(ge=1, le=32)] = 1
    uniform: bool = False

    @property
    def n_bins(self) -> int:
        return 59 if self.uniform else 256

    def codes(self, images: np.ndarray) -> np.ndarray:
        window, diagonal = Window(images, self.radius, np.int16), round(self.radius / 2**0.5)
        reach = [diagonal if dy and dx else self.radius for dy, dx in RING]
        steps = [window[dy * r, dx * r] - window.centre for (dy, dx), r in zip(RING, reach, strict=True)]
        codes = _ternary(window, steps, ceil(self.threshold))
        return look_up(uniform_table(8), codes) if self.uniform else codes


@component
class LAID(Pattern):
    """LTP whose threshold is the median size of the pixel's own differences.

    The split into two maps, and that a difference of zero sets no bit, are reconstructions.
    """

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        steps = differences(window)
        median = _median_bound(ascending([abs(step) for step in steps]))
        return _ternary(window, steps, median + (median == 0))


@component
class LDSMP(Pattern):
    """Local directional stigma mean pattern (Maheswari et al.): a map for each level from +3 to -3.

    `dynamic` takes each pixel's least, median and greatest difference as its thresholds. The order of the
    maps, and that a difference of zero is level 0, are reconstructions.
    """

    thresholds: tuple[Positive, Positive, Positive] | Literal["dynamic"] = (1, 6, 15)

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        steps = differences(window)
        sizes = [abs(step).astype(np.uint8) for step in steps]
        low, middle, high = (pack(size >= bound for size in sizes) for bound in self._bounds(sizes))
        bands = [high, middle & ~high, low & ~middle]
        up, down = pack(step > 0 for step in steps), pack(step < 0 for step in steps)
        return window.maps([band & up for band in bands] + [band & down for band in reversed(bands)])

    def _bounds(self, sizes: list[np.ndarray]) -> list[np.ndarray] | list[int]:
        if self.thresholds == "dynamic":
            ordered = ascending(sizes)
            return [ordered[0], _median_bound(ordered), ordered[7]]
        if list(self.thresholds) != sorted(self.thresholds):
            raise InputError(f"descriptor.thresholds must rise, as in [1,6,15], not {list(self.thresholds)}.")
        return [ceil(threshold) for threshold in self.thresholds]
