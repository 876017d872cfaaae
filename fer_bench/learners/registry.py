"""Reducers and classifiers by name."""

from typing import Any, TypeVar

from fer_bench.core.plugins import read_plugins
from fer_bench.core.regions import Layout
from fer_bench.core.settings import Spec, build, configure
from fer_bench.learners.balance import Balance
from fer_bench.learners.base import Classifier, Learner, NoClassifier, Reducer
from fer_bench.learners.boosting import AdaBoostNN, AdaBoostSelection
from fer_bench.learners.chains import NoReduction
from fer_bench.learners.custom import CustomClassifier, CustomReducer
from fer_bench.learners.elm import ELM, TextbookELM
from fer_bench.learners.finetune import Finetune
from fer_bench.learners.lda import LDA, PCALDA, Discriminant
from fer_bench.learners.local_correction import LocalCorrection
from fer_bench.learners.neighbours import KNN, Centroid
from fer_bench.learners.network_scores import NetworkScores
from fer_bench.learners.networks import CNN, VGG, AlexNet
from fer_bench.learners.pca import PCA
from fer_bench.learners.ridge import Ridge
from fer_bench.learners.salient import SalientSVM
from fer_bench.learners.svm import SVM

T = TypeVar("T")

REDUCERS: dict[str, type[Reducer]] = {
    "none": NoReduction,
    "pca": PCA,
    "lda": LDA,
    "pca_lda": PCALDA,
    "adaboost": AdaBoostSelection,
}
CLASSIFIERS: dict[str, type[Classifier]] = {
    "none": NoClassifier,
    "svm": SVM,
    "elm": ELM,
    "textbook_elm": TextbookELM,
    "knn": KNN,
    "centroid": Centroid,
    "adaboost_nn": AdaBoostNN,
    "salient_svm": SalientSVM,
    "ridge": Ridge,
    "cnn": CNN,
    "alexnet": AlexNet,
    "vgg": VGG,
    "finetune": Finetune,
    "network_scores": NetworkScores,
}

STORED_LEARNERS: dict[str, type[Learner]] = {
    **{f"reducer/{name}": cls for name, cls in REDUCERS.items()},
    **{f"classifier/{name}": cls for name, cls in CLASSIFIERS.items()},
    "reducer/balance": Balance,
    "reducer/discriminant": Discriminant,
    "reducer/custom": CustomReducer,
    "classifier/local_correction": LocalCorrection,
    "classifier/custom": CustomClassifier,
}
"""The only classes that a model file can name. These names are part of its format."""


def _make(group: str, options: dict[str, type[T]], custom: type[T], spec: Spec, context: dict[str, Any]) -> T:
    """The built-in learner that `spec` names, or the user's own if it has a `source`."""
    if "source" not in spec:
        return build(group, options, spec, **context)
    plugin_settings = {key: value for key, value in spec.items() if key not in ("name", "source")}
    settings = read_plugins({"source": spec["source"], "settings": plugin_settings})
    return configure(custom, settings, group, **context)


def make_reducer(spec: Spec, **context: Any) -> Reducer:
    return _make("reducer", REDUCERS, CustomReducer, spec, context)


def make_classifier(spec: Spec, **context: Any) -> Classifier:
    return _make("classifier", CLASSIFIERS, CustomClassifier, spec, context)


def balancing_steps(layout: Layout) -> list[Reducer]:
    """The step that scales the parts of a joined descriptor to their weights, if it has any."""
    return [Balance(layout=layout)] if layout.weights else []
