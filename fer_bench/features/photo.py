"""A decoded image with its face, and the cutting of it into what a descriptor takes."""

from dataclasses import asdict, dataclass, field

import cv2
import numpy as np

from fer_bench.core.cache import Arrays
from fer_bench.core.hashing import key_of
from fer_bench.core.named_arrays import stacked
from fer_bench.core.regions import HEAD_SIZE, Need, Regions
from fer_bench.faces.crops import Crop
from fer_bench.faces.geometry import Face

_OWN_CROP = "own crop "
"""The start of the name under which a cut holds one of the descriptor's own crops."""


@dataclass(frozen=True)
class Photo:
    """A decoded image and its face."""

    grey: np.ndarray
    face: Face
    """The face that places the crop."""
    colour: np.ndarray | None = None
    """The (height, width, 3) RGB image, if it has colour and a descriptor needs that. Else the grey levels stand in."""
    moved_face: Face | None = None
    """Where the face lies now, if augmentation has moved the pixels under the crop."""


@dataclass(frozen=True)
class Cutter:
    """A crop, and what the descriptor needs besides the crop's grey regions."""

    crop: Crop
    needs: frozenset[Need] = frozenset()
    own_crops: dict[str, Crop] = field(default_factory=dict)

    @property
    def _all_crops(self) -> list[Crop]:
        return [self.crop, *self.own_crops.values()]

    @property
    def key(self) -> str:
        crops = [(type(crop).__name__, asdict(crop)) for crop in self._all_crops]
        return key_of(crops, list(self.own_crops), sorted(self.needs))

    @property
    def needs_face(self) -> bool:
        return any(crop.needs_face for crop in self._all_crops) or not self.needs.isdisjoint({"landmarks", "head"})

    @property
    def needs_colour(self) -> bool:
        return "colour" in self.needs or bool(self.own_crops)

    def is_worth_caching(self, image_size: float) -> bool:
        """Whether the result has fewer pixels than its image. A small image is as quickly cut again."""
        if self.crop.shape is None or self.needs_colour:
            return False
        head_pixels = np.prod(HEAD_SIZE) if "head" in self.needs else 0
        return bool(self.crop.n_pixels + head_pixels < image_size)

    def cut(self, photo: Photo) -> Arrays:
        """One image's part of each array of `Regions`, by the array's name."""
        pixels, visible = self.crop.cut(photo.grey, photo.face)
        arrays = {"pixels": pixels, "visible": visible}
        if "colour" in self.needs:
            arrays["colour"] = _cut_in_colour(self.crop, photo)
        for name, crop in self.own_crops.items():
            arrays[_OWN_CROP + name] = _cut_in_colour(crop, photo)[0]
        if "landmarks" in self.needs:
            shown = photo.moved_face or photo.face
            arrays["landmarks"] = self.crop.pixels_of(shown.points, photo.face, photo.grey.shape)
            arrays["frontal_points"] = shown.frontal_points()
        if "head" in self.needs:
            arrays["head"] = photo.face.head_box().cut(photo.grey, HEAD_SIZE)
        return arrays

    def regions(self, stacked_cuts: Arrays) -> Regions:
        """Wrap what `stacked` gives as the input of a descriptor."""
        arrays = dict(stacked_cuts)
        own_crops = {name: arrays.pop(_OWN_CROP + name) for name in self.own_crops}
        return Regions(counterparts=self.crop.counterparts, grid=self.crop.grid, own_crops=own_crops, **arrays)

    def regions_of(self, photo: Photo) -> Regions:
        return self.regions(stacked([self.cut(photo)]))


def _cut_in_colour(crop: Crop, photo: Photo) -> np.ndarray:
    """The (regions, height, width, 3) pixels."""
    if photo.colour is None:
        return np.repeat(crop.cut(photo.grey, photo.face)[0][..., None], 3, axis=-1)
    return np.stack([crop.cut(channel, photo.face)[0] for channel in cv2.split(photo.colour)], axis=-1)
