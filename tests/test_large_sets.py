"""The learners and the storage for large sets, on synthetic data that is small enough for the exact ones too."""

import io
import pickle
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import LocalCluster
from helpers import QUICK, SMALL, TEMPLATE, drawn_faces, save, scores, slow
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import decomposition
from sklearn.metrics import pairwise_distances

from fer_bench import api
from fer_bench.config.requests import compose_request
from fer_bench.config.stored_runs import stored_experiment
from fer_bench.core.matrix_file import MatrixFile
from fer_bench.core.model_archive import ModelArchive
from fer_bench.core.regions import Layout
from fer_bench.core.rows import SelectedRows
from fer_bench.core.threads import using_threads
from fer_bench.datasets.synthetic_faces import draw_face
from fer_bench.features import store
from fer_bench.learners import balance, kernel_bases, low_rank, pca
from fer_bench.models.stored_learners import decode, encode
from fer_bench.numerics import cells

N_TRAIN = 1500
TRAIN = np.s_[:N_TRAIN]
TEST = np.s_[N_TRAIN:]


def faces_of_people(width, seed=0):
    """Rows of three unequal classes. Each person has several rows, so the nearest rows tell more than the trend."""
    random = np.random.RandomState(seed)
    label_of_person = random.choice(3, 500, p=[0.5, 0.3, 0.2])
    people = random.normal(size=(500, width)) + random.normal(0, 0.7 / width**0.5, (3, width))[label_of_person]
    person = random.randint(500, size=3500)
    X = people[person] + random.normal(0, 0.3, (len(person), width))
    return X.astype(np.float32), label_of_person[person]


@pytest.fixture(autouse=True)
def few_landmarks(monkeypatch):
    monkeypatch.setattr(low_rank, "N_LANDMARKS", 150)


def fitted(name, X, y, **settings):
    return api.classifier(name, **settings).fit(X[TRAIN], y[TRAIN])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("svm", {}),
        ("svm", {"class_weight": "balanced"}),
        ("ridge", {"kernel": "rbf", "gamma_scale": 1}),
        ("svm", {"gamma_scale": 0.001, "C": 100}),
    ],
)
@pytest.mark.parametrize("width", [2, 40])
def test_the_low_rank_rbf_machine_is_about_as_accurate_as_the_exact_one(name, settings, width):
    X, y = faces_of_people(width)
    exact = fitted(name, X, y, **settings).score(X[TEST], y[TEST])
    assert fitted(name, X, y, exact_up_to=0, **settings).score(X[TEST], y[TEST]) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("gamma_scale", "C"), [(1, 1e-4), (1e-4, 0.1), (1e-8, 10)])
def test_an_svm_whose_scores_hardly_vary_still_tells_the_classes_apart(gamma_scale, C):
    X, y = faces_of_people(10)
    X[:, :3] += 3 * np.eye(3)[y]
    exact = fitted("svm", X, y, gamma_scale=gamma_scale, C=C).score(X[TEST], y[TEST])
    assert fitted("svm", X, y, gamma_scale=gamma_scale, C=C, exact_up_to=0).score(X[TEST], y[TEST]) > exact - 0.015


@pytest.mark.parametrize("factor", [1e4, 1e8])
def test_one_huge_row_does_not_stop_the_low_rank_solver(monkeypatch, factor):
    monkeypatch.setattr(low_rank, "N_LANDMARKS", 300)
    X, y = faces_of_people(20)
    X[0] *= factor
    assert api.classifier("svm", exact_up_to=0).fit(X[:300], y[:300]).score(X[TEST], y[TEST]) > 0.45


def test_the_nearest_samples_are_what_restores_the_accuracy():
    X, y = faces_of_people(40)
    machine = fitted("svm", X, y, exact_up_to=0)
    corrected = machine.score(X[TEST], y[TEST])
    machine.correction_ = None
    assert machine.score(X[TEST], y[TEST]) < corrected - 0.1


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_primal_solver_finds_the_linear_machines(class_weight):
    X, y = faces_of_people(10)
    exact, primal = (fitted("ridge", X, y, class_weight=class_weight, exact_up_to=limit) for limit in ("auto", 0))
    assert primal.decision_function(X[TEST]) == pytest.approx(exact.decision_function(X[TEST]), abs=0.01)
    X[:, :3] += np.eye(3)[y]
    exact, primal = (
        fitted("svm", X, y, kernel="linear", class_weight=class_weight, exact_up_to=limit) for limit in ("auto", 0)
    )
    assert (primal.predict(X[TEST]) == exact.predict(X[TEST])).mean() > 0.98


def test_long_rows_are_fitted_in_the_span_of_the_landmarks(monkeypatch):
    monkeypatch.setattr(kernel_bases, "MOST_PRIMAL_FEATURES", 100)
    X, y = faces_of_people(600)
    exact = fitted("ridge", X, y).score(X[TEST], y[TEST])
    machine = fitted("ridge", X, y, exact_up_to=0)
    assert machine.correction_
    assert machine.score(X[TEST], y[TEST]) > exact - 0.01


@settings(max_examples=6)
@given(st.sampled_from(["rbf", "linear"]), st.integers(-30, 30), st.sampled_from([0, 1e6]))
def test_neither_scale_nor_offset_changes_a_low_rank_prediction(kernel, power, offset):
    X, y = faces_of_people(20)
    moved = (X.astype(float) + offset) * 10.0**power
    predictions = [fitted("ridge", Z, y, kernel=kernel, exact_up_to=0).predict(Z[-300:]) for Z in (X, moved)]
    assert (predictions[0] == predictions[1]).mean() > 0.98


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_equal_rows_give_the_most_frequent_class(kernel):
    _, y = faces_of_people(2)
    X = np.ones((len(y), 5), np.float32)
    assert set(fitted("svm", X, y, kernel=kernel, exact_up_to=0).predict(X[:9])) == {0}


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_low_rank_machine_is_stored_whole_and_does_not_depend_on_the_threads(kernel):
    X, y = faces_of_people(40)
    machine = fitted("svm", X, y, kernel=kernel, exact_up_to=0)
    with using_threads(3):
        assert (fitted("svm", X, y, kernel=kernel, exact_up_to=0).class_scores(X) == machine.class_scores(X)).all()
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        loaded = decode(encode(machine, archive), ModelArchive(archive, 10**9))
    assert (loaded.class_scores(X) == machine.class_scores(X)).all()


def test_the_search_in_cells_finds_most_of_the_nearest_rows(monkeypatch):
    monkeypatch.setattr(cells, "_ROWS_IN_A_CELL", 15)
    X, _ = faces_of_people(10)
    centres, cell_of_row = cells.divide_into_cells(X[TRAIN], np.random.RandomState(0))
    rows = X[TRAIN][np.argsort(cell_of_row)]
    found = cells.nearest_rows(X[TEST], rows, centres, np.append(0, np.bincount(cell_of_row).cumsum()), 3)
    nearest = pairwise_distances(X[TEST], rows).argsort(axis=1)[:, :3]
    assert len(centres) > 3 * cells._CELLS_SEARCHED
    assert (np.sort(found) == np.sort(nearest)).all(axis=1).mean() > 0.98


@pytest.mark.parametrize("first_column_factor", [1, 300])
def test_a_sampled_pca_without_the_quiet_columns_keeps_the_variance(monkeypatch, first_column_factor):
    monkeypatch.setattr(pca, "EXACT_UP_TO", 100)
    monkeypatch.setattr(pca, "MOST_SAMPLED_ROWS", 1000)
    random = np.random.RandomState(0)
    rates = np.where(np.arange(400) % 5, 0.02, 30) * random.lognormal(0, 0.5, (2000, 8)).repeat(50, axis=1)
    X = random.poisson(rates).astype(np.float32)
    X[:, 0] *= first_column_factor
    ours = pca.PCA(n_components=8)
    kept = ours.fit_transform(X)
    assert 64 <= len(ours.columns_) <= 100
    assert kept.var(axis=0)[1:].sum() > 0.98 * decomposition.PCA(8).fit(X).explained_variance_[1:].sum()
    assert kept == pytest.approx((X - ours.mean_) @ ours.components_.T, rel=1e-3, abs=0.05)
    assert pca.PCA(n_components=8, use_all=True).fit(X).columns_ is None


def test_parts_are_balanced_alike_whole_and_in_blocks(monkeypatch):
    X = faces_of_people(6)[0] * [1, 1, 1, 50, 50, 50] + 1000
    step = balance.Balance(layout=Layout(1, (3, 3), (1, 2)))
    whole = step.fit_transform(X)
    monkeypatch.setattr(balance, "MOST_ROWS_FOR_DISTANCES", 100)
    assert step.fit_rows(SelectedRows.all_of(X), None).read() == pytest.approx(whole, rel=1e-6)


def test_a_matrix_file_serves_other_processes_until_its_owner_drops_it(tmp_path):
    file = MatrixFile((3, 2), np.dtype(np.uint16), tmp_path, is_shared=True)
    file.write(np.array([2, 0, 1]), np.array([[5, 6], [1, 2], [3, 4]], np.uint8))
    elsewhere = pickle.loads(pickle.dumps(file))
    assert elsewhere[np.array([2, 0])].tolist() == [[5, 6], [1, 2]]
    del file
    assert not list(tmp_path.iterdir())
    with pytest.raises(api.InputError, match="FER_BENCH_CACHE"):
        elsewhere[np.array([0])]


AS_IF_LARGE = (*QUICK, "descriptor.grid=[1,1]", "augment.copies=1", "classifier.exact_up_to=20", "cache=false")


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(pca, "EXACT_UP_TO", 20)
    monkeypatch.setattr(pca, "MOST_SAMPLED_ROWS", 22)


def test_features_on_disk_give_the_same_scores_and_the_approximations_are_named(as_if_large, monkeypatch):
    words = (*AS_IF_LARGE, "reducer.n_components=5")
    in_memory = api.run(*words, out="r")
    monkeypatch.setattr(store, "_MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(store.FeatureStore, "features", lambda *_: pytest.fail("The features were held in memory."))
    assert (scores(api.run(*words)) == scores(in_memory)).all()
    assert in_memory.metrics["approximations"] == ["randomised PCA", "sampled PCA", "Nyström kernel"]
    assert "Nyström kernel" in (in_memory.folder / "report.html").read_text(encoding="utf-8")
    assert api.run(*words, "classifier.kernel=linear").metrics["approximations"][-1] == "primal solver"


def test_a_descriptor_may_give_some_images_a_wider_type(monkeypatch):
    def row_means(image):
        means = np.resize(image.mean(axis=1), 64)
        return means if len(image) > 64 else means.astype(np.float32)

    for number, (person, label, face) in enumerate(drawn_faces()):
        save(f"f/{label}/{person}.png", face.image if number > 3 else face.image[::2, ::2])
    words = ("dataset=folder", "dataset.root=f", "crop=none", "reducer=none", "classifier=centroid", "protocol=holdout")
    in_memory = api.run(*words, descriptor=row_means)
    monkeypatch.setattr(store, "_MOST_BYTES_IN_MEMORY", 0)
    assert (scores(api.run(*words, descriptor=row_means)) == scores(in_memory)).all()


def test_a_small_run_approximates_nothing():
    assert api.run(*QUICK).metrics["approximations"] == []


def test_a_model_of_a_large_set_is_saved_and_loaded(as_if_large, monkeypatch):
    monkeypatch.setattr(store, "_MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(low_rank, "N_LANDMARKS", 8)
    model = api.train(*SMALL, *TEMPLATE, "reducer.n_components=1", "classifier.exact_up_to=0", "augment.copies=1")
    api.save_model(model, "m.ferb")
    faces = [draw_face("new", label).image for label in model.classes]
    assert model.steps[0].columns_ is not None
    assert api.load_model("m.ferb").predict(faces).equals(model.predict(faces))


def test_features_that_the_disk_cannot_hold_are_refused(monkeypatch):
    monkeypatch.setattr(store, "_MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(api.InputError, match="larger disk"):
        api.run(*AS_IF_LARGE, "reducer=none")


@pytest.mark.parametrize("workers", ["cluster", "cluster with other disks", pytest.param("processes", marks=slow)])
def test_other_workers_get_the_features_from_the_file_or_else_by_value(monkeypatch, workers):
    words = (*AS_IF_LARGE, "reducer=none")
    expected = scores(api.run(*words))
    monkeypatch.setattr(store, "_MOST_BYTES_IN_MEMORY", 0)
    if workers == "processes":
        assert (scores(api.run(*words, "backend=processes", "n_jobs=2")) == expected).all()
        return
    if workers == "cluster with other disks":
        monkeypatch.setattr(MatrixFile, "is_visible", lambda _: False)
        monkeypatch.setattr(MatrixFile, "__getitem__", lambda *_: pytest.fail("The file was read."))
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **options) as cluster:
        assert (scores(api.run(*words, f"scheduler={cluster.scheduler_address}")) == expected).all()


def test_a_large_run_of_an_earlier_release_is_repeated_with_all_its_samples():
    config = compose_request(["augment.flip=true"]).experiment.as_dict()
    run = SimpleNamespace(config=config, metrics={"sources": {}, "n_samples": 7000})
    experiment = stored_experiment(run, [], None)
    assert (experiment.classifier["exact_up_to"], experiment.reducer["use_all"]) == (14_000, True)
