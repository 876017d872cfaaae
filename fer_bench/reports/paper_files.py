"""What `fer-bench figures` writes for a paper: a run's or a sweep's charts, and a run's methods paragraph."""

from pathlib import Path

from matplotlib.figure import Figure

from fer_bench.analysis import metrics
from fer_bench.analysis.run import Run, written_by
from fer_bench.analysis.sweep import Sweep
from fer_bench.core.files import write_text
from fer_bench.reports import print_figures, sweep_charts
from fer_bench.reports.citations import bibtex, references_for
from fer_bench.reports.document import figure_files
from fer_bench.reports.latex import latex_text
from fer_bench.reports.methods_paragraph import methods_paragraph
from fer_bench.reports.run_charts import roc_curves

_CHARTS = ("confusion", "roc", "det", "precision", "recall", "curves", "heat_map")
PAPER_FILES = (*(name for stem in _CHARTS for name in figure_files(stem)), "methods.tex", "references.bib")


def _run_charts(run: Run) -> dict[str, Figure]:
    percentages = metrics.row_percentages(metrics.confusion(run.predictions, run.metrics["classes"]))
    charts = {"confusion": print_figures.heat_map(percentages, "predicted (% of the row)", "true", full_scale=True)}
    if "retrieved" not in run.metrics:
        curves = roc_curves(run)
        return charts | {"roc": print_figures.roc(curves), "det": print_figures.det(curves)}
    for measure, values in metrics.retrieval_curves(run.predictions).items():
        curve = {"": (values.index, 100 * values)}
        charts[measure] = print_figures.line_chart(curve, "images retrieved", f"{measure} (%)")
    return charts


def _write_methods(run: Run, folder: Path) -> None:
    landmarks = run.metrics.get("landmarks")
    paragraph = latex_text(methods_paragraph(run.metrics, run.config, written_by(run)))
    keys = ",".join(references_for(run.config, landmarks))
    write_text(folder / "methods.tex", f"{paragraph}\nThe data, methods and software are those of~\\cite{{{keys}}}.\n")
    write_text(folder / "references.bib", bibtex(run.config, landmarks) + "\n")


def write_paper_files(source: Run | Sweep, folder: Path) -> None:
    if isinstance(source, Run):
        charts = _run_charts(source)
        _write_methods(source, folder)
    else:
        charts = sweep_charts.for_print(source.summary, source.keys)
    for stem, chart in charts.items():
        print_figures.save_for_print(chart, folder / stem)
