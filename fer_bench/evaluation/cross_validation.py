"""Runs the folds of experiments in parallel, and caches them. The experiments differ only in their learners."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import ceil
from time import perf_counter

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.cache import Arrays
from fer_bench.core.hashing import key_of
from fer_bench.core.named_arrays import joined
from fer_bench.core.row_cache import RowCache
from fer_bench.core.timing import Runtimes, StageTime
from fer_bench.core.workers import Workers
from fer_bench.evaluation.backend_building import BackendBuilder
from fer_bench.evaluation.fold_runner import FOLD_STAGES, FoldRunner, FoldWork, pipelines_of
from fer_bench.evaluation.planning import Plan
from fer_bench.evaluation.preparation import Setup
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.protocols.base import Fold

_MOST_BATCHES = 50
"""Folds are sent to the workers, and cached, in at most this many batches."""


@dataclass(frozen=True)
class CrossValidation:
    """What the folds gave for one experiment."""

    scores: np.ndarray
    """The (tests, classes) scores of the folds one after the other."""
    winners: np.ndarray
    """The number of each fold's winning candidate."""
    runtimes: Runtimes
    """The times of the folds, as if the experiment had run alone."""


@dataclass
class _Batch:
    """Some folds, with their results by the number of the experiment."""

    folds: list[Fold]
    cache: RowCache
    results: dict[int, Arrays]
    cached: set[int]
    """The experiments whose results came from the cache."""

    def add(self, experiments: list[int], arrays: Arrays) -> None:
        for row, experiment in enumerate(experiments):
            self.results[experiment] = {name: values[row] for name, values in arrays.items()}


def _cached_batches(folds: list[Fold], shared_key: str, keys: list[str], workers: Workers) -> Iterator[_Batch]:
    """The folds in batches, each with whatever the cache holds for the experiments that have these `keys`."""
    for some in blocks(len(folds), ceil(len(folds) / _MOST_BATCHES)):
        cache = RowCache(workers.cache, key_of("folds", shared_key, [fold.packed for fold in folds[some]]))
        batch = _Batch(folds[some], cache, results={}, cached=set())
        for rows in cache.read(cache.find(keys)):
            batch.add(rows.positions, rows.arrays)
            batch.cached.update(rows.positions)
        yield batch


def _missing_work(batches: list[_Batch], setups: list[Setup]) -> list[tuple[_Batch, FoldWork]]:
    """The experiments of one reducer go to a worker together, so that it fits that reducer once in each fold."""
    by_reducer: dict[str, list[int]] = {}
    for number, setup in enumerate(setups):
        by_reducer.setdefault(setup.candidates[0].reducer_key, []).append(number)
    work = []
    for experiments in by_reducer.values():
        for batch in batches:
            if missing := [number for number in experiments if number not in batch.results]:
                work.append((batch, FoldWork(batch.folds, missing)))
    return work


def cross_validate(
    setups: list[Setup], plan: Plan, samples: Samples, folds: list[Fold], features: FeatureStore, workers: Workers
) -> list[CrossValidation]:
    """Test each experiment on the folds. Its scores are the same whichever others it runs with."""
    groups = [samples.table[name].tolist() for name in ("label", "subject", "copy_group")]
    shared_key = key_of(features.key, groups, setups[0].experiment.tune_splits)
    keys = [
        key_of([candidate.key for candidate in setup.candidates], [asdict(choice) for choice in choices])
        for setup, choices in zip(setups, plan.choices, strict=True)
    ]
    batches = list(_cached_batches(folds, shared_key, keys, workers))

    elapsed_for_each_second = 0.0
    if missing := _missing_work(batches, setups):
        all_work = [work for _, work in missing]
        builder = BackendBuilder(features, workers)
        unfinished = sorted({number for work in all_work for number in work.experiments})
        pipelines = {number: pipelines_of(setups[number], plan.choices[number], builder) for number in unfinished}
        del builder  # It holds features that the backends may no longer need.
        runner = FoldRunner.of(pipelines, setups[0], samples)

        start = perf_counter()
        for index, arrays in workers.map(FoldRunner.run, runner, all_work, "folds", plan.folds_at_once):
            batch, work = missing[index]
            batch.cache.put([keys[number] for number in work.experiments], arrays)
            batch.add(work.experiments, arrays)
        worked = sum(_seconds_worked(batches, number) for number in unfinished)
        elapsed_for_each_second = (perf_counter() - start) / worked

    return [_outcome(batches, number, setup.is_tuned, elapsed_for_each_second) for number, setup in enumerate(setups)]


def _seconds_worked(batches: list[_Batch], experiment: int) -> float:
    """The time of the experiment's folds that did not come from the cache."""
    return sum(batch.results[experiment]["seconds"].sum() for batch in batches if experiment not in batch.cached)


def _outcome(batches: list[_Batch], experiment: int, is_tuned: bool, elapsed_for_each_second: float) -> CrossValidation:
    """One experiment's results. Its share of the elapsed time is its share of the workers' time."""
    runtimes = Runtimes()
    elapsed = elapsed_for_each_second * _seconds_worked(batches, experiment)
    runtimes.add(StageTime("folds", seconds=elapsed, cached=all(experiment in batch.cached for batch in batches)))
    for batch in batches:
        was_cached = experiment in batch.cached
        for fold, seconds_by_stage in zip(batch.folds, batch.results[experiment]["seconds"].tolist(), strict=True):
            for stage, seconds in zip(FOLD_STAGES, seconds_by_stage, strict=True):
                if stage != "tune" or is_tuned:
                    runtimes.add(StageTime(stage, fold.repeat, fold.number, seconds, shared=False, cached=was_cached))

    results = joined([batch.results[experiment] for batch in batches])
    folds = [fold for batch in batches for fold in batch.folds]
    _, fitting, predicting = results["seconds"].sum(axis=0)
    runtimes.add_cost("fitting", fitting, sum(fold.n_train for fold in folds))
    runtimes.add_cost("predicting", predicting, len(results["scores"]))
    return CrossValidation(results["scores"], results["winners"], runtimes)
