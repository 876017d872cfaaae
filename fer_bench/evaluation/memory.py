"""Rough estimates of a run's memory, so that one which cannot fit is refused before it starts."""

from fer_bench.core.limits import memory_limit, require_memory
from fer_bench.evaluation.backend_choice import BackendChoice
from fer_bench.evaluation.candidates import Candidate
from fer_bench.features.store import is_kept_on_disk
from fer_bench.features.variants import Variants
from fer_bench.learners.base import FLOAT_BYTES

_BYTES_FOR_EACH_PREDICTION = 400
_BYTES_FOR_EACH_SCORE = 60
_SQUARE_MATRICES_IN_A_FOLD = 6
"""A fold that is fitted on distances holds this many matrices of its training rows against each other."""
_PLAIN_BYTES_FOR_EACH_VALUE = 32
"""scikit-learn's exact solvers hold four float64 copies of the training features."""


def feature_bytes(candidate: Candidate, n_rows: int) -> float:
    return float(n_rows) * candidate.n_features * candidate.features.dtype.itemsize


def _square_bytes(n_rows: int) -> float:
    return float(FLOAT_BYTES) * n_rows * n_rows


def require_room_for_predictions(n_predictions: int, n_classes: int) -> None:
    needed = n_predictions * (_BYTES_FOR_EACH_PREDICTION + _BYTES_FOR_EACH_SCORE * n_classes)
    require_memory(needed, f"A table of {n_predictions:,} predictions")


def _backend_bytes(candidate: Candidate, choice: BackendChoice, n_rows: int) -> tuple[float, float]:
    """What a backend holds while the folds run, and what building it takes besides."""
    features = feature_bytes(candidate, n_rows)
    if choice.name == "features" and is_kept_on_disk(features):
        return 0.0, 0.0
    if choice.name != "distances":
        return features, 0.0
    n_matrices = len(candidate.features.layout.weights or [1])
    distances = n_matrices * _square_bytes(n_rows)
    if candidate.reducer.steps():  # The features may be kept, for folds whose distances are not precise enough.
        return distances + features, features
    return distances, 2 * features


def _fold_bytes(candidate: Candidate, choice: BackendChoice, n_rows: int, is_one_of_several: bool) -> float:
    """The most that one fold with this many training rows holds at once."""
    if choice.name == "distances":
        return _SQUARE_MATRICES_IN_A_FOLD * _square_bytes(n_rows)
    n_features = candidate.n_features
    training_features = feature_bytes(candidate, n_rows)
    if choice.name == "plain":
        return training_features + _PLAIN_BYTES_FOR_EACH_VALUE * n_rows * n_features + _square_bytes(n_rows)

    most = 0.0
    input_bytes = training_features
    is_input_read = False
    for step in candidate.steps():
        holds_input = is_input_read or not step.reads_in_blocks(n_rows, n_features)
        most = max(most, holds_input * input_bytes + step.working_bytes(n_rows, n_features))
        n_features = step.output_length(n_rows, n_features)
        input_bytes = float(FLOAT_BYTES) * n_rows * n_features
        is_input_read = holds_input or n_features < candidate.n_features

    classifier = candidate.classifier
    holds_input = is_input_read or not classifier.reads_in_blocks(n_rows, n_features)
    while_classifying = holds_input * input_bytes + classifier.working_bytes(n_rows, n_features)
    if is_one_of_several and classifier.takes_distances(n_rows):  # They share one more matrix of distances.
        while_classifying += _square_bytes(n_rows)
    return max(most, while_classifying)


def folds_at_once(
    candidates: list[Candidate], choices: list[BackendChoice], variants: Variants, n_samples: int, n_training: int
) -> int:
    """How many folds that train on `n_training` samples fit in memory together. Not even one is an error."""
    if choices[0].name == "streaming":  # Such a fold takes the whole machine, and holds only a batch of rows.
        return 1
    n_rows = len(variants.all) * n_samples
    n_training_rows = len(variants.training) * n_training
    pairs = list(zip(choices, candidates, strict=True))
    backends = [_backend_bytes(candidate, choice, n_rows) for choice, candidate in dict(pairs).items()]
    held = sum(kept for kept, _ in backends)
    building = max(extra for _, extra in backends)
    one_fold = max(_fold_bytes(candidate, choice, n_training_rows, len(pairs) > 1) for choice, candidate in pairs)

    n_features = max(candidate.n_features for candidate in candidates)
    require_memory(held + max(building, one_fold), f"This run, with {n_rows:,} rows of {n_features:,} features,")
    return max(1, int((memory_limit() - held) / one_fold))
