"""What reducers and classifiers share, and what they declare to the code that evaluates them.

The evaluation knows no particular learner. It asks the methods of these base classes whether a learner has a faster
way, how much memory it needs, and on which device it runs. The defaults suit a learner that has nothing special.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils import Tags

from fer_bench.core.blocks import blocks
from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Resources
from fer_bench.core.notes import Note
from fer_bench.core.rows import Features, SelectedRows, in_memory
from fer_bench.core.settings import component
from fer_bench.learners.validation import labelled_features, new_features, validate_settings
from fer_bench.numerics.distances import Metric, distances
from fer_bench.numerics.precision import checked_features, rough_variance

FLOAT_BYTES = 4

MOST_ROWS_FOR_DISTANCES = 12_000
"""No matrix of the distances between more rows than this is kept for several folds or classifiers."""
_DISTANCES_AT_ONCE = 2**25
"""New rows are scored in blocks that have about this many distances to the training rows."""

TrainAndTest = tuple[np.ndarray, np.ndarray]
"""One array for the training rows of a split, and one for its test rows."""

StoredState = dict[str, str]
"""The names under which a model file holds a learner's fitted state, each with the attribute that it stands for."""


def checked_scores(scores: np.ndarray) -> np.ndarray:
    """The (samples, classes) scores, if each sample has a best class. `argmax` would take a NaN for the best."""
    n_undecided = int((~np.isfinite(scores.max(axis=1))).sum())
    if n_undecided:
        raise InputError(
            f"The classifier gave NaN or infinite scores to {n_undecided} of {len(scores)} samples, so they have no "
            "class. Rescale the features, or change the classifier's settings, such as a network's learning rate."
        )
    return scores


@dataclass(frozen=True)
class SplitDistances:
    """A split of the rows, for a reducer that is fitted from squared distances."""

    train: np.ndarray
    test: np.ndarray
    distances: Callable[[], TrainAndTest]
    """Gives the distances from the training rows, and from the test rows, to the training rows."""


class DistanceSolver:
    """Fits one kind of reducer on any split, from the squared distances between all rows."""

    def is_always_accurate(self, distances: np.ndarray) -> bool:
        """Whether these distances are precise enough for any settings, on every subset of the rows."""
        raise NotImplementedError

    def is_accurate(self, reducers: Sequence[Any], distances: np.ndarray) -> bool:
        """Whether these distances are precise enough for these reducers, on all the rows together."""
        raise NotImplementedError

    def prepare_to_leave_few_out(self, distances: np.ndarray) -> None:
        """Do once the work that splits share if each lacks only a few rows."""

    def for_split(
        self, reducers: Sequence[Any], split: SplitDistances, verify: bool
    ) -> Callable[[Any], TrainAndTest | None]:
        """A function from each of `reducers` to the split's reduced rows. The reducers share what they can.

        With `verify`, it gives None where the distances are not precise enough, or the features are quicker.
        """
        raise NotImplementedError


@component
class Learner(BaseEstimator):
    """What reducers and classifiers have in common."""

    group: ClassVar[str]
    """The config group, with which messages name a setting."""
    stored_state: ClassVar[StoredState] = {}
    """What a model file keeps of the fitted learner.

    The keys are part of the file's format and must never change. To rename an attribute, change its value here. A file
    may lack an attribute for which the class has a default.
    """

    def check_settings(self) -> None:
        """Refuse a bad setting. As in scikit-learn, `fit` does this, since `set_params` accepts anything."""
        validate_settings(type(self), self._declared_settings(), self.group)

    def _declared_settings(self) -> dict[str, Any]:
        """The settings that must match their annotations."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def approximations(self, n_rows: int, n_features: int) -> list[Note]:
        """A note for each way in which a training set of this size is fitted approximately."""
        return []

    def reads_in_blocks(self, n_rows: int, n_features: int) -> bool:
        """Whether `fit_rows` never holds all the rows of a training set of this size."""
        return False

    def row_to_test_loading(self, row: np.ndarray) -> np.ndarray:
        """The input with which a freshly loaded model tries this learner. `row` is a made-up one of the right shape."""
        return row


@component
class Reducer(TransformerMixin, Learner):
    """A transformer between the descriptor and the classifier."""

    group = "reducer"
    needs_labels: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.needs_labels
        return tags

    def steps(self) -> list["Reducer"]:
        """The transformers that do this one's work, in order."""
        return [self]

    def check_size(self, n_rows: int, n_features: int) -> list[Note]:
        """Refuse a training set that is too small for the settings, and note any adjustment that its size causes."""
        return []

    def for_any_size(self) -> Self:
        """An unfitted copy that makes do with a smaller training set than was checked, as tuning has."""
        return clone(self)

    def reference(self) -> Self:
        """An unfitted copy that uses scikit-learn's own solver, where it has one."""
        return clone(self)

    def in_float64(self) -> Self:
        """An unfitted copy that works in float64, for a classifier that would magnify float32's rounding."""
        return clone(self)

    def fit_rows(self, rows: Features, y: np.ndarray) -> Features:
        """`fit_transform` for rows that may lie in a file."""
        return self.fit_transform(in_memory(rows), y)

    def transform_rows(self, rows: Features) -> Features:
        """`transform` for rows that may lie in a file."""
        return self.transform(in_memory(rows))

    def prefers_distances(self, n_rows: int, n_features: int) -> bool:
        """Whether `distance_solver` is the faster way to fit a split of these rows."""
        return False

    def gains_from_leaving_few_out(self, n_rows: int, n_features: int, n_left_out: Sequence[int]) -> bool:
        """Whether a prepared `distance_solver` is faster still, for splits that lack these numbers of rows."""
        return False

    def distance_solver(self, n_features: int) -> DistanceSolver:
        """What fits this reducer from distances. It is only asked for if one of the last two methods says so."""
        raise NotImplementedError

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        """Roughly the memory that fitting takes besides its input. By default that is five copies as floats."""
        return 5.0 * FLOAT_BYTES * n_rows * n_features

    def output_length(self, n_rows: int, n_features: int) -> int:
        """Roughly the length of a transformed row. By default it is too short to matter."""
        return 0


@component
class Classifier(ClassifierMixin, Learner):
    """Predicts the class with the highest score. A subclass writes `learn` and `class_scores`."""

    group = "classifier"
    stored_state: ClassVar[StoredState] = {"classes_": "classes_"}

    takes: ClassVar[Literal["features", "regions", "maps"]] = "features"
    """Its input: any features, features that are still arranged by region, or a descriptor's maps."""
    predicts: ClassVar[bool] = True
    embeds: ClassVar[bool] = False
    """Whether `embed` gives features of its own, by which retrieval can rank images."""
    streams: ClassVar[bool] = False
    """Whether it reads its rows a batch at a time, and uses the whole machine. It is then fitted by `fit_streamed`,
    one fold after the other, and the rows stay on disk."""

    def fit(self, X: Any, y: Any) -> Self:
        self.check_settings()
        X, y = labelled_features(self, X, y, allow_maps=self.takes == "maps")
        self.learn(checked_features(X), self._number_classes(y))
        return self

    def fit_rows(self, rows: Features, y: np.ndarray) -> Self:
        """`fit` for rows that may lie in a file."""
        return self.fit(in_memory(rows), y)

    def _number_classes(self, y: Any) -> np.ndarray:
        """Record the classes, and give each label's position among them."""
        self.classes_, numbered = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs samples of more than one class.")
        return numbered

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        """Fit to labels numbered from 0."""
        raise NotImplementedError

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        """The (samples, classes) scores, of which a higher one means a likelier class. `X` is not validated."""
        raise NotImplementedError

    def float64_scores(self, X: np.ndarray) -> np.ndarray:
        """`class_scores` without the rounding of float32, which depends a little on the other rows of `X`."""
        return self.class_scores(X)

    def embed(self, X: np.ndarray) -> np.ndarray:
        """The (samples, length) features that the classifier has learned, if it `embeds`."""
        raise NotImplementedError

    def fit_streamed(self, rows: SelectedRows, y: Any, resources: Resources) -> Self:
        """`fit` for a classifier that `streams`, which may use the run's cores, cache and progress bar."""
        raise NotImplementedError

    def score_streamed(self, rows: SelectedRows, resources: Resources) -> np.ndarray:
        """`class_scores` for a classifier that `streams`."""
        raise NotImplementedError

    def for_classes(self, names: list[str]) -> Self:
        """The classifier to fit on labels that number these classes from 0. Hardly any needs to know their names."""
        return self

    def finite_scores(self, X: np.ndarray) -> np.ndarray:
        """`class_scores`, refusing features and scores from which no class can be chosen."""
        return checked_scores(self.class_scores(checked_features(X)))

    def _validated_scores(self, X: Any) -> np.ndarray:
        """The scores of any input that scikit-learn accepts. As there, float64 rows are scored in float64."""
        X = checked_features(new_features(self, X, allow_maps=self.takes == "maps"))
        scores = self.float64_scores(X) if X.dtype == np.float64 else self.class_scores(X)
        return checked_scores(scores)

    def decision_function(self, X: Any) -> np.ndarray:
        """The (samples, classes) scores. For two classes it is one number a sample, positive for the second class."""
        scores = self._validated_scores(X)
        if scores.shape[1] == 2:
            return (scores[:, 1] - scores[:, 0]) / 2
        return scores

    def predict(self, X: Any) -> np.ndarray:
        best = self._validated_scores(X).argmax(axis=1)
        return self.classes_[best]

    def reference(self) -> "Classifier":
        """The same method on scikit-learn's own solver, where it has one."""
        return self

    @property
    def distance(self) -> Metric | None:
        """The metric, if the classifier needs nothing but distances. Then it has the next three methods."""
        return None

    def takes_distances(self, n_rows: int) -> bool:
        """Whether a training set of this size should be given as distances, if those can be shared."""
        return self.distance is not None and n_rows <= MOST_ROWS_FOR_DISTANCES

    def fit_distances(self, between: np.ndarray, y: Any) -> Self:
        """Fit to the (samples, samples) distances between the training samples."""
        raise NotImplementedError

    def score_distances(self, to_training: np.ndarray) -> np.ndarray:
        """The class scores of samples at these (samples, training samples) distances."""
        raise NotImplementedError

    def needs_float64(self, variance: float) -> bool:
        """Whether these settings magnify float32's rounding, on features of about this summed variance."""
        return False

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        """Roughly the memory that fitting takes besides its input. By default that is three copies as floats."""
        return 3.0 * FLOAT_BYTES * n_rows * n_features

    def networks(self) -> dict[str, dict[str, str]]:
        """The `device` of each neural network in the classifier, by name. It fails if a needed library is missing."""
        return {}

    def adapt_to_this_machine(self) -> None:
        """Make a loaded classifier ready to predict here, or refuse it."""


@component
class NoClassifier(Classifier):
    """Stands in a pipeline that ends with its features, as in retrieval."""

    predicts = False

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        raise InputError("classifier=none predicts nothing. Choose a classifier, such as svm.")


@component
class DistanceClassifier(Classifier):
    """Sees features only through their distances, so that one matrix can serve every fold."""

    needs_training_distances: ClassVar[bool] = True
    """Whether fitting looks at the distances between the training samples. A nearest neighbour does not."""
    stored_state: ClassVar[StoredState] = {**Classifier.stored_state, "samples_": "samples_", "precise_": "precise_"}

    # Whether the fitted classifier measures in float64. A model file without this attribute does not.
    precise_ = False

    @property
    def distance(self) -> Metric:
        return "squared_euclidean"

    def learn_distances(self, between: np.ndarray, y: np.ndarray, overwrite: bool) -> None:
        """Fit to the distances between training samples, which may be changed if `overwrite`."""
        raise NotImplementedError

    def fit_distances(self, between: np.ndarray, y: Any) -> Self:
        self.learn_distances(between, self._number_classes(y), overwrite=False)
        return self

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        self.samples_ = X
        self.precise_ = bool(self.needs_float64(rough_variance(X)))
        between = np.empty((0, 0))
        if self.needs_training_distances:
            between = distances(X, metric=self.distance, precise=self.precise_)
        self.learn_distances(between, y, overwrite=True)

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X, self.precise_)

    def float64_scores(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X, precise=True)

    def _scores(self, X: np.ndarray, precise: bool) -> np.ndarray:
        def score_block(rows: slice) -> np.ndarray:
            return self.score_distances(distances(X[rows], self.samples_, self.distance, precise=precise))

        n_rows_at_once = max(1, _DISTANCES_AT_ONCE // len(self.samples_))
        return np.concatenate([score_block(rows) for rows in blocks(len(X), n_rows_at_once)])

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        return float(FLOAT_BYTES) * n_rows * n_rows if self.needs_training_distances else 0.0
