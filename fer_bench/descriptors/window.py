"""The neighbours of every pixel in a batch of images, and the arithmetic that local patterns share."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from fer_bench.core.compiled import compiled

Offset = tuple[int, int]
"""The position of a neighbour as (dy, dx). dy grows downwards and dx to the right."""

CENTRE = (0, 0)
EAST = (0, 1)
NORTH_EAST = (-1, 1)
NORTH = (-1, 0)
NORTH_WEST = (-1, -1)
WEST = (0, -1)
SOUTH_WEST = (1, -1)
SOUTH = (1, 0)
SOUTH_EAST = (1, 1)

RING: tuple[Offset, ...] = (EAST, NORTH_EAST, NORTH, NORTH_WEST, WEST, SOUTH_WEST, SOUTH, SOUTH_EAST)
"""The eight neighbours of a pixel, anticlockwise from east. In a code, neighbour i sets bit i."""

_BLOCK_PIXELS = 4096
"""Pixels are compared in blocks of this size, which stay in the processor's first-level cache."""


def pad_with_edges(images: np.ndarray, radius: int) -> np.ndarray:
    """Repeat the edge of each image `radius` times. This takes a third of the time that `np.pad` does."""
    n_images, height, width = images.shape
    padded = np.empty((n_images, height + 2 * radius, width + 2 * radius), images.dtype)
    for image, target in zip(images, padded, strict=True):
        cv2.copyMakeBorder(image, radius, radius, radius, radius, cv2.BORDER_REPLICATE, target)
    return padded


@compiled()
def _compare_pairs(pixels: np.ndarray, starts: np.ndarray, codes: np.ndarray) -> None:
    """Set bit i of `codes` where the pixels from `starts[i, 0]` on are at least those from `starts[i, 1]` on."""
    for begin in range(0, len(codes), _BLOCK_PIXELS):
        block = codes[begin : begin + _BLOCK_PIXELS]
        for bit in range(len(starts)):
            first = pixels[starts[bit, 0] + begin :]
            second = pixels[starts[bit, 1] + begin :]
            weight = codes.dtype.type(1 << bit)
            for i in range(len(block)):
                block[i] |= weight if first[i] >= second[i] else codes.dtype.type(0)


@compiled()
def _compare_with_centre(ring: tuple[np.ndarray, ...], centre: np.ndarray, margin: float, codes: np.ndarray) -> None:
    """Set bit i of `codes[0]` where `ring[i]` is over `margin` above the centre, and of `codes[1]` where below."""
    above = codes[0]
    below = codes[1]
    east, north_east, north, north_west, west, south_west, south, south_east = ring
    for i in range(len(centre)):
        neighbours = east[i], north_east[i], north[i], north_west[i], west[i], south_west[i], south[i], south_east[i]
        upper_bound = centre[i] + margin
        lower_bound = centre[i] - margin
        upper_code = lower_code = np.uint8(0)
        for bit in range(8):
            upper_code |= np.uint8(neighbours[bit] > upper_bound) << bit
            lower_code |= np.uint8(neighbours[bit] < lower_bound) << bit
        above[i] = upper_code
        below[i] = lower_code


class Window:
    """The neighbourhood of every pixel of a batch of images. Beyond an image, its edge is repeated.

    `window[dy, dx]` holds that neighbour of every pixel, so an operator can be written as if for one pixel:

        window = Window(images)
        brighter_above = window.images(window[NORTH] > window.centre)

    Each such view is a flat slice of one padded copy of the batch, which NumPy runs over at full speed. The
    views include meaningless values at the padding. `images` and `maps` drop these and restore the shape.

    Parameters
    ----------
    images : (n, height, width) array
    radius : int
        The largest offset that will be asked for.
    dtype : type, optional
        The type of the views, by default that of `images`. Differences need a signed type.
    """

    def __init__(self, images: np.ndarray, radius: int = 1, dtype: type | None = None) -> None:
        self._shape = images.shape
        padded = pad_with_edges(images, radius)
        self._padded_height, self._padded_width = padded.shape[1:]
        self._first_pixel = radius * self._padded_width + radius
        self._pixels = padded.ravel().astype(dtype or images.dtype, copy=False)

    def filter(self, function: Callable[[np.ndarray], np.ndarray]) -> "Window":
        """Return the window of the filtered images.

        `function` is called once, on the padded images stacked into one tall image. It may reach no further
        than the window's radius, or neighbouring images would mix.
        """
        tall_image = self._pixels.reshape(-1, self._padded_width)
        filtered = copy(self)
        filtered._pixels = function(tall_image).ravel()
        return filtered

    def _start(self, offset: Offset) -> int:
        dy, dx = offset
        return self._first_pixel + dy * self._padded_width + dx

    def __getitem__(self, offset: Offset) -> np.ndarray:
        start = self._start(offset)
        length = len(self._pixels) - 2 * self._first_pixel
        return self._pixels[start : start + length]

    def compare(self, pairs: Sequence[tuple[Offset, Offset]]) -> np.ndarray:
        """Return (n, 1, height, width) codes. Bit i is set where pair i's first pixel is at least its second."""
        codes = np.zeros(len(self.centre), np.uint8 if len(pairs) <= 8 else np.uint16)
        starts = np.array([[self._start(first), self._start(second)] for first, second in pairs])
        _compare_pairs(self._pixels, starts, codes)
        return self.maps([codes])

    def compare_with_centre(self, margin: float) -> np.ndarray:
        """Return (n, 2, height, width) codes of the neighbours over `margin` above the centre, and of those below."""
        codes = np.empty((2, len(self.centre)), np.uint8)
        _compare_with_centre(tuple(self.ring), self.centre, self._pixels.dtype.type(margin), codes)
        return self.maps(codes)

    @property
    def centre(self) -> np.ndarray:
        return self[CENTRE]

    @property
    def ring(self) -> list[np.ndarray]:
        """The views of the eight neighbours, in the order of `RING`."""
        return [self[offset] for offset in RING]

    @property
    def opposite_pairs(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The views of the neighbours from east to north-west, each with that of the neighbour opposite it."""
        ring = self.ring
        return list(zip(ring[:4], ring[4:], strict=True))

    def images(self, values: np.ndarray) -> np.ndarray:
        """Arrange flat values, computed from this window's views, as (n, height, width)."""
        pixel_stride = values.itemsize
        row_stride = self._padded_width * pixel_stride
        image_stride = self._padded_height * row_stride
        return as_strided(values, self._shape, (image_stride, row_stride, pixel_stride))

    def maps(self, codes: Iterable[np.ndarray]) -> np.ndarray:
        """Arrange several arrays of flat values as (n, maps, height, width)."""
        return np.stack([self.images(code) for code in codes], axis=1)


def pack(bits: Iterable[np.ndarray], dtype: type = np.uint8) -> np.ndarray:
    """Combine boolean arrays into integers, with array i as bit i."""
    *lower, highest = bits
    code: np.ndarray = highest.view(np.uint8).astype(dtype)
    for bit in reversed(lower):
        code += code  # Doubling shifts the bits left, and NumPy adds faster than it shifts.
        code |= bit.view(np.uint8)
    return code


def ascending(values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Sort a few arrays element by element: the first result holds each pixel's least value, and so on."""
    result = list(values)
    for end in range(len(result) - 1, 0, -1):
        for i in range(end):
            smaller = np.minimum(result[i], result[i + 1])
            result[i + 1] = np.maximum(result[i], result[i + 1])
            result[i] = smaller
    return result


def ring_differences(window: Window) -> list[np.ndarray]:
    """Return each of the eight neighbours minus the centre. The window must hold a signed type."""
    return [neighbour - window.centre for neighbour in window.ring]


def nine_bit_codes(window: Window, bits: Iterable[np.ndarray]) -> np.ndarray:
    """Code the 3x3 neighbourhoods of boolean maps that were computed from the views of `window`.

    The eight neighbours give bits 0 to 7 and the centre gives bit 8. The result is (n, maps, height, width).
    """
    maps = window.maps(bits)
    bit_window = Window(maps.view(np.uint8).reshape(-1, *maps.shape[2:]))
    codes = pack([*bit_window.ring, bit_window.centre], np.uint16)
    return bit_window.images(codes).reshape(maps.shape)
