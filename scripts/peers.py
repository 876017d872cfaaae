"""What fer-bench is timed against: the usual scikit-learn script, and the best that an expert would write."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from itertools import product
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, delayed
from skimage import feature, filters
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

CORES = 2
Split = tuple[np.ndarray, np.ndarray]
Grid = tuple[Sequence[float], Sequence[float]]
"""The values of C, and of gamma."""


def cell_histograms(maps: Sequence[np.ndarray], bins: int, grid: tuple[int, int]) -> np.ndarray:
    rows, columns = (np.arange(1, n) * side // n for n, side in zip(grid, maps[0].shape, strict=True))
    cells = [cell for band in np.split(np.stack(maps), rows, axis=1) for cell in np.split(band, columns, axis=2)]
    return np.concatenate([np.bincount(codes.ravel(), minlength=bins) for cell in cells for codes in cell])


def gltp(regions: np.ndarray, scharr: bool, grid: tuple[int, int]) -> np.ndarray:
    features = []
    for image in regions:
        options = {"ksize": -1 if scharr else 3, "borderType": cv2.BORDER_REPLICATE}
        gradient = np.hypot(*(cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, **options) for dx in (0, 1)))
        padded, (height, width) = np.pad(gradient, 1, "edge"), image.shape
        ring = [padded[y : y + height, x : x + width] for y, x in product(range(3), repeat=2) if (y, x) != (1, 1)]
        maps = [np.packbits([s * (n - gradient) > 10 for n in ring], axis=0)[0] for s in (1, -1)]
        features.append(cell_histograms(maps, 256, grid))
    return np.concatenate(features).astype(np.float32)


def skimage_lbp(image: np.ndarray, uniform: bool = False) -> np.ndarray:
    codes = feature.local_binary_pattern(image, 8, 1, "nri_uniform" if uniform else "default").astype(np.uint8)
    return cell_histograms([codes], 59 if uniform else 256, (7, 6)).astype(np.float32)


def opencv_lbp(images: np.ndarray) -> Any:
    recogniser = cv2.face.LBPHFaceRecognizer_create(1, 8, 6, 7)
    recogniser.train(list(images), np.zeros(len(images), np.int32))
    return recogniser.getHistograms()


def skimage_hog(image: np.ndarray) -> np.ndarray:
    return feature.hog(image, 9, (8, 8), (2, 2))


def skimage_gabor(image: np.ndarray) -> list[np.ndarray]:
    return [np.hypot(*filters.gabor(image.astype(np.float32), 0.25, k * np.pi / 8, mode="nearest")) for k in range(8)]


def usual_pipeline(n_components: int | None, C: float, gamma: float, **svc: Any) -> Pipeline:
    classifier = OneVsRestClassifier(SVC(C=C, gamma=gamma, **svc))
    return Pipeline([("pca", PCA(n_components, random_state=0) if n_components else None), ("svm", classifier)])


def usual(
    X: np.ndarray, y: np.ndarray, splits: list[Split], inner: Any, n_components: int | None, grid: Grid
) -> list[np.ndarray]:
    """What `cross_val_predict` does, which itself refuses repeated or sampled folds; or `GridSearchCV` in each."""
    pipeline = usual_pipeline(n_components, grid[0][0], grid[1][0])
    if not inner:
        return Parallel(CORES)(delayed(_fit_predict)(pipeline, X, y, *split) for split in splits)
    values = {"svm__estimator__C": grid[0], "svm__estimator__gamma": grid[1]}
    searches = (GridSearchCV(pipeline, values, cv=folds, n_jobs=CORES) for folds in inner)
    return [_fit_predict(search, X, y, *split) for search, split in zip(searches, splits, strict=False)]


def _fit_predict(model: Any, X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return model.fit(X[train], y[train]).predict(X[test])


def _expert_predictions(
    gram: np.ndarray, y: np.ndarray, split: Split, n_components: int | None, grid: Grid, intel: bool
) -> np.ndarray:
    """(C, gamma, test samples), with one PCA for all, and one kernel for each gamma."""
    train, test = split
    between, across = gram[np.ix_(train, train)], gram[np.ix_(test, train)]
    if n_components:
        pca = KernelPCA(n_components, kernel="precomputed", eigen_solver="dense")
        Z, new = pca.fit_transform(between), pca.transform(across)
        if intel:
            from sklearnex.svm import SVC as IntelSVC

            models = [[OneVsRestClassifier(IntelSVC(C=C, gamma=g, n_jobs=1)) for g in grid[1]] for C in grid[0]]
            return np.array([[model.fit(Z, y[train]).predict(new) for model in row] for row in models])
        between, across = euclidean_distances(Z, squared=True), euclidean_distances(new, Z, squared=True)
    else:
        norms = gram.diagonal()
        between, across = (norms[rows, None] + norms[train] - 2 * g for rows, g in ((train, between), (test, across)))
    predictions = np.empty((len(grid[0]), len(grid[1]), len(test)), y.dtype)
    for j, gamma in enumerate(grid[1]):
        kernel, test_kernel = (np.exp(-gamma * squared).astype(float) for squared in (between, across))
        for i, C in enumerate(grid[0]):
            machines = (SVC(C=C, kernel="precomputed").fit(kernel, y[train] == label) for label in range(y.max() + 1))
            predictions[i, j] = np.argmax([machine.decision_function(test_kernel) for machine in machines], axis=0)
    return predictions


def _expert_fold(
    gram: np.ndarray, y: np.ndarray, split: Split, inner: Any, n_components: int | None, grid: Grid, intel: bool
) -> np.ndarray:
    if inner:
        folds = [(split[0][a], split[0][b]) for a, b in inner]
        right = sum((_expert_predictions(gram, y, f, n_components, grid, intel) == y[f[1]]).sum(axis=2) for f in folds)
        i, j = divmod(int(np.argmax(right)), len(grid[1]))
        grid = [grid[0][i]], [grid[1][j]]
    return _expert_predictions(gram, y, split, n_components, grid, intel)[0, 0]


def experts(with_pca: bool) -> dict[str, Callable[..., list[np.ndarray]]]:
    """The expert's variants, with the arguments of `usual`. The benchmark counts the fastest."""

    def variant(dtype: type, intel: bool) -> Callable[..., list[np.ndarray]]:
        def run(
            X: np.ndarray, y: np.ndarray, splits: list[Split], inner: Any, n_components: int | None, grid: Grid
        ) -> list[np.ndarray]:
            X = X.astype(dtype, copy=False)
            gram, work = X @ X.T, zip(splits, inner or [None] * len(splits), strict=False)
            return Parallel(CORES)(delayed(_expert_fold)(gram, y, *w, n_components, grid, intel) for w in work)

        return run

    found = {"float64": variant(np.float64, False), "float32": variant(np.float32, False)}
    return found | ({"intelex": variant(np.float32, True)} if with_pca and find_spec("sklearnex") else {})
