"""Runs every descriptor and baseline on CK+, JAFFE, KDEF and FER2013, and writes docs/ranking.md.

The sets must lie in FER_BENCH_DATA. Each run is kept in the folder `--runs`, and is not repeated if it is there.
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fer_bench.analysis.run import FINISHED, Run, load_run
from fer_bench.config.requests import compose_request
from fer_bench.config.runs import run_to_folder
from fer_bench.core.files import write_text
from fer_bench.core.machine import processor_name
from fer_bench.core.workers import SharedValues
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.registry import DESCRIPTORS
from fer_bench.reports.document import percent
from fer_bench.reports.tables import Table

FOLDS = ("protocol=subject_kfold", "protocol.n_splits=5")
TIMED_SET = "CK+"
LAB_SETS = {
    "CK+": ("dataset=ckplus", "dataset.frames=1", *FOLDS),
    "JAFFE": ("dataset=jaffe", *FOLDS),
    "KDEF": ("dataset=kdef", "dataset.poses=0", *FOLDS),
}
SETS = LAB_SETS | {"FER2013": ("dataset=fer2013", "dataset.limit=1000", "protocol=kfold", "protocol.n_splits=3")}

SAME_STAGES = (
    "crop=face",
    "reducer=none",
    "classifier=ridge",
    "classifier.kernel=rbf",
    "classifier.gamma_scale=0.5",
    "classifier.alpha=0.03",
)
FROZEN_NETWORKS = ("pretrained", "dinov2")
PRESETS = ("best", "soft_hog_ltp", "gltp_svm", "cslgc_elm", "psfp_hog", "arlbp_knn")

PAGE = """# Ranking

Accuracy in percent of every descriptor and baseline, with the best mean first. `make ranking` writes this page.

| set | samples | protocol |
|---|---|---|
{sets}

Each `descriptor=` row has that descriptor's defaults, the default face crop of 147x108 pixels, and one classifier:
RBF kernel ridge with `gamma_scale=0.5` and `alpha=0.03`. The local patterns' histograms have `normalize=sqrt`. The
other rows are whole pipelines with their own defaults. Nothing is tuned for a row, so a descriptor may do better with
another grid or threshold.

{table}
- **Mean** is that of the three lab sets, whose people are unseen.
- FER2013 does not say whom it shows. Its column is for a small sample, and leaves out the slow pretrained networks.
  [accuracy.md](accuracy.md) and [networks.md](networks.md) have scores on the whole set.
- A set's 95% intervals are about this wide: {widths}. Differences of a few points mean little.
- **Features** is the length of an image's row. **Describing** is the descriptor's time for an image, and **fitting** is
  a fold's time for each of its training images. Both are for CK+, on one core of: {processor}.
- `best`, `soft_hog_ltp`, `transfer` and the classifier's settings were chosen on these sets, so theirs are
  development scores.
- `experiment=ldsmp_cnn` and `experiment=sfp_svm` are in [accuracy.md](accuracy.md#the-papers-methods).
"""


@dataclass(frozen=True)
class Method:
    name: str
    overrides: tuple[str, ...]
    sets: tuple[str, ...] = tuple(SETS)


def methods(model: Path) -> list[Method]:
    """Every row of the table. `model` is the network of `experiment=transfer`."""
    rows = []
    for name, descriptor in DESCRIPTORS.items():
        if name != "joined":
            histograms = ["descriptor.normalize=sqrt"] if issubclass(descriptor, Pattern) else []
            sets = LAB_SETS if name in FROZEN_NETWORKS else SETS
            rows.append(Method(f"descriptor={name}", (f"descriptor={name}", *histograms, *SAME_STAGES), tuple(sets)))
    rows.append(Method("the default pipeline", ()))
    rows += [Method(f"experiment={name}", (f"experiment={name}",)) for name in PRESETS]
    rows.append(Method("experiment=transfer", ("experiment=transfer", f"descriptor.model={model}"), tuple(LAB_SETS)))
    rows.append(Method("classifier=finetune", ("classifier=finetune",), tuple(LAB_SETS)))
    return rows


def finished_run(overrides: list[str], folder: Path, shared_values: SharedValues) -> Run:
    if not (folder / FINISHED).exists():
        run_to_folder(compose_request(overrides), folder, shared_values)
    return load_run(folder)


def _row(name: str, runs: dict[str, Run]) -> dict[str, str]:
    accuracies = {title: run.metrics["accuracy"] for title, run in runs.items()}
    timed = runs[TIMED_SET]
    milliseconds = timed.provenance["ms_per_image"]
    return {
        "method": name,
        "mean": percent(sum(accuracies[title] for title in LAB_SETS) / len(LAB_SETS)),
        **{title: percent(accuracies.get(title)) for title in SETS},
        "features": f"{timed.metrics['n_features']:,}",
        "describing (ms)": f"{milliseconds['describing']:.2f}",
        "fitting (ms)": f"{milliseconds.get('distances', 0) + milliseconds['fitting']:.2f}",
    }


def _set_line(title: str, run: Run) -> str:
    metrics = run.metrics
    people = f" of {metrics['n_subjects']} people" if metrics["n_subjects"] else ""
    samples = f"{metrics['n_samples']:,} images{people}, {len(metrics['classes'])} classes"
    return f"| {title} | {samples} | `{' '.join(SETS[title])}` |"


def page(runs: dict[str, dict[str, Run]]) -> str:
    """The page for each method's runs on each set."""
    cells = pd.DataFrame([_row(name, of_method) for name, of_method in runs.items()])
    cells = cells.sort_values("mean", key=pd.to_numeric, ascending=False, kind="stable")
    usual = runs["descriptor=lbp"]
    widths = {title: run.metrics["ci95"][1] - run.metrics["ci95"][0] for title, run in usual.items()}
    return PAGE.format(
        sets="\n".join(_set_line(title, run) for title, run in usual.items()),
        table=Table(cells, number_columns=cells.columns[1:]).markdown(),
        widths=", ".join(f"{100 * width:.0f} points on {title}" for title, width in widths.items()),
        processor=processor_name(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=Path("outputs/fer2013/model.ferb"), help="for transfer")
    parser.add_argument("--runs", type=Path, default=Path("outputs/ranking"))
    parser.add_argument("--page", type=Path, default=Path("docs/ranking.md"))
    given = parser.parse_args()
    if not given.model.exists():
        sys.exit(f"{given.model} is missing. docs/networks.md gives the command that trains it.")

    runs: dict[str, dict[str, Run]] = {}
    shared_values: SharedValues = {}
    for title, data in SETS.items():
        for method in methods(given.model):
            if title in method.sets:
                run = finished_run([*data, *method.overrides], given.runs / title / method.name, shared_values)
                runs.setdefault(method.name, {})[title] = run
                print(f"{title}, {method.name}: {percent(run.metrics['accuracy'])}%", file=sys.stderr)
    write_text(given.page, page(runs))


if __name__ == "__main__":
    main()
