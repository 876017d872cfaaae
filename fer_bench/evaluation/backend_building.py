"""Builds the chosen backends, in the precision that their candidates need."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from fer_bench.core.rows import Matrix
from fer_bench.core.workers import Workers
from fer_bench.evaluation.backend_choice import BackendChoice
from fer_bench.evaluation.backends import DistanceBackend, FeatureBackend, FoldBackend, PlainBackend, StreamingBackend
from fer_bench.evaluation.candidates import Candidate
from fer_bench.features.extractor import FeatureKind
from fer_bench.features.store import FeatureStore
from fer_bench.learners.base import DistanceSolver, Reducer
from fer_bench.numerics.distances import total_variance
from fer_bench.numerics.precision import rough_variance, sampled_rows

T = TypeVar("T")


def _needs_float64(candidates: list[Candidate], variance: float) -> bool:
    if candidates[0].features.layout.weights:
        variance = 1.0  # The weighted parts are scaled to that.
    return any(candidate.classifier.needs_float64(variance) for candidate in candidates)


class BackendBuilder:
    """Builds the backends of experiments on the same samples. Those that need the same backend get one object."""

    def __init__(self, store: FeatureStore, workers: Workers) -> None:
        self._store = store
        self._workers = workers
        self._made: dict[Hashable, Any] = {}

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def build(self, choice: BackendChoice, candidates: list[Candidate]) -> FoldBackend:
        """The backend that serves these candidates of one experiment, which all have the same features."""
        kind = candidates[0].features
        if choice.name == "distances":
            return self._on_distances(choice, candidates)
        if choice.name == "streaming":
            return StreamingBackend(self._store.features_on_disk(kind), self._workers.resources)
        if choice.name == "plain":
            return PlainBackend(self._in_memory(kind))
        features = self._once(("anywhere", kind.extractor.key), lambda: self._store.features_anywhere(kind))
        has_reducer = bool(candidates[0].reducer.steps())
        return self._on_features(
            features, has_reducer and _needs_float64(candidates, rough_variance(sampled_rows(features)))
        )

    def _in_memory(self, kind: FeatureKind) -> np.ndarray:
        return self._once(("in memory", kind.extractor.key), lambda: self._store.features(kind))

    def _on_features(self, features: Matrix, in_float64: bool = False) -> FeatureBackend:
        return self._once(("on features", id(features), in_float64), lambda: FeatureBackend(features, in_float64))

    def _without_reducer(self, choice: BackendChoice, kind: FeatureKind, in_float64: bool) -> DistanceBackend:
        def make() -> DistanceBackend:
            assert choice.metric
            parts = self._store.distances(kind, choice.metric, in_float64, lambda: self._in_memory(kind))
            return DistanceBackend(parts, kind.layout.weights)

        return self._once(("distances", choice.features_key, choice.metric, in_float64), make)

    def _on_distances(self, choice: BackendChoice, candidates: list[Candidate]) -> FoldBackend:
        kind = candidates[0].features
        rounded = self._without_reducer(choice, kind, in_float64=False)
        variance = self._once(("variance", rounded), lambda: total_variance(rounded.parts[0]))
        in_float64 = _needs_float64(candidates, variance)
        if not candidates[0].reducer.steps():
            return self._without_reducer(choice, kind, in_float64)
        key = "with reducers", choice, in_float64, *(candidate.reducer_key for candidate in candidates)
        first_steps = [candidate.reducer.steps()[0] for candidate in candidates]
        return self._once(key, lambda: self._with_reducers(choice, kind, first_steps, in_float64))

    def _with_reducers(
        self, choice: BackendChoice, kind: FeatureKind, first_steps: list[Reducer], in_float64: bool
    ) -> FoldBackend:
        """Use float32 distances where they are precise enough, else float64 ones, and else the features after all."""
        solver = first_steps[0].distance_solver(kind.layout.length)

        def is_accurate_on_all_rows(backend: DistanceBackend) -> bool:
            rows = np.arange(len(backend.parts[0]))
            between, _ = backend.split_distances(rows, rows[:0])
            return solver.is_accurate(first_steps, between)

        backend = self._without_reducer(choice, kind, in_float64)
        fallback = None
        if not self._once(("always accurate", backend), lambda: all(map(solver.is_always_accurate, backend.parts))):
            if not is_accurate_on_all_rows(backend):
                backend = self._without_reducer(choice, kind, in_float64=True)
                if not is_accurate_on_all_rows(backend):
                    return self._on_features(self._in_memory(kind))
            fallback = self._on_features(self._in_memory(kind))

        def prepared() -> DistanceSolver:
            with self._workers.runtimes.measure("distances"):
                solver.prepare_to_leave_few_out(backend.parts[0])
            return solver

        if choice.leaves_few_out:
            solver = self._once(("prepared", backend), prepared)
        return DistanceBackend(backend.parts, backend.weights, solver, fallback)
