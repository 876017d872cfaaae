"""The preparation that every verb starts with, so that they cannot disagree about the data or the pipeline."""

from dataclasses import dataclass, replace
from typing import Any, Self

from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import key_of
from fer_bench.core.plugins import read_plugins, with_content
from fer_bench.core.settings import Spec
from fer_bench.core.workers import Workers
from fer_bench.datasets.base import Dataset
from fer_bench.descriptors.base import Descriptor
from fer_bench.evaluation.candidates import Candidate
from fer_bench.faces.crops import Crop
from fer_bench.features.extractor import Extractor, FeatureKind, Networks, make_extractor
from fer_bench.features.kinds import feature_kinds
from fer_bench.features.loading import load_samples, read_datasets
from fer_bench.features.photo import Cutter
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variants, make_variants
from fer_bench.learners.base import Classifier
from fer_bench.learners.registry import make_classifier, make_reducer
from fer_bench.protocols.base import Protocol
from fer_bench.protocols.registry import make_protocol


@dataclass(frozen=True)
class Setup:
    """An experiment whose settings are checked and whose samples are loaded. Its faces are not located yet."""

    experiment: Experiment
    protocol: Protocol
    samples: Samples
    variants: Variants
    candidates: list[Candidate]

    @property
    def crop(self) -> Crop:
        """The first candidate's crop, which is the only one unless the crop is tuned."""
        return self.candidates[0].features.extractor.crop

    @property
    def cutter(self) -> Cutter:
        """The first candidate's crop, with what its descriptor needs."""
        return self.candidates[0].features.extractor.cutter

    @property
    def is_tuned(self) -> bool:
        return len(self.candidates) > 1

    def for_classes(self, names: list[str]) -> Self:
        """This setup for samples whose labels number these classes."""
        candidates = [replace(one, classifier=one.classifier.for_classes(names)) for one in self.candidates]
        return replace(self, candidates=candidates)


def prepare(
    experiment: Experiment, workers: Workers, for_new_images: bool = False, datasets: list[Dataset] | None = None
) -> Setup:
    """Check an experiment's settings, load its samples, and build its candidate pipelines.

    With `for_new_images`, faces are located in a way that also works on images from elsewhere. `datasets` take the
    place of those that the experiment names.
    """
    protocol = make_protocol(experiment.protocol, experiment.seed)
    variants = make_variants(experiment)
    combinations = experiment.combinations()
    # The user's code is read once, so that all candidates share one version of it.
    pipelines = read_plugins([experiment.pipeline_with(combination) for combination in combinations])
    extractors = [_checked_extractor(specs, workers) for specs in pipelines]
    cutters = [extractor.cutter for extractor in extractors]

    with workers.runtimes.measure("dataset"):
        datasets = datasets or read_datasets(experiment, workers)
        samples = load_samples(experiment, datasets, cutters, workers, for_new_images)

    kinds = feature_kinds(extractors, samples, workers.cache)
    candidates = [
        _candidate(experiment, combination, specs, kinds[extractor.key], workers)
        for combination, specs, extractor in zip(combinations, pipelines, extractors, strict=True)
    ]
    return Setup(experiment, protocol, samples, variants, candidates)


def with_other_learners(setup: Setup, experiment: Experiment, workers: Workers) -> Setup:
    """The setup of an experiment that differs from that of `setup` only in its reducer and its classifier."""
    candidates = []
    for other in setup.candidates:
        own_specs = experiment.pipeline_with(other.tuned)
        specs = other.specs | read_plugins({group: own_specs[group] for group in ("reducer", "classifier")})
        candidates.append(_candidate(experiment, other.tuned, specs, other.features, workers))
    return replace(setup, experiment=experiment, candidates=candidates)


def _checked_extractor(specs: dict[str, Spec], workers: Workers) -> Extractor:
    """A pipeline's extractor. The learners are built too, so that any bad setting fails before the dataset is read."""
    make_reducer(specs["reducer"])
    classifier = make_classifier(specs["classifier"])
    classifier.networks()
    extractor = make_extractor(specs["crop"], specs["descriptor"], gives_maps=classifier.takes == "maps")
    return replace(extractor, networks=_networks_on_workers(extractor.descriptor, workers))


def _networks_of(_: object, component: Descriptor | Classifier) -> Networks:
    return component.networks()


def _networks_on_workers(component: Descriptor | Classifier, workers: Workers) -> Networks:
    """The component's networks as the workers find them. A cluster may have another GPU than this machine."""
    networks = component.networks()
    if networks and workers.are_remote:
        networks = dict(workers.map(_networks_of, "devices", [component], "devices"))[0]
    return networks


def _candidate(
    experiment: Experiment, tuned: dict[str, Any], specs: dict[str, Spec], features: FeatureKind, workers: Workers
) -> Candidate:
    reducer = make_reducer(specs["reducer"], random_state=experiment.seed)
    classifier = make_classifier(specs["classifier"], random_state=experiment.seed, layout=features.layout)
    networks = features.extractor.networks | _networks_on_workers(classifier, workers)
    learners = with_content([specs["reducer"], specs["classifier"]])
    key = key_of(features.extractor.key, learners, experiment.seed, experiment.engine, networks)
    reducer_key = key_of(learners[0])
    return Candidate(tuned, specs, features, reducer, classifier, networks, reducer_key, key)
