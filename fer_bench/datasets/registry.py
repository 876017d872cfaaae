"""Datasets by name."""

from fer_bench.core.settings import Spec, build
from fer_bench.datasets.base import Dataset, Reader
from fer_bench.datasets.ckplus import CkPlus
from fer_bench.datasets.demo import Demo
from fer_bench.datasets.fer2013 import Fer2013
from fer_bench.datasets.folders import Corel, Folder
from fer_bench.datasets.manifest import Manifest
from fer_bench.datasets.posed import Jaffe, Kdef, London, Rafd

DATASETS: dict[str, type[Reader]] = {
    "demo": Demo,
    "ckplus": CkPlus,
    "jaffe": Jaffe,
    "rafd": Rafd,
    "kdef": Kdef,
    "london": London,
    "fer2013": Fer2013,
    "corel": Corel,
    "folder": Folder,
    "manifest": Manifest,
}


def make_reader(spec: Spec) -> Reader:
    return build("dataset", DATASETS, spec)


def load_dataset(spec: Spec) -> Dataset:
    return make_reader(spec).read(spec["name"])
