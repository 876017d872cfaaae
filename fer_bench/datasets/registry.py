"""Datasets by name."""

from pathlib import Path

import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.settings import Spec, build
from fer_bench.datasets.affectnet import AffectNet
from fer_bench.datasets.base import Dataset, Reader
from fer_bench.datasets.ckplus import CkPlus
from fer_bench.datasets.demo import Demo
from fer_bench.datasets.digests import content_digest
from fer_bench.datasets.expw import ExpW
from fer_bench.datasets.fer2013 import CkExtended, Fer2013
from fer_bench.datasets.ferplus import FerPlus
from fer_bench.datasets.folders import Corel, Folder
from fer_bench.datasets.manifest import Manifest
from fer_bench.datasets.oulu import Oulu
from fer_bench.datasets.posed import Jaffe, Kdef, London, Rafd
from fer_bench.datasets.rafdb import RafDb
from fer_bench.datasets.scan import ScanReport
from fer_bench.datasets.sidecars import read_points, sidecar_of

DATASETS: dict[str, type[Reader]] = {
    "demo": Demo,
    "ckplus": CkPlus,
    "jaffe": Jaffe,
    "rafd": Rafd,
    "kdef": Kdef,
    "london": London,
    "fer2013": Fer2013,
    "ferplus": FerPlus,
    "ckextended": CkExtended,
    "rafdb": RafDb,
    "affectnet": AffectNet,
    "expw": ExpW,
    "oulu": Oulu,
    "corel": Corel,
    "folder": Folder,
    "manifest": Manifest,
}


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
