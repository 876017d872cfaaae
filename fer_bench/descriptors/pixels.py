"""Grey values as features."""

import numpy as np

from fer_bench.core.settings import component
from fer_bench.descriptors.base import Descriptor
from fer_bench.descriptors.histograms import cell_means


@component
class Pixels(Descriptor):
    """Every pixel, or with `grid` the mean of each cell."""

    def cells(self, images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        values = cell_means(images, self.grid) if self.grid else images.astype(np.uint16)
        return values.reshape(len(images), 1, -1)

    def maps(self, images: np.ndarray) -> np.ndarray:
        return images[:, None]
