"""Grid histograms of code maps, and the tables that merge codes into bins."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from numba import njit

from fer_bench.core.errors import InputError


def cell_edges(shape: tuple[int, ...], grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The row and column edges of a grid's cells over the last two axes of `shape`."""
    height, width = shape[-2:]
    if grid[0] > height or grid[1] > width:
        raise InputError(
            f"descriptor.grid=[{grid[0]},{grid[1]}] is finer than the {height}x{width} pixels of a region. "
            "Use a coarser grid or a larger crop.size."
        )
    return np.arange(grid[0] + 1) * height // grid[0], np.arange(grid[1] + 1) * width // grid[1]


def cell_means(maps: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """(..., height, width) to (..., rows, columns)."""
    rows, columns = cell_edges(maps.shape, grid)
    bands = np.stack([maps[..., a:b, :].sum(axis=-2, dtype=np.float32) for a, b in pairwise(rows)], axis=-2)
    sums = np.add.reduceat(bands, columns[:-1], axis=-1)
    return sums / np.outer(np.diff(rows), np.diff(columns)).astype(np.float32)


@njit(nogil=True, cache=True)
def _count(codes: np.ndarray, rows: np.ndarray, column_start: np.ndarray, counts: np.ndarray, bins: int) -> None:
    quarter = codes.shape[3] // 4
    for image in range(codes.shape[0]):
        for layer in range(codes.shape[1]):
            for row in range(len(rows) - 1):
                band = counts[image, row, layer * bins :]
                for y in range(rows[row], rows[row + 1]):
                    line = codes[image, layer, y]
                    # Neighbours often share a bin, and then wait for each other. So take the quarters in turn.
                    for step in range(quarter):
                        for part in range(4):
                            at = np.uint64(step + part * quarter)
                            band[column_start[at] + line[at]] += 1
                    for x in range(4 * quarter, len(line)):
                        band[column_start[x] + line[x]] += 1


def grid_histograms(codes: np.ndarray, bins: int, grid: tuple[int, int]) -> np.ndarray:
    """Counts of (n, maps, height, width) codes below `bins`, as (n, cells, maps * bins), cells row-major."""
    rows, columns = cell_edges(codes.shape, grid)
    cell_length = codes.shape[1] * bins
    largest_cell = np.diff(rows).max() * np.diff(columns).max()
    counts = np.zeros((len(codes), grid[0], grid[1] * cell_length), np.uint16 if largest_cell < 2**16 else np.uint32)
    column_start = np.repeat(np.arange(grid[1]) * cell_length, np.diff(columns)).astype(np.uint32)
    _count(np.ascontiguousarray(codes), rows, column_start, counts, bins)
    return counts.reshape(len(codes), -1, cell_length)


def _windows(pixels: int, cells: int) -> np.ndarray:
    """(pixels, cells) Gaussian weights with a deviation of half a cell. Each cell's sum to its width."""
    offsets = (np.arange(pixels)[:, None] + 0.5) * cells / pixels - np.arange(cells) - 0.5
    weights = np.exp(-2 * offsets**2) * (abs(offsets) < 3)
    return (weights * pixels / cells / weights.sum(axis=0)).astype(np.float32)


@njit(nogil=True, cache=True)
def _spread(codes: np.ndarray, votes: np.ndarray, windows: np.ndarray, sums: np.ndarray) -> None:
    for layer in range(codes.shape[0]):
        for y in range(codes.shape[1]):
            for x in range(codes.shape[2]):
                vote, line = votes[layer, y, x], sums[y, layer, codes[layer, y, x]]
                for cell in range(len(line)):
                    line[cell] += vote * windows[x, cell]


def soft_histograms(codes: np.ndarray, bins: int, grid: tuple[int, int], votes: np.ndarray | None = None) -> np.ndarray:
    """As `grid_histograms`, with overlapping Gaussian cells, so that a small shift changes little.

    Each pixel counts once, or by its `votes`.
    """
    cell_edges(codes.shape, grid)
    _, layers, height, width = codes.shape
    down, across = _windows(height, grid[0]), _windows(width, grid[1])
    votes = np.ones(codes.shape, np.float32) if votes is None else votes
    cells = np.empty((len(codes), grid[0], grid[1], layers * bins), np.float32)
    for index, image in enumerate(np.ascontiguousarray(codes)):
        sums = np.zeros((height, layers, bins, grid[1]), np.float32)
        _spread(image, votes[index], across, sums)
        cells[index] = (down.T @ sums.reshape(height, -1)).reshape(grid[0], -1, grid[1]).transpose(0, 2, 1)
    return cells.reshape(len(codes), -1, layers * bins)


def uniform_bins(points: int) -> int:
    return points * (points - 1) + 3


@cache
def uniform_table(points: int) -> np.ndarray:
    """Code to bin: a bin for each code with at most two circular transitions, and a last for the rest."""
    full = 2**points - 1
    runs = [2**length - 1 for length in range(points + 1)]
    uniform = sorted({(run << turn | run >> points - turn) & full for run in runs for turn in range(points)})
    table = np.full(full + 1, len(uniform), np.min_scalar_type(len(uniform)))
    table[uniform] = np.arange(len(uniform))
    return table


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]`, by OpenCV's faster routine for bytes."""
    if table.dtype == codes.dtype == np.uint8 and len(table) == 256:
        return cv2.LUT(codes.reshape(1, -1), table).reshape(codes.shape)
    return table.take(codes)
