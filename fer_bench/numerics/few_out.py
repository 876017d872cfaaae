"""The PCA of all samples but a few, from the PCA of all. It serves folds that test a person, or an image's copies.

On the axes of all samples, the scatter of the others is a diagonal matrix minus one of low rank. The leading
eigenvectors of such a matrix lie in a small space: the leading axes, and polynomials of the diagonal times the
scores of the samples that are left out. They are found in that space (Rayleigh and Ritz), and then checked.
"""

import numpy as np

from fer_bench.numerics.eigen import eigenpairs

_AXES_FOR_EACH_COMPONENT = 2
_DEGREES = 8
_MOST_RESIDUAL = 1e-5
"""As a share of the component's eigenvalue. The float32 solver that this stands in for is less accurate."""


def space_needed(n_components: int, n_left_out: int) -> int:
    """The size of the matrix that `eigenpairs_without` decomposes."""
    return _AXES_FOR_EACH_COMPONENT * n_components + _DEGREES * n_left_out


def eigenpairs_without(
    values: np.ndarray, left_out: np.ndarray, n_samples: int, count: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """The `count` leading eigenvalues and column vectors of the other samples' scatter, or None if they are not found.

    `values` are the falling eigenvalues of all `n_samples`, and `left_out` are the scores of some on those axes.
    """
    n_left_out = len(left_out)
    # The scatter loses `removed.T @ removed`. The second term is for the move of the mean.
    stretch = np.sqrt(n_samples / (n_samples - n_left_out)) - 1
    removed = left_out + stretch * left_out.mean(axis=0, dtype=np.float64)

    n_leading = min(_AXES_FOR_EACH_COMPONENT * count, len(values))
    tail_values = values[n_leading:]
    tail = _polynomial_basis(tail_values, removed[:, n_leading:].T)
    removed_in_space = np.hstack([removed[:, :n_leading], removed[:, n_leading:] @ tail])
    scatter = -removed_in_space.T @ removed_in_space
    scatter[np.diag_indices(n_leading)] += values[:n_leading]
    scatter[n_leading:, n_leading:] += tail.T @ (tail_values[:, None] * tail)

    roots, vectors = eigenpairs(scatter)
    roots = roots[:count]
    vectors = np.vstack([vectors[:n_leading, :count], tail @ vectors[n_leading:, :count]])
    residuals = (values[:, None] - roots) * vectors - removed.T @ (removed @ vectors)
    return (roots, vectors) if (np.linalg.norm(residuals, axis=0) <= _MOST_RESIDUAL * roots).all() else None


def _polynomial_basis(diagonal: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span `start` times each of the first Chebyshev polynomials of the diagonal."""
    if not len(diagonal):
        return np.zeros((0, 0))
    polynomials = np.polynomial.chebyshev.chebvander(2 * diagonal / diagonal[0] - 1, _DEGREES - 1)
    return np.linalg.qr((polynomials[:, :, None] * start[:, None, :]).reshape(len(diagonal), -1))[0]
