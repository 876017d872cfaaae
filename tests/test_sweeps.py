import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, ROOT, scores, slow
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fer_bench import api
from fer_bench.analysis.significance import holm, sign_flip_p
from fer_bench.config.overrides import config_options

SWEEP = ("run", "-m", *QUICK, "hydra.sweep.dir=s")


def test_a_sweep_ranks_its_jobs_and_each_equals_the_run_alone(cli, own_cache):
    out = cli(*SWEEP, "classifier.C=0.01,10", "reducer.n_components=2,8").out
    summary = pd.read_csv("s/summary.csv")
    assert list(summary)[:3] == ["classifier.C", "reducer.n_components", "accuracy"]
    assert summary.accuracy.is_monotonic_decreasing
    for _, row in summary.iterrows():
        alone = api.run(*QUICK, "cache=false", *(f"{key}={row[key]}" for key in summary.columns[:2]))
        job = api.load_run(f"s/{row.folder}")
        assert scores(job) == pytest.approx(scores(alone), abs=1e-6)
    assert {"curves.pdf", "heat_map.png", "summary.tex", "summary.md", "report.html"} <= {
        p.name for p in Path("s").iterdir()
    }
    assert "optimistic" in out
    nested = shlex.split(next(line for line in out.splitlines() if line.startswith("fer-bench run")))
    assert "C=tuned" in cli(*nested[1:]).out


def test_a_failed_job_is_recorded_and_the_others_finish(cli):
    cli(*SWEEP, "reducer.n_components=3,999,4", status=2)
    summary = pd.read_csv("s/summary.csv")
    assert summary.status.tolist() == ["ok", "ok", "failed"]
    assert "999 is more than" in summary.error[2]
    assert not Path("s/1/metrics.json").exists()


def test_a_smaller_sweep_may_use_the_same_folder_but_another_sweep_or_a_comparison_may_not(cli):
    cli(*SWEEP, "seed=0,1,2")
    cli(*SWEEP, "seed=0,1")
    assert len(pd.read_csv("s/summary.csv")) == 2

    before = [Path("s", name).read_bytes() for name in ("summary.csv", "report.html", "0/predictions.csv")]
    assert "overwrite=true" in cli(*SWEEP, "seed=5,6", status=2).err
    assert "--out" in cli("compare", "s", "--out", "s", status=2).err
    assert [Path("s", name).read_bytes() for name in ("summary.csv", "report.html", "0/predictions.csv")] == before


@slow
def test_the_robustness_study(cli):
    study = ("descriptor=cslbp", "study=robustness", "corruption.level=0,1")
    out = cli("run", *QUICK, *study, "n_jobs=1", "hydra.sweep.dir=s").out
    table = pd.read_csv("s/summary.csv").pivot_table("accuracy", "corruption.kind", "corruption.level")
    assert (table.shape, table[0].nunique(), "optimistic" in out) == ((4, 2), 1, False)
    assert table[1].mean() < table[0].mean()


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@given(st.lists(st.integers(-4, 4), min_size=2, max_size=9))
def test_the_sign_flip_test_equals_scipys(values):
    expected = stats.permutation_test((values,), np.sum, permutation_type="samples").pvalue
    assert sign_flip_p(np.array(values, float)) == pytest.approx(expected)


def test_the_sampled_sign_flip_test_equals_the_sign_test_on_equal_sizes():
    assert sign_flip_p(np.array([1.0] * 26 + [-1] * 14)) == pytest.approx(stats.binomtest(26, 40).pvalue, abs=0.01)


def test_compare_with_another_tools_predictions(cli):
    ours = api.run(*QUICK, out="ours").predictions
    theirs = pd.DataFrame({"Path": ours.path, "Predicted": "Angry"})
    theirs[::-1].to_csv("theirs.csv", sep=";", index=False, encoding="utf-8-sig")
    cli("compare", "ours", "theirs.csv", "--out", "c")
    (pair,) = pd.read_csv("c/comparison.csv").itertuples()
    assert pair.difference == pytest.approx((ours.label == ours.predicted).mean() - 1 / 3, abs=1e-6)
    assert pair.ci95_low <= pair.difference <= pair.ci95_high
    assert pair.p == pair.p_holm >= 2 / 2**6
    assert {"comparison.tex", "comparison.md", "accuracy.pdf", "accuracy.png"} <= {p.name for p in Path("c").iterdir()}


@pytest.mark.parametrize(("change", "reason"), [("dataset.n_subjects=5", "in only one"), ("dataset.seed=1", "content")])
def test_compare_refuses_different_samples(change, reason):
    api.run(*QUICK, out="a")
    api.run(*QUICK, change, "descriptor=cslbp", out="b")
    with pytest.raises(api.InputError, match=reason):
        api.compare(["a", "b"])


def test_runs_with_other_landmarks_or_crops_are_the_same_samples():
    runs = [api.run(*QUICK, word) for word in ("landmarks=provided", "landmarks=template", "crop=none")]
    assert len(api.compare(runs).pairs) == 3


def test_a_sweep_over_datasets_is_compared_within_each(cli):
    cli(*SWEEP, "descriptor=lbp,hog", "dataset.seed=0,1")
    pairs = api.compare("s").pairs
    assert pairs.dataset.tolist() == ["Synthetic faces (seed = 0)", "Synthetic faces (seed = 1)"]
    assert pd.read_csv("s/grid.csv").descriptor.tolist() == ["lbp", "hog"]


def test_another_tool_may_give_whole_paths_but_not_two_predictions():
    run = api.run(*QUICK)
    theirs = pd.DataFrame({"path": "C:\\faces\\" + run.predictions.path, "predicted": run.predictions.predicted})
    theirs.to_csv("theirs.csv")
    assert api.compare([run, "theirs.csv"]).pairs.p.tolist() == [1]
    pd.concat([theirs, theirs]).to_csv("theirs.csv")
    with pytest.raises(api.InputError, match="predicted twice"):
        api.compare([run, "theirs.csv"])


@pytest.mark.parametrize("option", [["--config-dir", "my conf"], ["--config-dir=my conf"], ["-cd", "my conf"]])
def test_each_way_to_name_a_config_folder_is_kept_for_the_suggested_command(option):
    assert config_options(["-m", "seed=0,1", *option, "descriptor=contrast"]) == option


def test_the_suggested_command_works_as_printed(cli):
    shutil.copytree(ROOT / "examples", "my conf")
    values = ("descriptor.step=4,8", "reducer=pca", "reducer.n_components=3,999")
    out = cli(*SWEEP, "--config-dir", "my conf", "descriptor=contrast", *values, status=2).out
    nested = shlex.split(next(line for line in out.splitlines() if line.startswith("fer-bench run")))
    assert "step=tuned" in cli(*nested[1:]).out


KILLS_ITSELF = """
import os, signal
def f(image, dies):
    if dies:
        os.kill(os.getpid(), signal.SIGKILL)
    return image.mean(axis=1)
"""


@pytest.mark.parametrize(
    "launcher", [("hydra/launcher=submitit_local",), ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")]
)
@slow
def test_a_killed_job_is_recorded_and_the_others_are_summarised(cli, launcher):
    Path("descriptor").mkdir()
    Path("descriptor/own.py").write_text(KILLS_ITSELF)
    Path("descriptor/own.yaml").write_text("name: own\nsource: own.py:f\ndies: false\n")
    cli(*SWEEP, "--config-dir", ".", "descriptor=own", "descriptor.dies=true,false", *launcher, status=1)
    summary = pd.read_csv("s/summary.csv")
    assert summary[["folder", "status"]].to_numpy().tolist() == [[1, "ok"], [0, "failed"]]
    assert "killed" in summary.error[1]
