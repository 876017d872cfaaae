"""Histograms of oriented gradients."""

from functools import cache
from typing import Annotated

import numpy as np
from numba import njit
from pydantic import Field

from fer_bench.core.settings import Count, component
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.histograms import cell_edges, soft_histograms
from fer_bench.descriptors.window import Window


@cache
def _orientation_bins(orientations: int, signed: bool) -> np.ndarray:
    """The bin of every possible (down, across) difference of two grey levels, flattened."""
    down, across = np.mgrid[-255:256, -255:256]
    span = 360 if signed else 180
    degrees = np.rad2deg(np.arctan2(down, across)) % span
    return (degrees // (span / orientations)).clip(max=orientations - 1).astype(np.uint8).ravel()


@njit(nogil=True, cache=True)
def _accumulate(
    images: np.ndarray, bins: np.ndarray, rows: np.ndarray, column_start: np.ndarray, sums: np.ndarray
) -> None:
    _, height, width = images.shape
    across, strength, index = (
        np.zeros(width, np.int32),
        np.empty(width, np.float32),
        np.empty(width, np.uint32),
    )
    for n, image in enumerate(images):
        for row in range(len(rows) - 1):
            band = sums[n, row]
            for y in range(rows[row], rows[row + 1]):
                inner = int(0 < y < height - 1)
                above, line, below = image[y - inner], image[y], image[y + inner]
                for x in range(width - 2):
                    across[x + 1] = np.int32(line[x + 2]) - np.int32(line[x])
                for x in range(width):
                    down = np.int32(below[x]) - np.int32(above[x])
                    strength[x] = np.sqrt(np.float32(down * down + across[x] * across[x]))
                    index[x] = (down + 255) * 511 + across[x] + 255
                for x in range(len(column_start)):
                    band[column_start[x] + bins[index[x]]] += strength[x]


def _unit(blocks: np.ndarray) -> np.ndarray:
    blocks /= np.sqrt(np.einsum("...i,...i", blocks, blocks) + np.float32(1e-10))[..., None]
    return blocks


@component
class HOG(Descriptor):
    """Dalal and Triggs's descriptor with overlapping L2-Hys blocks, as scikit-image computes it.

    Cells are `cell` pixels wide unless `grid` is given. The sizes are a reconstruction of Jiang et al.'s.
    """

    cell: Count = 8
    block: Count = 2
    orientations: Annotated[int, Field(ge=2, le=64)] = 9
    signed: bool = False

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        if self.grid:
            rows, columns = cell_edges(images.shape, self.grid)
        else:
            rows, columns = (np.arange(0, side + 1, min(self.cell, side)) for side in images.shape[1:])
        shape = len(rows) - 1, len(columns) - 1
        high, wide = (min(self.block, count) for count in shape)
        down, across = shape[0] - high + 1, shape[1] - wide + 1
        require_length(down * across * high * wide * self.orientations)

        sums = np.zeros((len(images), shape[0], shape[1] * self.orientations), np.float32)
        column_start = np.repeat(np.arange(shape[1]) * self.orientations, np.diff(columns)).astype(np.uint32)
        bins = _orientation_bins(self.orientations, self.signed)
        _accumulate(np.ascontiguousarray(images), bins, rows, column_start, sums)
        means = sums.reshape(len(images), *shape, -1)
        means /= np.outer(np.diff(rows), np.diff(columns)).astype(np.float32)[..., None]

        shifted = [means[:, y : y + down, x : x + across] for y in range(high) for x in range(wide)]
        blocks = np.concatenate(shifted, axis=-1).reshape(len(images), down * across, -1)
        return _unit(np.minimum(_unit(blocks), np.float32(0.2), out=blocks))


@component
class SoftHOG(Descriptor):
    """Signed orientations, shared between neighbouring bins and Gaussian cells, with one L2 norm a region.

    Having no blocks, it keeps the contrast between cells, which tells a furrow from smooth skin.
    """

    orientations: Annotated[int, Field(ge=2, le=64)] = 18

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        require_length(grid[0] * grid[1] * self.orientations)
        window = Window(images, dtype=np.float32)
        across, down = window[0, 1] - window[0, -1], window[1, 0] - window[-1, 0]
        strength = np.sqrt(across * across + down * down)
        position = np.arctan2(down, across) * np.float32(self.orientations / (2 * np.pi)) + self.orientations
        lower = position.astype(np.uint8)
        upper_vote = strength * (position - lower)
        codes = window.maps((lower + step) % np.uint8(self.orientations) for step in (0, 1))
        pairs = soft_histograms(codes, self.orientations, grid, window.maps([strength - upper_vote, upper_vote]))
        cells = pairs[..., : self.orientations] + pairs[..., self.orientations :]
        return _unit(cells.reshape(len(images), -1)).reshape(cells.shape)
