import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "fer_bench"]

SMALL = ("dataset.n_subjects=6", "dataset.takes=1", "dataset.classes=[anger,happiness,surprise]")
"""Eighteen synthetic faces."""
QUICK = (*SMALL, "protocol.n_splits=3")
TEMPLATE = ("landmarks=template", "dataset.template=[0.5,0.42,0.25]")
"""Where drawn faces lie, for tests that must work without a detector's model."""


def scores(run):
    return run.predictions.filter(like="score_").to_numpy()
