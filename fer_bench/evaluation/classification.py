"""The classification task: each test image gets the class with the highest score."""

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError
from fer_bench.core.notes import FoldChoice, Note, SampledFolds, Tuned
from fer_bench.core.schema import attributes_of_samples
from fer_bench.core.workers import Workers
from fer_bench.evaluation.candidates import check_training_sizes
from fer_bench.evaluation.cross_validation import cross_validate
from fer_bench.evaluation.folds import CheckedFolds, evenly_spaced, protocol_folds, require_trained_classes
from fer_bench.evaluation.memory import require_room_for_predictions
from fer_bench.evaluation.planning import plan_folds
from fer_bench.evaluation.preparation import Setup
from fer_bench.evaluation.task import ClassificationFacts, Outcome, Task
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.protocols.base import Fold, copy_groups, people


def require_classifier(setup: Setup) -> None:
    if not setup.candidates[0].classifier.predicts:
        raise InputError("This needs a classifier, and none is chosen. `fer-bench list classifier` shows them.")


class ClassificationTask(Task):
    def __init__(self, setups: list[Setup], workers: Workers) -> None:
        super().__init__(setups, workers)
        for setup in setups:
            require_classifier(setup)

    def _setups_for(self, samples: Samples) -> list[Setup]:
        classes = samples.classes
        return [setup.for_classes(classes) for setup in self.setups]

    def checked_folds(self, samples: Samples) -> CheckedFolds:
        samples.require_two_classes()
        setups = self._setups_for(samples)
        all_folds = protocol_folds(setups[0], samples, self.workers)
        folds = evenly_spaced(all_folds, setups[0].experiment.sample_folds)
        notes = setups[0].protocol.notes(samples.table, all_folds)
        if len(folds) < len(all_folds):
            notes.append(SampledFolds(len(folds), len(all_folds)))

        require_room_for_predictions(len(setups) * sum(fold.n_test for fold in folds), len(samples.classes))
        _check_sizes(setups, folds)
        plan_folds(setups, len(samples), folds)
        return CheckedFolds(folds, len(all_folds), notes)

    def evaluate(self, samples: Samples, folds: CheckedFolds, features: FeatureStore) -> list[Outcome]:
        require_trained_classes(folds.folds, samples)
        setups = self._setups_for(samples)
        plan = plan_folds(setups, len(samples), folds.folds)
        results = cross_validate(setups, plan, samples, folds.folds, features, self.workers)

        tests = _Tests(samples, folds.folds)
        size_notes = _check_sizes(setups, folds.folds)
        outcomes = []
        for setup, choices, result, own_notes in zip(setups, plan.choices, results, size_notes, strict=True):
            notes = folds.notes + own_notes
            if setup.is_tuned:
                notes.append(_tuning_note(setup, folds.folds, result.winners))
            backends: list[str] = sorted({choice.name for choice in choices})
            facts = ClassificationFacts(backends, len(folds.folds), folds.n_protocol_folds)
            predictions = tests.predictions(result.scores)
            outcomes.append(Outcome(predictions, facts, uses_classifier=True, notes=notes, runtimes=result.runtimes))
        return outcomes


def _check_sizes(setups: list[Setup], folds: list[Fold]) -> list[list[Note]]:
    """Refuse folds that are too small for a learner. The result is each experiment's notes on their sizes."""
    n_rows = [fold.n_train * len(setups[0].variants.training) for fold in folds]
    is_plain = setups[0].experiment.engine == "plain"
    return [check_training_sizes(setup.candidates, min(n_rows), max(n_rows), is_plain) for setup in setups]


def _tuning_note(setup: Setup, folds: list[Fold], winners: np.ndarray) -> Note:
    choices = [
        FoldChoice(fold.repeat, fold.number, setup.candidates[winner].tuned)
        for fold, winner in zip(folds, winners, strict=True)
    ]
    return Tuned(choices)


def _seen_in_training(groups: np.ndarray, folds: list[Fold]) -> np.ndarray:
    """For each test sample of each fold, 1 if its group also occurs in that fold's training samples, and else 0."""
    seen = [np.isin(groups[fold.test], groups[fold.train], kind="table") for fold in folds]
    return np.concatenate(seen).astype(int)


class _Tests:
    """The test samples of the folds one after the other, with the columns that are the same in every experiment."""

    def __init__(self, samples: Samples, folds: list[Fold]) -> None:
        table = samples.table
        tested = np.concatenate([fold.test for fold in folds])
        fold_sizes = [fold.n_test for fold in folds]
        self._classes = samples.classes
        self._names = {name: table[name].to_numpy()[tested] for name in ("path", "subject", "label")}
        self._folds = {
            "repeat": np.repeat([fold.repeat for fold in folds], fold_sizes),
            "fold": np.repeat([fold.number for fold in folds], fold_sizes),
        }
        self._facts = {
            "subject_seen": _seen_in_training(people(table), folds),
            "copy_seen": _seen_in_training(copy_groups(table), folds),
        }
        if table.copy_group.duplicated().any():
            self._facts["copy_group"] = table.copy_group.to_numpy()[tested]
        self._facts |= {name: values.to_numpy()[tested] for name, values in attributes_of_samples(table).items()}

    def predictions(self, scores: np.ndarray) -> pd.DataFrame:
        """The table of `predictions.csv`, from one experiment's (tests, classes) scores."""
        predicted = {"predicted": np.array(self._classes, object)[scores.argmax(axis=1)]}
        score_columns = {f"score_{name}": scores[:, index] for index, name in enumerate(self._classes)}
        return pd.DataFrame(self._names | predicted | self._folds | score_columns | self._facts)
