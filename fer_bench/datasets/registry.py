"""Datasets by name."""

from pathlib import Path

import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.registry import Registry
from fer_bench.core.settings import Spec, build
from fer_bench.datasets.base import Dataset, Reader
from fer_bench.datasets.digests import content_digest
from fer_bench.datasets.scan import ScanReport
from fer_bench.datasets.sidecars import read_points, sidecar_of

DATASETS: Registry[Reader] = Registry(
    "fer_bench.datasets",
    {
        "demo": "demo:Demo",
        "ckplus": "ckplus:CkPlus",
        "jaffe": "posed:Jaffe",
        "rafd": "posed:Rafd",
        "kdef": "posed:Kdef",
        "london": "posed:London",
        "fer2013": "fer2013:Fer2013",
        "ferplus": "ferplus:FerPlus",
        "ckextended": "fer2013:CkExtended",
        "rafdb": "rafdb:RafDb",
        "affectnet": "affectnet:AffectNet",
        "expw": "expw:ExpW",
        "oulu": "oulu:Oulu",
        "corel": "folders:Corel",
        "folder": "folders:Folder",
        "manifest": "manifest:Manifest",
    },
)


def make_reader(spec: Spec) -> Reader:
    return build("dataset", DATASETS, spec)


def load_dataset(spec: Spec, cache: Cache | None = None) -> Dataset:
    return make_reader(spec).read(spec["name"], cache or Cache(enabled=False))


def dataset_of_one_image(path: Path, spec: Spec) -> Dataset:
    """A dataset of one unlabelled image, which is then prepared like the images of the set that `spec` describes."""
    sidecar = sidecar_of(path)
    row = {
        "path": path.name,
        "label": "",
        "subject": "",
        "image_file": path,
        "digest": content_digest(path),
        "points": read_points(sidecar) if sidecar else None,
        "sidecar": sidecar is not None,
    }
    return Dataset(spec["name"], make_reader(spec), pd.DataFrame([row], dtype=object), ScanReport())


def may_share_people(first: str, second: str) -> bool:
    """Whether a subject's name means the same person in the sets of these two readers.

    Two research sets show different people, even under one name. A user's own set may overlap with any other.
    """
    return first == second or not {first, second}.isdisjoint({"folder", "manifest"})
