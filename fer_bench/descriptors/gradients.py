"""First derivatives of (n, height, width) images, with the edge repeated."""

from typing import Literal

import cv2
import numpy as np

from fer_bench.descriptors.window import Window

Kernel = Literal["sobel", "scharr"]


def derivatives(images: np.ndarray, kernel: Kernel = "sobel") -> tuple[np.ndarray, np.ndarray]:
    """Gx and Gy, as int16."""
    window, size = Window(images), 3 if kernel == "sobel" else cv2.FILTER_SCHARR
    across = window.filter(lambda image: cv2.Sobel(image, cv2.CV_16S, 1, 0, ksize=size))
    down = window.filter(lambda image: cv2.Sobel(image, cv2.CV_16S, 0, 1, ksize=size))
    return window.images(across.centre), window.images(down.centre)


def magnitude(images: np.ndarray, kernel: Kernel = "sobel") -> np.ndarray:
    across, down = (np.square(gradient, dtype=np.float32) for gradient in derivatives(images, kernel))
    across += down
    return np.sqrt(across, out=across)
