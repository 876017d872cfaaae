"""Principal components, from features or from their distances alone."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.settings import Count, Share, component
from fer_bench.learners.base import Reducer
from fer_bench.learners.distances import blocks, distances
from fer_bench.learners.eigen import eigenpairs

EXACT_UP_TO = 6000
"""With more samples and more features than this, `solver=auto` is randomised."""

_NULL = 1e-6
"""Components with less than this share of the first one's variance are rounding noise."""


def _centred_products(squared: np.ndarray, training_means: np.ndarray) -> np.ndarray:
    """Inner products about the training mean, from squared distances to the training samples."""
    products = squared - training_means
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5
    return products


def orientation(scores: np.ndarray) -> np.ndarray:
    """Signs that make each component's largest training score positive, so that all solvers agree."""
    return np.where(scores.max(axis=0) >= -scores.min(axis=0), 1, -1).astype(scores.dtype)


class Spectrum:
    """The principal axes of training samples, from their squared distances. It serves any number up to `most`."""

    def __init__(self, between: np.ndarray, most: int | None = None) -> None:
        self._means = between.mean(axis=0, dtype=np.float64).astype(between.dtype)
        values, self.vectors = eigenpairs(_centred_products(between, self._means), most)
        self.values = values.clip(1e-30)

    def axes(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The leading unit vectors over the samples, and their singular values."""
        vectors = self.vectors[:, :count]
        return np.ascontiguousarray(vectors * orientation(vectors)), np.sqrt(self.values[:count])

    def scores(self, count: int, to_training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the training samples, and of others at these squared distances from them."""
        vectors, lengths = self.axes(count)
        return vectors * lengths, _centred_products(to_training, self._means) @ vectors / lengths


@component
class PCA(Reducer):
    """Keeps `n_components` components, or that share of the variance, or with None all. No whitening."""

    n_components: Count | Share | None = 256
    cap: bool = False
    """Whether a count that the training set cannot supply is lowered, instead of refused."""
    solver: Literal["auto", "full"] = "auto"
    """`full` is scikit-learn's exact SVD."""
    random_state: int = 0

    def allowed(self, samples: int, features: int) -> int | float | None:
        """`n_components` for a training set of this size."""
        most = min(samples - 1, features)
        if not isinstance(self.n_components, int) or self.n_components <= most:
            return self.n_components
        if self.cap:
            return most
        raise InputError(
            f"reducer.n_components={self.n_components} is more than {samples} training samples of {features} "
            f"features can give. Use at most {most}, or a share of the variance such as 0.95."
        )

    def count(self, values: np.ndarray, total: float | None = None) -> int:
        """How many of these falling eigenvalues to keep. They sum to `total`, if some are left out."""
        real = max(1, int((values > _NULL * values[0]).sum()))
        if isinstance(self.n_components, float):
            reached = np.cumsum(values, dtype=np.float64)
            return min(real, int(np.searchsorted(reached, self.n_components * (total or reached[-1]), "right")) + 1)
        return min(real, self.n_components or real)

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None, **_: Any) -> np.ndarray:
        X = np.asarray(X)
        wanted = self.allowed(*X.shape)
        self.mean_ = X.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.components_ = np.ascontiguousarray(self._components(X, wanted), np.float32)
        scores = self.transform(X)
        signs = orientation(scores)
        self.components_ *= signs[:, None]
        return scores * signs

    def _components(self, X: np.ndarray, wanted: float | None) -> np.ndarray:
        samples, features = X.shape
        if self.solver == "auto" and features <= min(samples, EXACT_UP_TO):
            scatter = np.zeros((features, features))
            for centred in self._centred(X):
                scatter += centred.T @ centred
            values, vectors = eigenpairs(scatter)
            return vectors.T[: self.count(values)]
        if self.solver == "auto" and samples <= EXACT_UP_TO:
            spectrum = Spectrum(distances(X), most_components([self]))
            vectors, lengths = spectrum.axes(self.count(spectrum.values))
            return (vectors / lengths).T @ (X - self.mean_)
        if self.solver == "full":
            from sklearn import decomposition

            fitted = decomposition.PCA(svd_solver="full", copy=False).fit(X.astype(np.float64))
            return fitted.components_[: self.count(fitted.explained_variance_)]
        if not isinstance(wanted, int):
            raise InputError(
                f"PCA of {samples} samples of {features} features needs a count: with over {EXACT_UP_TO} of "
                "both it finds the leading components only. Use reducer=pca reducer.n_components=256."
            )
        return self._randomised(X, wanted)

    def _randomised(self, X: np.ndarray, count: int) -> np.ndarray:
        """Subspace iteration (Halko et al. 2011). Unlike scikit-learn's, it makes no float copy of `X`."""
        image = np.random.RandomState(self.random_state).normal(size=(X.shape[1], count + 32))
        for _ in range(4):
            basis, image = np.linalg.qr(image)[0].astype(np.float32), np.zeros_like(image)
            for centred in self._centred(X):
                image += centred.T @ (centred @ basis)
        return np.linalg.svd(image, full_matrices=False)[0].T[:count]

    def _centred(self, X: np.ndarray) -> Iterator[np.ndarray]:
        return (np.subtract(X[rows], self.mean_, dtype=np.float32) for rows in blocks(len(X), 2048))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate([centred @ self.components_.T for centred in self._centred(np.asarray(X))])


def most_components(pcas: list[PCA]) -> int | None:
    """The largest count that any of them keeps; None if one needs the whole spectrum to tell."""
    counts = [pca.n_components for pca in pcas if isinstance(pca.n_components, int)]
    return max(counts) if len(counts) == len(pcas) else None
