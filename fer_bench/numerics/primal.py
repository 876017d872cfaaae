"""Fits the weights of a linear model, for the loss of an SVM or of ridge regression, in time linear in the samples.

The solver is L-BFGS. Its variables are whitened by the curvature of a sample of the rows, as in FALKON (Rudi,
Carratino and Rosasco 2017), so it needs only a few dozen passes over all of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from fer_bench.core.blocks import blocks
from fer_bench.core.threads import map_on_threads

_SAMPLED_ROWS = 8192
_BLOCK_ROWS = 512
"""A block is multiplied twice, and stays in the processor's cache in between."""
_ROWS_FOR_EACH_THREAD = 8192
_LEAST_CURVATURE = 1e-6
"""As a share of the mean curvature. Less than this is lost in the rounding of float32 products."""
_MOST_ITERATIONS = 200
_TOLERANCE = 1e-5
"""The solver stops when a step lowers the objective by less than this share."""


@dataclass(frozen=True)
class Loss:
    """A loss that is quadratic in the residual, with a slope that is held between two limits.

    Each array has the shape (samples, outputs). Without limits this is least squares. With 0 as one limit and C as the
    other, it is an SVM's hinge with a rounded corner.
    """

    targets: np.ndarray
    softness: np.ndarray
    """The residual at which the slope is 1."""
    lowest: np.ndarray
    highest: np.ndarray

    def slopes(self, rows: slice, scores: np.ndarray) -> tuple[np.ndarray, float]:
        """How fast the loss falls as each score rises, and the summed loss. The slopes are the dual coefficients."""
        residuals = self.targets[rows] - scores
        slopes = np.clip(residuals / self.softness[rows], self.lowest[rows], self.highest[rows])
        return slopes, float((slopes * (residuals - self.softness[rows] * slopes / 2)).sum())


@dataclass(frozen=True)
class PrimalSolution:
    weights: np.ndarray
    """The (features, outputs) weights."""
    bias: np.ndarray
    slopes: np.ndarray
    """The (samples, outputs) slopes of the loss."""


def _whitening_factor(features: np.ndarray, penalty: np.ndarray, loss: Loss, dtype: type) -> np.ndarray:
    """The Cholesky factor of about the objective's curvature, for the weights followed by the bias."""
    n_samples, n_features = features.shape
    chosen = np.random.RandomState(0).permutation(n_samples)[:_SAMPLED_ROWS]
    stiffness = (1 / loss.softness[chosen]).mean(axis=1) * n_samples / len(chosen)
    rows = features[chosen] * np.sqrt(stiffness / stiffness.max(), dtype=dtype)[:, None]
    products = map_on_threads(lambda half: half.T @ half, np.array_split(rows, 2))

    curvature = np.zeros((n_features + 1, n_features + 1))
    curvature[:-1, :-1] = stiffness.max() * np.add(*products, dtype=np.float64) + penalty
    curvature[np.diag_indices(n_features)] += _LEAST_CURVATURE * np.trace(curvature) / np.sqrt(n_features)
    curvature[-1, -1] = stiffness.sum()
    return np.linalg.cholesky(curvature)


def solve_primal(features: np.ndarray, penalty: np.ndarray, loss: Loss) -> PrimalSolution:
    """Minimise the loss of `features @ weights + bias`, plus half of `weights.T @ penalty @ weights` for each output.

    `features` are float32, with columns whose means are about zero. The bias has no penalty.
    """
    try:
        factor = _whitening_factor(features, penalty, loss, np.float32)
    except np.linalg.LinAlgError:  # Where the columns are nearly equal, the roundings of their products add up.
        factor = _whitening_factor(features, penalty, loss, np.float64)
    shape = len(factor), loss.targets.shape[1]
    all_slopes = np.empty(loss.targets.shape)

    def unwhitened(variables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        both = solve_triangular(factor, variables.reshape(shape), trans="T", lower=True, check_finite=False)
        return np.ascontiguousarray(both[:-1]), both[-1]

    def objective(variables: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unwhitened(variables)
        rounded = np.ascontiguousarray(weights.T, np.float32)

        def one_share(share: slice) -> tuple[float, np.ndarray]:
            total = 0.0
            descent = np.zeros(rounded.shape)
            for block in blocks(share.stop - share.start, _BLOCK_ROWS):
                rows = slice(share.start + block.start, share.start + block.stop)
                all_slopes[rows], block_loss = loss.slopes(rows, features[rows] @ rounded.T + bias)
                total += block_loss
                descent += all_slopes[rows].T.astype(np.float32) @ features[rows]
            return total, descent.T

        losses, descents = zip(*map_on_threads(one_share, blocks(len(features), _ROWS_FOR_EACH_THREAD)), strict=True)
        penalised = penalty @ weights
        gradient = np.vstack([penalised - sum(descents), -all_slopes.sum(axis=0)])
        whitened = solve_triangular(factor, gradient, lower=True, check_finite=False)
        return sum(losses) + (weights * penalised).sum() / 2, whitened.ravel()

    # SciPy compares a step's gain with 1 if the objective is smaller, so the objective is scaled to start far above 1.
    _, first_loss = loss.slopes(slice(None), np.zeros(loss.targets.shape))
    unit = first_loss * _TOLERANCE

    def scaled_objective(variables: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = objective(variables * np.sqrt(unit))
        return value / unit, gradient / np.sqrt(unit)

    options = {"maxiter": _MOST_ITERATIONS, "ftol": _TOLERANCE, "gtol": 0}
    found = minimize(scaled_objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return PrimalSolution(*unwhitened(found.x * np.sqrt(unit)), all_slopes)
