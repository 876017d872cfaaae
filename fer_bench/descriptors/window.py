"""Whole-batch views of each pixel's neighbours, and the arithmetic that patterns share."""

from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np
from numba import njit
from numpy.lib.stride_tricks import as_strided

Offset = tuple[int, int]

RING: tuple[Offset, ...] = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
"""(dy, dx) from east, anticlockwise. Neighbour i sets bit i."""


def _padded(images: np.ndarray, radius: int) -> np.ndarray:
    """As `np.pad` with repeated edges, at a third of its cost on these batches."""
    n, height, width = images.shape
    padded = np.empty((n, height + 2 * radius, width + 2 * radius), images.dtype)
    for image, target in zip(images, padded, strict=True):
        cv2.copyMakeBorder(image, radius, radius, radius, radius, cv2.BORDER_REPLICATE, target)
    return padded


@njit(nogil=True, cache=True)
def _compare(flat: np.ndarray, starts: np.ndarray, codes: np.ndarray) -> None:
    for begin in range(0, len(codes), 4096):  # Blocks that stay in the first-level cache.
        block = codes[begin : begin + 4096]
        for bit in range(len(starts)):
            first, second, weight = (
                flat[starts[bit, 0] + begin :],
                flat[starts[bit, 1] + begin :],
                codes.dtype.type(1 << bit),
            )
            for i in range(len(block)):
                block[i] |= weight if first[i] >= second[i] else codes.dtype.type(0)


class Window:
    """`window[dy, dx]` is that neighbour of every pixel of (n, height, width) images, edges repeated.

    The views are flat slices of one padded copy, so NumPy runs over each at full speed. They include
    meaningless values at the padding, which `images` drops.
    """

    def __init__(self, images: np.ndarray, radius: int = 1, dtype: type | None = None) -> None:
        self._shape = images.shape
        padded = _padded(images, radius)
        self._height, self._width = padded.shape[1:]
        self._margin = radius * self._width + radius
        self._flat = padded.ravel().astype(dtype or images.dtype, copy=False)

    def filter(self, function: Callable[[np.ndarray], np.ndarray]) -> "Window":
        """Apply a 2D filter, no wider than the radius, to all images in one call."""
        result = object.__new__(Window)
        result.__dict__ = self.__dict__ | {"_flat": function(self._flat.reshape(-1, self._width)).ravel()}
        return result

    def _start(self, offset: Offset) -> int:
        return self._margin + offset[0] * self._width + offset[1]

    def __getitem__(self, offset: Offset) -> np.ndarray:
        return self._flat[self._start(offset) :][: len(self._flat) - 2 * self._margin]

    def compare(self, pairs: Sequence[tuple[Offset, Offset]]) -> np.ndarray:
        """One code map, whose bit i is set where the i-th pair's first neighbour is at least its second."""
        codes = np.zeros(len(self.centre), np.uint8 if len(pairs) <= 8 else np.uint16)
        _compare(self._flat, np.array([[self._start(a), self._start(b)] for a, b in pairs]), codes)
        return self.maps([codes])

    @property
    def centre(self) -> np.ndarray:
        return self[0, 0]

    @property
    def ring(self) -> list[np.ndarray]:
        return [self[offset] for offset in RING]

    def images(self, values: np.ndarray) -> np.ndarray:
        """Values computed from this window's views, as (n, height, width)."""
        step = values.itemsize
        return as_strided(values, self._shape, (self._height * self._width * step, self._width * step, step))

    def maps(self, codes: Iterable[np.ndarray]) -> np.ndarray:
        """Several such values, as (n, maps, height, width)."""
        return np.stack([self.images(code) for code in codes], axis=1)


def pack(bits: Iterable[np.ndarray], dtype: type = np.uint8) -> np.ndarray:
    """The integers whose bit i is the i-th boolean array."""
    *lower, highest = bits
    code: np.ndarray = highest.view(np.uint8).astype(dtype)
    for bit in reversed(lower):
        code += code
        code |= bit.view(np.uint8)
    return code


def ascending(values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """At every pixel the values in order, by a network of exchanges."""
    result = list(values)
    for end in range(len(result) - 1, 0, -1):
        for i in range(end):
            result[i], result[i + 1] = (
                np.minimum(result[i], result[i + 1]),
                np.maximum(result[i], result[i + 1]),
            )
    return result


def differences(window: Window) -> list[np.ndarray]:
    """Each neighbour minus the centre. The window must hold a signed type."""
    return [neighbour - window.centre for neighbour in window.ring]


def nine_bit_codes(window: Window, bits: Iterable[np.ndarray]) -> np.ndarray:
    """For each boolean map, the code of its 3x3 neighbourhood, the centre as bit 8."""
    maps = window.maps(bits)
    around = Window(maps.view(np.uint8).reshape(-1, *maps.shape[2:]))
    return around.images(pack([*around.ring, around.centre], np.uint16)).reshape(maps.shape)
