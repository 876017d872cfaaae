"""First derivatives of (n, height, width) images. Beyond an image, its edge is repeated."""

from typing import Literal

import cv2
import numpy as np

from fer_bench.core.compiled import compiled
from fer_bench.descriptors.window import Window

Kernel = Literal["sobel", "scharr"]


def _flat_derivatives(window: Window, kernel: Kernel) -> tuple[np.ndarray, np.ndarray]:
    kernel_size = 3 if kernel == "sobel" else cv2.FILTER_SCHARR
    horizontal = window.filter(lambda image: cv2.Sobel(image, cv2.CV_16S, dx=1, dy=0, ksize=kernel_size))
    vertical = window.filter(lambda image: cv2.Sobel(image, cv2.CV_16S, dx=0, dy=1, ksize=kernel_size))
    return horizontal.centre, vertical.centre


def derivatives(images: np.ndarray, kernel: Kernel = "sobel") -> tuple[np.ndarray, np.ndarray]:
    """Return the horizontal and the vertical response of a 3x3 derivative kernel, as int16."""
    window = Window(images)
    horizontal, vertical = _flat_derivatives(window, kernel)
    return window.images(horizontal), window.images(vertical)


@compiled(error_model="numpy")
def _lengths(horizontal: np.ndarray, vertical: np.ndarray) -> np.ndarray:
    lengths = np.empty(len(horizontal), np.float32)
    for i in range(len(lengths)):
        x = np.float32(horizontal[i])
        y = np.float32(vertical[i])
        lengths[i] = np.sqrt(x * x + y * y)
    return lengths


def magnitude(images: np.ndarray, kernel: Kernel = "sobel") -> np.ndarray:
    """Return the Euclidean length of the gradient at each pixel, as float32."""
    window = Window(images)
    return window.images(_lengths(*_flat_derivatives(window, kernel)))
