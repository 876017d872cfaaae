"""Happy and Routray's classifier: for each pair of classes, an SVM on that pair's salient patches."""

from itertools import combinations
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.regions import Layout
from fer_bench.core.settings import Count, Positive, Share, component
from fer_bench.learners.base import Classifier, StoredState
from fer_bench.learners.svm import SVM
from fer_bench.numerics.precision import column_means

_SHRINKAGE = 0.1
"""The share of the mean scatter that is added to each component's."""
_LEAST_SCATTER = 1e-250
"""Stands for a scatter of zero, so that a constant region can be divided by it."""
_DIAGONAL_MARGIN = 1e-9
"""Keeps the system for the held-out residuals invertible."""
_MARGINS_IN_A_VOTE = 3
"""A class's summed margin counts for less than a third of a vote either way, so that it only breaks ties."""


def _principal_components(features: np.ndarray, variance: float) -> tuple[np.ndarray, np.ndarray]:
    """The PCA of (samples, length) features: unit vectors over the samples, and the scatter along each.

    In this basis the total scatter is diagonal, and for two classes it gives the same discriminant as the
    scatter within them. So LDA is a least-squares fit for which no system has to be solved.
    """
    centred = features - column_means(features)
    is_wide = centred.shape[1] > len(centred)
    values, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    values = values[::-1].clip(_LEAST_SCATTER)

    n_wanted = int(np.searchsorted(values.cumsum(), variance * values.sum())) + 1
    # The means of the two classes take up two of the samples' degrees of freedom.
    count = max(1, min(len(centred) - 2, n_wanted))
    values = values[:count]
    vectors = vectors[:, ::-1][:, :count]
    if not is_wide:
        vectors = centred @ vectors / np.sqrt(values)
    return vectors, values


def _shrunk(values: np.ndarray) -> np.ndarray:
    return values + _SHRINKAGE * values.mean()


def _projected(patches: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """The (samples, 1) positions of (patches, samples, length) features along a (patches, length) axis."""
    return np.einsum("pnf,pf->n", patches, axis)[:, None]


@component
class SalientSVM(Classifier):
    """Patches are ranked within the training set, by PCA and a cross-validated LDA. The pairs' SVMs then vote.

    The number of patches, the ranking and the PCA's share of variance are reconstructions.
    """

    patches: Count = 4
    """How many of the crop's regions each pair of classes uses."""
    variance: Share = 0.95
    """The share of the variance that each PCA keeps."""
    n_splits: Annotated[int, Field(ge=2)] = 10
    """The number of folds by which the patches are ranked."""
    C: Positive = 1.0
    layout: Layout | None = None

    takes = "regions"
    stored_state: ClassVar[StoredState] = {
        **Classifier.stored_state,
        "patches_": "patches_",
        "axes_": "axes_",
        "machines_": "machines_",
    }

    def _by_region(self, X: np.ndarray) -> np.ndarray:
        """The features as (regions, samples, length)."""
        n_regions = self.layout.regions if self.layout else 1
        if self.patches > n_regions:
            raise InputError(
                f"salient_svm picks classifier.patches={self.patches} of a crop's regions, and this crop has "
                f"{n_regions}. Use crop=sfp or crop=psfp, or fewer patches."
            )
        return X.reshape(len(X), n_regions, -1).transpose(1, 0, 2)

    def _folds(self, is_second: np.ndarray) -> np.ndarray:
        """Each sample's fold. Neighbouring samples of a class share a fold, since a subject's images are neighbours."""
        is_first = ~is_second
        place_in_class = np.where(is_second, is_second.cumsum() / is_second.sum(), is_first.cumsum() / is_first.sum())
        return np.ceil(place_in_class * self.n_splits)

    def _saliency(self, features: np.ndarray, is_second: np.ndarray) -> int:
        """How many samples one region's discriminant classifies rightly when they are held out of it."""
        vectors, values = _principal_components(features, self.variance)
        hat_matrix = vectors * (values / _shrunk(values)) @ vectors.T + 1 / len(is_second)
        targets = np.where(is_second, 1.0, -1.0)
        residuals = targets - hat_matrix @ targets

        # Least squares gives the residuals of held-out samples without refitting.
        folds = self._folds(is_second)
        within_folds = hat_matrix * (folds[:, None] == folds)
        held_out_residuals = np.linalg.solve((1 + _DIAGONAL_MARGIN) * np.eye(len(folds)) - within_folds, residuals)
        predictions = targets - held_out_residuals
        return int((predictions * targets > 0).sum())

    def _discriminant_axis(self, patches: np.ndarray, is_second: np.ndarray) -> np.ndarray:
        """The (patches, length) direction that best separates the two classes."""
        vectors, values = _principal_components(np.hstack(list(patches)), self.variance)
        weights = vectors @ ((is_second - is_second.mean()) @ vectors / _shrunk(values))
        # The weights sum to zero, so any sample can be the origin. That keeps a large mean out of the sum.
        return (weights - weights.mean()) @ (patches - patches[:, :1])

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        regions = self._by_region(X)
        self.patches_ = []
        self.axes_ = []
        self.machines_ = []
        for first, second in combinations(range(y.max() + 1), 2):
            in_pair = np.isin(y, (first, second))
            features = regions[:, in_pair].astype(float)
            is_second = y[in_pair] == second
            saliencies = np.array([self._saliency(region, is_second) for region in features])
            best = np.argsort(-saliencies, kind="stable")[: self.patches]
            axis = self._discriminant_axis(features[best], is_second)
            self.patches_.append(best)
            self.axes_.append(axis)
            self.machines_.append(SVM(C=self.C).fit(_projected(features[best], axis), is_second))

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        regions = self._by_region(X)
        votes = np.zeros((len(X), len(self.classes_)))
        margins = np.zeros_like(votes)
        pairs = combinations(range(len(self.classes_)), 2)
        for pair, best, axis, machine in zip(pairs, self.patches_, self.axes_, self.machines_, strict=True):
            scores = machine.class_scores(_projected(regions[best], axis))
            votes[:, pair] += scores > 0
            margins[:, pair] += scores
        return votes + margins / (_MARGINS_IN_A_VOTE * (abs(margins) + 1))
