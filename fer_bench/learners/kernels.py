"""Kernel machines: the one-against-rest SVM and kernel ridge."""

from typing import Literal

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.settings import Positive, component
from fer_bench.learners import smo
from fer_bench.learners.base import Classifier, DistanceClassifier
from fer_bench.learners.distances import column_variances, total_variance


@component
class KernelMachine(DistanceClassifier):
    """Both kernels are scaled by the training samples' summed variance, so defaults suit any feature scale."""

    kernel: Literal["rbf", "linear"] = "rbf"
    gamma: Positive | Literal["auto"] = "auto"
    """`auto` is `gamma_scale` over the summed variance. A number is used as it is."""
    gamma_scale: Positive = 1.0
    class_weight: Literal["balanced"] | None = None

    def gamma_for(self, variance: float) -> float:
        """The RBF's gamma, or the factor of the linear kernel."""
        if self.kernel == "rbf":
            return self.gamma_scale / variance if self.gamma == "auto" else self.gamma
        if self.gamma != "auto":
            raise InputError("classifier.gamma does nothing with classifier.kernel=linear. Remove one of them.")
        return 1 / variance

    def _kernel(self, squared: np.ndarray, scratch: bool = False) -> np.ndarray:
        # With a bias term, minus half the squared distance acts exactly as the inner product does.
        factor = self.gamma_ if self.kernel == "rbf" else self.gamma_ / 2
        kernel = np.multiply(squared, np.float32(-factor), out=squared if scratch else None)
        return np.exp(kernel, out=kernel) if self.kernel == "rbf" else kernel

    def solve(self, kernel: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(samples, classes) coefficients and each class's bias. May overwrite `kernel`."""
        raise NotImplementedError

    def learn_distances(self, between: np.ndarray, y: np.ndarray, scratch: bool) -> None:
        self.gamma_ = self.gamma_for(total_variance(between))
        self.coefficients_, self.bias_ = self.solve(self._kernel(between, scratch), y)

    def score_distances(self, to_training: np.ndarray) -> np.ndarray:
        return self._kernel(to_training) @ self.coefficients_ + self.bias_

    def _weights(self, y: np.ndarray) -> np.ndarray:
        counts = np.bincount(y)
        return len(y) / (len(counts) * counts[y]) if self.class_weight else np.ones(len(y))


@component
class SVM(KernelMachine):
    """One against rest, as in Holder and Tapamo. The paper gives no C or gamma, so ours are reconstructions."""

    C: Positive = 10.0

    def solve(self, kernel: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def against_rest(label: int) -> tuple[np.ndarray, float]:
            member = (y == label).astype(int)
            return smo.solve(kernel, 2.0 * member - 1, self.C * self._weights(member))

        if y.max() == 1:
            coefficients, bias = against_rest(1)
            return np.c_[-coefficients, coefficients], np.array([-bias, bias])
        columns, biases = zip(*map(against_rest, range(y.max() + 1)), strict=True)
        return np.stack(columns, axis=1), np.array(biases)

    def reference(self) -> Classifier:
        return ReferenceSVM(svm=self)


@component
class ReferenceSVM(Classifier):
    """An `SVM`'s settings on scikit-learn's `SVC`."""

    svm: SVM

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.svm import SVC

        svm = self.svm
        gamma = svm.gamma_for(float(column_variances(X).sum()) or 1.0)
        C = svm.C if svm.kernel == "rbf" else svm.C * gamma
        machine = SVC(C=C, kernel=svm.kernel, gamma=gamma, class_weight=svm.class_weight, cache_size=1000)
        self.machines_ = OneVsRestClassifier(machine).fit(X, y)

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        scores = self.machines_.decision_function(X)
        return np.c_[-scores, scores] if scores.ndim == 1 else scores


@component
class Ridge(KernelMachine):
    """Kernel ridge regression on +1 and -1 targets, with a free intercept."""

    kernel: Literal["rbf", "linear"] = "linear"
    gamma_scale: Positive = 0.25
    class_weight: Literal["balanced"] | None = "balanced"
    alpha: Positive = 0.1

    def solve(self, kernel: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from scipy.linalg import LinAlgError, cho_factor, cho_solve

        weights, targets = self._weights(y), 2.0 * np.eye(y.max() + 1)[y] - 1
        shares = weights / weights.sum()
        kernel = kernel.astype(np.float64) if len(y) <= 4000 else kernel
        means = kernel @ shares.astype(kernel.dtype)
        kernel -= means
        kernel -= (means - shares @ means).astype(kernel.dtype)[:, None]
        kernel[np.diag_indices(len(y))] += self.alpha / weights
        try:
            factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            raise InputError(f"classifier.alpha={self.alpha} is too small for these features. Raise it.") from None
        coefficients = cho_solve(factor, (targets - shares @ targets).astype(kernel.dtype), check_finite=False)
        coefficients = coefficients - np.outer(shares, coefficients.sum(axis=0))
        return coefficients, shares @ targets - means @ coefficients
