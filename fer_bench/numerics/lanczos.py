"""A few leading eigenvectors of a large symmetric float32 matrix, by the block Lanczos method.

Its time grows with the square of the matrix's size, and that of making the matrix tridiagonal grows with the cube. It
stops only when the vectors are about as accurate as float32 allows.
"""

import numpy as np

LANCZOS_FROM = 2500
"""A smaller matrix is made tridiagonal as quickly."""
_BLOCK = 32
_FIRST_CHECK = 3
_LAST_CHECK = 7
"""The vectors are checked each time that the basis has grown by as many as are wanted, between these multiples."""
_LEAST_STEP = 4 * _BLOCK

_MOST_RESIDUAL = 1e-5
"""As a share of the vector's own eigenvalue."""
_ROUNDING = 1e-6
"""As a share of the largest eigenvalue. A residual of this size is always allowed."""
_LEAST_GAP = 1e-6
"""Eigenvalues that are closer than this share are tied. The method could miss some of their vectors."""


def _step(count: int) -> int:
    """The wanted number of vectors, in whole blocks."""
    return max(_LEAST_STEP, -(-count // _BLOCK) * _BLOCK)


def suits_lanczos(size: int, count: int) -> bool:
    return size >= max(LANCZOS_FROM, _LAST_CHECK * _step(count))


def lanczos_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The `count` largest eigenvalues and their column vectors, or None if they do not converge or are tied."""
    step = _step(count)
    basis = np.empty((_LAST_CHECK * step, len(matrix)), np.float32)
    images = np.empty_like(basis)
    block = np.random.default_rng(0).standard_normal((_BLOCK, len(matrix)), np.float32)
    for end in range(_BLOCK, len(basis) + 1, _BLOCK):
        earlier = basis[: end - _BLOCK]
        for _ in range(2):  # The second pass removes what rounding left of the earlier vectors.
            block = np.linalg.qr((block - block @ earlier.T @ earlier).T)[0].T
        basis[end - _BLOCK : end] = block
        block = images[end - _BLOCK : end] = block @ matrix
        is_time_to_check = end % step == 0 and end >= _FIRST_CHECK * step
        if is_time_to_check and (found := _converged(basis[:end], images[:end], count)):
            return found
    return None


def _converged(basis: np.ndarray, images: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The best vectors within the rows of `basis`, if they are accurate. `images` are those rows times the matrix."""
    values, mixtures = np.linalg.eigh(basis @ images.T)
    values = values[::-1][:count]
    mixtures = np.ascontiguousarray(mixtures[:, ::-1][:, :count].T)
    vectors = mixtures @ basis
    residuals = np.linalg.norm((mixtures @ images - values[:, None] * vectors) / (values[0] or 1), axis=1)
    are_accurate = (residuals <= _MOST_RESIDUAL * values / (values[0] or 1) + _ROUNDING).all()
    are_distinct = (-np.diff(values) > _LEAST_GAP * values[1:]).all()
    return (values, vectors.T) if are_accurate and are_distinct else None
