"""Features of any scale, mean or imbalance give the right result in every learner and on every route."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import scores
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import decomposition, discriminant_analysis

from fer_bench import api
from fer_bench.core.experiment import Resources
from fer_bench.core.regions import Layout
from fer_bench.core.workers import Workers
from fer_bench.evaluation.backend_building import BackendBuilder
from fer_bench.evaluation.backend_choice import BackendChoice
from fer_bench.evaluation.backends import DistanceBackend
from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.split import Split
from fer_bench.features.extractor import FeatureKind
from fer_bench.features.store import FeatureStore
from fer_bench.learners.base import Classifier
from fer_bench.learners.pca import PCA
from fer_bench.numerics.distances import distances

N_TRAIN = 45
LABELS = np.arange(60) % 3
TRAIN = np.arange(N_TRAIN)
TEST = np.arange(N_TRAIN, len(LABELS))


def samples(width, seed=0):
    """Three overlapping classes, in multiples of 1/64, to which a large mean can be added without rounding."""
    random = np.random.RandomState(seed)
    means = 2 * random.normal(size=(3, width)) / np.sqrt(width)
    return np.round(64 * (random.normal(size=(len(LABELS), width)) + means[LABELS])) / 64


def with_value(X, place, value):
    changed = X.copy()
    changed[place] = value
    return changed


SAME_PROBLEM = {
    "tiny float32": lambda X: (X * 1e-25).astype(np.float32),
    "huge float32": lambda X: (X * 1e25).astype(np.float32),
    "tiny float64": lambda X: X * 1e-80,
    "huge float64": lambda X: X * 1e80,
    "large mean float32": lambda X: (X + 2**17 - 16).astype(np.float32),
    "large mean float64": lambda X: X + 1e12,
    "large mean int64": lambda X: (64 * X).astype(np.int64) + 10**13,
}
HUGE_CELLS = [np.float32(1e6), np.float32(1e12), np.float32(3e38), np.float64(1e90)]

PIPELINES = {
    "svm": ("none", {}, "svm", {}),
    "linear svm": ("none", {}, "svm", {"kernel": "linear"}),
    "ridge": ("none", {}, "ridge", {}),
    "rbf ridge": ("none", {}, "ridge", {"kernel": "rbf"}),
    "knn": ("none", {}, "knn", {"k": 3}),
    "l1 knn": ("none", {}, "knn", {"metric": "l1"}),
    "centroid": ("none", {}, "centroid", {}),
    "sub-centroids": ("none", {}, "centroid", {"subclasses": 2}),
    "elm": ("none", {}, "elm", {"hidden": 40}),
    "adaboost_nn": ("none", {}, "adaboost_nn", {"resample": True, "rounds": 5}),
    "salient_svm": ("none", {}, "salient_svm", {"patches": 1}),
    "pca": ("pca", {"n_components": 8}, "svm", {}),
    "pca by share": ("pca", {"n_components": 0.8}, "elm", {"hidden": 40}),
    "lda": ("lda", {}, "centroid", {}),
    "pca_lda": ("pca_lda", {}, "knn", {}),
    "adaboost": ("adaboost", {"n_components": 5}, "svm", {}),
}


def candidate_for(pipeline, width, weights):
    reducer_name, reducer_settings, classifier_name, classifier_settings = pipeline
    reducer = api.reducer(reducer_name, **reducer_settings)
    classifier = api.classifier(classifier_name, **classifier_settings)
    layout = Layout(1, (width // 2, width // 2), weights) if weights else Layout(2, (width // 2,))
    if classifier.takes == "regions":
        classifier.set_params(layout=layout)
    specs = {"reducer": {"name": reducer_name}, "classifier": {"name": classifier_name}}
    kind = FeatureKind(SimpleNamespace(key="features"), layout, np.dtype(float))
    return Candidate({}, specs, kind, reducer, classifier, {}, "", "")


class GivenFeatures(FeatureStore):
    """A store whose features come from the test, and not from images."""

    def __init__(self, X, workers):
        self._workers, self.key, self._matrix = workers, "", X

    def _keep_costs(self, kind, seconds):
        """No descriptor ran, so there is none to keep times for."""

    def features(self, kind):
        return self._matrix

    features_anywhere = features


def backend_for(X, candidate, route):
    """The backend that a run builds for these features. The route `downdate` is that of a leave-one-out."""
    choice = BackendChoice(route, "features")
    if route in ("distances", "downdate"):
        metric = candidate.classifier.distance or "squared_euclidean"
        choice = BackendChoice("distances", "features", metric, leaves_few_out=route == "downdate")
    workers = Workers(Resources(n_jobs=1, cache=False))
    return BackendBuilder(GivenFeatures(X, workers), workers).build(choice, [candidate])


def scores_on(route, X, pipeline, weights=None):
    candidate = candidate_for(pipeline, X.shape[1], weights)
    backend = backend_for(X, candidate, route)
    divisions = [(TRAIN, TEST)]
    if route == "downdate":
        divisions = [(np.delete(np.arange(len(X)), row), np.array([row])) for row in TEST[::3]]
    splits = [Split(train, LABELS[train], test, 3) for train, test in divisions]
    return np.concatenate([next(backend.scores([candidate], split)) for split in splits])


CASES = [
    *((name, "features") for name in PIPELINES),
    *((name, "plain") for name in ("svm", "linear svm", "pca", "lda")),
    *((name, "distances") for name in ("svm", "linear svm", "ridge", "knn", "l1 knn", "adaboost_nn", "pca", "lda")),
]


def with_widths(cases):
    """Every case with 12 features. Those with a PCA, which has another method for wide rows, also get 80."""
    uses_pca = ("pca", "pca by share", "lda", "pca_lda", "salient_svm")
    narrow = [(name, route, 12) for name, route in cases]
    wide = [(name, route, 80) for name, route in cases if name in uses_pca]
    return narrow + wide


@pytest.mark.parametrize(
    ("name", "route", "width"), with_widths([*CASES, ("pca", "downdate"), ("pca_lda", "downdate")])
)
def test_scale_and_mean_change_nothing(name, route, width):
    X = samples(width)
    expected = scores_on(route, X.astype(np.float32), PIPELINES[name])
    for change, changed in SAME_PROBLEM.items():
        assert scores_on(route, changed(X), PIPELINES[name]) == pytest.approx(expected, abs=0.02), change


@pytest.mark.parametrize(("name", "route", "width"), with_widths(CASES))
def test_a_huge_constant_column_changes_nothing(name, route, width):
    expected, found = (scores_on(route, with_value(samples(width), np.s_[:, 3], v), PIPELINES[name]) for v in (0, 1e25))
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("name", "route", "width"), with_widths(CASES))
def test_a_huge_cell_in_a_test_image_leaves_the_others_alone(name, route, width):
    X = samples(width) / 100
    expected = scores_on(route, X.astype(np.float32), PIPELINES[name])
    for huge in HUGE_CELLS:
        found = scores_on(route, with_value(X.astype(huge.dtype), (TEST[3], 3), huge), PIPELINES[name])
        assert np.isfinite(found).all()
        assert np.delete(found, 3, axis=0) == pytest.approx(np.delete(expected, 3, axis=0), abs=0.02), huge


@pytest.mark.parametrize("route", ["distances", "features", "plain"])
@pytest.mark.parametrize("name", ["ridge", "pca"])
def test_balanced_parts_may_differ_in_scale_and_mean(route, name):
    X = samples(80)
    expected = scores_on(route, X, PIPELINES[name], (1, 2))
    uneven = np.c_[X[:, :40] * 1e-25, X[:, 40:] + 1e12]
    assert scores_on(route, uneven, PIPELINES[name], (1, 2)) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("route", ["distances", "downdate", "features", "plain"])
@pytest.mark.parametrize("width", [12, 80])
@pytest.mark.parametrize("place", [np.s_[0, 3], np.s_[0]], ids=["cell", "row"])
def test_a_huge_training_image_leaves_the_other_components_to_pca(route, width, place):
    """As the image moves away, its component takes one direction, and the other components settle."""
    pipeline = ("pca", {"n_components": 8}, "svm", {"gamma": 0.03})
    expected = scores_on(route if route == "downdate" else "plain", with_value(samples(width), place, 1e5), pipeline)
    for huge in (np.float32(1e5), np.float32(1e9), np.float64(1e13)):
        found = scores_on(route, with_value(samples(width).astype(huge.dtype), place, huge), pipeline)
        assert found == pytest.approx(expected, abs=0.02), huge


@pytest.mark.parametrize("width", [12, 80])
@pytest.mark.parametrize("place", [np.s_[0, 3], np.s_[0], np.s_[:, 3]], ids=["cell", "row", "column"])
@pytest.mark.parametrize("factor", [1e14, 1e30, 1e80])
def test_the_other_components_survive_beyond_the_precision_of_float64(width, place, factor):
    def later_components(pca, factor):
        X = samples(width)
        X[place] *= factor
        scores = pca.fit(X[TRAIN]).transform(X[TEST])[:, 1:]
        return cdist(scores, scores)

    expected = later_components(decomposition.PCA(8, svd_solver="full"), 1e7)
    assert later_components(PCA(n_components=8), factor) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("route", ["distances", "downdate", "features", "plain"])
@pytest.mark.parametrize("width", [12, 80])
def test_a_huge_column_leaves_the_other_components_to_pca(route, width):
    """The ELM standardises the components, so it sees the same ones however large the column is."""
    pipeline = ("pca", {"n_components": 8}, "elm", {"hidden": 40, "alpha": 1})
    X = samples(width)
    expected = scores_on(route if route == "downdate" else "plain", X * with_value(np.ones(width), 3, 1e4), pipeline)
    for huge in (np.float32(1e3), np.float32(1e5), np.float32(1e9), np.float32(1e30), np.float64(1e80)):
        found = scores_on(route, (X * with_value(np.ones(width), 3, huge)).astype(huge.dtype), pipeline)
        assert found == pytest.approx(expected, abs=0.02), huge


def test_ordinary_float64_features_keep_the_fast_route():
    backend = backend_for(samples(80) / 3 + 1e6, candidate_for(PIPELINES["pca"], 80, None), "distances")
    assert isinstance(backend, DistanceBackend)
    assert backend.parts[0].dtype == np.float32
    assert backend.fallback is None


@given(
    seed=st.integers(0, 1000),
    width=st.sampled_from([12, 80]),
    exponent=st.integers(2, 8),
    dtype=st.sampled_from([np.float32, np.float64]),
    solver=st.sampled_from(["auto", "full"]),
    every_column=st.booleans(),
)
def test_pca_gives_every_component_beside_a_dominant_one(seed, width, exponent, dtype, solver, every_column):
    X = samples(width, seed)
    direction = np.ones(width) if every_column else np.eye(width)[0]
    if every_column and dtype is np.float32:
        exponent = min(exponent, 4)
    X = (X + 10.0**exponent * np.outer(np.random.RandomState(seed + 1).normal(size=len(X)), direction)).astype(dtype)
    theirs = decomposition.PCA(10, svd_solver="full").fit(X[TRAIN].astype(float)).transform(X.astype(float))
    ours = PCA(n_components=10, solver=solver).fit(X[TRAIN]).transform(X)
    assert abs(ours[:, 0]) == pytest.approx(abs(theirs[:, 0]), rel=1e-3, abs=0.01)
    assert cdist(ours[:, 1:], ours[:, 1:]) == pytest.approx(cdist(theirs[:, 1:], theirs[:, 1:]), abs=0.1)


@pytest.mark.parametrize("width", [12, 80])
@pytest.mark.parametrize("rank", [0, 3])
def test_pca_gives_zeros_for_components_without_variance(width, rank):
    X = samples(12)[:, :rank] @ samples(width, seed=1)[:rank]
    scores = PCA(n_components=6).fit_transform(X)
    assert scores.shape == (len(X), 6)
    assert cdist(scores, scores) == pytest.approx(cdist(X, X), abs=1e-3)
    assert not scores[:, rank:].any()


def test_lda_without_shrinkage_ignores_the_scale_of_a_column():
    X = samples(12)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen").fit(X, LABELS).transform(X)
    ours = api.reducer("lda", shrinkage=0).fit_transform(X * with_value(np.ones(12), 3, 1e12), LABELS)
    assert abs(ours) == pytest.approx(abs(theirs - theirs.mean(axis=0)), abs=0.01)


def test_the_nearest_centroid_wins_beside_a_very_distant_one():
    model = api.classifier("centroid").fit([[0.0], [1.0], [1e30]], ["a", "b", "c"])
    assert model.predict([[0.1], [0.9], [9e29]]).tolist() == ["a", "b", "c"]


@given(
    seed=st.integers(0, 1000),
    scale=st.sampled_from([1e-25, 1e-9, 1, 1e9, 1e25]),
    gap=st.sampled_from([0, 1e3, 1e6, 1e12]),
    n_distant=st.sampled_from([1, 30]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_every_distance_is_accurate_beside_distant_rows(seed, scale, gap, n_distant, dtype):
    X = samples(12, seed)
    X[:n_distant, 0] += gap
    X = (X * scale).astype(dtype)
    exact = X.astype(float)
    sums = abs(exact[:, None]) + abs(exact)
    expected = {
        "squared_euclidean": cdist(exact, exact, "sqeuclidean"),
        "l1": cdist(exact, exact, "cityblock"),
        "chi2": ((exact[:, None] - exact) ** 2 / np.where(sums > 0, sums, 1)).sum(axis=2),
    }
    for metric, theirs in expected.items():
        np.testing.assert_allclose(distances(X, metric=metric), theirs, rtol=1e-3)
        np.testing.assert_allclose(distances(X[:5], X, metric), theirs[:5], rtol=1e-3)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-np.inf, "infinite"), (1e300, "Rescale")])
@pytest.mark.parametrize("name", PIPELINES)
def test_values_that_cannot_be_computed_with_are_refused(name, value, message):
    with pytest.raises(api.InputError, match=message):
        scores_on("features", with_value(samples(12), (0, 3), value), PIPELINES[name])


class Broken(Classifier):
    def learn(self, X, y):
        pass

    def class_scores(self, X):
        return with_value(np.zeros((len(X), 3)), (0, 1), np.nan)


def test_a_nan_score_never_becomes_a_prediction():
    X = samples(12)
    with pytest.raises(api.InputError, match="NaN or infinite scores to 1 of 60"):
        Broken().fit(X, LABELS).predict(X)
    with pytest.raises(api.InputError, match="NaN or infinite scores to 1 of 15"):
        Split(TRAIN, LABELS[TRAIN], TEST, 3).score_features(Broken(), X[TRAIN], X[TEST])


@pytest.mark.parametrize("route", ["distances", "features"])
@pytest.mark.parametrize("gamma", [1e-5, 2e-3])
def test_settings_that_magnify_rounding_get_a_float64_pca(route, gamma):
    X = samples(12 if route == "features" else 80).astype(np.float32) / 3
    pipeline = ("pca", {"n_components": 8}, "svm", {"C": 2, "gamma": gamma})
    assert scores_on(route, X, pipeline) == pytest.approx(scores_on("plain", X, pipeline), abs=1e-11, rel=0)


PLUGIN = """
import cv2
import numpy as np

def features(image, factor=1.0, mean=0.0, first=1.0):
    values = cv2.resize(image, (6, 6), interpolation=cv2.INTER_AREA).ravel() / 7
    values[0] *= first
    return values * factor + mean
"""


@pytest.mark.parametrize("protocol", ["protocol.n_splits=3", "protocol=loo"])
def test_a_run_on_a_plug_ins_extreme_features(tmp_path, protocol):
    (tmp_path / "descriptor").mkdir()
    (tmp_path / "descriptor/small.py").write_text(PLUGIN)
    (tmp_path / "descriptor/small.yaml").write_text(
        "name: small\nsource: small.py:features\nfactor: 1\nmean: 0\nfirst: 1\n"
    )

    def run(*words):
        # A leave-one-out needs 20 images to share the work of its folds.
        common = ("dataset.n_subjects=3", "dataset.takes=1", "descriptor=small", "reducer=pca", protocol)
        return scores(api.run(*common, "reducer.n_components=10", *words, config_dir=tmp_path))

    expected = run("engine=plain")
    for change in ("descriptor.factor=1e-25", "descriptor.factor=1e25", "descriptor.mean=1e10"):
        assert run(change) == pytest.approx(expected, abs=0.02), change
    elm = ("classifier=elm", "classifier.hidden=20", "classifier.alpha=1")
    assert run("descriptor.first=1e12", *elm) == pytest.approx(run("descriptor.first=1e4", *elm), abs=0.02)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("name", "route", "width"), with_widths([*CASES, ("pca", "downdate"), ("lda", "downdate")]))
def test_a_huge_training_cell_gives_finite_scores(name, route, width):
    for huge in HUGE_CELLS:
        X = with_value(samples(width).astype(huge.dtype), (0, 3), huge)
        assert np.isfinite(scores_on(route, X, PIPELINES[name])).all()


@pytest.mark.parametrize("route", ["distances", "features"])
@pytest.mark.parametrize("pipeline", [PIPELINES["knn"], ("none", {}, "svm", {"gamma": 0.03})], ids=["knn", "svm"])
def test_a_column_that_splits_the_samples_far_apart_leaves_each_group_its_distances(route, pipeline):
    def split_by(gap):
        return with_value(samples(12), np.s_[:, 3], gap * (np.arange(len(LABELS)) % 2)).astype(np.float32)

    expected = scores_on("plain", split_by(100), pipeline)
    for gap in (1e3, 1e6, 1e25):
        assert scores_on(route, split_by(gap), pipeline) == pytest.approx(expected, abs=0.02), gap


@pytest.mark.parametrize("metric", ["squared_euclidean", "l1"])
@pytest.mark.parametrize("value", [np.float32("nan"), np.float32("inf"), np.float64(1e300)])
def test_distances_refuse_unusable_values_on_either_side(metric, value):
    good = samples(12).astype(value.dtype)
    bad = with_value(good, (1, 3), value)
    for X, Y in ((good, bad), (bad, good)):
        with pytest.raises(api.InputError):
            distances(X, Y, metric)
