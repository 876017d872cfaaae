"""Folds that leave out a few rows: their shared PCA, and the choice of it."""

import numpy as np
import pytest
from helpers import SMALL, scores
from hypothesis import given
from hypothesis import strategies as st

from fer_bench import api
from fer_bench.learners import pca_from_distances
from fer_bench.learners.pca import PCA
from fer_bench.numerics.distances import distances
from fer_bench.numerics.downdate import DowndatedPCA


@given(st.integers(0, 99), st.integers(2, 6), st.sampled_from([15, 60, 400]))
def test_the_pca_without_a_few_rows_is_that_of_the_others(seed, n_left_out, width):
    random = np.random.RandomState(seed)
    X = random.normal(size=(240, width)) / np.arange(1, width + 1) ** 0.7 + 5
    left_out = random.permutation(len(X))[:n_left_out]
    X[left_out] += random.normal(0, 0.3, width)
    ours = DowndatedPCA(distances(X, precise=True)).scores(PCA(n_components=10), left_out)
    exact = PCA(n_components=10, solver="full").fit(np.delete(X, left_out, axis=0))
    assert ours == pytest.approx(exact.transform(X), abs=1e-3)


@pytest.mark.parametrize(
    ("n_rows", "n_features", "n_left_out", "shares"),
    [
        (927, 24_576, [1] * 927, True),
        (927, 24_576, [1] * 10, False),
        (927, 24_576, [93] * 100, False),
        (5990, 24_576, [10] * 599, True),  # Leave-one-out with nine copies.
        (5990, 531, [10] * 599, False),
        (5990, 531, [1] * 25, False),
        (5990, 24_576, [1] * 25, False),
        (5990, 2478, [1] * 5990, True),
    ],
)
def test_the_shared_pca_is_prepared_where_it_pays(n_rows, n_features, n_left_out, shares):
    assert PCA().gains_from_leaving_few_out(n_rows, n_features, n_left_out) == shares
    assert PCA().prefers_distances(n_rows, n_features) == (n_features > n_rows)


def test_leave_one_out_with_copies_decomposes_no_fold_anew(monkeypatch):
    words = (
        *("dataset.n_subjects=12", "dataset.takes=2", "dataset.classes=[anger,happiness]", "descriptor.grid=[1,1]"),
        *("augment.copies=1", "reducer.n_components=4", "protocol=loo", "sample_folds=20"),
    )
    monkeypatch.setattr(pca_from_distances, "Spectrum", lambda *_: pytest.fail("A fold was decomposed."))
    assert scores(api.run(*words, "cache=false")) == pytest.approx(scores(api.run(*words, "engine=plain")), abs=0.01)


@pytest.mark.parametrize(
    ("limit", "n_splits", "route"),
    [(18, 2, "distances"), (15, 6, "distances"), (15, 2, "features"), (14, 6, "features")],
)
def test_folds_that_are_exact_share_their_distances_even_if_the_whole_set_is_too_large(
    monkeypatch, limit, n_splits, route
):
    monkeypatch.setattr("fer_bench.learners.pca.EXACT_UP_TO", limit)
    run = api.run(
        *SMALL, "descriptor.grid=[1,1]", "reducer.n_components=4", f"protocol.n_splits={n_splits}", "cache=false"
    )
    assert run.metrics["route"] == route
