"""The metrics of a run, each computed from its table of predictions.

That table has a row for each test of an image. docs/outputs.md describes its columns.
"""

from typing import Any

import numpy as np
import pandas as pd

from fer_bench.analysis.intervals import accuracy_interval, image_results, subject_totals

Roc = tuple[np.ndarray, np.ndarray]
"""The false and the true positive rates along a ROC curve."""

_MOST_ROC_POINTS = 300
_HIT = "x"
"""In the `hits` column, this character marks a retrieved image of the query's class."""


def confusion(predictions: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """Counts, with a row for each true class and a column for each predicted one."""
    index = pd.Index(classes, name="label")
    true = index.get_indexer(predictions.label)
    predicted = index.get_indexer(predictions.predicted)
    counts = np.bincount(true * len(classes) + predicted, minlength=len(classes) ** 2)
    return pd.DataFrame(counts.reshape(len(classes), -1), index=index, columns=classes)


def row_percentages(counts: pd.DataFrame) -> pd.DataFrame:
    """Each count as a percentage of its row. An empty row stays zero."""
    return 100 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)


def per_class(counts: pd.DataFrame) -> pd.DataFrame:
    """The rates of each class that was tested, from a confusion matrix. A rate over no images is zero."""
    n_right = np.diag(counts)
    n_tested = counts.to_numpy().sum(axis=1)
    n_predicted = counts.to_numpy().sum(axis=0)
    n_of_other_classes = n_tested.sum() - n_tested
    rates = {
        "tested": n_tested,
        "recall": n_right / n_tested.clip(min=1),
        "precision": n_right / n_predicted.clip(min=1),
        "f1": 2 * n_right / (n_tested + n_predicted).clip(min=1),
        "false_positive_rate": (n_predicted - n_right) / n_of_other_classes.clip(min=1),
    }
    return pd.DataFrame(rates, index=counts.index)[n_tested > 0]


def per_pose(predictions: pd.DataFrame) -> pd.DataFrame:
    """The number of tests and the accuracy at each pose."""
    right = (predictions.label == predictions.predicted).groupby(predictions.pose)
    return pd.DataFrame({"tested": right.size(), "accuracy": right.mean()})


def roc(is_positive: np.ndarray, scores: np.ndarray) -> Roc:
    """A ROC curve, thinned to a few hundred points. They lie closest where false positives are rare."""
    from sklearn.metrics import roc_curve

    false_rates, true_rates, _ = roc_curve(is_positive, np.nan_to_num(scores))
    positions = np.geomspace(1, len(false_rates), _MOST_ROC_POINTS).round() - 1
    kept = np.unique(positions).astype(int)
    return false_rates[kept], true_rates[kept]


def class_scores(predictions: pd.DataFrame, classes: list[str]) -> np.ndarray:
    """The scores as an array of shape (predictions, classes)."""
    return predictions[[f"score_{name}" for name in classes]].to_numpy()


def class_rocs(predictions: pd.DataFrame, classes: list[str]) -> dict[str, Roc]:
    """The curve of each class against the rest, with the scores of all folds pooled."""
    curves = {}
    for name in classes:
        in_class = (predictions.label == name).to_numpy()
        if in_class.any() and not in_class.all():
            curves[name] = roc(in_class, predictions[f"score_{name}"].to_numpy())
    return curves


def pooled_roc(predictions: pd.DataFrame, classes: list[str]) -> Roc:
    """One curve for all classes, in which every pair of an image and a class is a trial."""
    in_class = predictions.label.to_numpy()[:, None] == np.array(classes, object)
    return roc(in_class.ravel(), class_scores(predictions, classes).ravel())


def hits_among_nearest(predictions: pd.DataFrame, length: int) -> pd.Series:
    """For each query, how many of its `length` nearest images have its class."""
    return predictions.hits.str[:length].str.count(_HIT)


def retrieval_curves(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean `precision` and `recall` by the number of images retrieved. Recall omits queries with nothing to find."""
    hits = np.array([list(row) for row in predictions.hits]) == _HIT
    n_found = hits.cumsum(axis=1)
    n_relevant = predictions.n_relevant.to_numpy()
    list_lengths = np.arange(1, hits.shape[1] + 1)
    precision = n_found.mean(axis=0) / list_lengths
    recall_of_queries = n_found / n_relevant.clip(min=1)[:, None]
    recall = recall_of_queries.sum(axis=0) / max(1, np.count_nonzero(n_relevant))
    return pd.DataFrame({"precision": precision, "recall": recall}, index=pd.Index(list_lengths, name="n"))


def _mean_of_folds(predictions: pd.DataFrame, right: pd.Series) -> float:
    repeats, folds = (predictions[name].to_numpy(int) for name in ("repeat", "fold"))
    _, fold_of_test, sizes = np.unique(repeats * (folds.max() + 1) + folds, return_inverse=True, return_counts=True)
    return float((np.bincount(fold_of_test, right.to_numpy(float)) / sizes).mean())


def summarise(predictions: pd.DataFrame, facts: dict[str, Any]) -> dict[str, Any]:
    """The content of `metrics.json`: the metrics of the predictions, followed by `facts`.

    `facts` must hold `classes` and `n_subjects`, and for retrieval the list lengths under `retrieved`.
    """
    right = predictions.label == predictions.predicted
    images = image_results(predictions, right)
    right_by_subject, tested_by_subject = subject_totals(images)
    rates = per_class(confusion(predictions, facts["classes"]))
    subjects_known = facts["n_subjects"] is not None
    metrics: dict[str, Any] = {
        "n_predictions": len(predictions),
        "n_tested": len(images),
        "n_tested_subjects": len(tested_by_subject) if subjects_known else None,
        "accuracy": float(right.mean()),
        "accuracy_fold_mean": _mean_of_folds(predictions, right),
        "accuracy_subject_mean": float((right_by_subject / tested_by_subject).mean()) if subjects_known else None,
        "balanced_accuracy": float(rates.recall.mean()),
        "macro_f1": float(rates.f1.mean()),
        "ci95": accuracy_interval(right_by_subject, tested_by_subject),
        "subject_overlap": float(predictions.subject_seen.mean()) if subjects_known else None,
        "person_independent": subjects_known and not predictions.subject_seen.any(),
    }
    if predictions.copy_seen.any() and not predictions.copy_seen.all():
        metrics["n_copies_in_training"] = int(predictions.copy_seen.sum())
        metrics["accuracy_without_copies"] = float(right[predictions.copy_seen == 0].mean())
    if "hits" in predictions:
        curves = retrieval_curves(predictions).loc[facts["retrieved"]]
        for name in curves:
            metrics[f"{name}_at"] = {str(length): value for length, value in curves[name].items()}
    return metrics | facts
