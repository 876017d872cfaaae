"""Local patterns that sort a pixel's differences into three or more levels: GLTP, LTP, LAID and LDSMP."""

from math import ceil, sqrt
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.settings import NonNegative, Positive, component
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.gradients import Kernel, magnitude
from fer_bench.descriptors.histograms import look_up, uniform_bins, uniform_table
from fer_bench.descriptors.window import RING, Window, ascending, pack, ring_differences

_SCHARR_GAIN = 4
"""Scharr's kernel responds to a ramp this many times as strongly as Sobel's."""


@component
class GLTP(Pattern):
    """The gradient local ternary pattern, as Holder and Tapamo (2017) define it.

    It codes the gradient magnitude in two maps. A neighbour sets its bit in the first if its magnitude is more
    than `threshold` above the centre's, and in the second if it is more than `threshold` below. A cell has
    2 x 256 features.

    Parameters
    ----------
    threshold : float
        The paper uses 10 on CK+ and 20 on JAFFE.
    kernel : {"sobel", "scharr"}
        The kernel that measures the gradient.
    magnitude : {"raw", "saturate", "sobel_gain"}
        The paper does not say whether the magnitude is rescaled, so this is a reconstruction. "raw" leaves it
        as it is, "saturate" rounds it and caps it at 255, and "sobel_gain" divides Scharr's magnitude by 4,
        which gives it the scale of Sobel's.
    """

    threshold: NonNegative = 10
    kernel: Kernel = "sobel"
    magnitude: Literal["raw", "saturate", "sobel_gain"] = "raw"

    def gradient(self, images: np.ndarray) -> np.ndarray:
        """Return the (n, height, width) gradient magnitudes that are coded."""
        gradient = magnitude(images, self.kernel)
        if self.magnitude == "saturate":
            return np.minimum(gradient.round(), 255)
        if self.magnitude == "sobel_gain" and self.kernel == "scharr":
            return gradient / _SCHARR_GAIN
        return gradient

    def codes(self, images: np.ndarray) -> np.ndarray:
        return Window(self.gradient(images)).compare_with_centre(self.threshold)


@component
class IGLTP(GLTP):
    """The operator of Holder and Tapamo's Improved GLTP, which is `GLTP` with Scharr's kernel.

    Their whole method also crops the facial components and applies PCA. `descriptor=igltp` selects all three.
    """

    kernel: Kernel = "scharr"


def _upper_and_lower_maps(window: Window, differences: list[np.ndarray], threshold: np.ndarray | int) -> np.ndarray:
    """Return two code maps: of the differences of at least `threshold`, and of those of at most its negative."""
    negative_threshold = -threshold
    upper = pack(difference >= threshold for difference in differences)
    lower = pack(difference <= negative_threshold for difference in differences)
    return window.maps([upper, lower])


def _upper_median(ordered: list[np.ndarray]) -> np.ndarray:
    """Return the greater of the two middle values of an ascending list of even length.

    The values that reach it are exactly those that reach the median, because none lies between the middle two.
    Unlike the median, it is an integer.
    """
    return ordered[len(ordered) // 2]


@component
class LTP(Pattern):
    """The local ternary pattern of Tan and Triggs (2010), a baseline of Holder and Tapamo and of Maheswari et al.

    A neighbour sets its bit in the upper map if it is at least `threshold` brighter than the centre, and in the
    lower map if it is at least that much darker. A cell has 2 x 256 features, or 2 x 59 with `uniform`.

    Parameters
    ----------
    threshold : float
        In grey levels. The default is a reconstruction.
    radius : int
        The eight neighbours are the pixels nearest to a circle of this radius.
    uniform : bool
        Whether all codes whose bits change more than twice around the circle share one bin.
    """

    threshold: NonNegative = 5
    radius: Annotated[int, Field(ge=1, le=32)] = 1
    uniform: bool = False

    @property
    def n_bins(self) -> int:
        return uniform_bins(len(RING)) if self.uniform else 256

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, self.radius, np.int16)
        diagonal_reach = round(self.radius / sqrt(2))
        differences = []
        for dy, dx in RING:
            is_diagonal = dy != 0 and dx != 0
            reach = diagonal_reach if is_diagonal else self.radius
            differences.append(window[dy * reach, dx * reach] - window.centre)
        # The differences are integers, so rounding the threshold up changes no bit.
        codes = _upper_and_lower_maps(window, differences, ceil(self.threshold))
        if self.uniform:
            return look_up(uniform_table(len(RING)), codes)
        return codes


@component
class LAID(Pattern):
    """An LTP whose threshold is the median size of each pixel's own eight differences (Maheswari et al.).

    A cell has 2 x 256 features. The paper writes one code in base 3. Splitting it into an upper and a lower
    map is a reconstruction, and so is the rule that a difference of zero sets no bit.
    """

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        differences = ring_differences(window)
        threshold = _upper_median(ascending([abs(difference) for difference in differences]))
        threshold += threshold == 0  # A threshold of at least 1 keeps a difference of zero from setting a bit.
        return _upper_and_lower_maps(window, differences, threshold)


@component
class LDSMP(Pattern):
    """The local directional stigma mean pattern of Maheswari et al.

    The difference between a neighbour and the centre has a level from -3 to +3: its sign, times the number of
    thresholds that its size reaches. The levels +3, +2, +1, -1, -2 and -3 each have a map that codes which
    neighbours are at that level, so a cell has 6 x 256 features. The order of the maps is a reconstruction,
    and so is the rule that a difference of zero is always at level 0.

    Parameters
    ----------
    thresholds : three rising numbers, or "dynamic"
        In grey levels. "dynamic" takes the least, the median and the greatest size of each pixel's own eight
        differences.
    """

    thresholds: tuple[Positive, Positive, Positive] | Literal["dynamic"] = (1, 6, 15)

    def codes(self, images: np.ndarray) -> np.ndarray:
        window = Window(images, dtype=np.int16)
        differences = ring_differences(window)
        sizes = [abs(difference).astype(np.uint8) for difference in differences]

        # Each array from here on holds one bit for each of the eight neighbours.
        reaches = []
        for threshold in self._integer_thresholds(sizes):
            reaches.append(pack(size >= threshold for size in sizes))
        reaches_low, reaches_middle, reaches_high = reaches
        level_1 = reaches_low & ~reaches_middle
        level_2 = reaches_middle & ~reaches_high
        level_3 = reaches_high
        brighter = pack(difference > 0 for difference in differences)
        darker = pack(difference < 0 for difference in differences)

        positive_maps = [level & brighter for level in (level_3, level_2, level_1)]
        negative_maps = [level & darker for level in (level_1, level_2, level_3)]
        return window.maps(positive_maps + negative_maps)

    def _integer_thresholds(self, sizes: list[np.ndarray]) -> list[np.ndarray] | list[int]:
        if self.thresholds == "dynamic":
            ordered = ascending(sizes)
            return [ordered[0], _upper_median(ordered), ordered[-1]]
        if list(self.thresholds) != sorted(self.thresholds):
            raise InputError(f"descriptor.thresholds must rise, as in [1,6,15], not {list(self.thresholds)}.")
        return [ceil(threshold) for threshold in self.thresholds]
