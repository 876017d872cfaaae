"""Chooses the fastest backend that can serve each candidate, from what its learners declare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.preparation import Setup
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
    n_left_out = [n_rows - len(setup.variants.training) * size for size in training_sizes]
    choices = []
    for candidate in setup.candidates:
        if setup.experiment.engine == "plain" and not candidate.classifier.streams:
            choices.append(BackendChoice("plain", candidate.features.extractor.key))
        else:
            choices.append(_backend_on_distances(candidate, n_rows, n_left_out) or backend_on_features(candidate))
    return choices


def _backend_on_distances(candidate: Candidate, n_rows: int, n_left_out: list[int]) -> BackendChoice | None:
    """None if the candidate is better fitted on the features."""
    features_key = candidate.features.extractor.key
    is_weighted = bool(candidate.features.layout.weights)
    if steps := candidate.reducer.steps():
        # Weights are fitted anew in each fold, so no two folds have the same distances.
        shares_work = not is_weighted and steps[0].gains_from_leaving_few_out(n_rows, candidate.n_features, n_left_out)
        if shares_work or steps[0].prefers_distances(n_rows, candidate.n_features):
            return BackendChoice("distances", features_key, "squared_euclidean", shares_work)
        return None

    metric = candidate.classifier.distance
    # Only squared Euclidean distances add up over the weighted parts of a joined descriptor.
    if not candidate.classifier.takes_distances(n_rows) or (is_weighted and metric != "squared_euclidean"):
        return None
    return BackendChoice("distances", features_key, metric)
