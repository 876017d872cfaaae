"""A crop and a descriptor together, which turn a located face into a row of features."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.plugins import read_plugins, with_content
from fer_bench.core.regions import Layout, Regions
from fer_bench.core.settings import Spec
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.registry import make_descriptor
from fer_bench.faces.crops import Crop
from fer_bench.faces.geometry import Face
from fer_bench.faces.registry import make_crop
from fer_bench.features.photo import Cutter, Photo

Networks = dict[str, dict[str, str]]
"""For each neural network in use, its `device` and the digest of any pretrained `weights`."""


@dataclass(frozen=True)
class Extractor:
    """Make one with `make_extractor`."""

    crop_spec: Spec
    descriptor_spec: Spec
    crop: Crop
    descriptor: Descriptor
    gives_maps: bool
    """Whether a row holds the descriptor's maps, for a network, in place of its features."""
    networks: Networks
    required_shape: tuple[int, ...] | None = None
    """The size that all images must have, if they are not resized and the number of features follows their size."""

    @property
    def key(self) -> str:
        return key_of(self.crop_spec, with_content(self.descriptor_spec), self.gives_maps, self.networks)

    @cached_property
    def cutter(self) -> Cutter:
        return Cutter(self.crop, self.descriptor.needs(), self.descriptor.own_crops())

    def regions_of(self, photo: Photo) -> Regions:
        return self.cutter.regions_of(photo)

    def rows(self, regions: Regions) -> np.ndarray:
        """A row of features for each image of `regions`."""
        shape = regions.pixels.shape[2:]
        if self.required_shape and shape != self.required_shape:
            raise InputError(
                f"This descriptor needs images of one size, and they have {self.required_shape} and {shape} pixels. "
                "Set crop.size, as in crop.size=[128,128]."
            )
        values = self.descriptor.stack_maps(regions) if self.gives_maps else self.descriptor.describe(regions)
        return values.reshape(len(values), -1)

    def tried_on(self, image: np.ndarray, face: Face) -> tuple[Self, Layout, np.dtype[Any]]:
        """Describe one image, so that settings which do not fit together fail before any long work.

        The result is the extractor for a dataset of such images, and the layout and the type of its rows.
        """
        regions = self.regions_of(Photo(image, face))
        if self.gives_maps:
            maps = self.descriptor.stack_maps(regions)
            layout = Layout(1, (maps.size,), maps=maps.shape[1:])
            dtype = maps.dtype
        else:
            layout = self.descriptor.layout(regions)
            dtype = self.rows(regions).dtype
        require_length(layout.length)

        if self.crop.shape is None:
            taller = self.regions_of(Photo(np.vstack([image, image]), face))
            if self.rows(taller).shape[1] != layout.length:
                return replace(self, required_shape=image.shape), layout, dtype
        return self, layout, dtype


@dataclass(frozen=True)
class FeatureKind:
    """One kind of features: how they are extracted, and what a row of them looks like."""

    extractor: Extractor
    layout: Layout
    dtype: np.dtype


def make_extractor(crop_spec: Spec, descriptor_spec: Spec, gives_maps: bool = False) -> Extractor:
    descriptor_spec = read_plugins(descriptor_spec)
    crop = make_crop(crop_spec)
    descriptor = make_descriptor(descriptor_spec)
    return Extractor(crop_spec, descriptor_spec, crop, descriptor, gives_maps, descriptor.networks())
