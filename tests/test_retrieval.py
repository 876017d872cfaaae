from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import SMALL, TEMPLATE

from fer_bench import api
from fer_bench.core.images import read_grey

LBP = (*SMALL, "dataset.takes=2", "descriptor=lbp", "protocol=retrieval")


@pytest.mark.parametrize("include", [True, False])
def test_precision_and_recall_equal_a_direct_computation(include):
    data = api.extract(*LBP)
    X, labels, subjects = data["features"].astype(float), data["labels"], data["subjects"]
    precision, recall = [], []
    for q in range(len(X)):
        others = np.flatnonzero((subjects != subjects[q]) | include)
        order = others[np.argsort((abs(X[others] - X[q]) / (1 + X[others] + X[q])).sum(axis=1))]
        hits = labels[order] == labels[q]
        precision.append(hits[:5].mean())
        recall.append(hits[:10].sum() / hits.sum())
    metrics = api.run(*LBP, f"protocol.include_query={include}").metrics
    assert (metrics["precision_at"]["5"], metrics["recall_at"]["10"]) == pytest.approx(
        (np.mean(precision), np.mean(recall))
    )
    assert (metrics["subject_overlap"], list(metrics["recall_at"])[-1]) == (include, "30")


def test_an_embedding_is_learned_without_the_queries():
    noise = (*LBP, "descriptor=pixels", "crop=none", "reducer=lda", "reducer.shrinkage=0.001")
    papers, honest = (api.run(*noise, f"protocol.include_query={include}").metrics for include in (True, False))
    assert papers["precision_at"]["10"] == 1
    assert honest["precision_at"]["10"] < 0.9


def test_retrieve_lists_and_pictures_other_peoples_images(cli, trees):
    common = (
        "retrieve",
        trees / "jaffe/AA.SU1.11.tiff",
        "dataset=jaffe",
        f"dataset.root={trees / 'jaffe'}",
        *TEMPLATE,
        "descriptor=hog",
    )
    cli(*common, "hydra.run.dir=apart")
    table = pd.read_csv("apart/nearest.csv")
    assert (len(table), table.distance.is_monotonic_increasing, "AA" in set(table.subject)) == (
        10,
        True,
        False,
    )
    assert read_grey(Path("apart/nearest.png")).shape[1] > 1000
    assert "AA.SU1.11.tiff" in cli(*common, "protocol.include_query=true", "protocol.n=1").out
