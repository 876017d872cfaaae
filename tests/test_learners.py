import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import decomposition, discriminant_analysis, linear_model, neighbors
from sklearn.utils.class_weight import compute_sample_weight

from fer_bench import api
from fer_bench.core.regions import Layout
from fer_bench.learners import pca as pca_module
from fer_bench.learners.balance import Balance
from fer_bench.learners.pca import PCA
from fer_bench.numerics.distances import distances
from fer_bench.numerics.downdate import DowndatedPCA
from fer_bench.numerics.eigen import eigenpairs

seeds = st.integers(0, 10_000)


def blobs(seed=0, n=60, features=12, classes=3, gap=1.5):
    random = np.random.RandomState(seed)
    y = np.r_[
        np.arange(classes),
        random.choice(classes, n - classes, p=np.arange(1, classes + 1) / sum(range(classes + 1))),
    ]
    X = (
        random.normal(size=(n, features)) * np.linspace(2, 0.5, features)
        + gap * random.normal(size=(classes, features))[y]
    )
    return X.astype(np.float32), y


@given(
    seed=seeds,
    classes=st.integers(2, 4),
    C=st.sampled_from([1e-3, 0.1, 10, 1e3]),
    kernel=st.sampled_from(["rbf", "linear"]),
    weight=st.sampled_from([None, "balanced"]),
    twins=st.booleans(),
)
def test_the_svm_agrees_with_libsvm(seed, classes, C, kernel, weight, twins):
    X, y = blobs(seed, classes=classes, gap=0.7)
    if twins:
        X[40:45] = X[:5]
    svm = api.classifier("svm", C=C, kernel=kernel, class_weight=weight)
    ours, theirs = (model.fit(X[:45], y[:45]).class_scores(X) for model in (svm, svm.reference()))
    if weight and C < 1:  # Every sample is then at its bound, and a whole range of biases is optimal.
        ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    assert abs(ours - theirs).max() < 0.03 * max(1, abs(theirs).max())


@pytest.mark.parametrize("name", ["svm", "ridge", "elm", "knn", "centroid", "adaboost_nn"])
def test_defaults_learn_at_any_feature_scale(name):
    X, y = blobs(n=150)
    predictions = [api.classifier(name).fit(s * X[:100], y[:100]).predict(s * X[100:]) for s in (1e-4, 1, 1e5)]
    assert (predictions[0] == y[100:]).mean() > 0.85
    assert (predictions[0] == predictions[1]).all()
    assert (predictions[0] == predictions[2]).all()


def test_gamma():
    X, y = blobs()
    assert api.classifier("svm").fit(X, y).gamma_ == pytest.approx(1 / X.var(axis=0).sum())
    assert api.classifier("svm", gamma=0.02).fit(X, y).gamma_ == 0.02


@given(seed=seeds)
def test_linear_ridge_agrees_with_scikit_learn(seed):
    X, y = blobs(seed)
    theirs = linear_model.Ridge(0.1 * X.var(axis=0).sum()).fit(
        X, 2 * np.eye(3)[y] - 1, compute_sample_weight("balanced", y)
    )
    assert api.classifier("ridge").fit(X, y).class_scores(X + 1) == pytest.approx(theirs.predict(X + 1), abs=2e-3)


def test_distances_by_hand():
    a, b = np.array([[1, 0, 3]], np.uint16), np.array([[3, 0, 0]], np.uint16)
    found = [distances(a, b, metric)[0, 0] for metric in ("squared_euclidean", "l1", "chi2", "d1")]
    assert found == pytest.approx([13, 5, 4 / 4 + 9 / 3, 2 / 5 + 3 / 4])


@pytest.mark.parametrize(
    ("shape", "metric", "theirs"), [((600, 4200), "squared_euclidean", "sqeuclidean"), ((70, 9), "l1", "cityblock")]
)
def test_distances_across_blocks_are_exact_for_counts(shape, metric, theirs):
    X = np.random.RandomState(0).poisson(3, shape).astype(np.uint16)
    assert (distances(X, metric=metric)[::13] == cdist(X[::13], X, theirs)).all()


@pytest.mark.parametrize(("k", "metric", "theirs"), [(1, "euclidean", "l2"), (5, "l1", "l1")])
def test_neighbours_agree_with_scikit_learn(k, metric, theirs):
    X, y = blobs(n=120, classes=2, gap=0.4)
    expected = neighbors.KNeighborsClassifier(k, metric=theirs).fit(X[:80], y[:80]).predict(X[80:])
    assert (api.classifier("knn", k=k, metric=metric).fit(X[:80], y[:80]).predict(X[80:]) == expected).all()


def test_the_nearer_class_wins_a_tied_vote():
    assert api.classifier("knn", k=2).fit([[0.0], [10]], ["a", "b"]).predict([[4.0], [6]]).tolist() == [
        "a",
        "b",
    ]


def test_sub_class_centroids_follow_a_class_with_two_modes():
    X, y = np.array([[-10.0], [-9], [9], [10], [1], [2], [3]]), [0, 0, 0, 0, 1, 1, 1]
    assert [api.classifier("centroid", subclasses=k).fit(X, y).predict([[9.5]])[0] for k in (1, 2)] == [1, 0]


@given(seed=seeds, hidden=st.sampled_from([10, 200]))
def test_the_textbook_elm_is_the_pseudo_inverse_of_its_activations(seed, hidden):
    X, y = blobs(seed)
    elm = api.classifier("textbook_elm", hidden=hidden).fit(X[:40], y[:40])
    activations = 1 / (1 + np.exp(-(X.astype(float) @ elm.weights_ + elm.biases_)))
    expected = activations @ np.linalg.pinv(activations[:40]) @ np.eye(3)[y[:40]]
    assert elm.class_scores(X) == pytest.approx(expected, abs=1e-3)


@given(seed=seeds)
def test_boosted_neighbours_that_do_not_resample_are_the_nearest_neighbour(seed):
    X, y = blobs(seed, gap=0.5)
    expected = neighbors.KNeighborsClassifier(1).fit(X[:40], y[:40]).predict(X[40:])
    assert (api.classifier("adaboost_nn").fit(X[:40], y[:40]).predict(X[40:]) == expected).all()


def test_boosted_neighbours_that_resample_use_many_rounds_and_their_seed():
    X, y = blobs(gap=0.5)
    boosters = (api.classifier("adaboost_nn", resample=True, random_state=seed) for seed in (0, 0, 1))
    first, again, other = (booster.fit(X, y) for booster in boosters)
    assert len(first.votes_) > 3
    assert (first.class_scores(X + 0.5) == again.class_scores(X + 0.5)).all()
    assert (first.class_scores(X + 0.5) != other.class_scores(X + 0.5)).any()


def informative_only_at(columns, width):
    X, y = np.random.RandomState(0).normal(size=(90, width)).astype(np.float32), np.arange(90) % 3
    for label, column in enumerate(columns):
        X[y == label, column] += 6
    return X, y


def test_boosting_selects_the_informative_features():
    X, y = informative_only_at([5, 17, 30], 40)
    assert set(api.reducer("adaboost", n_components=3).fit(X, y).features_) == {5, 17, 30}


def test_each_pair_gets_its_own_salient_patches():
    X, y = informative_only_at([0, 10, 25], 30)
    model = api.classifier("salient_svm", patches=2).set_params(layout=Layout(6, (5,))).fit(X, y)
    assert [set(best) for best in model.patches_] == [{0, 2}, {0, 5}, {2, 5}]
    assert model.score(X, y) > 0.95


@pytest.mark.parametrize("features", [12, 200])
@pytest.mark.parametrize("n_components", [5, 0.8])
def test_pca_agrees_with_scikit_learn(features, n_components):
    X, _ = blobs(features=features)
    ours, theirs = (
        PCA(n_components=n_components).fit(X[:40]),
        decomposition.PCA(n_components, svd_solver="full").fit(X[:40]),
    )
    assert abs(ours.transform(X)) == pytest.approx(abs(theirs.transform(X)), abs=5e-3)
    assert ours.transform(X) == pytest.approx(
        PCA(n_components=n_components, solver="full").fit(X[:40]).transform(X), abs=5e-3
    )


def test_randomised_pca_finds_the_leading_components(monkeypatch):
    X, _ = blobs(n=200, features=150, classes=5)
    exact = PCA(n_components=4).fit_transform(X)
    monkeypatch.setattr(pca_module, "EXACT_UP_TO", 50)
    assert PCA(n_components=4).fit_transform(X) == pytest.approx(exact, abs=0.02)


@given(
    seed=seeds,
    n_components=st.sampled_from([1, 8, 0.9]),
    features=st.sampled_from([20, 100]),
    twins=st.booleans(),
)
def test_the_downdate_equals_a_pca_without_the_sample(seed, n_components, features, twins):
    X, _ = blobs(seed, n=40, features=features)
    if twins:
        X[30:] = X[:10]
    pca, left_out = PCA(n_components=n_components, solver="full"), seed % 40
    scores = DowndatedPCA(distances(X)).scores(pca, np.array([left_out]))
    assert scores == pytest.approx(pca.fit(np.delete(X, left_out, axis=0)).transform(X), abs=0.02)


@pytest.mark.parametrize("score", [1e-2, 1e-3, 3e-4, 1e-4])
def test_the_downdate_of_a_sample_at_the_centre_of_a_dominant_component(score):
    """Leaving it out lowers the first eigenvalue by about as much as that eigenvalue's rounding."""
    X = blobs(n=21, features=36)[0].astype(float)
    X[:, 0] *= 1e4
    others = PCA(n_components=10, solver="full").fit(X[1:])
    X[0] += (score - others.transform(X[:1])[0, 0]) * others.components_[0]
    scores = DowndatedPCA(distances(X, precise=True)).scores(others, np.array([0]))
    assert scores == pytest.approx(others.transform(X), abs=1e-3)


def test_the_downdate_declines_tied_eigenvalues():
    assert DowndatedPCA(distances(np.eye(12, dtype=np.float32))).scores(PCA(n_components=3), np.array([0])) is None


def test_lda_without_shrinkage_agrees_with_scikit_learn():
    X, y = blobs(n=200)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen").fit(X, y).transform(X)
    ours = api.reducer("lda", shrinkage=0).fit_transform(X, y)
    assert abs(ours) == pytest.approx(abs(theirs - theirs.mean(axis=0)), abs=0.01)


def test_balancing_gives_each_part_its_share_of_the_variance():
    X = blobs(features=10)[0] * np.tile([1, 1, 100, 100, 100], 2)
    variances = Balance(layout=Layout(2, (2, 3), (1, 3))).fit_transform(X).var(axis=0).reshape(2, 5)
    assert [variances[:, :2].sum(), variances[:, 2:].sum()] == pytest.approx([0.25, 0.75])


@given(seed=seeds, n=st.integers(3, 90), kind=st.sampled_from(["full", "low rank", "ties", "blocks", "steep"]))
def test_the_leading_eigenvectors_are_orthonormal_and_right(seed, n, kind):
    random = np.random.RandomState(seed)
    values = {
        "low rank": np.r_[random.rand(n // 3), np.zeros(n - n // 3)],
        "ties": random.randint(1, 4, n),
        "steep": 0.7 ** np.arange(n),
    }.get(kind, random.rand(n))
    basis = np.eye(n) if kind == "blocks" else np.linalg.qr(random.normal(size=(n, n)))[0]
    matrix, count = (basis * values @ basis.T).astype(np.float32), n // 2
    found, vectors = eigenpairs(matrix, count)
    found, vectors = found[:count], vectors[:, :count]
    assert found == pytest.approx(np.sort(values)[::-1][:count], abs=1e-5)
    assert vectors.T @ vectors == pytest.approx(np.eye(count), abs=1e-4)
    assert matrix @ vectors == pytest.approx(vectors * found, abs=1e-5)
