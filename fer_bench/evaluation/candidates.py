"""The pipelines that an experiment fits: its own, or one for each combination of its tuned values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fer_bench.core.errors import InputError
from fer_bench.core.notes import Note
from fer_bench.core.settings import Spec
from fer_bench.features.extractor import FeatureKind, Networks
from fer_bench.learners.base import Classifier, Reducer
from fer_bench.learners.registry import balancing_steps


@dataclass(frozen=True)
class Candidate:
    """One whole pipeline. Its reducer and classifier are never fitted; each fold fits copies of them."""

    tuned: dict[str, Any]
    """Its combination of tuned values, which is empty if nothing is tuned."""
    specs: dict[str, Spec]
    """The settings of its crop, descriptor, reducer and classifier, with the code of any plug-ins."""
    features: FeatureKind
    reducer: Reducer
    classifier: Classifier
    networks: Networks
    key: str
    """A cache key that changes with anything that can change the pipeline's scores."""

    def __post_init__(self) -> None:
        if self.reducer.steps() and self.classifier.takes != "features":
            raise InputError(
                f"classifier={self.specs['classifier']['name']} needs the regions and maps that "
                f"reducer={self.specs['reducer']['name']} would mix up. Use reducer=none."
            )

    @property
    def n_features(self) -> int:
        return self.features.layout.length

    def reducing_steps(self) -> list[Reducer]:
        """New, unfitted copies of the reducer's steps."""
        return [step.for_any_size() for step in self.reducer.steps()]

    def steps(self) -> list[Reducer]:
        """New, unfitted copies of every transformer between the descriptor and the classifier."""
        return balancing_steps(self.features.layout) + self.reducing_steps()


def check_training_size(candidates: Sequence[Candidate], n_rows: int, uses_reference: bool = False) -> list[Note]:
    """Refuse a reducer that so few training rows cannot supply, and note any adjustment that their number causes."""
    notes = []
    for candidate in candidates:
        for step in candidate.reducer.steps():
            checked = step.reference() if uses_reference else step
            notes += checked.check_size(n_rows, candidate.n_features)
    return list(dict.fromkeys(notes))
