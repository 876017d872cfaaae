"""Runs experiments from their settings to their results."""

from collections.abc import Sequence

from fer_bench.core.experiment import Experiment
from fer_bench.core.workers import Workers
from fer_bench.evaluation.classification import ClassificationTask
from fer_bench.evaluation.preparation import prepare, with_other_learners
from fer_bench.evaluation.result import Result, make_results
from fer_bench.evaluation.retrieval import RetrievalTask
from fer_bench.evaluation.task import Task
from fer_bench.evaluation.unseen import require_unseen
from fer_bench.features.locating import locate_faces
from fer_bench.features.store import FeatureStore

_TASKS: dict[str, type[Task]] = {"classification": ClassificationTask, "retrieval": RetrievalTask}


def run_experiments(experiments: Sequence[Experiment], workers: Workers) -> list[Result]:
    """Run every stage of one experiment, or of several that have one `sharing_key`, and so can share those stages.

    docs/architecture.md follows the stages one by one.
    """
    # Check the settings, load the samples, and build the candidate pipelines.
    setup = prepare(experiments[0], workers)
    setups = [setup, *(with_other_learners(setup, other, workers) for other in experiments[1:])]
    task = _TASKS[setup.protocol.task](setups, workers)

    # Refuse folds that cannot work or do not fit in memory, before the images are read.
    task.checked_folds(setup.samples)

    # Reading the images leaves out blank ones and finds copies, so the folds are final only afterwards.
    samples = locate_faces(setup.samples, setup.cutter, workers)
    folds = task.checked_folds(samples)
    require_unseen(setup, samples, folds.folds)

    # The store extracts features only when a fold that is not cached needs them.
    features = FeatureStore(samples, setup.variants, workers)
    outcomes = task.evaluate(samples, folds, features)
    features.record_costs(setup.candidates[0].features)

    return make_results(setups, samples, outcomes, workers.runtimes)
