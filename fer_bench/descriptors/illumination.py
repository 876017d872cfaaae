"""Illumination normalisation of one grey region."""

from collections.abc import Callable

import cv2
import numpy as np


def clahe(region: np.ndarray) -> np.ndarray:
    return cv2.createCLAHE(clipLimit=2.0, tileGridSize=(4, 4)).apply(region)


def tan_triggs(region: np.ndarray) -> np.ndarray:
    """Tan and Triggs (2010): gamma 0.2, a difference of Gaussians (1, 2), and contrast equalisation."""
    alpha, tau = 0.1, 10.0
    grey = region.astype(np.float32) ** 0.2
    edges = cv2.GaussianBlur(grey, (0, 0), 1.0) - cv2.GaussianBlur(grey, (0, 0), 2.0)
    if abs(edges).max() < 1e-5:
        return np.full_like(region, 128)
    edges /= np.mean(abs(edges) ** alpha) ** (1 / alpha)
    edges /= np.mean(np.minimum(abs(edges), tau) ** alpha) ** (1 / alpha)
    return (127.5 + 127.5 * np.tanh(edges / tau)).round().astype(np.uint8)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "equalize": cv2.equalizeHist,
    "clahe": clahe,
    "tan_triggs": tan_triggs,
}
