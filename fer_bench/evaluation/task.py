"""What classification and retrieval have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import pandas as pd

from fer_bench.core.notes import Note
from fer_bench.core.timing import Runtimes
from fer_bench.core.workers import Workers
from fer_bench.evaluation.folds import CheckedFolds
from fer_bench.evaluation.preparation import Setup
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore


@dataclass(frozen=True)
class ClassificationFacts:
    backends: list[str]
    """The names of the fold backends that were used."""
    n_folds: int
    n_protocol_folds: int
    """The number of folds that the protocol makes, which is more than `n_folds` if only a sample of them ran."""


@dataclass(frozen=True)
class RetrievalFacts:
    distance: str
    list_lengths: list[int]
    """The numbers of retrieved images at which precision and recall are reported."""
    n_folds: int


@dataclass(frozen=True)
class Outcome:
    """What evaluating a task gives."""

    predictions: pd.DataFrame
    """A row for each time that an image was tested, with the columns of `predictions.csv`."""
    facts: ClassificationFacts | RetrievalFacts
    uses_classifier: bool
    notes: list[Note]
    runtimes: Runtimes = field(default_factory=Runtimes)
    """The times that belong to this experiment alone. The workers hold those of the shared stages."""


class Task(ABC):
    """A way to evaluate pipelines. Its constructor refuses settings that the task cannot use.

    `setups` are those of experiments that differ only in their learners.
    """

    def __init__(self, setups: list[Setup], workers: Workers) -> None:
        self.setups = setups
        self.workers = workers

    @abstractmethod
    def checked_folds(self, samples: Samples) -> CheckedFolds:
        """The folds of these samples, after refusing any that are too small for the pipeline or too large to run."""

    @abstractmethod
    def evaluate(self, samples: Samples, folds: CheckedFolds, features: FeatureStore) -> list[Outcome]:
        """For each experiment, fit on each fold's training samples, and test its other samples."""
