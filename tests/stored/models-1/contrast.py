import cv2
import numpy as np


def contrast_codes(image, step=8):
    """Each pixel's 3x3 contrast, in 16 levels."""
    spread = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.minimum(spread // step, 15)
