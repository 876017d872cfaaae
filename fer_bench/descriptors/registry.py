"""The descriptors by name, and the one that joins several of them."""

from dataclasses import field, fields
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fer_bench.core.errors import InputError
from fer_bench.core.plugins import read_plugins
from fer_bench.core.regions import Layout, Need, Regions
from fer_bench.core.registry import Registry
from fer_bench.core.settings import Positive, Spec, build, component
from fer_bench.core.training_record import TrainingRecord
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.custom import Custom, reserved_keys
from fer_bench.faces.crops import Crop

_COMMON_KEYS = [setting.name for setting in fields(Descriptor)]


@component
class Joined(Descriptor):
    """The features of several descriptors, side by side.

    Parameters
    ----------
    parts : list of str or dict
        Each part is a descriptor's name, or a dict of its `name` and settings. It inherits the common settings of this
        descriptor, such as `grid`, unless it has its own.
    weights : list of float, optional
        With these, a run scales each part to its share of the training fold's variance.
    model : str, optional
        The network of each `pretrained` part that names none.
    """

    parts: Annotated[list[str | dict[str, Any]], Field(min_length=1)] = field(default_factory=lambda: ["lbp", "arlbp"])
    weights: list[Positive] | None = None
    model: str | None = None

    def part_specs(self) -> list[Spec]:
        if self.weights and len(self.weights) != len(self.parts):
            raise InputError(
                f"descriptor.weights has {len(self.weights)} values for {len(self.parts)} parts. Give one a part."
            )
        inherited = {name: getattr(self, name) for name in _COMMON_KEYS}
        specs = [{"name": part} if isinstance(part, str) else part for part in self.parts]
        if self.model:
            specs = [{"model": self.model} | spec if spec.get("name") == "pretrained" else spec for spec in specs]
        return [inherited | spec for spec in specs]

    def members(self) -> list[Descriptor]:
        return [make_descriptor(spec) for spec in self.part_specs()]

    def describe(self, regions: Regions, dtype: type | None = None) -> np.ndarray:
        parts = []
        length = 0
        for member in self.members():
            features = member.describe(regions, dtype)
            parts.append(features)
            length += features[0].size
            require_length(length)
        return np.concatenate(parts, axis=-1)

    def needs(self) -> frozenset[Need]:
        return frozenset(need for member in self.members() for need in member.needs())

    def own_crops(self) -> dict[str, Crop]:
        return {name: crop for member in self.members() for name, crop in member.own_crops().items()}

    def training_records(self) -> dict[str, TrainingRecord]:
        return {name: record for member in self.members() for name, record in member.training_records().items()}

    def networks(self) -> dict[str, dict[str, str]]:
        return {name: facts for member in self.members() for name, facts in member.networks().items()}

    def stack_maps(self, regions: Regions) -> np.ndarray:
        maps = [member.stack_maps(regions) for member in self.members()]
        sizes = {part.shape[2:] for part in maps}
        if self.weights or len(sizes) > 1:
            raise InputError("A network takes joined maps only at one scale and without descriptor.weights.")
        return np.concatenate(maps, axis=1)

    def layout(self, regions: Regions) -> Layout:
        lengths = tuple(sum(member.layout(regions).parts) for member in self.members())
        n_regions = regions.pixels.shape[1]
        weights = tuple(self.weights) if self.weights else None
        return Layout(n_regions, lengths, weights)


DESCRIPTORS: Registry[Descriptor] = Registry(
    "fer_bench.descriptors",
    {
        "igltp": "ternary:IGLTP",
        "gltp": "ternary:GLTP",
        "lbp": "binary:LBP",
        "ulbp": "binary:UniformLBP",
        "mean_lbp": "binary:MeanLBP",
        "median_lbp": "binary:MedianLBP",
        "gradient_lbp": "binary:GradientLBP",
        "laplacian_lbp": "binary:LaplacianLBP",
        "sobel_lbp": "binary:SobelLBP",
        "arlbp": "binary:ARLBP",
        "cslbp": "binary:CSLBP",
        "ltp": "ternary:LTP",
        "laid": "ternary:LAID",
        "ldp": "directional:LDP",
        "ldn": "directional:LDN",
        "ldtp": "directional:LDTP",
        "lpq": "phase:LPQ",
        "wld": "weber:WLD",
        "lgbphs": "lgbphs:LGBPHS",
        "lgc": "gradient_coding:LGC",
        "lgc_hd": "gradient_coding:LGCHD",
        "lgc_fn": "gradient_coding:LGCFN",
        "lgc_ad": "gradient_coding:LGCAD",
        "cslgc": "gradient_coding:CSLGC",
        "ldsmp": "ternary:LDSMP",
        "dbc": "directional:DBC",
        "dlep": "directional:DLEP",
        "lmebp": "directional:LMEBP",
        "ltrp": "directional:LTrP",
        "smepop": "directional:SMEPOP",
        "mmepop": "directional:MMEPOP",
        "lgsmepop": "gabor_octal:LGSMEPOP",
        "lgmmepop": "gabor_octal:LGMMEPOP",
        "hog": "hog:HOG",
        "soft_hog": "hog:SoftHOG",
        "phog": "phog:PHOG",
        "gabor": "gabor:Gabor",
        "pixels": "pixels:Pixels",
        "pretrained": "pretrained:Pretrained",
        "dinov2": "pretrained:DINOv2",
        "geometry": "whole_face:Geometry",
        "blendshapes": "whole_face:Blendshapes",
        "mesh_maps": "whole_face:MeshMaps",
        "joined": "registry:Joined",
    },
)


def make_descriptor(spec: Spec) -> Descriptor:
    """A built-in descriptor by its name, or the user's own if `spec` has a `source`."""
    spec = read_plugins(spec)
    if "source" not in spec:
        return build("descriptor", DESCRIPTORS, spec)
    return Custom.from_spec(spec)


def full_spec(spec: Spec) -> Spec:
    """`spec` with every default written out."""
    descriptor = make_descriptor(spec)
    settings = descriptor.get_params(deep=False)
    if isinstance(descriptor, Joined):
        settings["parts"] = [full_spec(part) for part in descriptor.part_specs()]
    if isinstance(descriptor, Custom):
        settings = {key: settings[key] for key in reserved_keys(descriptor.source, descriptor.bins)}
    return spec | settings
