"""The support vector machine, each class against the rest."""

from collections.abc import Callable

import numpy as np
from pydantic import InstanceOf

from fer_bench.core.settings import Positive, component
from fer_bench.core.threads import map_on_threads
from fer_bench.learners.base import Classifier
from fer_bench.learners.kernels import (
    FLAT_BELOW_DECAY,
    LARGE_TRAINING_SET,
    KernelMachine,
    Solution,
    balanced_weights,
    float64_copy,
    signed_targets,
)
from fer_bench.numerics import libsvm, smo
from fer_bench.numerics.precision import centred, column_variances, typical_row
from fer_bench.numerics.primal import Loss

_FAST_DECAYS = (1e-3, 4.5)
_FAST_FROM_C_TIMES_DECAY = 0.1
"""Outside these limits the classes' scores differ by little more than the solver's tolerance."""
_MOST_C_FOR_ROUNDED_KERNEL = smo.TOLERANCE * 2**25
"""LIBSVM rounds a kernel value near 1 by up to 2^-25. Up to this C, the effect is within its tolerance."""
_LIBSVM_CACHE_MEGABYTES = 1000

_LEAST_ROUNDING = 0.1
"""The primal solver needs a smooth loss. It rounds the hinge's corner over at least this share of the margin."""
_LEAST_PULL = 100
"""Where C times the decay times the number of samples is less, the scores would vary by less than that rounding. The
primal solver then raises C. An exact SVM's predictions hardly depend on C there."""


def _is_extreme(decay: float) -> bool:
    least, most = _FAST_DECAYS
    return not least <= decay <= most


class _NotSolvedError(Exception):
    """The fast solver gave up."""


def _one_against_rest(y: np.ndarray, solve: Callable[[np.ndarray], Solution]) -> Solution:
    """Solve for each class, with its members labelled 1 and the rest 0. Two classes share one solution.

    `solve` takes a row of such labels for each of some classes.
    """
    if y.max() == 1:
        coefficients, bias = solve(y[None])
        return np.hstack([-coefficients, coefficients]), np.hstack([-bias, bias])
    members = (y == np.arange(y.max() + 1)[:, None]).astype(int)
    if len(y) <= LARGE_TRAINING_SET:
        return solve(members)
    columns, biases = zip(*map_on_threads(solve, np.split(members, len(members))), strict=True)
    return np.hstack(columns), np.hstack(biases)


@component
class SVM(KernelMachine):
    """One against rest, as in Holder and Tapamo. The paper gives no C or gamma, so ours are reconstructions.

    Ordinary settings use the fast solver in `smo`. At a small C or an extreme gamma, the predictions depend on
    where within its tolerance a solver stops. LIBSVM is used there, so that they are still scikit-learn's.
    """

    C: Positive = 10.0

    def needs_float64(self, variance: float) -> bool:
        """At an extreme gamma, or a small one with a small C, the distances' last digits can change the path."""
        decay = self.gamma_for(variance) * variance
        return _is_extreme(decay) or (decay < FLAT_BELOW_DECAY and self._needs_libsvm(decay))

    def _needs_libsvm(self, decay: float) -> bool:
        return _is_extreme(decay) or self.C * decay < _FAST_FROM_C_TIMES_DECAY

    def solve(self, between: np.ndarray, y: np.ndarray, decay: float, overwrite: bool) -> Solution:
        if self._needs_libsvm(decay):
            self.shifted_ = self.shifted_ and self.C > _MOST_C_FOR_ROUNDED_KERNEL
            return self._solve_with_libsvm(self._float64_kernel(between, overwrite), y)
        kernel = self._kernel(between, overwrite)
        try:
            return self._solve_fast(kernel.astype(np.float32, copy=False), y, typical_entry=min(decay, 1.0))
        except _NotSolvedError:
            return self._solve_with_libsvm(float64_copy(kernel), y)

    def _sample_weights(self, members: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The (classes, samples) factors of C, for each row of labels of 0 and 1."""
        if self.is_balanced:
            return np.array([balanced_weights(member) for member in members])
        return np.tile(self.given_weights(self.classes_, y), (len(members), 1))

    def _solve_fast(self, kernel: np.ndarray, y: np.ndarray, typical_entry: float) -> Solution:
        def solve(members: np.ndarray) -> Solution:
            bounds = self.C * self._sample_weights(members, y)
            coefficients, biases, solved = smo.solve_each(kernel, 2.0 * members - 1, bounds, typical_entry)
            if not solved:
                raise _NotSolvedError
            return np.ascontiguousarray(coefficients.T), biases

        return _one_against_rest(y, solve)

    def _solve_with_libsvm(self, kernel: np.ndarray, y: np.ndarray) -> Solution:
        weights = self.given_weights(self.classes_, y)

        def solve(members: np.ndarray) -> Solution:
            solutions = [libsvm.solve_with_libsvm(kernel, row, self.C, weights, self.is_balanced) for row in members]
            columns, biases = zip(*solutions, strict=True)
            return np.stack(columns, axis=1), np.array(biases)

        return _one_against_rest(y, solve)

    def primal_loss(self, y: np.ndarray, decay: float, lost: float) -> Loss:
        targets = signed_targets(y)
        C = max(self.C, _LEAST_PULL / (len(y) * min(decay, 1.0)))
        signed_bounds = C * self._sample_weights((targets.T > 0).astype(int), y).T * targets
        softness = np.maximum(lost, _LEAST_ROUNDING / abs(signed_bounds))
        return Loss(targets, softness, lowest=signed_bounds.clip(max=0), highest=signed_bounds.clip(min=0))

    @property
    def ridge_penalty(self) -> float:
        return 1 / (2 * self.C)

    def reference(self) -> Classifier:
        return ReferenceSVM(svm=self)


@component
class ReferenceSVM(Classifier):
    """An `SVM`'s settings on scikit-learn's `SVC`, one class against the rest."""

    svm: InstanceOf[SVM]

    def check_settings(self) -> None:
        self.svm.check_settings()

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        from sklearn.svm import SVC

        svm = self.svm
        variance = float(column_variances(X).sum()) or 1.0
        self.centre_ = typical_row(X)
        self.scale_ = np.sqrt(svm.gamma_for(variance))
        rows = self._standardised(X)
        weights = svm.given_weights(self.classes_, y)
        # Two classes need only one machine.
        labels = [1] if y.max() == 1 else range(y.max() + 1)
        self.machines_ = []
        for label in labels:
            machine = SVC(C=svm.C, kernel=svm.kernel, gamma=1.0, cache_size=_LIBSVM_CACHE_MEGABYTES)
            member = (y == label).astype(int)
            self.machines_.append(libsvm.fit_libsvm(machine, rows, member, weights, svm.is_balanced))

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        """Rows on which gamma is 1. The SVM is the same, and LIBSVM meets no large mean or extreme scale."""
        rows = centred(X, self.centre_, np.float64)
        rows *= self.scale_
        return rows

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        rows = self._standardised(X)
        scores = np.stack([machine.decision_function(rows) for machine in self.machines_], axis=1)
        return np.hstack([-scores, scores]) if len(self.machines_) == 1 else scores
