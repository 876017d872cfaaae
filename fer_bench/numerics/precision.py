"""When float32 is enough for a matrix of features, and arithmetic that stays right when it is not.

The learners work in float32, which is twice as fast as float64. That is safe once the features are centred,
provided that their spread is moderate. Other features, such as a plug-in may return, are handled in float64.
"""

from typing import Any

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.errors import InputError
from fer_bench.core.floats import lossless_float
from fer_bench.core.rows import Matrix

FloatType = type[np.floating]

_LARGEST_FEATURE = 1e100
"""Sums of squares of larger values, or of values below its inverse, are not safe even in float64."""
_LARGEST_FLOAT32_SPREAD = 1e10
"""The same limit for float32, on how far a typical row lies from the centre."""
_MEAN_ROUNDING = 1e-5
"""Rounding a mean to float32 is harmless if that moves it by less than this share of the spread."""
_SAMPLED_ROWS = 9
"""`typical_row` takes them as three groups of three."""
_BLOCK_ROWS = 2048
_BLOCK_COLUMNS = 1024


def holds_counts(X: np.ndarray) -> bool:
    """Whether `X` has whole numbers of up to 16 bits, for which float32 is always enough."""
    return X.dtype.kind in "biu" and X.dtype.itemsize <= 2


def exact_type(*arrays: np.ndarray) -> FloatType:
    """The narrower of float32 and float64 that holds every value of the arrays' types."""
    return lossless_float(np.result_type(*arrays))


def checked_features(features: Any) -> np.ndarray:
    """`features` as an array. Values that no learner can compute with are refused."""
    X = np.asarray(features)
    if X.dtype.kind in "biu" or not X.size:
        return X
    X = X.astype(exact_type(X), copy=False)
    largest = float(np.maximum(X.max(), -X.min()))
    if not np.isfinite(largest):
        raise InputError("The features hold NaN or infinite values. Replace them with finite numbers.")
    if largest > _LARGEST_FEATURE or 0 < largest < 1 / _LARGEST_FEATURE:
        raise InputError(
            f"The largest feature has a magnitude of {largest:.1e}, whose square cannot be computed with. "
            f"Rescale the features, so that it lies between {1 / _LARGEST_FEATURE:.0e} and {_LARGEST_FEATURE:.0e}."
        )
    return X


def sampled_rows(X: Matrix) -> np.ndarray:
    """Evenly spaced rows, which repeat if `X` has too few."""
    return X[np.arange(_SAMPLED_ROWS) * len(X) // _SAMPLED_ROWS]


def _median_of_three(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    lower = np.minimum(first, second)
    upper = np.maximum(first, second)
    return np.maximum(lower, np.minimum(upper, third))


def typical_row(X: np.ndarray) -> np.ndarray:
    """Each column's median of three medians of three rows, which is far quicker to find than by sorting.

    Unlike a mean, it ignores a huge cell and is not rounded.
    """
    groups = sampled_rows(X).astype(exact_type(X), copy=False).reshape(3, 3, X.shape[1])
    return _median_of_three(*_median_of_three(*groups))


def typical_spread(X: np.ndarray, centre: np.ndarray) -> float:
    """The median distance of a few rows from `centre`."""
    offsets = np.subtract(sampled_rows(X), centre, dtype=np.float64)
    squares = np.sort(np.einsum("ij,ij->i", offsets, offsets))
    return float(np.sqrt(squares[len(squares) // 2]))


def rough_variance(X: np.ndarray) -> float:
    """About the summed variance of the columns, from a few rows, or 1 if those are equal."""
    return typical_spread(X, typical_row(X)) ** 2 or 1.0


def type_for_spread(spread: float | np.ndarray) -> FloatType:
    """float32 if products of numbers of this size, or of all these sizes, are far from its limits."""
    moderate = (spread > 1 / _LARGEST_FLOAT32_SPREAD) & (spread < _LARGEST_FLOAT32_SPREAD)
    return np.float32 if np.all(moderate) else np.float64


def working_type(X: np.ndarray, centre: np.ndarray) -> FloatType:
    """The type in which to multiply the rows of `X`, once `centre` is subtracted."""
    return np.float32 if holds_counts(X) else type_for_spread(typical_spread(X, centre))


def centred(X: np.ndarray, centre: np.ndarray, dtype: FloatType) -> np.ndarray:
    """`X - centre` as `dtype`. The subtraction comes before any rounding, so a large mean costs no digits."""
    result = np.empty(X.shape, dtype)
    return np.subtract(X, centre, out=result, dtype=exact_type(X, centre, result))


def column_means(X: np.ndarray) -> np.ndarray:
    """The mean row: in float32 if that rounds it by little beside the rows' spread, otherwise in float64."""
    if exact_type(X) is np.float64:
        centre = typical_row(X)
        sums = [centred(X[rows], centre, np.float64).sum(axis=0) for rows in blocks(len(X), _BLOCK_ROWS)]
        return centre + np.sum(sums, axis=0) / len(X)
    mean = X.mean(axis=0, dtype=np.float64)
    rounded = mean.astype(np.float32)
    if holds_counts(X):
        return rounded
    is_harmless = np.linalg.norm(mean - rounded) <= _MEAN_ROUNDING * typical_spread(X, typical_row(X))
    return rounded if is_harmless else mean


def column_variances(X: np.ndarray) -> np.ndarray:
    """`X.var(axis=0)` in float64, without a float copy of the whole of `X`."""
    variances = []
    for columns in blocks(X.shape[1], _BLOCK_COLUMNS):
        block = X[:, columns]
        if exact_type(X) is np.float64:
            # The rounded mean of a large constant would pass for variance.
            block = block - typical_row(block)
        variances.append(block.var(axis=0, dtype=np.float64))
    return np.concatenate(variances)


def projected(X: np.ndarray, centre: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`(X - centre) @ matrix` in the type of `matrix`, or in float64 where float32 overflows."""
    results = []
    for rows in blocks(len(X), _BLOCK_ROWS):
        with np.errstate(over="ignore", invalid="ignore"):
            result = centred(X[rows], centre, exact_type(matrix)) @ matrix
        overflowed = ~np.isfinite(result).all(axis=1)
        if overflowed.any():
            result = result.astype(np.float64)
            result[overflowed] = centred(X[rows][overflowed], centre, np.float64) @ matrix
        results.append(result)
    return np.concatenate(results)
