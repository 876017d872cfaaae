"""The pipelines that an experiment fits: its own, or one for each combination of its tuned values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fer_bench.core.errors import InputError
from fer_bench.core.notes import Approximation, Note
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
    reducer_key: str
    """The same for candidates whose reducers have the same settings and code."""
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

    def new_classifier(self) -> Classifier:
        """An unfitted copy. It takes a tenth of the time of scikit-learn's `clone`, which a sweep would notice."""
        return replace(self.classifier)

    def reducing_steps(self) -> list[Reducer]:
        """New, unfitted copies of the reducer's steps."""
        return [step.for_any_size() for step in self.reducer.steps()]

    def steps(self) -> list[Reducer]:
        """New, unfitted copies of every transformer between the descriptor and the classifier."""
        return balancing_steps(self.features.layout) + self.reducing_steps()


def check_reducer(reducer: Reducer, fewest_rows: int, most_rows: int, n_features: int) -> list[Note]:
    """Refuse a reducer that the training rows cannot supply, and note any adjustment that their numbers cause."""
    notes = []
    for step in reducer.steps():
        notes += step.check_size(fewest_rows, n_features) + step.approximations(most_rows, n_features)
    return notes


def check_training_sizes(
    candidates: Sequence[Candidate], fewest_rows: int, most_rows: int, uses_reference: bool = False
) -> list[Note]:
    """`check_reducer` for each candidate, with the notes of its classifier. Reference solvers approximate nothing."""
    notes = []
    for candidate in candidates:
        notes += check_reducer(candidate.reducer, fewest_rows, most_rows, candidate.n_features)
        n_features = candidate.n_features
        for step in candidate.reducer.steps():
            n_features = step.output_length(most_rows, n_features)
        notes += candidate.classifier.approximations(most_rows, n_features)
    return [note for note in dict.fromkeys(notes) if not (uses_reference and isinstance(note, Approximation))]
