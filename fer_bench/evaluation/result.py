"""What an experiment gives: its predictions, and the facts that are needed to read them.

All of it is typed values. `reports/summaries.py` turns them into the text and the files of a run.
"""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from fer_bench.core.experiment import Experiment
from fer_bench.core.notes import Note, UnknownSubjects
from fer_bench.core.plugins import source_digests
from fer_bench.core.settings import Spec, default_settings
from fer_bench.core.timing import Runtimes
from fer_bench.datasets.base import fingerprint
from fer_bench.evaluation.preparation import Setup
from fer_bench.evaluation.task import ClassificationFacts, Outcome, RetrievalFacts
from fer_bench.faces.distortions import Corruption
from fer_bench.features.extractor import Networks
from fer_bench.features.samples import Samples
from fer_bench.protocols.base import subjects_known


@dataclass(frozen=True)
class DataFacts:
    """The samples that were used."""

    dataset_names: list[str]
    synthetic: bool
    n_samples: int
    n_subjects: int | None
    """None unless every sample's subject is known."""
    classes: list[str]
    fingerprint: str

    @classmethod
    def of(cls, samples: Samples) -> Self:
        table = samples.table
        return cls(
            dataset_names=[dataset.reader.shown_as or dataset.name for dataset in samples.datasets],
            synthetic=samples.synthetic,
            n_samples=len(samples),
            n_subjects=int(table.subject.nunique()) if subjects_known(table) else None,
            classes=samples.classes,
            fingerprint=fingerprint(table),
        )


@dataclass(frozen=True)
class StageFacts:
    """One of a pipeline's crop, descriptor, reducer and classifier."""

    group: str
    spec: Spec
    """Its name and settings, as the experiment gives them."""
    defaults: dict[str, Any]
    tuned_keys: list[str]


@dataclass(frozen=True)
class PipelineFacts:
    """The pipeline that was fitted."""

    landmarks: str | None
    """The method that located the faces, or None if the crop needs no face."""
    stages: list[StageFacts]
    n_training_variants: int
    corruption: Corruption | None
    n_features: int
    sources: dict[str, str]
    """The digest of each of the user's own source files."""
    networks: Networks

    @classmethod
    def of(cls, setup: Setup, uses_classifier: bool = True) -> Self:
        experiment = setup.experiment
        first = setup.candidates[0]
        extractor = first.features.extractor
        components: dict[str, Any] = {"crop": extractor.crop, "descriptor": extractor.descriptor}
        components["reducer"] = first.reducer
        if uses_classifier:
            components["classifier"] = first.classifier
        stages = [
            StageFacts(
                group=group,
                spec=getattr(experiment, group),
                defaults=default_settings(type(component)),
                tuned_keys=list(experiment.tune.get(group, {})),
            )
            for group, component in components.items()
        ]
        return cls(
            landmarks=setup.samples.landmarks.name if extractor.cutter.needs_face else None,
            stages=stages,
            n_training_variants=len(setup.variants.training),
            corruption=setup.variants.corruption,
            n_features=first.n_features,
            sources=source_digests([candidate.specs for candidate in setup.candidates]),
            networks={name: used for candidate in setup.candidates for name, used in candidate.networks.items()},
        )


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    data: DataFacts
    pipeline: PipelineFacts
    task: ClassificationFacts | RetrievalFacts
    predictions: pd.DataFrame
    runtimes: pd.DataFrame
    ms_per_image: dict[str, float]
    notes: list[Note]


def make_results(setups: list[Setup], samples: Samples, outcomes: list[Outcome], shared: Runtimes) -> list[Result]:
    """Each experiment's result. `shared` has the times of the stages that they all used."""
    data = DataFacts.of(samples)
    results = []
    for setup, outcome in zip(setups, outcomes, strict=True):
        notes = samples.notes + outcome.notes
        if data.n_subjects is None and samples.datasets[0].reader.shows_faces:
            notes.append(UnknownSubjects())
        pipeline = PipelineFacts.of(setup, outcome.uses_classifier)
        runtimes = shared.followed_by(outcome.runtimes)
        times = runtimes.table(), runtimes.ms_per_image
        results.append(Result(setup.experiment, data, pipeline, outcome.facts, outcome.predictions, *times, notes))
    return results
