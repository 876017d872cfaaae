"""What the SVM and kernel ridge share: their kernels, and the choice between an exact and a low-rank solver."""

from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from fer_bench.core.errors import InputError
from fer_bench.core.limits import require_memory
from fer_bench.core.notes import Note, NystromMachine, PrimalMachine
from fer_bench.core.rows import Features, SelectedRows, as_selected
from fer_bench.core.settings import Natural, Positive, component
from fer_bench.learners.base import MOST_ROWS_FOR_DISTANCES, DistanceClassifier, StoredState
from fer_bench.learners.kernel_bases import MOST_PRIMAL_FEATURES, N_LANDMARKS, linear_basis, rbf_basis
from fer_bench.learners.local_correction import LocalCorrection
from fer_bench.learners.low_rank import DrawnRows, fit_correction, fit_low_rank, low_rank_bytes
from fer_bench.numerics.distances import total_variance
from fer_bench.numerics.primal import Loss

Solution = tuple[np.ndarray, np.ndarray]
"""The (samples, classes) coefficients, and each class's bias."""

# A kernel's "decay" is gamma times the summed variance, which is half the mean exponent of the RBF.
FLAT_BELOW_DECAY = 0.05
"""Below this the RBF is close to 1 everywhere, and only its difference from 1 tells samples apart."""

LARGE_TRAINING_SET = 4000
"""With more samples, a float64 kernel takes much time and memory."""


def float64_copy(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) > LARGE_TRAINING_SET:
        size = matrix.nbytes + float(np.dtype(np.float64).itemsize) * matrix.size
        require_memory(size, f"The float64 kernel that these settings need for {len(matrix):,} samples")
    return matrix.astype(np.float64)


def balanced_weights(y: np.ndarray) -> np.ndarray:
    """A weight for each sample, such that every class weighs the same in all."""
    counts = np.bincount(y)
    return len(y) / (len(counts) * counts[y])


def signed_targets(y: np.ndarray) -> np.ndarray:
    """A row for each sample, with +1 for its class and -1 for the others."""
    return 2.0 * np.eye(y.max() + 1)[y] - 1


@component
class KernelMachine(DistanceClassifier):
    """A classifier whose scores are weighted sums of a kernel's values at the training samples.

    Both kernels are scaled by the training samples' summed variance, so the defaults suit features of any scale.
    """

    kernel: Literal["rbf", "linear"] = "rbf"
    gamma: Positive | Literal["auto"] = "auto"
    """`auto` is `gamma_scale` over the summed variance. A number is used as it is."""
    gamma_scale: Positive = 1.0
    class_weight: Literal["balanced"] | None = None
    """As in scikit-learn, `set_params` also takes a dict of labels and weights. A run's config does not."""
    exact_up_to: Natural | Literal["auto"] = "auto"
    """With more training samples than this, the solver is a low-rank one, whose time and memory are linear in them."""

    stored_state: ClassVar[StoredState] = {
        **DistanceClassifier.stored_state,
        "gamma_": "gamma_",
        "shifted_": "shifted_",
        "coefficients_": "coefficients_",
        "bias_": "bias_",
        "correction_": "correction_",
    }

    # Whether the fitted machine uses the RBF minus 1. A model file without this attribute uses the RBF itself.
    shifted_ = False
    # What a low-rank machine adds to its scores, if anything.
    correction_ = cast("LocalCorrection | None", None)

    def _declared_settings(self) -> dict[str, Any]:
        settings = super()._declared_settings()
        if isinstance(self.class_weight, dict):
            del settings["class_weight"]  # `given_weights` checks it.
        return settings

    def given_weights(self, classes: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each sample's weight by a `class_weight` that is a dict, and otherwise 1. `y` indexes `classes`."""
        if not isinstance(self.class_weight, dict):
            return np.ones(len(y))
        weights = compute_class_weight(self.class_weight, classes=classes, y=classes[y])
        if not (np.isfinite(weights) & (weights > 0)).all():
            raise InputError(f"Bad value classifier.class_weight={self.class_weight}: every weight should be above 0.")
        return weights[y]

    @property
    def is_balanced(self) -> bool:
        return self.class_weight == "balanced"

    def gamma_for(self, variance: float) -> float:
        """The RBF's gamma, or the factor of the linear kernel."""
        if self.kernel == "rbf":
            return self.gamma_scale / variance if self.gamma == "auto" else self.gamma
        if self.gamma != "auto":
            raise InputError("classifier.gamma does nothing with classifier.kernel=linear. Remove one of them.")
        return 1 / variance

    def size_factor(self, n_samples: int) -> float:
        """The factor by which gamma is raised for a training set of this size."""
        return 1.0

    def _kernel(self, squared: np.ndarray, overwrite: bool = False) -> np.ndarray:
        """The kernel at these squared distances, in their type. With `overwrite` it takes their place.

        With a bias term, the coefficients sum to zero. So minus half the squared distance acts exactly as the
        inner product does, and the RBF minus 1 acts as the RBF does, without losing a small exponent to rounding.
        """
        factor = self.gamma_ if self.kernel == "rbf" else self.gamma_ / 2
        factor = min(factor, float(np.finfo(squared.dtype).max))
        with np.errstate(over="ignore"):
            exponent = np.multiply(squared, -factor, out=squared if overwrite else None, dtype=squared.dtype)
        if self.kernel == "linear":
            return exponent
        return np.expm1(exponent, out=exponent) if self.shifted_ else np.exp(exponent, out=exponent)

    def _float64_kernel(self, squared: np.ndarray, overwrite: bool) -> np.ndarray:
        if squared.dtype == np.float64:
            return self._kernel(squared, overwrite)
        return self._kernel(float64_copy(squared), overwrite=True)

    def solve(self, between: np.ndarray, y: np.ndarray, decay: float, overwrite: bool) -> Solution:
        """Fit to the squared distances, which may be changed if `overwrite`."""
        raise NotImplementedError

    def _fit_kernel(self, variance: float, n_samples: int) -> float:
        """Set the kernel for a training set of this summed variance and size, and give its decay."""
        self.gamma_ = self.gamma_for(variance) * self.size_factor(n_samples)
        decay = self.gamma_ * variance
        self.shifted_ = decay < FLAT_BELOW_DECAY
        return decay

    def learn_distances(self, between: np.ndarray, y: np.ndarray, overwrite: bool) -> None:
        decay = self._fit_kernel(total_variance(between), len(y))
        self.coefficients_, self.bias_ = self.solve(between, y, decay, overwrite)
        self.correction_ = None

    @property
    def usual_limit(self) -> int:
        """What `exact_up_to=auto` stands for."""
        return MOST_ROWS_FOR_DISTANCES

    @property
    def _limit(self) -> int:
        return self.usual_limit if self.exact_up_to == "auto" else self.exact_up_to

    def takes_distances(self, n_rows: int) -> bool:
        return n_rows <= self._limit and super().takes_distances(n_rows)

    def reads_in_blocks(self, n_rows: int, n_features: int) -> bool:
        return n_rows > self._limit

    def approximations(self, n_rows: int, n_features: int) -> list[Note]:
        if n_rows <= self._limit:
            return []
        if self.kernel == "linear" and n_features <= MOST_PRIMAL_FEATURES:
            return [PrimalMachine(self._limit)]
        return [NystromMachine(self._limit, min(n_rows, N_LANDMARKS))]

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        if n_rows <= self._limit:
            return super().working_bytes(n_rows, n_features)
        return low_rank_bytes(n_rows, n_features, is_linear=self.kernel == "linear")

    def primal_loss(self, y: np.ndarray, decay: float, lost: float) -> Loss:
        """The machine's loss, softened by the part `lost` of each sample's kernel with itself."""
        raise NotImplementedError

    @property
    def ridge_penalty(self) -> float:
        """The penalty of the ridge regression that is most like this machine."""
        raise NotImplementedError

    def fit_rows(self, rows: Features, y: np.ndarray) -> Self:
        if len(rows) <= self._limit:
            return super().fit_rows(rows, y)
        self.check_settings()
        self.n_features_in_ = rows.shape[1]
        self._learn_low_rank(as_selected(rows), self._number_classes(y))
        return self

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        if len(X) <= self._limit:
            super().learn(X, y)
        else:
            self._learn_low_rank(as_selected(X), y)

    def _learn_low_rank(self, rows: SelectedRows, y: np.ndarray) -> None:
        drawn = DrawnRows.of(rows)
        decay = self._fit_kernel(drawn.variance, len(y))
        self.precise_ = self.kernel == "linear" or self.needs_float64(drawn.variance)
        if self.kernel == "linear":
            basis = linear_basis(drawn.landmarks, drawn.probes, self.gamma_)
        else:
            basis = rbf_basis(drawn.landmarks, drawn.probes, self._kernel, self.precise_)
        fit = fit_low_rank(rows, drawn, basis, self.primal_loss(y, decay, basis.lost))
        self.samples_, self.coefficients_ = fit.expansion
        self.bias_ = fit.bias
        self.correction_ = fit_correction(rows, drawn, fit, basis.lost, self.gamma_, self.ridge_penalty)

    def _scores(self, X: np.ndarray, precise: bool) -> np.ndarray:
        scores = super()._scores(X, precise)
        return scores + self.correction_.scores(X) if self.correction_ else scores

    def score_distances(self, to_training: np.ndarray) -> np.ndarray:
        # At a large gamma, kernel values far below float32's range decide between classes of equal bias.
        squared = to_training.astype(np.float64)
        if self.kernel == "linear":
            # A row's constant part cancels in theory. For a distant row, its rounding would not.
            squared -= squared.min(axis=1, keepdims=True)
        return self._kernel(squared, overwrite=True) @ self.coefficients_ + self.bias_
