"""Histograms of oriented gradients (HOG)."""

from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from fer_bench.core.compiled import compiled
from fer_bench.core.settings import Count, component
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.histograms import cell_areas, cell_edges, histogram_starts, soft_histograms
from fer_bench.descriptors.window import EAST, NORTH, SOUTH, WEST, Window

_MAX_DIFFERENCE = 255
_N_DIFFERENCES = 2 * _MAX_DIFFERENCE + 1
"""How many values the difference of two grey levels can take."""
_HYSTERESIS_CAP = np.float32(0.2)
"""L2-Hys normalisation gives a block unit length, caps its values at this, and gives it unit length again."""
_SQUARED_EPSILON = np.float32(1e-10)
"""This is added to a squared norm, as in scikit-image, so that a block of zeros stays zero."""


@cache
def _orientation_table(orientations: int, signed: bool) -> np.ndarray:
    """Return the orientation bin of every possible gradient, as a flattened (vertical, horizontal) table."""
    differences = np.arange(-_MAX_DIFFERENCE, _MAX_DIFFERENCE + 1)
    vertical, horizontal = np.meshgrid(differences, differences, indexing="ij")
    full_angle = 360 if signed else 180
    degrees = np.rad2deg(np.arctan2(vertical, horizontal)) % full_angle
    bins = degrees // (full_angle / orientations)
    return bins.clip(max=orientations - 1).astype(np.uint8).ravel()


@compiled()
def _sum_gradients(
    images: np.ndarray, orientation_table: np.ndarray, row_edges: np.ndarray, starts: np.ndarray, sums: np.ndarray
) -> None:
    """Add each gradient magnitude to `sums`, which is (n, rows of cells, columns of cells * orientations).

    As in scikit-image, the horizontal derivative is zero in the first and last column, and the vertical one in
    the first and last row. The three loops along a line are separate so that the first two can be vectorised.
    """
    _, height, width = images.shape
    horizontal = np.zeros(width, np.int32)
    magnitudes = np.empty(width, np.float32)
    table_indices = np.empty(width, np.uint32)
    for index, image in enumerate(images):
        for row in range(len(row_edges) - 1):
            row_sums = sums[index, row]
            for y in range(row_edges[row], row_edges[row + 1]):
                reach = 1 if 0 < y < height - 1 else 0
                above = image[y - reach]
                line = image[y]
                below = image[y + reach]
                for x in range(width - 2):
                    horizontal[x + 1] = np.int32(line[x + 2]) - np.int32(line[x])
                for x in range(width):
                    vertical = np.int32(below[x]) - np.int32(above[x])
                    magnitudes[x] = np.sqrt(np.float32(vertical * vertical + horizontal[x] * horizontal[x]))
                    table_row = vertical + _MAX_DIFFERENCE
                    table_column = horizontal[x] + _MAX_DIFFERENCE
                    table_indices[x] = table_row * _N_DIFFERENCES + table_column
                for x in range(len(starts)):
                    row_sums[starts[x] + orientation_table[table_indices[x]]] += magnitudes[x]


def _normalize_l2(vectors: np.ndarray) -> None:
    """Give the vectors along the last axis unit length, in place."""
    squared_norms = np.einsum("...i,...i", vectors, vectors)
    vectors /= np.sqrt(squared_norms + _SQUARED_EPSILON)[..., None]


@component
class HOG(Descriptor):
    """Dalal and Triggs's histograms of oriented gradients, with the values that scikit-image computes.

    Each cell has a histogram of its gradients' orientations, weighted by their magnitudes. Overlapping square
    blocks of cells are then normalised by L2-Hys. A block has `block * block * orientations` features, 36 by
    default. Jiang et al. use HOG without giving its sizes, so the defaults are a reconstruction.

    Parameters
    ----------
    cell : int
        The side of a cell in pixels. Pixels beyond the last whole cell are left out. If `grid` is given, it
        sets the cells instead. The crop's own grid is not used.
    block : int
        The side of a block in cells.
    orientations : int
        The number of bins in a cell's histogram.
    signed : bool
        Whether the bins cover 360 degrees. Otherwise they cover 180, and opposite gradients share a bin.
    """

    cell: Count = 8
    block: Count = 2
    orientations: Annotated[int, Field(ge=2, le=64)] = 9
    signed: bool = False

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        """Return the features block by block, as (n, blocks, values)."""
        row_edges, column_edges = self._cell_edges(images.shape)
        n_rows = len(row_edges) - 1
        n_columns = len(column_edges) - 1
        block_height = min(self.block, n_rows)
        block_width = min(self.block, n_columns)
        n_block_rows = n_rows - block_height + 1
        n_block_columns = n_columns - block_width + 1
        n_blocks = n_block_rows * n_block_columns
        require_length(n_blocks * block_height * block_width * self.orientations)

        histograms = self._cell_histograms(images, row_edges, column_edges)
        # Each of these slices holds, for every block at once, the cell at one position within the block.
        block_cells = [
            histograms[:, y : y + n_block_rows, x : x + n_block_columns]
            for y, x in np.ndindex(block_height, block_width)
        ]
        blocks = np.concatenate(block_cells, axis=-1).reshape(len(images), n_blocks, -1)
        _normalize_l2(blocks)
        np.minimum(blocks, _HYSTERESIS_CAP, out=blocks)
        _normalize_l2(blocks)
        return blocks

    def _cell_edges(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        if self.grid:
            return cell_edges(shape, self.grid)
        height, width = shape[-2:]
        row_edges = np.arange(0, height + 1, min(self.cell, height))
        column_edges = np.arange(0, width + 1, min(self.cell, width))
        return row_edges, column_edges

    def _cell_histograms(self, images: np.ndarray, row_edges: np.ndarray, column_edges: np.ndarray) -> np.ndarray:
        """Return the (n, rows, columns, orientations) histograms, each divided by its cell's area."""
        areas = cell_areas(row_edges, column_edges).astype(np.float32)
        n_rows, n_columns = areas.shape
        sums = np.zeros((len(images), n_rows, n_columns * self.orientations), np.float32)
        table = _orientation_table(self.orientations, self.signed)
        starts = histogram_starts(column_edges, self.orientations)
        _sum_gradients(np.ascontiguousarray(images), table, row_edges, starts, sums)
        histograms = sums.reshape(len(images), n_rows, n_columns, self.orientations)
        histograms /= areas[..., None]
        return histograms


@component
class SoftHOG(Descriptor):
    """Our own variant of HOG, with soft bins and cells and without blocks. A cell has `orientations` features.

    Each gradient's magnitude is shared between the two nearest orientation bins and between overlapping
    Gaussian cells. The features of a whole region are then given unit length together. Unlike normalising
    each block, this keeps the contrast between cells, which tells a furrow from smooth skin.

    Parameters
    ----------
    orientations : int
        The number of bins, which cover 360 degrees.
    """

    orientations: Annotated[int, Field(ge=2, le=64)] = 18

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        require_length(grid[0] * grid[1] * self.orientations)
        window = Window(images, dtype=np.float32)
        horizontal = window[EAST] - window[WEST]
        vertical = window[SOUTH] - window[NORTH]
        magnitudes = np.sqrt(horizontal * horizontal + vertical * vertical)

        # The orientation is measured in bins. A full turn is added so that truncation rounds it down.
        bins_per_radian = np.float32(self.orientations / (2 * np.pi))
        orientation = np.arctan2(vertical, horizontal) * bins_per_radian + self.orientations
        lower_bin = orientation.astype(np.uint8)
        upper_vote = magnitudes * (orientation - lower_bin)
        n_bins = np.uint8(self.orientations)
        bins = window.maps([lower_bin % n_bins, (lower_bin + 1) % n_bins])
        votes = window.maps([magnitudes - upper_vote, upper_vote])

        lower_sums, upper_sums = np.split(soft_histograms(bins, self.orientations, grid, votes), 2, axis=-1)
        histograms = lower_sums + upper_sums
        features = histograms.reshape(len(images), -1)
        _normalize_l2(features)
        return features.reshape(histograms.shape)
