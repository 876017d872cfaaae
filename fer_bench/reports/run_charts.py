"""The two pictures of a run's page."""

import numpy as np

from fer_bench.analysis import metrics
from fer_bench.analysis.run import Run
from fer_bench.reports import figures
from fer_bench.reports.chart_style import render

_MOST_CLASSES_WITH_OWN_ROC = 20


def roc_curves(run: Run) -> figures.Curves:
    """Each class against the rest, named with the area under its curve. Many classes are pooled into one curve."""
    classes = run.metrics["classes"]
    rocs = {}
    if len(classes) <= _MOST_CLASSES_WITH_OWN_ROC:
        rocs = metrics.class_rocs(run.predictions, classes)
    if not rocs:
        rocs = {"all classes": metrics.pooled_roc(run.predictions, classes)}
    curves = {}
    for name, (false_rates, true_rates) in rocs.items():
        area = np.trapezoid(true_rates, false_rates)
        curves[f"{name} ({area:.3f})"] = (false_rates, true_rates)
    return curves


def curves_svg(run: Run) -> bytes:
    """The ROC and DET curves or, for retrieval, precision and recall."""
    if "retrieved" in run.metrics:
        return render(figures.retrieval_charts({"": metrics.retrieval_curves(run.predictions)}), "svg")
    return render(figures.roc_and_det(roc_curves(run)), "svg")


def confusion_png(run: Run) -> bytes:
    percentages = metrics.row_percentages(metrics.confusion(run.predictions, run.metrics["classes"]))
    return render(figures.heat_map(percentages, "predicted (% of the row)", "true", full_scale=True), "png")
