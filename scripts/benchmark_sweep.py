"""The benchmark's part on a sweep of 96 jobs. It needs JAFFE."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from measuring import JOBS, disagreements, scratch, seconds_of, show, timed

from fer_bench import api
from fer_bench.analysis.run import Run
from fer_bench.core.folders import data_folder
from fer_bench.faces.yunet import yunet_model

JAFFE = ("dataset=jaffe", "landmarks=classic", JOBS)
C_VALUES = "0.5,1,2,4,8,16,32,64,128,256,512,1024"
GAMMA_VALUES = "1e-8,3e-8,1e-7,3e-7,1e-6,3e-6,1e-5,3e-5"
GRID = (f"classifier.C={C_VALUES}", f"classifier.gamma={GAMMA_VALUES}")

TURNS = 3
MOST_DIFFERENCE_OF_MEANS = 0.03
"""The expert's crops are not quite ours, so only the mean accuracies of the two grids are compared."""


def _expert_accuracies(backend: str) -> np.ndarray:
    script = Path(__file__).with_name("expert_sweep.py")
    arguments: list[str | Path] = [
        sys.executable,
        script,
        data_folder() / "jaffe",
        yunet_model(),
        C_VALUES,
        GAMMA_VALUES,
        backend,
    ]
    return np.array(subprocess.run(arguments, check=True, capture_output=True).stdout.split(), float)


def _equals_run_alone(run: Run) -> bool:
    classifier = {key: run.config["classifier"][key] for key in ("C", "gamma")}
    alone = api.run(*JAFFE, classifier=classifier)
    return alone.predictions.predicted.tolist() == run.predictions.predicted.tolist()


def sweep(_: list[str]) -> None:
    """Time the whole command, cold, in turns with the expert's whole script on threads and on processes."""
    our_seconds = []
    expert_seconds = []
    for _turn in range(TURNS):
        command = scratch.run("-m", *JAFFE, *GRID)
        our_seconds.append(command.seconds)
        for backend in ("threading", "loky"):
            seconds, theirs = timed(partial(_expert_accuracies, backend))
            expert_seconds.append(seconds)

    runs = api.load_sweep(command.folder).runs
    n_equal = sum(map(_equals_run_alone, runs))
    ours = np.array([run.metrics["accuracy"] for run in runs])
    if n_equal < len(runs) or abs(ours.mean() - theirs.mean()) > MOST_DIFFERENCE_OF_MEANS:
        disagreements.append("the sweep")
    row = {
        "work": f"{len(runs)} jobs on JAFFE",
        "whole command": f"{min(our_seconds):.1f} s",
        "expert's whole script": f"{min(expert_seconds):.1f} s",
        "ratio": f"{min(expert_seconds) / min(our_seconds):.2f}x",
        "api.sweep, no cache": f"{seconds_of(lambda: api.sweep(*JAFFE, *GRID, cache=False)):.1f} s",
        "mean accuracy, ours and theirs": f"{ours.mean():.1%}, {theirs.mean():.1%}",
        "jobs equal to their runs alone": str(n_equal),
    }
    show("Sweep", [row])
