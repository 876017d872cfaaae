"""One run as sections for the terminal and for its page. `summary` is always the run's metrics."""

from typing import Any

import pandas as pd

from fer_bench.analysis import metrics
from fer_bench.analysis.run import Run, written_by
from fer_bench.reports.citations import bibtex
from fer_bench.reports.document import Code, Picture, Section, note_blocks, percent
from fer_bench.reports.methods_paragraph import methods_paragraph
from fer_bench.reports.run_text import data_text, interval_text, overlap_text
from fer_bench.reports.tables import Table, are_numbers, percentages_table

_MOST_CLASSES_IN_TERMINAL = 12
_LABEL_WIDTH = 10
_NEXT_COMMANDS = """fer-bench repeat FOLDER    # run it again
fer-bench figures FOLDER   # its charts and methods, for a paper
fer-bench errors FOLDER    # where it goes wrong"""


def _labelled_line(label: str, text: str) -> str:
    return label.ljust(_LABEL_WIDTH) + text


def _protocol_text(summary: dict[str, Any]) -> str:
    folds = f"{summary['n_folds']} folds" if summary["n_folds"] > 1 else "1 fold"
    if summary["n_tested"] < summary["n_samples"]:
        subjects = f" of {summary['n_tested_subjects']} subjects" if summary["n_subjects"] else ""
        folds += f", testing {summary['n_tested']} images{subjects}"
    return f"{summary['protocol']}, {folds}; {overlap_text(summary['subject_overlap'])}"


def _accuracy_text(summary: dict[str, Any]) -> str:
    return (
        f"{percent(summary['accuracy'])}% ({interval_text(summary)}); "
        f"balanced {percent(summary['balanced_accuracy'])}%, macro F1 {percent(summary['macro_f1'])}%"
    )


def headline(summary: dict[str, Any]) -> Section:
    """What was run and how accurate it was, followed by the run's notes."""
    facts = {
        "data": data_text(summary),
        "classes": ", ".join(summary["classes"]),
        "pipeline": summary["pipeline"],
        "protocol": _protocol_text(summary),
        "accuracy": _accuracy_text(summary),
    }
    if "accuracy_without_copies" in summary:
        facts["no copies"] = (
            f"{percent(summary['accuracy_without_copies'])}% without the {summary['n_copies_in_training']} "
            "test images that have a copy in training"
        )
    lines = "\n".join(_labelled_line(label, text) for label, text in facts.items())
    return Section("", [Code(lines), *note_blocks(summary["notes"])])


def _rates_table(rates: pd.DataFrame, caption: str = "") -> Table:
    """Rates as percentages, after the index. The column `tested` is a count, and stays as it is."""
    cells = pd.DataFrame(index=rates.index)
    for name, column in rates.items():
        if name == "tested":
            cells[name] = column
        else:
            cells[f"{name.replace('_', ' ')} (%)"] = column.map(percent)
    number_columns = list(cells.columns)
    if are_numbers(rates.index):
        number_columns.append(rates.index.name)
    return Table(cells.reset_index(), caption, number_columns)


def _poses_table(predictions: pd.DataFrame) -> Table:
    return _rates_table(metrics.per_pose(predictions).rename(index="{:g}".format), "Yaw in degrees")


def _confusion_table(predictions: pd.DataFrame, summary: dict[str, Any]) -> Table:
    percentages = metrics.row_percentages(metrics.confusion(predictions, summary["classes"]))
    columns = "class of the nearest image" if "retrieved" in summary else "predicted class"
    return percentages_table(percentages, "true", f"Percent of each true class, by {columns}")


def _retrieval_table(predictions: pd.DataFrame, summary: dict[str, Any]) -> Table:
    rates = metrics.retrieval_curves(predictions).loc[summary["retrieved"]]
    return _rates_table(rates, f"By {summary['distance']} distance")


def _shared_stage_times(runtimes: pd.DataFrame) -> dict[str, str]:
    """The time of each stage that ran once for all folds."""
    stages = runtimes[runtimes.shared].groupby("stage", sort=False).agg({"seconds": "sum", "cached": "all"})
    times = {}
    for stage, seconds, cached in stages.itertuples():
        times[stage] = f"{seconds:.2f} s (cached)" if cached else f"{seconds:.2f} s"
    return times


def terminal_sections(predictions: pd.DataFrame, runtimes: pd.DataFrame, summary: dict[str, Any]) -> list[Section]:
    """What the terminal shows when a run has finished."""
    sections = [headline(summary)]
    if "retrieved" in summary:
        sections.append(Section("", [_retrieval_table(predictions, summary)]))
    elif len(summary["classes"]) <= _MOST_CLASSES_IN_TERMINAL:
        sections.append(Section("", [_confusion_table(predictions, summary)]))
    times = ", ".join(f"{stage} {time}" for stage, time in _shared_stage_times(runtimes).items())
    sections.append(Section("", [_labelled_line("time", times)]))
    return sections


def _curves_section(run: Run, curves: bytes) -> Section:
    if "retrieved" in run.metrics:
        picture = Picture(curves, "Means over the queries")
        return Section("Retrieval", [picture, _retrieval_table(run.predictions, run.metrics)])
    caption = "Each class against the rest, with the area under its ROC curve; the folds' scores are pooled"
    return Section("ROC and DET curves", [Picture(curves, caption)])


def _time_section(runtimes: pd.DataFrame) -> Section:
    times = _shared_stage_times(runtimes)
    fold_means = runtimes[~runtimes.shared].groupby("stage", sort=False).seconds.mean()
    times |= {f"{stage}, mean of a fold": f"{seconds:.4f} s" for stage, seconds in fold_means.items()}
    cells = pd.DataFrame(list(times.items()), columns=["stage", "time"])
    return Section("Time", [Table(cells, number_columns=["time"])])


def _provenance_section(fingerprint: str, provenance: dict[str, Any]) -> Section:
    environment = provenance.get("machine", {}) | provenance.get("versions", {})
    listed = ", ".join(f"{name} {value}" for name, value in environment.items()) or "the machine is not recorded"
    return Section("Provenance", [f"Data fingerprint {fingerprint}; {listed}.", Code(_NEXT_COMMANDS)])


def result_sections(run: Run, curves: bytes) -> list[Section]:
    """A run's figures and tables, and its `curves`, which are those of `run_charts.curves_svg`."""
    predictions = run.predictions
    class_rates = metrics.per_class(metrics.confusion(predictions, run.metrics["classes"]))
    sections = [
        headline(run.metrics),
        Section("Confusion", [_confusion_table(predictions, run.metrics)]),
        Section("Classes", [_rates_table(class_rates)]),
    ]
    if "pose" in predictions and predictions.pose.nunique() > 1:
        sections.append(Section("Poses", [_poses_table(predictions)]))
    return [*sections, _curves_section(run, curves)]


def page_sections(run: Run, curves: bytes) -> list[Section]:
    """The sections of a run's `report.html`."""
    methods = methods_paragraph(run.metrics, run.config, written_by(run))
    return [
        *result_sections(run, curves),
        _time_section(run.runtimes),
        Section("Methods", [methods, Code(bibtex(run.config, run.metrics.get("landmarks")))]),
        _provenance_section(run.metrics["fingerprint"], run.provenance),
    ]
