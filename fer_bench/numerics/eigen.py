"""The leading eigenvectors of a symmetric matrix, found without holding the interpreter's lock.

A fold's PCA takes most of a run's time, and needs only the leading vectors. LAPACK's own drivers for a subset are
slower than its driver for all vectors. So the work is done in four steps:

1. LAPACK's `ssytrd` makes the matrix tridiagonal.
2. The wanted eigenvalues of the tridiagonal matrix are found by bisection.
3. Its eigenvectors are found by twisted factorisation (Parlett and Dhillon 1997).
4. LAPACK's `sormtr` maps just those vectors back.

Steps 2 and 3 treat all eigenvalues side by side in their inner loops, which compile to vector instructions. A large
matrix goes to `lanczos` first.
"""

import numpy as np

from fer_bench.core.compiled import compiled
from fer_bench.numerics.lanczos import lanczos_eigenpairs, suits_lanczos
from fer_bench.numerics.lapack import call_with_workspace

Eigenpairs = tuple[np.ndarray, np.ndarray]
"""Eigenvalues, and their eigenvectors as columns."""

_MOST_SHARE_OF_VECTORS = 0.7
"""If more of the vectors are wanted, LAPACK's driver for all of them is as fast."""
_BISECTION_STEPS = 42
_LEAST_SQUARE = 1e-200
"""Added to the squares of the off-diagonal entries, so that a pivot of zero never gives 0/0."""
_LEAST_ENTRY = 1e-20
"""Smaller entries of a vector are set to zero, since subnormal numbers would slow the products."""
_LEAST_GAP = 1e-8
"""As a share of the largest eigenvalue. The vectors of closer eigenvalues would not come out orthogonal."""
_MOST_RESIDUAL = 1e-5
"""As a share of the largest eigenvalue. Rounding in float32 leaves a few percent of this."""
_MOST_OVERLAP = 1e-3
"""How far the vectors may be from orthonormal."""


def eigenpairs(matrix: np.ndarray, count: int | None = None) -> Eigenpairs:
    """Falling eigenvalues and their column vectors: at least the leading `count`, and by default all.

    A fast method's answer is checked. Where none has a right one, LAPACK finds all the vectors.
    """
    if count and count < _MOST_SHARE_OF_VECTORS * len(matrix) and matrix.dtype == np.float32:
        methods = [lanczos_eigenpairs] if suits_lanczos(len(matrix), count) else []
        for method in (*methods, _leading_eigenpairs):
            found = method(matrix, count)
            if found and _are_eigenpairs(matrix, *found):
                return found
    values, vectors = _all_eigenpairs(matrix)
    return values[::-1], vectors[:, ::-1]


@compiled()
def _all_eigenpairs(matrix: np.ndarray) -> Eigenpairs:
    """`np.linalg.eigh` under Numba. NumPy would convert float32 to float64, and SciPy would hold the lock."""
    return np.linalg.eigh(matrix)


def _leading_eigenpairs(matrix: np.ndarray, count: int) -> Eigenpairs | None:
    """The leading eigenpairs of a float32 matrix by the module's four steps, or None if the method does not suit it."""
    size = len(matrix)
    # LAPACK overwrites the matrix with the Householder reflectors that make it tridiagonal.
    reflectors = matrix.copy()
    diagonal, off_diagonal, reflector_scales = np.zeros((3, size), np.float32)
    call_with_workspace("ssytrd", b"L", size, reflectors, size, diagonal, off_diagonal, reflector_scales)
    diagonal = diagonal.astype(float)
    off_diagonal = off_diagonal[:-1].astype(float)
    squares = np.pad(off_diagonal**2 + _LEAST_SQUARE, 1)

    # By Gershgorin's theorem, no eigenvalue has a larger magnitude than this.
    bound = abs(diagonal).max() + 2 * abs(off_diagonal).max()
    # One more value is found, to see its gap from the last wanted one.
    values = _largest_eigenvalues(diagonal, squares, count + 1, bound)
    gaps = -np.diff(values)
    if not (gaps > _LEAST_GAP * bound).all():
        return None
    values = values[:count]

    vectors = _twisted_eigenvectors(diagonal, off_diagonal, squares, values)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if not np.isfinite(lengths).all():
        return None
    rows = np.ascontiguousarray(vectors / lengths[:, None], np.float32)
    rows[abs(rows) < _LEAST_ENTRY] = 0

    # The options say that the reflectors multiply from the left, lie in the lower triangle and are not transposed.
    call_with_workspace("sormtr", b"L", b"L", b"N", size, count, reflectors, size, reflector_scales, rows, size)
    return values.astype(np.float32), rows.T


@compiled(error_model="numpy")
def _largest_eigenvalues(diagonal: np.ndarray, squares: np.ndarray, count: int, bound: float) -> np.ndarray:
    """The `count` largest eigenvalues of a tridiagonal matrix, which all lie between `-bound` and `bound`.

    `squares[i]` is the square of the entry to the left of `diagonal[i]`, with a zero at both ends. Gaussian
    elimination of the matrix minus an estimate meets as many positive pivots as there are eigenvalues above that
    estimate. So each pass tells whether an estimate must rise or fall, and the step is halved every time.
    """
    estimates = np.zeros(count)
    pivots = np.empty(count)
    n_above = np.empty(count)
    for bisection in range(_BISECTION_STEPS):
        pivots[:] = 1.0
        n_above[:] = 0.0
        for i in range(len(diagonal)):
            entry = diagonal[i]
            square = squares[i]
            for j in range(count):
                pivots[j] = entry - estimates[j] - square / pivots[j]
                n_above[j] += pivots[j] > 0
        step = bound / 2.0 ** (bisection + 1)
        for j in range(count):
            estimates[j] += step if n_above[j] > j else -step
    return estimates


@compiled(error_model="numpy")
def _twisted_eigenvectors(
    diagonal: np.ndarray, off_diagonal: np.ndarray, squares: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """A tridiagonal matrix's eigenvector for each of its eigenvalues `values`, as rows that are not normalised.

    The matrix minus an eigenvalue is eliminated from the top and from the bottom. The row at which the two
    eliminations meet with the smallest pivot is called the twist. The vector is large there, so its other entries
    follow stably from that one.
    """
    size = len(diagonal)
    count = len(values)

    # Eliminate from the top. The pivots of row i are `from_top[i + 1]`.
    from_top = np.ones((size + 1, count))
    for i in range(size):
        for j in range(count):
            from_top[i + 1, j] = diagonal[i] - values[j] - squares[i] / from_top[i, j]

    # Eliminate from the bottom, and find each twist. The pivots of row i are `from_bottom[i]`.
    from_bottom = np.ones((size + 1, count))
    least_pivots = np.full(count, np.inf)
    twists = np.zeros(count, np.int64)
    for i in range(size - 1, -1, -1):
        for j in range(count):
            from_row_below = squares[i + 1] / from_bottom[i + 1, j]
            from_bottom[i, j] = diagonal[i] - values[j] - from_row_below
            meeting_pivot = abs(from_top[i + 1, j] - from_row_below)
            if meeting_pivot < least_pivots[j]:
                least_pivots[j] = meeting_pivot
                twists[j] = i

    # Fill each vector outwards from its twist.
    vectors = np.zeros((count, size))
    for j in range(count):
        vectors[j, twists[j]] = 1
        for i in range(twists[j] - 1, -1, -1):
            vectors[j, i] = -off_diagonal[i] / from_top[i + 1, j] * vectors[j, i + 1]
        for i in range(twists[j] + 1, size):
            vectors[j, i] = -off_diagonal[i - 1] / from_bottom[i, j] * vectors[j, i - 1]
    return vectors


def _are_eigenpairs(matrix: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> bool:
    """Whether the vectors are orthonormal, and `matrix` scales each by its value.

    One combination of all the vectors is tested, which costs next to nothing. A fault in any one shows in it.
    """
    weights = np.random.default_rng(0).uniform(1, 2, len(values)).astype(matrix.dtype)
    combination = vectors @ weights
    residual = matrix @ combination - vectors @ (values * weights)
    overlap = combination @ vectors - weights
    has_small_residual = abs(residual).max() <= _MOST_RESIDUAL * abs(values[0])
    is_orthonormal = abs(overlap).max() <= _MOST_OVERLAP
    return bool(has_small_residual and is_orthonormal)
