"""Distances between feature rows, as float32. `euclidean` gives squared distances throughout."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np
from numba import njit

Metric = Literal["euclidean", "l1", "chi2", "d1"]
Mapper = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]

_ROWS, _COLUMNS = 1024, 4096
_CODES = {"l1": 0, "chi2": 1, "d1": 2}


def blocks(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def distances(
    X: np.ndarray, Y: np.ndarray | None = None, metric: Metric = "euclidean", each: Mapper = map
) -> np.ndarray:
    """From each row of `X` to each row of `Y` (by default `X`).

    `each` may run blocks in parallel; the blocks are fixed, so that the result does not depend on it.
    Only blocks are converted to floats, so `X` may be a large array of counts.
    """
    other = X if Y is None else Y
    if X.shape[1] != other.shape[1]:
        raise ValueError(f"Rows of {X.shape[1]} features cannot be compared with rows of {other.shape[1]}.")
    result = np.empty((len(X), len(other)), np.float32)
    long_rows = X.shape[1] > _COLUMNS
    step = 32 if metric != "euclidean" else _ROWS // 2 if long_rows and len(X) <= 2 * _ROWS else _ROWS
    # Centring keeps float32 products accurate; a whole-number centre keeps counts exact.
    centre = other[:: max(1, len(other) // 64)].mean(axis=0, dtype=np.float64)
    centre = (centre.round() if X.dtype.kind in "iu" else centre).astype(np.float32)

    def fill(pair: tuple[slice, slice]) -> None:
        rows, columns = pair
        a, b = X[rows], None if Y is None and rows == columns else other[columns]
        if metric == "euclidean":
            result[rows, columns] = _squared(a, b, centre)
        else:
            a = a.astype(np.float32, "C")
            result[rows, columns] = _elementwise(a, a if b is None else b.astype(np.float32, "C"), _CODES[metric])
        if Y is None and rows != columns:
            result[columns, rows] = result[rows, columns].T

    pairs = [
        (r, c) for r in blocks(len(X), step) for c in blocks(len(other), step) if Y is not None or r.start <= c.start
    ]
    list(each(fill, sorted(pairs, key=lambda pair: pair[0] == pair[1])))
    return result


def _squared(a: np.ndarray, b: np.ndarray | None, centre: np.ndarray) -> np.ndarray:
    total: np.ndarray | None = None
    for columns in blocks(a.shape[1], _COLUMNS):
        left = np.subtract(a[:, columns], centre[columns], dtype=np.float32)
        right = left if b is None else np.subtract(b[:, columns], centre[columns], dtype=np.float32)
        part = left @ right.T
        norms = [part.diagonal().copy()] * 2 if b is None else [np.einsum("ij,ij->i", x, x) for x in (left, right)]
        part *= -2
        part += norms[0][:, None] + norms[1]
        total = part if total is None else np.add(total, part, out=total)
    assert total is not None
    return np.maximum(total, 0, out=total)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _elementwise(a: np.ndarray, b: np.ndarray, code: int) -> np.ndarray:
    result = np.empty((len(a), len(b)), np.float32)
    for i in range(len(a)):
        for j in range(len(b)):
            x, y, total = a[i], b[j], np.float32(0)
            if code == 0:
                for k in range(len(x)):
                    total += abs(x[k] - y[k])
            elif code == 1:
                for k in range(len(x)):
                    total += (x[k] - y[k]) * (x[k] - y[k]) / (abs(x[k]) + abs(y[k]) + np.float32(1e-12))
            else:
                for k in range(len(x)):
                    total += abs(x[k] - y[k]) / (abs(x[k]) + abs(y[k]) + np.float32(1))
            result[i, j] = total
    return result


def total_variance(squared: np.ndarray) -> float:
    """The summed per-feature variance of the rows whose squared distances these are."""
    return float(squared.mean(axis=1).mean(dtype=np.float64)) / 2 or 1.0


def column_variances(X: np.ndarray) -> np.ndarray:
    """`X.var(axis=0)`, without a float copy of the whole of `X`."""
    return np.concatenate([X[:, columns].var(axis=0, dtype=np.float64) for columns in blocks(X.shape[1], 1024)])
