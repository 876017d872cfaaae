"""Fits a kernel machine in time and memory that are linear in the samples.

The kernel is taken apart into a part of low rank, which a primal solver fits, and the rest. While fitting, that rest
counts as each sample's own, as in Snelson and Ghahramani (2006). While predicting, it acts through the nearest samples.
"""

from dataclasses import dataclass

import numpy as np

from fer_bench.core.rows import SelectedRows
from fer_bench.learners.base import FLOAT_BYTES
from fer_bench.learners.kernel_bases import MOST_PRIMAL_FEATURES, N_LANDMARKS, Basis, Expansion
from fer_bench.learners.local_correction import MOST_COMPONENTS, LocalCorrection
from fer_bench.numerics.precision import checked_features, column_variances
from fer_bench.numerics.primal import Loss, solve_primal

_SEED = 0
_PROBES = 512
_LEAST_LOST_TO_CORRECT = 0.01
_LEAST_LOCAL_PENALTY = 0.1
"""As a share of the lost kernel. Copies with different labels are then averaged."""
_LEAST_LOCAL_DECAY = 2
"""What the landmarks miss is the kernel's fine detail, so it falls off faster than a wide kernel does."""
_BYTES_FOR_EACH_PAIR_OF_FEATURES = 64


@dataclass(frozen=True)
class DrawnRows:
    """Training rows that are drawn at random, to stand for all."""

    landmarks: np.ndarray
    probes: np.ndarray
    """Further rows, which show how much of the kernel the landmarks miss."""
    variance: float

    @classmethod
    def of(cls, rows: SelectedRows) -> "DrawnRows":
        drawn = checked_features(rows.random_sample(N_LANDMARKS + _PROBES, np.random.RandomState(_SEED)).read())
        return cls(drawn[:N_LANDMARKS], drawn[-_PROBES:], float(column_variances(drawn).sum()) or 1.0)


@dataclass(frozen=True)
class LowRankFit:
    expansion: Expansion
    bias: np.ndarray
    residuals: np.ndarray
    """The (samples, classes) part of the training samples' scores that the lost kernel accounts for."""


def fit_low_rank(rows: SelectedRows, drawn: DrawnRows, basis: Basis, loss: Loss) -> LowRankFit:
    means = basis.features(drawn.probes).mean(axis=0, dtype=np.float64).astype(np.float32)

    def centred_features(block: np.ndarray) -> np.ndarray:
        return (basis.features(checked_features(block)) - means).astype(np.float32, copy=False)

    solution = solve_primal(rows.changed(centred_features).read(), basis.penalty, loss)
    bias = solution.bias - means @ solution.weights
    return LowRankFit(basis.expansion(solution.weights), bias, basis.lost * solution.slopes)


def fit_correction(
    rows: SelectedRows, drawn: DrawnRows, fit: LowRankFit, lost: float, gamma: float, penalty: float
) -> LocalCorrection | None:
    """None if the basis has lost too little to matter. `penalty` is the machine's own, in the form of a ridge's."""
    if lost < _LEAST_LOST_TO_CORRECT:
        return None
    local_gamma = max(gamma, _LEAST_LOCAL_DECAY / drawn.variance)
    correction = LocalCorrection(gamma=local_gamma, alpha=max(penalty / lost, _LEAST_LOCAL_PENALTY))
    return correction.fit(rows, fit.residuals, drawn.landmarks, _SEED)


def low_rank_bytes(n_rows: int, n_features: int, is_linear: bool) -> float:
    """Roughly the memory that fitting takes."""
    width = n_features if is_linear and n_features <= MOST_PRIMAL_FEATURES else N_LANDMARKS
    of_rows = FLOAT_BYTES * (n_rows * (width + MOST_COMPONENTS) + 3 * N_LANDMARKS * n_features)
    return float(of_rows + _BYTES_FOR_EACH_PAIR_OF_FEATURES * width**2)
