"""Chooses the fastest backend that can serve each candidate, from what its learners declare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.preparation import Setup
from fer_bench.learners.base import MOST_ROWS_FOR_DISTANCES, Reducer
from fer_bench.numerics.distances import Metric


@dataclass(frozen=True)
class BackendChoice:
    """Which backend serves a candidate. Candidates with equal choices share one backend."""

    name: Literal["plain", "features", "distances", "streaming"]
    features_key: str
    metric: Metric | None = None
    """The metric of a `distances` backend."""
    leaves_few_out: bool = False
    """Whether so many folds leave out only a few rows that their reducers should share their work."""


def backend_on_features(candidate: Candidate) -> BackendChoice:
    """The backend that serves a candidate without any distances."""
    return BackendChoice("streaming" if candidate.classifier.streams else "features", candidate.features.extractor.key)


def choose_backends(setup: Setup, n_samples: int, training_sizes: Sequence[int] = ()) -> list[BackendChoice]:
    """The backend of each candidate, for folds that train on these numbers of samples."""
    n_rows = len(setup.variants.all) * n_samples
    n_training_rows = [len(setup.variants.training) * size for size in training_sizes]
    choices = []
    for candidate in setup.candidates:
        if setup.experiment.engine == "plain" and not candidate.classifier.streams:
            choices.append(BackendChoice("plain", candidate.features.extractor.key))
        else:
            choices.append(_backend_on_distances(candidate, n_rows, n_training_rows) or backend_on_features(candidate))
    return choices


def _backend_on_distances(candidate: Candidate, n_rows: int, n_training_rows: list[int]) -> BackendChoice | None:
    """None if the candidate is better fitted on the features."""
    features_key = candidate.features.extractor.key
    is_weighted = bool(candidate.features.layout.weights)
    if steps := candidate.reducer.steps():
        n_left_out = [n_rows - count for count in n_training_rows]
        # Weights are fitted anew in each fold, so no two folds have the same distances.
        shares_work = not is_weighted and steps[0].gains_from_leaving_few_out(n_rows, candidate.n_features, n_left_out)
        if shares_work or _gains_from_distances(steps[0], n_rows, candidate.n_features, n_training_rows):
            return BackendChoice("distances", features_key, "squared_euclidean", shares_work)
        return None

    metric = candidate.classifier.distance
    # Only squared Euclidean distances add up over the weighted parts of a joined descriptor.
    if not candidate.classifier.takes_distances(n_rows) or (is_weighted and metric != "squared_euclidean"):
        return None
    return BackendChoice("distances", features_key, metric)


def _gains_from_distances(reducer: Reducer, n_rows: int, n_features: int, n_training_rows: list[int]) -> bool:
    """Whether the distances between all rows serve the reducer better than the features do.

    The set may be too large for that where its folds are not. Each of those would then measure its own distances,
    which together may be more than those of all rows.
    """
    if reducer.prefers_distances(n_rows, n_features):
        return True
    n_pairs_in_folds = sum(count**2 for count in n_training_rows)
    is_less_work = n_rows <= MOST_ROWS_FOR_DISTANCES and n_rows**2 < n_pairs_in_folds and n_features > n_rows
    return is_less_work and reducer.prefers_distances(max(n_training_rows), n_features)
