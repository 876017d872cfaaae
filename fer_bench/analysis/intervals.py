"""95% intervals of an accuracy, and of the difference between two, with subjects as the units.

Runs, sweeps and comparisons all take their intervals from here. docs/statistics.md gives the formulas and their
measured coverage. An array has a value for each subject along its last axis.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import betaincinv, ndtri, stdtrit

LEAST_SUBJECTS = 5
"""Fewer subjects say too little about how people differ, so their interval is the whole range."""

_ALPHA = 0.05
_Z = float(ndtri(1 - _ALPHA / 2))

# A few errors cannot show how strongly errors gather in some people. The estimate is therefore pulled towards this
# correlation between two images of one person, with the weight of this many subjects. Both were set by simulation.
_PRIOR_CORRELATION = 0.2
_PRIOR_SUBJECTS = 0.2

_FEW_ERRORS = 3
"""Up to this many errors, a score test's upper bound lies too far from 100%."""

_PRIOR_DISAGREEMENTS = 2
"""Images added to the variance of a difference: one that only the first run gets right, and one for the second."""

_NEGLIGIBLE_VARIANCE = 1e-20
"""Makes subjects who all have the same accuracy count equally, whatever the rounding."""

_INSIDE = 1e-9
"""A step from an accuracy of exactly 0 or 1, at which the variance vanishes, into the interval."""


def image_results(predictions: pd.DataFrame, right: pd.Series | None = None) -> pd.DataFrame:
    """A row for each image: its `subject`, the `share` of its tests that were right, and its `weight` in all tests.

    An image without a subject is a subject of its own, together with its copies. `right` can say how right each test
    was, from 0 to 1, as a query's precision does.
    """
    if right is None:
        right = predictions.label == predictions.predicted
    image_of_test, paths = pd.factorize(predictions.path, sort=True)
    _, first_tests, n_tests = np.unique(image_of_test, return_index=True, return_counts=True)
    photos = predictions.get("copy_group", predictions.path).to_numpy()[first_tests]
    named = predictions.subject.to_numpy()[first_tests]
    columns = {
        # No real subject's name starts with a tab, so these names cannot clash with one.
        "subject": [subject or f"\t{photo}" for subject, photo in zip(named, photos, strict=True)],
        "share": np.bincount(image_of_test, right.to_numpy(float)) / n_tests,
        "weight": n_tests / len(predictions),
    }
    return pd.DataFrame(columns, index=paths.rename("path"))


def subject_results(images: pd.DataFrame) -> pd.DataFrame:
    """Each subject's sum of `share` as `right` and number of images as `tested`, from the table of `image_results`.

    Images that were all tested equally often count once each. Otherwise they keep their weights, so that the ratio of
    the totals is still the pooled accuracy, and together they count for less than their number.
    """
    weights = images.weight.to_numpy()
    relative = weights / weights.max()
    counts = relative * relative.sum() / (relative**2).sum()
    subject_of_image, subjects = pd.factorize(images.subject, sort=True)
    right = np.bincount(subject_of_image, counts * images.share.to_numpy())
    return pd.DataFrame({"right": right, "tested": np.bincount(subject_of_image, counts)}, subjects.rename("subject"))


def subject_totals(images: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The two columns of `subject_results`."""
    subjects = subject_results(images)
    return subjects.right.to_numpy(), subjects.tested.to_numpy()


def _effective_number(sizes: np.ndarray) -> np.ndarray:
    """Kish's effective number of subjects: their number if all `sizes` are equal, and less if a few dominate."""
    return sizes.sum(axis=-1) ** 2 / (sizes**2).sum(axis=-1)


def _variance_terms(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each subject's part in the variance of `sum(values) / sum(sizes)`, corrected for the subject's weight."""
    total = sizes.sum(axis=-1, keepdims=True)
    weights = sizes / total
    residuals = (values - weights * values.sum(axis=-1, keepdims=True)) / total
    return residuals**2 / (1 - weights) + _NEGLIGIBLE_VARIANCE


def standard_error(right: np.ndarray, tested: np.ndarray) -> float:
    """The standard error of the pooled accuracy, with subjects as the units. It is NaN for a single subject."""
    return float(np.sqrt(_variance_terms(right, tested).sum())) if len(tested) > 1 else np.nan


def _student_t(degrees_of_freedom: np.ndarray) -> np.ndarray:
    return stdtrit(np.maximum(degrees_of_freedom, 1), 1 - _ALPHA / 2)


def score_test(right: np.ndarray, tested: np.ndarray) -> Callable[[float], np.ndarray]:
    """A function of a supposed true accuracy, which is positive if the results reject that accuracy.

    This is Wilson's score test with a second term of variance, for the differences between people. That term takes
    the spread of people's log-odds to be the same at every accuracy, and Student's t covers its own uncertainty.
    """
    n_images = tested.sum(axis=-1)
    n_subjects = _effective_number(tested)
    subject_size = n_images / n_subjects
    accuracy = right.sum(axis=-1) / n_images
    variance_terms = _variance_terms(right, tested)

    # Only the subjects that show the rarer outcome, usually an error, tell how people differ.
    # The variance is less certain still if a few subjects make up most of it.
    with_errors = np.minimum(tested - right, 1).sum(axis=-1)
    with_successes = np.minimum(right, 1).sum(axis=-1)
    informative = np.minimum(np.minimum(with_errors, with_successes), n_subjects)
    degrees_of_freedom = np.clip(informative - 1, 0, _effective_number(variance_terms) + 1)

    # The design effect is the variance over that of as many independent images. Half an image keeps it finite.
    smoothed = (right.sum(axis=-1) + 0.5) / (n_images + 1)
    image_variance = smoothed * (1 - smoothed)
    measured_effect = variance_terms.sum(axis=-1) * n_images / image_variance
    prior_effect = 1 + _PRIOR_CORRELATION * (subject_size - 1)
    measured_weight = degrees_of_freedom / (degrees_of_freedom + _PRIOR_SUBJECTS)
    design_effect = measured_weight * measured_effect + (1 - measured_weight) * prior_effect
    excess = _student_t(degrees_of_freedom) ** 2 * np.maximum(design_effect - 1, 0) / image_variance

    def rejection(supposed: float) -> np.ndarray:
        variance = supposed * (1 - supposed)
        squared_margin = (_Z**2 * variance + excess * variance**2) / n_images
        # At worst each person is either always right or always wrong, and counts as one image.
        largest_squared_margin = _Z**2 * variance / n_subjects
        return (accuracy - supposed) ** 2 - np.minimum(squared_margin, largest_squared_margin)

    return rejection


def bound_for_few_errors(right: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's one-sided upper bound on the accuracy, or 0 if the errors are not few."""
    errors = (tested - right).sum(axis=-1)
    exact = np.where(errors > 0, betaincinv(right.sum(axis=-1) + 1, errors, 1 - _ALPHA), 1.0)
    return np.where(errors <= _FEW_ERRORS, exact, 0.0)


def _upper_bound(right: np.ndarray, tested: np.ndarray) -> float:
    """The highest accuracy that the results do not reject."""
    inside = max(right.sum() / tested.sum(), _INSIDE)
    if inside > 1 - _INSIDE:
        return 1.0
    score_bound = brentq(score_test(right, tested), inside, 1)
    return max(score_bound, float(bound_for_few_errors(right, tested)))


def accuracy_interval(right: np.ndarray, tested: np.ndarray) -> list[float]:
    """The 95% interval of the accuracy on new people, from each subject's numbers of right and tested images."""
    if len(tested) < LEAST_SUBJECTS:
        return [0.0, 1.0]
    highest_error_rate = _upper_bound(tested - right, tested)
    return [1 - highest_error_rate, _upper_bound(right, tested)]


def upper_bound_of_difference(gains: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """The upper end of `difference_interval`. Negated gains give the negated lower end."""
    n_images = tested.sum(axis=-1)
    difference = gains.sum(axis=-1) / n_images
    variance = _variance_terms(gains, tested).sum(axis=-1)
    prior = _Z**2 * _PRIOR_DISAGREEMENTS / n_images**2

    def margin(degrees_of_freedom: np.ndarray) -> np.ndarray:
        return np.sqrt(_student_t(degrees_of_freedom) ** 2 * variance + prior)

    # As in the sign-flip test, a subject on whom both runs do equally well is no evidence. By Satterthwaite's
    # approximation, a variance that rests on a few subjects among many has two degrees of freedom for each.
    of_all_subjects = _effective_number(tested) - 1
    of_differing_subjects = 2 * np.minimum(abs(gains), 1).sum(axis=-1)
    symmetric = margin(np.minimum(of_all_subjects, of_differing_subjects))

    # A lead that is larger than all the disagreement seen would vary more between people, in proportion.
    disagreement = (abs(gains).sum(axis=-1) + _PRIOR_DISAGREEMENTS) / n_images
    usual = margin(of_all_subjects)
    stretched = usual * (difference + usual) / disagreement
    return np.minimum(difference + np.maximum(symmetric, stretched), 1.0)


def difference_interval(gains: np.ndarray, tested: np.ndarray) -> list[float]:
    """The 95% interval of one run's accuracy minus another's, from how many more images of each subject it gets right.

    It is Student's interval over the subjects, and has some width even if the two runs never disagree.
    """
    if len(tested) < LEAST_SUBJECTS:
        return [-1.0, 1.0]
    low = -float(upper_bound_of_difference(-gains, tested))
    high = float(upper_bound_of_difference(gains, tested))
    return [low, high]
