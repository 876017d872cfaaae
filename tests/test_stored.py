"""Every release opens what earlier ones wrote. Add to `stored/` for a new format, and never change a file in it.

All of it comes from synthetic faces.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fer_bench import api
from fer_bench.analysis import metrics
from fer_bench.analysis.run import FORMAT
from fer_bench.cli.main import main
from fer_bench.models import model_file

STORED = Path(__file__).parent / "stored"
RUNS = [path.parent for path in sorted(STORED.rglob("metrics.json"))]


def name(path):
    return str(path.relative_to(STORED))


def test_the_current_formats_have_examples():
    assert (STORED / f"runs-{FORMAT}").is_dir()
    assert (STORED / f"models-{model_file.FORMAT}").is_dir()


@pytest.mark.parametrize("folder", RUNS, ids=name)
def test_a_stored_run_opens_whole_and_repeats(folder):
    run = api.load_run(folder)
    assert len(run.runtimes)
    facts = {key: value for key, value in run.metrics.items() if key != "accuracy"}
    assert metrics.summarise(run.predictions, facts)["accuracy"] == run.metrics["accuracy"]
    assert main(["repeat", str(folder), "--out", "again"]) in (0, 1)  # Another processor may change a prediction.
    assert (api.load_run("again").predictions.predicted == run.predictions.predicted).mean() > 0.9


@pytest.mark.parametrize("lost", [[], ["provenance.json"]], ids=["whole", "no provenance"])
@pytest.mark.parametrize("folder", RUNS, ids=name)
def test_a_stored_run_gets_a_new_page(folder, lost):
    shutil.copytree(folder, "old", ignore=shutil.ignore_patterns("report.html", "confusion.png", *lost))
    assert main(["report", "old"]) == 0
    assert f"{api.load_run(folder).metrics['accuracy']:.1%}" in Path("old/report.html").read_text()


def test_a_stored_sweep_can_be_compared():
    assert sorted(api.compare([STORED / "runs-1/sweep"]).scores.run) == [
        "HOG (aligned face, no reduction)",
        "Improved GLTP",
    ]


def test_stored_runs_are_named_by_the_stages_in_which_they_differ():
    runs = [STORED / "runs-1/tuned", STORED / "runs-1/sweep/0"]
    assert sorted(api.compare(runs).scores.run) == ["SVM (C = 10, subject folds)", "SVM (C = tuned)"]


@pytest.mark.parametrize("path", sorted(STORED.rglob("*.ferb")), ids=name)
def test_a_stored_model_predicts_as_it_did(path):
    expected = pd.read_csv(path.parent / "scores.csv").query("model == @path.stem").filter(like="score_")
    model = api.load_model(path, list(path.parent.glob("*.py")))
    found = model.predict(list(np.load(path.parent / "faces.npy"))).filter(like="score_")
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.02)
