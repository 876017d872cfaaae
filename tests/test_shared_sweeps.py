"""The jobs of a sweep share their stages, and each is still the run that it would be alone."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import QUICK, SMALL, scores

from fer_bench import api
from fer_bench.learners import pca_from_distances

SMALL_FEATURES = (*QUICK, "descriptor.grid=[1,1]")
SWEEP = ("run", "-m", *SMALL_FEATURES, "hydra.sweep.dir=s")


@pytest.mark.parametrize(
    "swept",
    [
        "classifier.C=0.001,10 classifier.gamma_scale=0.0001,1,100 reducer.n_components=3,8",
        "classifier=svm,ridge,knn,centroid reducer=none,pca,lda",
        "classifier.C=0.001,10 reducer.n_components=2,4 +tune.classifier.gamma_scale=[0.1,1]",
        "classifier.C=1,10 classifier.exact_up_to=0,auto seed=0,1",
        "classifier=svm,ridge protocol=loo augment.flip=true",
    ],
)
def test_each_job_has_the_very_scores_of_its_run_alone(swept):
    words = [word for word in SMALL_FEATURES if "loo" not in swept or "protocol" not in word]
    sweep = api.sweep(*words, *swept.split(), "cache=false")
    assert len(sweep.runs) == len(sweep.jobs)
    for job, run in zip(sweep.jobs, sweep.runs, strict=True):
        alone = api.run(*(f"{key}={value}" for key, value in job.overrides.items()))
        assert (scores(run) == scores(alone)).all()
        assert (run.metrics, run.config) == (alone.metrics, alone.config)


@pytest.fixture
def decompositions(monkeypatch):
    sizes = []
    spectrum = pca_from_distances.Spectrum
    monkeypatch.setattr(
        pca_from_distances, "Spectrum", lambda between, most: sizes.append(len(between)) or spectrum(between, most)
    )
    return sizes


def test_each_folds_pca_is_fitted_once_and_counts_in_every_jobs_time(cli, own_cache, decompositions):
    cli(*SWEEP, "classifier.C=1,2,3", "classifier.gamma_scale=1,2")
    assert decompositions == [12] * 3
    last = api.load_run("s/5").runtimes
    assert not last.cached.any()
    assert {"features", "distances", "folds", "fit"} <= set(last.stage)


def test_a_wider_sweep_and_a_single_run_reuse_the_finished_jobs(own_cache):
    api.sweep(*SMALL_FEATURES, "classifier.C=1,2")
    wider = api.sweep(*SMALL_FEATURES, "classifier.C=2,3")
    runs = [*wider.runs, api.run(*SMALL_FEATURES, "classifier.C=1")]
    assert [run.runtimes.query("stage == 'fit'").cached.all() for run in runs] == [True, False, True]


def test_a_job_that_fails_in_its_folds_takes_no_other_with_it():
    sweep = api.sweep(*SMALL_FEATURES, "classifier=knn", "classifier.k=1,99,3,0,5")
    assert [bool(job.error) for job in sweep.jobs] == [False, True, False, True, False]
    assert "k=99 is more than" in sweep.jobs[1].error


def test_pages_are_drawn_on_request(cli):
    cli(*SWEEP, "classifier.C=1,2")
    assert sorted(Path("s").rglob("report.html")) == [Path("s/report.html")]
    data = Path("s/1/metrics.json").read_bytes()
    assert "s/1/report.html" in cli("report", "s/1").out
    assert (Path("s/1/confusion.png").is_file(), Path("s/0/confusion.png").exists()) == (True, False)
    assert Path("s/1/metrics.json").read_bytes() == data
    assert "C=2" in Path("s/1/report.html").read_text()

    Path("s/1/report.html").write_text("mine")
    assert "report.html" in cli("report", "s/1", status=2).err
    Path("s/1/report.html").unlink()
    cli(*SWEEP, "classifier.C=1,2", "job_pages=true")
    assert len(list(Path("s").glob("*/report.html"))) == 2


@pytest.mark.parametrize(
    ("word", "path"),
    [
        ("hydra.sweep.subdir=C${classifier.C}", "s/C2/metrics.json"),
        ("hydra.output_subdir=.hydra", "s/1/.hydra/overrides.yaml"),
        ("seed=${hydra:job.num}", "s/1/metrics.json"),
    ],
)
def test_hydra_launches_the_jobs_itself_where_its_settings_ask_for_more(cli, word, path):
    cli(*SWEEP, "classifier.C=1,2", word)
    assert Path(path).is_file()
    assert pd.read_csv("s/summary.csv").status.tolist() == ["ok", "ok"]


def test_the_sweeps_folder_may_be_named_after_its_overrides(cli):
    cli("run", "-m", *SMALL, "protocol=holdout", "seed=0,1", "hydra.sweep.dir=${hydra.job.override_dirname}")
    assert len(list(Path().glob("*seed=0,1*/*/metrics.json"))) == 2
