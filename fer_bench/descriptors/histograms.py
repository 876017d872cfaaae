"""Histograms and means in the cells of a grid, and the tables that merge codes into bins."""

from functools import cache, lru_cache
from itertools import pairwise

import cv2
import numpy as np

from fer_bench.core.compiled import compiled
from fer_bench.core.errors import InputError

_GAUSSIAN_DEVIATION = 0.5
"""The standard deviation of a Gaussian cell, in cell widths."""
_GAUSSIAN_REACH = 3
"""A pixel this many cell widths from a Gaussian cell's centre, or more, does not count in it."""


def cell_edges(shape: tuple[int, ...], grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the row edges and the column edges of a grid's cells over the last two axes of `shape`.

    Each array runs from 0 to the side's length. Cells differ in size by one pixel at most.
    """
    height, width = shape[-2:]
    n_rows, n_columns = grid
    if n_rows > height or n_columns > width:
        raise InputError(
            f"descriptor.grid=[{n_rows},{n_columns}] is finer than the {height}x{width} pixels of a region. "
            "Use a coarser grid or a larger crop.size."
        )
    row_edges = np.arange(n_rows + 1) * height // n_rows
    column_edges = np.arange(n_columns + 1) * width // n_columns
    return row_edges, column_edges


def cell_areas(row_edges: np.ndarray, column_edges: np.ndarray) -> np.ndarray:
    """Return the number of pixels in each cell, as (rows, columns)."""
    return np.outer(np.diff(row_edges), np.diff(column_edges))


def histogram_starts(column_edges: np.ndarray, cell_length: int) -> np.ndarray:
    """For each column of pixels, return where its cell's values start among those of a row of cells."""
    cell_starts = np.arange(len(column_edges) - 1) * cell_length
    return np.repeat(cell_starts, np.diff(column_edges)).astype(np.uint32)


def cell_means(maps: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """Average (..., height, width) values in each cell of the grid, which gives (..., rows, columns)."""
    row_edges, column_edges = cell_edges(maps.shape, grid)
    row_sums = [maps[..., top:bottom, :].sum(axis=-2, dtype=np.float32) for top, bottom in pairwise(row_edges)]
    cell_sums = np.add.reduceat(np.stack(row_sums, axis=-2), column_edges[:-1], axis=-1)
    return cell_sums / cell_areas(row_edges, column_edges).astype(np.float32)


@compiled()
def _count_codes(codes: np.ndarray, row_edges: np.ndarray, starts: np.ndarray, counts: np.ndarray, bins: int) -> None:
    """Add each code to `counts`, which is (n, rows of cells, columns of cells * maps * bins)."""
    quarter = codes.shape[3] // 4
    for image in range(codes.shape[0]):
        for code_map in range(codes.shape[1]):
            for row in range(len(row_edges) - 1):
                row_counts = counts[image, row, code_map * bins :]
                for y in range(row_edges[row], row_edges[row + 1]):
                    line = codes[image, code_map, y]
                    # Adjacent pixels often share a bin, and the processor must then finish one addition before
                    # it starts the next. Taking a pixel from each quarter of the line in turn avoids that wait.
                    for step in range(quarter):
                        for part in range(4):
                            # An unsigned index spares Numba its check for negative indices.
                            column = np.uint64(step + part * quarter)
                            row_counts[starts[column] + line[column]] += 1
                    for x in range(4 * quarter, len(line)):
                        row_counts[starts[x] + line[x]] += 1


def grid_histograms(codes: np.ndarray, bins: int, grid: tuple[int, int]) -> np.ndarray:
    """Count the codes in each cell of a grid.

    Parameters
    ----------
    codes : (n, maps, height, width) array of unsigned integers below `bins`
    bins : int
    grid : (rows, columns)

    Returns
    -------
    (n, cells, maps * bins) array
        The counts, with the cells row by row. The type is uint16, or uint32 if a cell is too large for that.
    """
    row_edges, column_edges = cell_edges(codes.shape, grid)
    n_images, n_maps = codes.shape[:2]
    n_rows, n_columns = grid
    cell_length = n_maps * bins
    largest_cell = cell_areas(row_edges, column_edges).max()
    count_type = np.uint16 if largest_cell < 2**16 else np.uint32
    counts = np.zeros((n_images, n_rows, n_columns * cell_length), count_type)
    starts = histogram_starts(column_edges, cell_length)
    _count_codes(np.ascontiguousarray(codes), row_edges, starts, counts, bins)
    return counts.reshape(n_images, -1, cell_length)


@lru_cache
def _gaussian_weights(n_pixels: int, n_cells: int) -> np.ndarray:
    """Return the (pixels, cells) weights along one axis. The weights of a cell sum to its width in pixels."""
    pixel_centres = (np.arange(n_pixels)[:, None] + 0.5) * n_cells / n_pixels
    offsets = pixel_centres - np.arange(n_cells) - 0.5
    weights = np.exp(-0.5 * (offsets / _GAUSSIAN_DEVIATION) ** 2)
    weights[abs(offsets) >= _GAUSSIAN_REACH] = 0
    return (weights * n_pixels / n_cells / weights.sum(axis=0)).astype(np.float32)


@compiled()
def _spread_votes(codes: np.ndarray, votes: np.ndarray, column_weights: np.ndarray, sums: np.ndarray) -> None:
    """Add the votes of one image to `sums`, which is (height, maps, bins, columns of cells)."""
    for code_map in range(codes.shape[0]):
        for y in range(codes.shape[1]):
            for x in range(codes.shape[2]):
                vote = votes[code_map, y, x]
                bin_sums = sums[y, code_map, codes[code_map, y, x]]
                for column in range(len(bin_sums)):
                    bin_sums[column] += vote * column_weights[x, column]


def soft_histograms(codes: np.ndarray, bins: int, grid: tuple[int, int], votes: np.ndarray | None = None) -> np.ndarray:
    """Count the codes in overlapping Gaussian cells, so that a small shift of the image changes little.

    The shapes are those of `grid_histograms`, and the result is float32. Each pixel counts once, or by its
    weight in `votes`, which has the shape of `codes`.
    """
    cell_edges(codes.shape, grid)  # This refuses a grid that is finer than the pixels.
    n_images, n_maps, height, width = codes.shape
    n_rows, n_columns = grid
    row_weights = _gaussian_weights(height, n_rows)
    column_weights = _gaussian_weights(width, n_columns)
    if votes is None:
        votes = np.ones(codes.shape, np.float32)

    # A Gaussian is separable, so the votes are spread over the columns of cells first and then over the rows.
    histograms = np.empty((n_images, n_rows, n_columns, n_maps * bins), np.float32)
    for index, image_codes in enumerate(np.ascontiguousarray(codes)):
        line_sums = np.zeros((height, n_maps, bins, n_columns), np.float32)
        _spread_votes(image_codes, votes[index], column_weights, line_sums)
        cell_sums = row_weights.T @ line_sums.reshape(height, -1)
        histograms[index] = cell_sums.reshape(n_rows, -1, n_columns).transpose(0, 2, 1)
    return histograms.reshape(n_images, -1, n_maps * bins)


def uniform_bins(points: int) -> int:
    """Return the number of bins in `uniform_table(points)`, which is 59 for eight points."""
    return points * (points - 1) + 3


@cache
def uniform_table(points: int) -> np.ndarray:
    """Return the bin of each code of `points` bits.

    A code is uniform if its bits, read in a circle, change at most twice. Each uniform code has a bin of its
    own, in rising order, and all other codes share the last bin.
    """
    all_bits = 2**points - 1
    uniform_codes = set()
    for length in range(points + 1):
        run_of_ones = 2**length - 1
        for shift in range(points):
            rotated = (run_of_ones << shift) | (run_of_ones >> (points - shift))
            uniform_codes.add(rotated & all_bits)
    last_bin = len(uniform_codes)
    table = np.full(2**points, last_bin, np.min_scalar_type(last_bin))
    table[sorted(uniform_codes)] = np.arange(last_bin)
    return table


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return `table[codes]`. Bytes go through OpenCV's routine, which is faster than NumPy's."""
    is_byte_table = table.dtype == np.uint8 and len(table) == 256
    if is_byte_table and codes.dtype == np.uint8:
        return cv2.LUT(codes.reshape(1, -1), table).reshape(codes.shape)
    return table.take(codes)
