"""Explicit features that stand for a kernel, so that a machine can be fitted without a matrix of all pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fer_bench.core.rows import RowFunction
from fer_bench.learners.pca import PCA
from fer_bench.numerics.distances import distances
from fer_bench.numerics.precision import centred, column_means, column_variances

N_LANDMARKS = 2048
"""The number of training samples, drawn at random, through which the kernel is seen."""
MOST_PRIMAL_FEATURES = 4096
"""Up to this many features, the linear kernel needs no landmarks."""

_JITTER = 1e-5
"""As a share of the kernel's typical variation. It is added to the landmarks' kernel, which copies make singular."""


class Expansion(NamedTuple):
    """Scores as a kernel machine holds them: `kernel(x, samples) @ coefficients`."""

    samples: np.ndarray
    coefficients: np.ndarray


@dataclass(frozen=True)
class Basis:
    features: RowFunction
    penalty: np.ndarray
    """The matrix whose quadratic form in the weights is the squared norm of the function that they make."""
    lost: float
    """The part of a sample's kernel with itself that the features miss, on average."""
    expansion: Callable[[np.ndarray], Expansion]
    """Turns the (features, classes) weights into a kernel machine's terms."""


def rbf_basis(landmarks: np.ndarray, others: np.ndarray, kernel: RowFunction, precise: bool) -> Basis:
    """Nyström's approximation (Williams and Seeger 2001), whose features are the kernel's values at the landmarks.

    `kernel` gives the RBF, or the RBF minus 1, at squared distances. `others` are some samples that are no landmarks.
    """
    from scipy.linalg import solve_triangular

    def features(X: np.ndarray) -> np.ndarray:
        return kernel(distances(X, landmarks, precise=precise))

    between = kernel(distances(landmarks, precise=True))
    shift = 1 - between[0, 0]
    penalty = between + shift
    penalty[np.diag_indices(len(penalty))] += _JITTER * max(1 - penalty.mean(), np.finfo(np.float32).eps)
    whitened = solve_triangular(np.linalg.cholesky(penalty), features(others).T.astype(np.float64) + shift, lower=True)
    lost = max(0.0, 1 - float((whitened**2).sum(axis=0).mean()))
    return Basis(features, penalty, lost, lambda weights: Expansion(landmarks, weights))


def linear_basis(landmarks: np.ndarray, others: np.ndarray, gamma: float) -> Basis:
    """The centred features themselves or, if those are many, their projection on the landmarks' span."""
    centre = column_means(landmarks)
    pca = PCA(n_components=None).fit(landmarks) if landmarks.shape[1] > MOST_PRIMAL_FEATURES else None

    def features(X: np.ndarray) -> np.ndarray:
        return (pca.transform(X) if pca else centred(X, centre, np.float64)) * np.sqrt(gamma)

    def expansion(weights: np.ndarray) -> Expansion:
        return _linear_expansion(pca.components_.T @ weights if pca else weights, centre, gamma)

    kept = features(others)
    lost = max(0.0, gamma * column_variances(others).sum() - column_variances(kept).sum()) if pca else 0.0
    return Basis(features, np.eye(kept.shape[1]), lost, expansion)


def _linear_expansion(weights: np.ndarray, centre: np.ndarray, gamma: float) -> Expansion:
    """The scores `sqrt(gamma) * (x - centre) @ weights`, for a machine whose kernel is `-gamma / 2` times a distance.

    Each class gets two made-up samples on either side of the centre. The difference of a face's squared distances from
    those is linear in the face.
    """
    lengths = np.linalg.norm(weights, axis=0)
    steps = (weights / np.where(lengths > 0, lengths, 1)).T / np.sqrt(gamma)
    coefficients = np.diag(lengths / 2)
    samples = np.vstack([centre + steps, centre - steps])
    return Expansion(samples, np.vstack([coefficients, -coefficients]))
