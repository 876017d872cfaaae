"""Kernel ridge regression as a classifier."""

from typing import Literal

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.settings import Fraction, Positive, component
from fer_bench.learners.kernels import LARGE_TRAINING_SET, KernelMachine, Solution, balanced_weights, signed_targets
from fer_bench.numerics.lapack import cholesky_factor
from fer_bench.numerics.primal import Loss

_GAMMA_GROWS_FROM_SAMPLES = 1000
_EXACT_RBF_UP_TO = 40_000
"""The most accurate recipes use this machine, so it stays exact on sets of FER2013's size."""

_PRECISE_BELOW_ALPHA = 1e-3
"""A smaller penalty does not outweigh the rounding of float32 distances."""
_LEAST_FLOAT32_PENALTY = 1e-6
"""As a share of the kernel's trace. A smaller penalty does not outweigh the rounding of a float32 factorisation."""


@component
class Ridge(KernelMachine):
    """Kernel ridge regression on +1 and -1 targets, with a free intercept."""

    kernel: Literal["rbf", "linear"] = "linear"
    gamma_scale: Positive = 0.25
    class_weight: Literal["balanced"] | None = "balanced"
    alpha: Positive = 0.1
    gamma_growth: Fraction = 0.0
    """With `gamma=auto`, the RBF's gamma grows with this power of the number of training samples, above 1,000.

    More samples lie closer together, so they support a narrower kernel.
    """

    def size_factor(self, n_samples: int) -> float:
        if self.kernel != "rbf" or self.gamma != "auto":
            return 1.0
        return float(max(1.0, n_samples / _GAMMA_GROWS_FROM_SAMPLES) ** self.gamma_growth)

    def needs_float64(self, variance: float) -> bool:
        return self.alpha < _PRECISE_BELOW_ALPHA

    @property
    def usual_limit(self) -> int:
        return _EXACT_RBF_UP_TO if self.kernel == "rbf" else super().usual_limit

    @property
    def ridge_penalty(self) -> float:
        return self.alpha

    def _weights(self, y: np.ndarray) -> np.ndarray:
        return balanced_weights(y) if self.is_balanced else self.given_weights(self.classes_, y)

    def primal_loss(self, y: np.ndarray, decay: float, lost: float) -> Loss:
        targets = signed_targets(y)
        softness = np.broadcast_to(lost + self.alpha / self._weights(y)[:, None], targets.shape)
        unlimited = np.broadcast_to(np.inf, targets.shape)
        return Loss(targets, softness, lowest=-unlimited, highest=unlimited)

    def solve(self, between: np.ndarray, y: np.ndarray, decay: float, overwrite: bool) -> Solution:
        from scipy.linalg import cho_solve

        trace = len(y) * min(decay, 1.0)
        fits_float32 = len(y) > LARGE_TRAINING_SET and self.alpha >= _LEAST_FLOAT32_PENALTY * trace
        kernel = self._kernel(between, overwrite) if fits_float32 else self._float64_kernel(between, overwrite)
        weights = self._weights(y)
        shares = weights / weights.sum()
        targets = signed_targets(y)
        mean_target = shares @ targets

        # Centring the kernel and the targets on their weighted means takes the intercept out of the system.
        kernel_means = kernel @ shares.astype(kernel.dtype)
        kernel -= kernel_means
        kernel -= (kernel_means - shares @ kernel_means).astype(kernel.dtype)[:, None]
        kernel[np.diag_indices(len(y))] += self.alpha / weights
        try:
            factor = cholesky_factor(kernel)
        except np.linalg.LinAlgError:
            raise InputError(f"classifier.alpha={self.alpha} is too small for these features. Raise it.") from None
        coefficients = cho_solve((factor, False), (targets - mean_target).astype(kernel.dtype), check_finite=False)

        # Each class's coefficients sum to zero in theory, and `_kernel` relies on it. Remove what rounding has left.
        coefficients = coefficients - np.outer(shares, coefficients.sum(axis=0, dtype=np.float64))
        return coefficients, mean_target - kernel_means @ coefficients
