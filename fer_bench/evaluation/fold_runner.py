"""Runs folds on a worker. Each experiment chooses a candidate on the training samples, and then tests it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from fer_bench.core.cache import Arrays
from fer_bench.core.errors import InputError
from fer_bench.core.named_arrays import joined, stacked
from fer_bench.core.timing import Stopwatch
from fer_bench.evaluation.backend_building import BackendBuilder
from fer_bench.evaluation.backend_choice import BackendChoice
from fer_bench.evaluation.backends import FoldBackend
from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.preparation import Setup
from fer_bench.evaluation.split import Split
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variants
from fer_bench.protocols.base import Fold
from fer_bench.protocols.by_subject import tuning_folds

FOLD_STAGES = ("tune", "fit", "predict")


class Pipeline(NamedTuple):
    """A candidate, and the backend that fits it."""

    candidate: Candidate
    backend: FoldBackend


class FoldWork(NamedTuple):
    """Some folds, and the numbers of the experiments to run on them."""

    folds: list[Fold]
    experiments: list[int]


class _Scored(NamedTuple):
    scores: np.ndarray
    seconds: dict[str, float]


def pipelines_of(setup: Setup, choices: list[BackendChoice], builder: BackendBuilder) -> list[Pipeline]:
    """Build the chosen backends of an experiment. This is where features are extracted, and distances computed."""
    served: dict[BackendChoice, list[Candidate]] = {}
    for choice, candidate in zip(choices, setup.candidates, strict=True):
        served.setdefault(choice, []).append(candidate)
    built = {choice: builder.build(choice, candidates) for choice, candidates in served.items()}
    return [Pipeline(candidate, built[choice]) for choice, candidate in zip(choices, setup.candidates, strict=True)]


@dataclass(frozen=True)
class FoldRunner:
    """All that a worker needs to run any fold of some experiments, which differ only in their learners."""

    experiments: dict[int, list[Pipeline]]
    """The pipelines that each experiment chooses among, by the experiment's number."""
    variants: Variants
    table: pd.DataFrame
    """The columns of the samples from which inner folds are made."""
    labels: np.ndarray
    n_inner_folds: int
    seed: int

    @classmethod
    def of(cls, experiments: dict[int, list[Pipeline]], setup: Setup, samples: Samples) -> "FoldRunner":
        """`setup` is that of any of the experiments."""
        table = samples.table[["label", "subject", "copy_group"]]
        experiment = setup.experiment
        return cls(experiments, setup.variants, table, samples.labels, experiment.tune_splits, experiment.seed)

    def _split(self, train: np.ndarray, test_rows: np.ndarray) -> Split:
        train_rows = self.variants.training_rows(train, len(self.labels))
        labels = self.variants.training_labels(self.labels[train])
        return Split(train_rows, labels, test_rows, self.labels.max() + 1)

    def best_candidate(self, experiment: int, train: np.ndarray) -> int:
        """The candidate that is right most often on inner folds of these samples. The first wins a tie."""
        pipelines = self.experiments[experiment]
        if len(pipelines) == 1:
            return 0
        inner_folds = tuning_folds(self.table.iloc[train], self.n_inner_folds, self.seed)
        if not inner_folds:
            raise InputError("Tuning needs two training subjects or more, with two classes each. Remove +tune.")
        n_right = np.zeros(len(pipelines))
        for fold in inner_folds:
            tested = train[fold.test]
            for number, scored in self._scored(pipelines, train[fold.train], tested):
                n_right[number] += (scored.scores.argmax(axis=1) == self.labels[tested]).sum()
        return int(n_right.argmax())

    def _scored(
        self, pipelines: list[Pipeline], train: np.ndarray, test_rows: np.ndarray, apart: bool = False
    ) -> Iterator[tuple[int, _Scored]]:
        """Each pipeline's number and scores. Those that have one backend are fitted together, to share their work.

        With `apart`, only those that also have one reducer are. Their scores then do not depend on each other, not
        even in the last digit.
        """
        groups: dict[tuple[FoldBackend, str], list[int]] = {}
        for number, (candidate, backend) in enumerate(pipelines):
            groups.setdefault((backend, candidate.reducer_key if apart else ""), []).append(number)
        for (backend, _), numbers in groups.items():
            split = self._split(train, test_rows)
            all_scores = backend.scores([pipelines[number].candidate for number in numbers], split)
            for number, scores in zip(numbers, all_scores, strict=True):
                yield number, _Scored(scores, split.take_seconds())

    def _run_fold(self, fold: Fold, experiments: list[int]) -> list[Arrays]:
        train = fold.train
        stopwatches = [Stopwatch() for _ in experiments]
        winners = []
        winning_pipelines = []
        for experiment, stopwatch in zip(experiments, stopwatches, strict=True):
            with stopwatch.measure("tune"):
                winners.append(self.best_candidate(experiment, train))
            winning_pipelines.append(self.experiments[experiment][winners[-1]])

        test_rows = self.variants.test_rows(fold.test, len(self.labels))
        scored = dict(self._scored(winning_pipelines, train, test_rows, apart=True))
        results = []
        for place, (winner, stopwatch) in enumerate(zip(winners, stopwatches, strict=True)):
            seconds = stopwatch.seconds | scored[place].seconds
            stage_seconds = np.array([[seconds[stage] for stage in FOLD_STAGES]])
            results.append({"scores": scored[place].scores, "winners": np.array([winner]), "seconds": stage_seconds})
        return results

    def run(self, work: FoldWork) -> Arrays:
        """A row for each experiment: the `scores` of the folds one after the other, their `winners` and `seconds`."""
        by_fold = [self._run_fold(fold, work.experiments) for fold in work.folds]
        return stacked([joined(results) for results in zip(*by_fold, strict=True)])
