"""What fer-bench is timed against: the usual scikit-learn script, and the best that an expert would write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
FACE_GRID = (7, 6)
"""The rows and columns of histogram cells on a whole face."""

_GLTP_THRESHOLD = 10
_N_CODES = 256
_N_UNIFORM_CODES = 59
_GABOR_FREQUENCY = 0.25
_GABOR_ORIENTATIONS = 8
_N_COMPONENTS = 256
_SAMPLED_ROWS = 16_384
_N_LANDMARKS = 2048
_ROWS_AT_ONCE = 256

Split = tuple[np.ndarray, np.ndarray]
"""The indices of the training samples and of the test samples."""


@dataclass(frozen=True)
class Method:
    """An optional PCA followed by one-against-rest RBF SVMs, with the values of C and gamma to choose among."""

    n_components: int | None
    C_values: Sequence[float]
    gamma_values: Sequence[float]


@dataclass(frozen=True)
class Fold:
    """An outer fold. `inner` divides its training samples for choosing C and gamma, and is empty if they are fixed."""

    train: np.ndarray
    test: np.ndarray
    inner: Sequence[Split] = ()


def cell_histograms(maps: Sequence[np.ndarray], bins: int, grid: tuple[int, int]) -> np.ndarray:
    """The histogram of each map of codes in each cell of a grid, joined into one vector."""
    height, width = maps[0].shape
    n_rows, n_columns = grid
    row_edges = np.arange(1, n_rows) * height // n_rows
    column_edges = np.arange(1, n_columns) * width // n_columns
    histograms = []
    for band in np.split(np.stack(maps), row_edges, axis=1):
        for cell in np.split(band, column_edges, axis=2):
            histograms += [np.bincount(codes.ravel(), minlength=bins) for codes in cell]
    return np.concatenate(histograms)


def _neighbours(image: np.ndarray) -> list[np.ndarray]:
    """Eight shifted views of the image: each pixel's eight neighbours."""
    height, width = image.shape
    padded = np.pad(image, 1, "edge")
    offsets = [offset for offset in product(range(3), repeat=2) if offset != (1, 1)]
    return [padded[top : top + height, left : left + width] for top, left in offsets]


def gltp(regions: np.ndarray, scharr: bool, grid: tuple[int, int], threshold: float = _GLTP_THRESHOLD) -> np.ndarray:
    """The gradient local ternary pattern histograms of one face's regions, in NumPy and OpenCV."""
    kernel_size = cv2.FILTER_SCHARR if scharr else 3
    features = []
    for image in regions:
        horizontal = cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=kernel_size, borderType=cv2.BORDER_REPLICATE)
        vertical = cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=kernel_size, borderType=cv2.BORDER_REPLICATE)
        gradient = np.hypot(horizontal, vertical)
        differences = [neighbour - gradient for neighbour in _neighbours(gradient)]
        upper = np.packbits([difference > threshold for difference in differences], axis=0)[0]
        lower = np.packbits([difference < -threshold for difference in differences], axis=0)[0]
        features.append(cell_histograms([upper, lower], _N_CODES, grid))
    return np.concatenate(features).astype(np.float32)


def skimage_lbp(image: np.ndarray, uniform: bool = False) -> np.ndarray:
    method = "nri_uniform" if uniform else "default"
    n_codes = _N_UNIFORM_CODES if uniform else _N_CODES
    codes = feature.local_binary_pattern(image, P=8, R=1, method=method).astype(np.uint8)
    return cell_histograms([codes], n_codes, FACE_GRID).astype(np.float32)


def opencv_lbp(images: np.ndarray) -> Any:
    n_rows, n_columns = FACE_GRID
    recogniser = cv2.face.LBPHFaceRecognizer_create(radius=1, neighbors=8, grid_x=n_columns, grid_y=n_rows)
    recogniser.train(list(images), np.zeros(len(images), np.int32))
    return recogniser.getHistograms()


def skimage_hog(image: np.ndarray) -> np.ndarray:
    return feature.hog(image, orientations=9, pixels_per_cell=(8, 8), cells_per_block=(2, 2))


def skimage_gabor(image: np.ndarray) -> list[np.ndarray]:
    magnitudes = []
    for index in range(_GABOR_ORIENTATIONS):
        angle = index * np.pi / _GABOR_ORIENTATIONS
        real, imaginary = filters.gabor(image.astype(np.float32), _GABOR_FREQUENCY, angle, mode="nearest")
        magnitudes.append(np.hypot(real, imaginary))
    return magnitudes


def skimage_gabor_wavelets(image: np.ndarray) -> list[np.ndarray]:
    """The magnitudes of the 40 wavelets of LGBPHS, without the codes and histograms that follow them."""
    magnitudes = []
    for scale in range(5):
        frequency = 0.25 / 2 ** (scale / 2)
        for orientation in range(8):
            deviations = {"sigma_x": 1 / frequency, "sigma_y": 1 / frequency}
            parts = filters.gabor(
                image.astype(np.float32), frequency, np.pi * orientation / 8, mode="nearest", **deviations
            )
            magnitudes.append(np.hypot(*parts))
    return magnitudes


def plain_finetuning(backbone: str, images: np.ndarray, y: np.ndarray, batch_size: int, epochs: int) -> None:
    """The usual PyTorch loop in float32. It does not augment, and it spares the first layer as fer-bench does."""
    import timm
    import torch

    torch.set_num_threads(CORES)
    network = timm.create_model(backbone.removeprefix("timm/"), pretrained=True, num_classes=int(y.max()) + 1)
    network.conv1.requires_grad_(False)
    network.bn1.requires_grad_(False)
    optimiser = torch.optim.AdamW(network.parameters())
    inputs = torch.from_numpy(images).float() / 255
    labels = torch.from_numpy(y)
    for _ in range(epochs):
        for rows in torch.randperm(len(y)).split(batch_size):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(inputs[rows]), labels[rows]).backward()
            optimiser.step()


def usual_pipeline(n_components: int | None, C: float, gamma: float, **svc: Any) -> Pipeline:
    """PCA and SVMs as most scikit-learn scripts have them. `svc` holds further arguments of `SVC`."""
    pca = PCA(n_components, random_state=0) if n_components else None
    classifier = OneVsRestClassifier(SVC(C=C, gamma=gamma, **svc))
    return Pipeline([("pca", pca), ("svm", classifier)])


def usual(X: np.ndarray, y: np.ndarray, folds: Sequence[Fold], method: Method) -> list[np.ndarray]:
    """Each fold's predictions, as the usual script computes them.

    With fixed values this is what `cross_val_predict` does, which itself refuses repeated or sampled folds.
    Otherwise each fold runs a `GridSearchCV`.
    """
    pipeline = usual_pipeline(method.n_components, method.C_values[0], method.gamma_values[0])
    if not folds[0].inner:
        return Parallel(CORES)(delayed(_fit_predict)(pipeline, X, y, fold) for fold in folds)
    values = {"svm__estimator__C": method.C_values, "svm__estimator__gamma": method.gamma_values}
    return [_fit_predict(GridSearchCV(pipeline, values, cv=fold.inner, n_jobs=CORES), X, y, fold) for fold in folds]


def _fit_predict(model: Any, X: np.ndarray, y: np.ndarray, fold: Fold) -> np.ndarray:
    return model.fit(X[fold.train], y[fold.train]).predict(X[fold.test])


def nystroem_pipeline(train: Any, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The predictions of scikit-learn's quickest RBF pipeline for rows that do not fit in memory, all in float32.

    `train` reads any rows of the features. The PCA is fitted on a sample, as ours is, which is many times as fast as
    `IncrementalPCA`. The landmarks are as many as ours, and `RidgeClassifier` is the fastest linear model on them.
    """
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import RidgeClassifier

    sample = np.random.RandomState(0).permutation(len(train))[:_SAMPLED_ROWS]
    pca = PCA(_N_COMPONENTS, svd_solver="randomized", iterated_power=2, copy=False, random_state=0)
    pca.fit(train[sample].astype(np.float32))
    starts = range(0, len(train), _ROWS_AT_ONCE)
    reduced = np.concatenate([pca.transform(train[at : at + _ROWS_AT_ONCE].astype(np.float32)) for at in starts])
    kernel = Nystroem(gamma=1 / float(reduced.var(axis=0).sum()), n_components=_N_LANDMARKS, random_state=0)
    model = Pipeline([("kernel", kernel), ("ridge", RidgeClassifier(alpha=0.3, copy_X=False))]).fit(reduced, y)
    return model.predict(pca.transform(test.astype(np.float32)))


def _intel_predictions(train: np.ndarray, y: np.ndarray, test: np.ndarray, method: Method) -> np.ndarray:
    """Predictions of shape (C values, gamma values, test samples) by Intel's SVM, from the samples' components."""
    from sklearnex.svm import SVC as IntelSVC

    predictions = np.empty((len(method.C_values), len(method.gamma_values), len(test)), y.dtype)
    for i, C in enumerate(method.C_values):
        for j, gamma in enumerate(method.gamma_values):
            model = OneVsRestClassifier(IntelSVC(C=C, gamma=gamma, n_jobs=1))
            predictions[i, j] = model.fit(train, y).predict(test)
    return predictions


def _kernel_predictions(train: np.ndarray, y: np.ndarray, test: np.ndarray, method: Method) -> np.ndarray:
    """Predictions of shape (C values, gamma values, test samples), with one kernel for each gamma.

    `train` and `test` hold the squared distances of those samples from the training samples.
    """
    predictions = np.empty((len(method.C_values), len(method.gamma_values), len(test)), y.dtype)
    for j, gamma in enumerate(method.gamma_values):
        train_kernel = np.exp(-gamma * train).astype(float)
        test_kernel = np.exp(-gamma * test).astype(float)
        for i, C in enumerate(method.C_values):
            scores = []
            for label in range(y.max() + 1):
                svm = SVC(C=C, kernel="precomputed").fit(train_kernel, y == label)
                scores.append(svm.decision_function(test_kernel))
            predictions[i, j] = np.argmax(scores, axis=0)
    return predictions


@dataclass(frozen=True)
class Expert:
    """An expert's script. It computes one Gram matrix for all folds, and one PCA for all values of C and gamma."""

    dtype: type
    uses_intel: bool = False

    def __call__(self, X: np.ndarray, y: np.ndarray, folds: Sequence[Fold], method: Method) -> list[np.ndarray]:
        """Each fold's predictions. The arguments are those of `usual`."""
        X = X.astype(self.dtype, copy=False)
        gram = X @ X.T
        return Parallel(CORES)(delayed(self._run_fold)(gram, y, fold, method) for fold in folds)

    def _run_fold(self, gram: np.ndarray, y: np.ndarray, fold: Fold, method: Method) -> np.ndarray:
        if fold.inner:
            method = self._tuned(gram, y, fold, method)
        return self.predictions(gram, y, fold.train, fold.test, method)[0, 0]

    def _tuned(self, gram: np.ndarray, y: np.ndarray, fold: Fold, method: Method) -> Method:
        """The method with only the C and gamma that are right most often on the inner folds."""
        n_right = np.zeros((len(method.C_values), len(method.gamma_values)), int)
        for inner_train, inner_test in fold.inner:
            test = fold.train[inner_test]
            predictions = self.predictions(gram, y, fold.train[inner_train], test, method)
            n_right += (predictions == y[test]).sum(axis=2)
        i, j = divmod(int(n_right.argmax()), len(method.gamma_values))
        return replace(method, C_values=[method.C_values[i]], gamma_values=[method.gamma_values[j]])

    def predictions(
        self, gram: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, method: Method
    ) -> np.ndarray:
        """Predictions of shape (C values, gamma values, test samples)."""
        train_gram = gram[np.ix_(train, train)]
        test_gram = gram[np.ix_(test, train)]
        if method.n_components:
            pca = KernelPCA(method.n_components, kernel="precomputed", eigen_solver="dense")
            train_components = pca.fit_transform(train_gram)
            test_components = pca.transform(test_gram)
            if self.uses_intel:
                return _intel_predictions(train_components, y[train], test_components, method)
            train_distances = euclidean_distances(train_components, squared=True)
            test_distances = euclidean_distances(test_components, train_components, squared=True)
        else:
            squared_norms = gram.diagonal()
            train_distances = squared_norms[train, None] + squared_norms[train] - 2 * train_gram
            test_distances = squared_norms[test, None] + squared_norms[train] - 2 * test_gram
        return _kernel_predictions(train_distances, y[train], test_distances, method)


def experts(with_pca: bool) -> dict[str, Expert]:
    """The variants of the expert's script that can run here, by name. The benchmark counts the fastest."""
    variants = {"float64": Expert(np.float64), "float32": Expert(np.float32)}
    if with_pca and find_spec("sklearnex"):
        variants["intelex"] = Expert(np.float32, uses_intel=True)
    return variants
