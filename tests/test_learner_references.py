"""The learners against scikit-learn, at extreme settings and at the sizes that take their other paths."""

from itertools import product

import numpy as np
import pytest
from helpers import QUICK, scores
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import decomposition, linear_model
from sklearn.kernel_ridge import KernelRidge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import KernelCenterer, normalize
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from fer_bench import api
from fer_bench.learners import ridge
from fer_bench.learners.pca import EXACT_UP_TO, PCA
from fer_bench.numerics import eigen, lanczos, libsvm, smo

LIBSVM_CS = 2.0 ** np.arange(-5, 16, 2)
LIBSVM_GAMMAS = 2.0 ** np.arange(-15, 4, 2)
NORMALISATIONS = {
    "raw": lambda X: X,
    "l1": lambda X: normalize(X, "l1").astype(np.float32),
    "l2": lambda X: normalize(X, "l2").astype(np.float32),
    "sqrt": lambda X: np.sqrt(X, dtype=np.float32),
}


def histograms(n, width=30, n_classes=3, seed=0):
    """Synthetic counts of overlapping classes of equal size."""
    random = np.random.RandomState(seed)
    y = np.arange(n) % n_classes
    rates = random.gamma(2, 10, width) * random.lognormal(0, 0.1, (n_classes, width))
    return random.poisson(rates[y]).astype(np.uint16), y


@pytest.mark.parametrize("normalisation", NORMALISATIONS)
def test_the_svm_predicts_as_scikit_learn_over_libsvms_grid(normalisation):
    """The normalisations take turns at the points of the grid, so that each meets every C and every gamma."""
    turn = list(NORMALISATIONS).index(normalisation)
    X, y = histograms(360)
    X = NORMALISATIONS[normalisation](X)
    train, test = np.s_[:60], np.s_[60:]
    for (row, C), (column, gamma) in product(enumerate(LIBSVM_CS), enumerate(LIBSVM_GAMMAS)):
        if (row + column) % len(NORMALISATIONS) != turn:
            continue
        theirs = OneVsRestClassifier(SVC(C=C, gamma=gamma)).fit(X[train], y[train]).predict(X[test])
        ours = api.classifier("svm", C=C, gamma=gamma).fit(X[train], y[train]).predict(X[test])
        assert (ours == theirs).mean() >= 0.99, (C, gamma)


@given(seed=st.integers(0, 1000), exponent=st.integers(6, 20))
def test_a_tiny_gamma_with_a_huge_c_is_the_linear_svm(seed, exponent):
    """exp(-gamma d) tends to 1 - gamma d, which acts as the linear kernel with C times 2 gamma."""
    X, y = histograms(120, seed=seed)
    X, gamma = X / 30, 10.0**-exponent
    theirs = OneVsRestClassifier(SVC(kernel="linear", C=2)).fit(X[:60], y[:60]).decision_function(X[60:])
    ours = api.classifier("svm", C=1 / gamma, gamma=gamma).fit(X[:60], y[:60]).decision_function(X[60:])
    assert ours == pytest.approx(theirs, abs=0.02)


@given(seed=st.integers(0, 1000), exponent=st.integers(6, 20))
def test_a_tiny_gamma_with_a_tiny_alpha_is_linear_ridge(seed, exponent):
    X, y = histograms(120, seed=seed)
    X, gamma = X / 30, 10.0**-exponent
    theirs = linear_model.Ridge(0.5).fit(X[:60], 2 * np.eye(3)[y[:60]] - 1).predict(X[60:])
    ours = api.classifier("ridge", kernel="rbf", gamma=gamma, alpha=gamma).fit(X[:60], y[:60])
    assert ours.decision_function(X[60:]) == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("settings", ["svm classifier.C=1e8", "ridge classifier.alpha=1e-9 classifier.kernel=rbf"])
@pytest.mark.parametrize("reducer", ["none", "pca"])
def test_a_run_with_a_tiny_gamma_learns(settings, reducer):
    words = [*QUICK, "descriptor=ulbp", "descriptor.normalize=l1", f"reducer={reducer}"]
    words += f"classifier={settings}".split()
    tiny = api.run(*words, "classifier.gamma=1e-8")
    moderate = [word.replace("1e8", "1e3").replace("1e-9", "1e-4") for word in words]
    assert scores(tiny) == pytest.approx(scores(api.run(*moderate, "classifier.gamma=1e-3")), abs=0.02)
    assert tiny.metrics["accuracy"] > 0.5


def test_the_fast_solver_says_when_it_has_no_solution():
    X, y = histograms(60, width=2, n_classes=2)
    kernel = (-cdist(X, X, "sqeuclidean") / 100).astype(np.float32)
    solved = [smo.solve(kernel, 2.0 * y - 1, np.full(len(y), C), 1.0)[2] for C in (1.0, 1e6)]
    assert solved == [True, False]


def test_a_large_c_on_overlapping_classes_is_solved_to_the_end():
    X, y = histograms(200, width=2, n_classes=2)
    svm = api.classifier("svm", C=2.0**15, gamma_scale=0.1)
    ours, theirs = (model.fit(X[:100], y[:100]).predict(X[100:]) for model in (svm, svm.reference()))
    assert (ours == theirs).mean() >= 0.99


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_svm_that_does_not_converge_is_refused(monkeypatch):
    monkeypatch.setattr(libsvm, "_MOST_ITERATIONS", 1000)
    X, y = histograms(60, width=2, n_classes=2)
    svm = api.classifier("svm", C=1e9, kernel="linear")
    for model in (svm, svm.reference()):
        with pytest.raises(api.InputError, match=r"did not converge.*Lower classifier\.C"):
            model.fit(X, y)


@pytest.mark.parametrize("fault", ["turned", "repeated"])
def test_a_wrong_eigenvector_is_noticed_and_replaced(monkeypatch, fault):
    rows = np.random.RandomState(0).normal(size=(40, 60))
    matrix = (rows @ rows.T).astype(np.float32)
    values, vectors = eigen.eigenpairs(matrix, 10)
    assert len(values) == 10
    wrong_values, wrong_vectors = values.copy(), vectors.copy()
    if fault == "turned":
        wrong_vectors[:, 8:] = vectors[:, 8:] @ [[np.cos(0.1), np.sin(0.1)], [-np.sin(0.1), np.cos(0.1)]]
    else:
        wrong_values[9], wrong_vectors[:, 9] = values[8], vectors[:, 8]
    monkeypatch.setattr(eigen, "_leading_eigenpairs", lambda *_: (wrong_values, wrong_vectors))
    assert abs(eigen.eigenpairs(matrix, 10)[1][:, :10]) == pytest.approx(abs(vectors), abs=1e-3)


def test_the_features_route_equals_an_independent_scikit_learn_script():
    overrides = ("descriptor=ulbp", "descriptor.grid=[1,1]", "reducer=pca", "reducer.n_components=30")
    overrides += ("dataset.n_subjects=16", "dataset.takes=1", "protocol.n_splits=3")
    data, run = api.extract(*overrides), api.run(*overrides)
    assert run.metrics["route"] == "features"
    ours = run.predictions.set_index("path").loc[data["paths"]]
    X, y = data["features"].astype(float), data["labels"]
    for test in (ours.fold.to_numpy() == number for number in range(3)):
        pca = decomposition.PCA(30, svd_solver="full").fit(X[~test])
        Z = pca.transform(X[~test])
        svm = OneVsRestClassifier(SVC(C=10, gamma=1 / Z.var(axis=0).sum())).fit(Z, y[~test])
        expected = svm.decision_function(pca.transform(X[test]))
        assert ours[test].filter(like="score_").to_numpy() == pytest.approx(expected, abs=0.01)


def test_pca_and_the_svm_agree_with_scikit_learn_on_many_rows():
    """More rows than the `distances` route takes with PCA, and several blocks of them."""
    X, y = histograms(EXACT_UP_TO + 600, width=200)
    train, test = np.s_[:-500], np.s_[-500:]
    pca = decomposition.PCA(10, svd_solver="full").fit(X[train].astype(float))
    Z = pca.transform(X.astype(float))
    theirs = OneVsRestClassifier(SVC(C=10, gamma=1 / Z[train].var(axis=0).sum())).fit(Z[train], y[train])
    reduced = api.reducer("pca", n_components=10).fit(X[train]).transform(X)
    ours = api.classifier("svm").fit(reduced[train], y[train])
    assert ours.decision_function(reduced[test]) == pytest.approx(theirs.decision_function(Z[test]), abs=0.01)


@pytest.mark.parametrize(("alpha", "n_train"), [(0.1, 4100), (2e-3, 4100), (1e-7, 400)])
def test_linear_ridge_agrees_with_scikit_learn_on_a_large_training_set(monkeypatch, alpha, n_train):
    """The first two are solved in float32, whose rounding needs the real size. The last is solved in float64."""
    monkeypatch.setattr(ridge, "LARGE_TRAINING_SET", n_train - 100)
    X, y = histograms(n_train + 200)
    X = X / 7
    y = np.where(np.arange(len(y)) % 10 == 0, y, y.clip(1))
    train, test = np.s_[:n_train], np.s_[n_train:]
    weights = compute_sample_weight("balanced", y[train])
    theirs = linear_model.Ridge(alpha * X[train].var(axis=0).sum()).fit(X[train], 2 * np.eye(3)[y[train]] - 1, weights)
    ours = api.classifier("ridge", alpha=alpha).fit(X[train], y[train])
    assert ours.decision_function(X[test]) == pytest.approx(theirs.predict(X[test]), abs=0.01)


@pytest.mark.parametrize("balanced", [False, True])
def test_libsvm_is_called_as_scikit_learn_calls_it(balanced):
    X, y = histograms(60)
    member = (y == 1).astype(int)
    kernel = np.exp(-cdist(X, X, "sqeuclidean") / X.var(axis=0).sum())
    weights = np.linspace(0.5, 2, len(y))
    theirs = SVC(C=0.3, kernel="precomputed", class_weight="balanced" if balanced else None)
    theirs.fit(kernel, member, sample_weight=weights)
    coefficients, bias = libsvm.solve_with_libsvm(kernel, member, 0.3, weights, balanced)
    assert (coefficients[theirs.support_] == theirs.dual_coef_[0]).all()
    assert (np.count_nonzero(coefficients), bias) == (len(theirs.support_), theirs.intercept_[0])


def test_rbf_ridge_agrees_with_scikit_learn_on_a_large_training_set(monkeypatch):
    monkeypatch.setattr(ridge, "LARGE_TRAINING_SET", 1000)
    X, y = histograms(1300)
    train, test = np.s_[:1100], np.s_[1100:]
    kernel = np.exp(-0.25 / X[train].var(axis=0).sum() * cdist(X, X[train], "sqeuclidean"))
    kernel = KernelCenterer().fit(kernel[train]).transform(kernel)
    targets = 2 * np.eye(3)[y[train]] - 1
    mean = targets.mean(axis=0)
    theirs = KernelRidge(alpha=0.1, kernel="precomputed").fit(kernel[train], targets - mean).predict(kernel[test])
    ours = api.classifier("ridge", kernel="rbf", class_weight=None).fit(X[train], y[train])
    assert ours.decision_function(X[test]) == pytest.approx(theirs + mean, abs=0.005)


@pytest.mark.parametrize(("size", "first_column_factor"), [(EXACT_UP_TO + 1, 1), (1000, 1e5)])
def test_randomised_pca_agrees_with_scikit_learn(monkeypatch, size, first_column_factor):
    """The samples lie in 200 dimensions that an isometry spreads out, so their exact PCA is quick to find."""
    random = np.random.RandomState(0)
    monkeypatch.setattr("fer_bench.learners.pca.EXACT_UP_TO", size - 1)
    coordinates = random.normal(size=(size, 200)) / np.sqrt(np.arange(1, 201))
    coordinates[:, 0] *= first_column_factor
    isometry = np.linalg.qr(random.normal(size=(size - 1, 199)))[0].T
    X = np.c_[coordinates[:, 0], coordinates[:, 1:] @ isometry].astype(np.float32)
    exact = decomposition.PCA(20, svd_solver="full").fit_transform(coordinates)
    ours = PCA(n_components=20).fit_transform(X)
    assert ours.var(axis=0, dtype=float) == pytest.approx(exact.var(axis=0), rel=0.005)
    assert min(abs(np.corrcoef(ours[:, k], exact[:, k])[0, 1]) for k in range(20)) > 0.99


@pytest.mark.parametrize(
    ("values", "is_found"),
    [
        (1 / np.arange(1, 901), True),
        (np.r_[np.full(40, 2.0), 1 / np.arange(1, 861)], False),  # More ties than a block has vectors.
        (np.r_[1 / np.arange(1, 31), np.zeros(870)], None),
    ],
)
def test_lanczos_finds_the_leading_eigenpairs_or_leaves_them_to_another_method(monkeypatch, values, is_found):
    monkeypatch.setattr(lanczos, "LANCZOS_FROM", 0)
    axes = np.linalg.qr(np.random.RandomState(0).normal(size=(900, 900)))[0]
    matrix = (axes * values @ axes.T).astype(np.float32)
    assert is_found in (None, bool(lanczos.lanczos_eigenpairs(matrix, 50)))
    found, vectors = eigen.eigenpairs(matrix, 50)
    assert found[:50] == pytest.approx(values[:50], abs=1e-5)
    assert matrix @ vectors[:, :50] == pytest.approx(vectors[:, :50] * values[:50], abs=1e-5)
