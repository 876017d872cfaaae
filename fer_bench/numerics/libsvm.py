"""Two-class SVMs on scikit-learn's LIBSVM, for the problems that `smo` does not solve, and as its reference."""

from typing import Any

import numpy as np

from fer_bench.core.errors import InputError

_MOST_ITERATIONS = 10_000_000
"""LIBSVM's own limit, which scikit-learn lifts by default."""
_CACHE_MEGABYTES = 200


def fit_libsvm(machine: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray, balanced: bool) -> Any:
    """Fit scikit-learn's `SVC` to two classes. A problem on which it does not converge is refused.

    Each sample's C is multiplied by its weight. With `balanced`, both classes are also made to weigh the same.
    """
    machine.set_params(max_iter=_MOST_ITERATIONS, class_weight="balanced" if balanced else None)
    machine.fit(X, y, sample_weight=weights)
    _require_converged(machine.fit_status_)
    return machine


def _require_converged(status: int) -> None:
    if status:
        raise InputError(
            f"The SVM did not converge in {_MOST_ITERATIONS:,} iterations. Lower classifier.C, or give the "
            "features similar scales."
        )


def solve_with_libsvm(
    kernel: np.ndarray, member: np.ndarray, C: float, weights: np.ndarray, balanced: bool
) -> tuple[np.ndarray, float]:
    """The signed coefficients and the bias that LIBSVM finds, on a float64 kernel and for labels of 0 and 1.

    This makes the call that `SVC(kernel="precomputed").fit` makes. On a small set, that method's checks take ten times
    as long as the solver.
    """
    from sklearn.svm import _libsvm

    class_weights = len(member) / (2 * np.bincount(member)) if balanced else np.ones(2)
    _libsvm.set_verbosity_wrap(0)
    support, _, _, dual_coefficients, intercept, _, _, status, _ = _libsvm.fit(
        np.ascontiguousarray(kernel),
        member.astype(np.float64),
        kernel="precomputed",
        C=C,
        class_weight=class_weights,
        sample_weight=np.ascontiguousarray(weights, np.float64),
        cache_size=_CACHE_MEGABYTES,
        max_iter=_MOST_ITERATIONS,
    )
    _require_converged(status)
    # LIBSVM's scores are positive for the first label.
    coefficients = np.zeros(len(member))
    coefficients[support] = -dual_coefficients[0]
    return coefficients, -float(intercept[0])
