"""Which experiments can run together, and share every stage up to their learners."""

from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import key_of
from fer_bench.learners.registry import make_classifier
from fer_bench.protocols.registry import make_protocol


def sharing_key(experiment: Experiment) -> str | None:
    """A key that experiments have in common if they differ only in their reducers and classifiers.

    It is None for one that runs alone: a retrieval, one with bad settings, and one that trains a network. A network
    takes maps in place of features, and so long that the other experiments should not wait for it.
    """
    try:
        classifier = make_classifier(experiment.classifier)
        protocol = make_protocol(experiment.protocol)
    except InputError:
        return None
    if classifier.takes == "maps" or protocol.task != "classification":
        return None
    return key_of(experiment.as_dict() | {"reducer": None, "classifier": None})
