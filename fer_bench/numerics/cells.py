"""A search for nearest rows whose time does not grow with the number of rows: an inverted file (Jégou et al. 2011).

k-means divides the rows into cells, and a query looks only into the cells whose centres are nearest to it.
"""

import warnings

import numpy as np

from fer_bench.core.rows import SelectedRows
from fer_bench.core.threads import map_on_threads

_ROWS_IN_A_CELL = 512
_CELLS_SEARCHED = 24
_SAMPLED_ROWS_FOR_EACH_CELL = 32
_ITERATIONS = 5


def _ranking_distances(queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Half of each squared distance, less a constant for each query. The rows must be centred and of moderate size."""
    return np.einsum("ij,ij->i", rows, rows) / 2 - queries @ rows.T


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` smallest values, in no order."""
    return np.argpartition(values, count - 1, axis=1)[:, :count]


def divide_into_cells(rows: np.ndarray, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the cells, none of which is empty, and the number of each row's cell."""
    from sklearn.cluster import KMeans

    n_cells = max(1, len(rows) // _ROWS_IN_A_CELL)
    selected = SelectedRows.all_of(rows)
    sample = selected.random_sample(_SAMPLED_ROWS_FOR_EACH_CELL * n_cells, random).read()
    with warnings.catch_warnings(action="ignore"):  # Equal rows leave some cells empty, and those are dropped below.
        centres = KMeans(n_cells, init="random", n_init=1, max_iter=_ITERATIONS, random_state=random).fit(sample)
    nearest = selected.map_blocks(lambda block: _ranking_distances(block, centres.cluster_centers_).argmin(axis=1))
    used, cell_of_row = np.unique(np.concatenate(nearest), return_inverse=True)
    return centres.cluster_centers_[used], cell_of_row


def nearest_rows(
    queries: np.ndarray, rows: np.ndarray, centres: np.ndarray, starts: np.ndarray, count: int
) -> np.ndarray:
    """The (queries, count) numbers of the nearest rows that are found. -1 stands for a missing one.

    The rows are sorted by their cells, and cell i runs from `starts[i]` to `starts[i + 1]`.
    """
    n_searched = min(_CELLS_SEARCHED, len(centres))
    searched = _smallest(_ranking_distances(queries, centres), n_searched)
    found = np.full((len(queries), n_searched, count), -1)
    found_distances = np.full(found.shape, np.inf, np.float32)

    def search_cell(cell: int) -> None:
        asking, place = np.nonzero(searched == cell)
        to_cell = _ranking_distances(queries[asking], rows[starts[cell] : starts[cell + 1]])
        n_kept = min(count, to_cell.shape[1])
        best = _smallest(to_cell, n_kept)
        found[asking, place, :n_kept] = starts[cell] + best
        found_distances[asking, place, :n_kept] = np.take_along_axis(to_cell, best, axis=1)

    map_on_threads(search_cell, np.unique(searched).tolist())
    best = _smallest(found_distances.reshape(len(queries), -1), count)
    return np.take_along_axis(found.reshape(len(queries), -1), best, axis=1)
