"""Image files to grey arrays, and back."""

from pathlib import Path

import cv2
import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.limits import MAX_PIXELS

Source = Path | bytes
"""An image file, or the content of one."""

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"}
    | {".pbm", ".pgm", ".ppm", ".pnm"}
    | {".heic", ".heif"}  # OpenCV cannot read these two; they are listed so that they are reported, not ignored.
)

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class UnreadableImage(InputError):
    """A file that holds no usable image. The message is the reason alone."""


def read_bytes(source: Source) -> bytes:
    try:
        return source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise UnreadableImage(error.strerror) from None


def read_grey(source: Source) -> np.ndarray:
    """The image as (height, width) uint8, upright according to its EXIF data.

    Decoding in colour first gives the same greys for every file format and bit depth.
    """
    data = np.frombuffer(read_bytes(source), np.uint8)
    too_large = UnreadableImage(f"over the limit of {MAX_PIXELS // 10**6} megapixels: scale it down")
    try:
        colour = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
    except cv2.error:  # OpenCV raises only for a header that declares too many pixels.
        raise too_large from None
    if colour is None:
        raise UnreadableImage("truncated, or not in a format that OpenCV reads")
    if colour.shape[0] * colour.shape[1] > MAX_PIXELS:
        raise too_large
    return cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)


def encode(image: np.ndarray, suffix: str = ".png") -> bytes:
    return cv2.imencode(suffix, image)[1].tobytes()


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """To (height, width): by area when shrinking, bilinear otherwise."""
    shrinking = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def fit_within(image: np.ndarray, side: int) -> tuple[np.ndarray, float]:
    """The image scaled so that its longer side is `side`, and the factor."""
    factor = side / max(image.shape[:2])
    height, width = (max(1, round(length * factor)) for length in image.shape[:2])
    return resize(image, (height, width)), factor
