"""Copies of one photo among the samples, found by their bytes, their names and their content."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from fer_bench.core.groups import connected_groups
from fer_bench.core.images import fit_within
from fer_bench.datasets import names
from fer_bench.datasets.appearance import is_same_photo
from fer_bench.datasets.boxes import file_paths

_AUGMENTATION = re.compile(
    r"([ _.-]+(aug(mented)?|[hv]?flip(ped)?|mirror(ed)?|rot(ated?)?|shift(ed)?|zoom(ed)?|crop(ped)?|"
    r"nois[ey]|blur(red)?|bright(ness)?|copy)[ _.()\d-]*)+$"
)
"""What augmentation scripts and file managers add to the name of the image that they start from."""

_NEIGHBOURS = 8
"""Each image is compared with at most this many others."""

_RE_ENCODED_WITHIN = 0.06
_RESIZED_WITHIN = 0.15
"""Distances between signatures. Only images that are this near are compared pixel by pixel."""

_KEPT_SIDE = 256
_KEPT_IMAGES = 2048
"""While images are compared, this many stay in memory, shrunk to at most `_KEPT_SIDE` pixels."""


class _PhotoName(NamedTuple):
    """A file's name without its extension, within a class and a subject."""

    label: str
    subject: str
    stem: str


def copies_by_name(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample. It is the same for files with equal bytes, and for those named after one photo.

    The faces in one image share a number too.
    """
    named_alike = connected_groups(samples.digest, _photo_names(samples))
    files = samples.origin.astype(str) + " " + file_paths(samples)
    return connected_groups(named_alike, files)


def _photo_names(samples: pd.DataFrame) -> pd.Series:
    """For each sample, text that only copies of its photo share.

    Plain names such as `1.png` recur among different photos, so they say nothing. A name that a tool has extended
    counts within its class and subject, in any folder, as its variants may lie in different splits.
    """
    originals = _original_names(samples)
    extended = set()
    for path, original in zip(samples.path, originals, strict=True):
        if original.stem != _stem(path.rpartition("/")[2]):
            extended.add(original)

    photos = []
    for path, original, origin in zip(samples.path, originals, samples.origin, strict=True):
        if known := names.known_photo(path):
            photos.append(f"{known} {original.label!r} {original.subject!r}")
        elif original in extended:
            photos.append(f"{origin} {original}")
        else:
            photos.append(f"{origin} {path}")
    return pd.Series(photos, dtype=object)


def _original_names(samples: pd.DataFrame) -> list[_PhotoName]:
    """The name of the photo from which each sample was made.

    An ending such as `_flipped` is removed only if the set also has an image without it.
    """
    own_names = [
        _PhotoName(label, subject, _stem(names.original_name(path)))
        for path, label, subject in zip(samples.path, samples.label, samples.subject, strict=True)
    ]
    present = set(own_names)
    originals = []
    for name in own_names:
        shortened = _PhotoName(name.label, name.subject, _AUGMENTATION.sub("", name.stem))
        originals.append(shortened if shortened in present else name)
    return originals


def _stem(name: str) -> str:
    """A file's name in lower case, without its extension."""
    return (name.rpartition(".")[0] or name).casefold()


def _similar_pairs(samples: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """The pairs of rows whose signatures are near enough for a copy."""
    distinct = np.flatnonzero(~samples.digest.duplicated())
    signatures = np.stack(samples.signature.to_numpy()[distinct])
    shapes = pd.factorize(samples.image_shape.to_numpy()[distinct])[0]
    sizes_differ = shapes.any()
    radius = _RESIZED_WITHIN if sizes_differ else _RE_ENCODED_WITHIN
    distances, neighbours = KDTree(signatures).query(signatures, _NEIGHBOURS + 1, distance_upper_bound=radius)

    rows, ranks = np.nonzero(np.isfinite(distances))
    others = neighbours[rows, ranks]
    is_near = (shapes[rows] != shapes[others]) | (distances[rows, ranks] < _RE_ENCODED_WITHIN)
    pairs = np.sort(np.column_stack([rows, others])[is_near & (rows != others)], axis=1)
    for first, second in np.unique(pairs, axis=0):
        yield distinct[first], distinct[second]


def copies_by_content(samples: pd.DataFrame, read: Callable[[int], np.ndarray]) -> np.ndarray:
    """Each sample's `copy_group`, after joining the groups whose images show the same photo.

    `samples` has each image's `signature` and `image_shape`, and `read` gives the grey image of a row.
    """
    from scipy.cluster.hierarchy import DisjointSet

    subjects, labels, paths = (samples[column].to_numpy() for column in ("subject", "label", "path"))

    def known_to_differ(first: int, second: int) -> bool:
        """One person's two expressions are two photos, and so are two frames or takes that a research set names."""
        if not subjects[first] or subjects[first] != subjects[second]:
            return False
        both_named = names.known_photo(paths[first]) and names.known_photo(paths[second])
        return bool(labels[first] != labels[second] or both_named)

    @lru_cache(_KEPT_IMAGES)
    def small_image(row: int) -> np.ndarray:
        image = read(row)
        return fit_within(image, _KEPT_SIDE)[0] if max(image.shape) > _KEPT_SIDE else image

    groups = samples.copy_group.to_numpy()
    joined = DisjointSet(groups)
    for first, second in _similar_pairs(samples):
        if joined.connected(groups[first], groups[second]) or known_to_differ(first, second):
            continue
        if is_same_photo(small_image(first), small_image(second)):
            joined.merge(groups[first], groups[second])
    return pd.factorize(np.array([joined[group] for group in groups]))[0]
