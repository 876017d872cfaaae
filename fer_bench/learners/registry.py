"""Reducers and classifiers by name."""

from collections.abc import Mapping
from typing import Any, TypeVar

from fer_bench.core.plugins import read_plugins
from fer_bench.core.regions import Layout
from fer_bench.core.registry import Registry
from fer_bench.core.settings import Spec, build, configure
from fer_bench.learners.balance import Balance
from fer_bench.learners.base import Classifier, Reducer
from fer_bench.learners.custom import CustomClassifier, CustomReducer

T = TypeVar("T")

REDUCERS: Registry[Reducer] = Registry(
    "fer_bench.learners",
    {
        "none": "chains:NoReduction",
        "pca": "pca:PCA",
        "lda": "lda:LDA",
        "pca_lda": "lda:PCALDA",
        "adaboost": "boosting:AdaBoostSelection",
    },
)
CLASSIFIERS: Registry[Classifier] = Registry(
    "fer_bench.learners",
    {
        "none": "base:NoClassifier",
        "svm": "svm:SVM",
        "elm": "elm:ELM",
        "textbook_elm": "elm:TextbookELM",
        "knn": "neighbours:KNN",
        "centroid": "neighbours:Centroid",
        "adaboost_nn": "boosting:AdaBoostNN",
        "salient_svm": "salient:SalientSVM",
        "ridge": "ridge:Ridge",
        "cnn": "networks:CNN",
        "alexnet": "networks:AlexNet",
        "vgg": "networks:VGG",
        "finetune": "finetune:Finetune",
        "network_scores": "network_scores:NetworkScores",
    },
)


def _make(group: str, options: Mapping[str, type[T]], custom: type[T], spec: Spec, context: dict[str, Any]) -> T:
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
