"""Several reducers that act as one."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from fer_bench.core.settings import component
from fer_bench.learners.base import Reducer, StoredState
from fer_bench.learners.validation import labelled_features, new_features, training_features
from fer_bench.numerics.precision import checked_features


def chained(steps: Sequence[Reducer]) -> Any:
    """The transformers as one scikit-learn `Pipeline`, which passes its input through if there are none."""
    from sklearn.pipeline import Pipeline

    if not steps:
        return Pipeline([("none", "passthrough")])
    return Pipeline([(f"step{number}", step) for number, step in enumerate(steps, 1)])


@component
class Chain(Reducer):
    """A reducer that consists of its `steps`, which are applied one after the other."""

    stored_state: ClassVar[StoredState] = {"steps_": "steps_"}

    def fit(self, X: Any, y: Any = None) -> Self:
        self.check_settings()
        if self.needs_labels:
            X, y = labelled_features(self, X, y)
        else:
            X = training_features(self, X)
        self.steps_ = self.steps()
        if X.dtype == np.float64:
            self.steps_ = [step.in_float64() for step in self.steps_]
        chained(self.steps_).fit(checked_features(X), y)
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = checked_features(new_features(self, X))
        return chained(self.steps_).transform(X)


class NoReduction(Chain):
    """Passes the features on as they are."""

    def steps(self) -> list[Reducer]:
        return []
