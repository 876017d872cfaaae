"""Magnitudes of a bank of Gabor filters."""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from fer_bench.core.settings import component
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.histograms import cell_means
from fer_bench.descriptors.window import Window


@component
class Gabor(Descriptor):
    """Jiang et al.'s bank: `scales` frequencies from `frequency` down by half octaves, at each orientation.

    The round envelope, its deviation of 0.56 periods, and the means over cells (at least 4x4 unless `grid`
    is given) are reconstructions.
    """

    frequency: Annotated[float, Field(ge=0.02, le=0.5)] = 0.25
    scales: Annotated[int, Field(ge=1, le=8)] = 1
    orientations: Annotated[int, Field(ge=1, le=32)] = 8

    def magnitudes(self, images: np.ndarray) -> Iterator[np.ndarray]:
        """(n, height, width) for each scale and orientation."""
        for scale in range(self.scales):
            frequency = self.frequency / 2 ** (scale / 2)
            window = Window(images, ceil(3 * 0.56 / frequency), np.float32)
            found: dict[int, np.ndarray] = {}
            for k in range(self.orientations // 2 + 1):
                found[-k % self.orientations], found[k] = _mirror_pair(window, frequency, np.pi * k / self.orientations)
            yield from (found[k] for k in range(self.orientations))

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        grid = self.grid or (max(4, grid[0]), max(4, grid[1]))
        require_length(grid[0] * grid[1] * self.scales * self.orientations)
        means = np.stack([cell_means(response, grid) for response in self.magnitudes(images)], axis=-1)
        return means.reshape(len(images), grid[0] * grid[1], -1)

    def maps(self, images: np.ndarray) -> np.ndarray:
        return (8 * np.stack(list(self.magnitudes(images)), axis=1)).clip(max=255).astype(np.uint8)


def _mirror_pair(window: Window, frequency: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The magnitudes at pi minus `angle` and at `angle`. A round filter is separable, and both share its parts."""
    sigma = 0.56 / frequency
    x = np.arange(-ceil(3 * sigma), ceil(3 * sigma) + 1)
    envelope = np.exp(-0.5 * (x / sigma) ** 2) / (np.sqrt(2 * np.pi) * sigma)
    across, down = (envelope * np.exp(2j * np.pi * frequency * part * x) for part in (np.cos(angle), np.sin(angle)))
    even, mixed, other, odd = (
        window.filter(partial(cv2.sepFilter2D, ddepth=-1, kernelX=row, kernelY=column)).centre
        for row in (across.real.copy(), across.imag.copy())
        for column in (down.real.copy(), down.imag.copy())
    )

    def length(real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
        return window.images(np.sqrt(real * real + imaginary * imaginary))

    return length(even + odd, mixed - other), length(even - odd, mixed + other)
