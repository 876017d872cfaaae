"""Happy and Routray's classifier: for each pair of classes, an SVM on that pair's salient patches."""

from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.regions import Layout
from fer_bench.core.settings import Count, Positive, Share, component
from fer_bench.learners.base import Classifier
from fer_bench.learners.kernels import SVM

_SHRINKAGE = 0.1


def _pca_lda_weights(products: np.ndarray, second: np.ndarray, variance: float) -> np.ndarray:
    """Two-class PCA-LDA for a stack of (n, n) inner products: each sample's weight in the one axis.

    In PCA's basis the total scatter is diagonal, and for two classes it gives the same direction as the
    scatter within them, so no system needs solving.
    """
    centred = products - products.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=2, keepdims=True)
    values, vectors = np.linalg.eigh(centred)
    values = values.clip(0)
    below = values.cumsum(axis=1)
    kept = below > (1 - variance) * below[:, -1:]
    kept[:, : min(2, len(second) - 1)] = False
    level = (values * kept).sum(axis=1, keepdims=True) / kept.sum(axis=1, keepdims=True).clip(1)
    contrast = np.where(second, 1 / second.sum(), -1 / (~second).sum())
    along = kept * (contrast @ vectors) / (values + _SHRINKAGE * level + 1e-12)
    weights = (vectors @ along[..., None])[..., 0]
    return weights - weights.mean(axis=1, keepdims=True)


@component
class SalientSVM(Classifier):
    """Patches are ranked by cross-validated PCA-LDA within the training set; the pairs' SVMs then vote.

    The number of patches, the ranking and the PCA's share of variance are reconstructions.
    """

    patches: Count = 4
    variance: Share = 0.95
    n_splits: Annotated[int, Field(ge=2)] = 10
    C: Positive = 1.0
    layout: Layout | None = None

    wants_regions = True

    def _by_region(self, X: np.ndarray) -> np.ndarray:
        regions = self.layout.regions if self.layout else 1
        if self.patches > regions:
            raise InputError(
                f"salient_svm picks classifier.patches={self.patches} of a crop's regions, and this crop has "
                f"{regions}. Use crop=sfp or crop=psfp, or fewer patches."
            )
        return X.reshape(len(X), regions, -1).transpose(1, 0, 2)

    def _saliency(self, products: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How many samples each region alone classifies rightly."""
        # Runs of neighbouring samples are held out together: a subject's images are neighbours.
        fold = np.zeros(len(second), int)
        for members in (second, ~second):
            fold[members] = np.arange(members.sum()) * self.n_splits // members.sum()
        right = np.zeros(len(products))
        for test in (fold == number for number in np.unique(fold)):
            known = second[~test]
            if known.any() and not known.all():
                weights = _pca_lda_weights(products[:, ~test][:, :, ~test], known, self.variance)
                along = (products[:, :, ~test] @ weights[..., None])[..., 0]
                middle = sum(along[:, ~test][:, side].mean(axis=1, keepdims=True) for side in (known, ~known)) / 2
                right += ((along[:, test] > middle) == second[test]).sum(axis=1)
        return right

    def learn(self, X: np.ndarray, y: np.ndarray) -> None:
        regions = self._by_region(X)
        self.patches_, self.axes_, self.machines_ = [], [], []
        for pair in combinations(range(y.max() + 1), 2):
            members = np.isin(y, pair)
            features, second = regions[:, members].astype(float), y[members] == pair[1]
            products = features @ features.transpose(0, 2, 1)
            best = np.argsort(-self._saliency(products, second), kind="stable")[: self.patches]
            weights = _pca_lda_weights(products[best].sum(axis=0)[None], second, self.variance)[0]
            self.patches_.append(best)
            self.axes_.append(weights @ features[best])
            self.machines_.append(SVM(C=self.C).fit(_along(features[best], self.axes_[-1]), second))

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        regions = self._by_region(X)
        votes, margins = np.zeros((2, len(X), len(self.classes_)))
        pairs = combinations(range(len(self.classes_)), 2)
        for pair, best, axis, machine in zip(pairs, self.patches_, self.axes_, self.machines_, strict=True):
            scores = machine.class_scores(_along(regions[best], axis))
            votes[:, pair] += scores > 0
            margins[:, pair] += scores
        return votes + margins / (3 * (abs(margins) + 1))


def _along(features: np.ndarray, axis: np.ndarray) -> np.ndarray:
    return np.einsum("rnf,rf->n", features, axis)[:, None]
