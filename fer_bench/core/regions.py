"""What crops hand to descriptors, and what descriptors hand to learners."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Regions:
    """A stack of grey regions for each image."""

    pixels: np.ndarray
    """(images, regions, height, width), uint8."""
    visible: np.ndarray
    """(images, regions): False where the head's turn hides a region. Its features are zero."""
    counterparts: tuple[int, ...]
    """For each region, the one that a mirror puts in its place."""
    grid: tuple[int, int] = (1, 1)
    """The histogram grid that suits a region."""

    def __getitem__(self, images: slice) -> "Regions":
        return replace(self, pixels=self.pixels[images], visible=self.visible[images])

    def mirrored(self) -> "Regions":
        order = list(self.counterparts)
        pixels = np.ascontiguousarray(self.pixels[:, order, :, ::-1])
        return replace(self, pixels=pixels, visible=self.visible[:, order])


@dataclass(frozen=True)
class Layout:
    """How a feature row is arranged: region by region, and within a region part by part."""

    regions: int
    parts: tuple[int, ...]
    """Features a region, for each joined descriptor."""
    weights: tuple[float, ...] | None = None
    """Each part's share of the variance, if the parts are to be balanced."""
    maps: tuple[int, int, int] | None = None
    """(channels, height, width), if the row is a stack of maps for a network."""

    @property
    def length(self) -> int:
        return self.regions * sum(self.parts)

    def part_of_column(self) -> np.ndarray:
        return np.tile(np.repeat(np.arange(len(self.parts)), self.parts), self.regions)
