"""Images to faces, regions and features, a chunk at a time, with each step cached on its own inputs."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.images import Source, UnreadableImage, read_grey
from fer_bench.core.plugins import with_content
from fer_bench.core.regions import Layout, Regions
from fer_bench.core.settings import Spec
from fer_bench.descriptors.base import Descriptor, require_length
from fer_bench.descriptors.registry import make_descriptor
from fer_bench.engine.session import Session
from fer_bench.faces.crops import Crop
from fer_bench.faces.distortions import Augmentation, Corruption
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Landmarks, Template
from fer_bench.faces.registry import make_crop
from fer_bench.learners.distances import blocks

CHUNK = 64

Cut = tuple[np.ndarray, np.ndarray]


class Item(NamedTuple):
    source: Source
    digest: str
    template: Template
    points: np.ndarray | None
    face: Any = None


def _chunks(samples: pd.DataFrame) -> list[list[Item]]:
    columns = [samples[name].tolist() for name in Item._fields if name in samples]
    items = [Item(*values) for values in zip(*columns, strict=True)]
    return [items[rows] for rows in blocks(len(items), CHUNK)]


def content_key(digests: Iterable[str], faces: Iterable[Face]) -> str:
    return key_of(list(digests), np.array([face.pack() for face in faces]))


@dataclass(frozen=True)
class View:
    """A version of every image: as it is, mirrored, or changed at random. The randomness follows the content."""

    change: Augmentation | Corruption | None = None
    seed: tuple[int, ...] = ()
    flipped: bool = False

    def apply(self, image: np.ndarray, item: Item) -> np.ndarray:
        if self.change is None:
            return image
        return self.change.apply(image, item.face, np.random.RandomState([*self.seed, crc32(image.tobytes())]))


@dataclass
class Extractor:
    """A crop and a descriptor. With `maps`, rows hold the descriptor's maps instead of its features."""

    crop_spec: Spec
    descriptor_spec: Spec
    maps: bool = False
    crop: Crop = field(init=False)
    descriptor: Descriptor = field(init=False)
    only_shape: tuple[int, ...] | None = None
    """Set by `probe` if images are not resized and the features follow their size, as pixels do."""

    def __post_init__(self) -> None:
        self.crop, self.descriptor = make_crop(self.crop_spec), make_descriptor(self.descriptor_spec)

    @cached_property
    def key(self) -> str:
        return key_of(self.crop_spec, with_content(self.descriptor_spec), self.maps)

    def regions(self, cuts: list[Cut]) -> Regions:
        return self.crop.regions(*map(np.stack, zip(*cuts, strict=True)))

    def rows(self, regions: Regions) -> np.ndarray:
        if self.only_shape and (shape := regions.pixels.shape[2:]) != self.only_shape:
            raise InputError(
                f"This descriptor needs images of one size, and they have {self.only_shape} and {shape} pixels. "
                "Set crop.size, as in crop.size=[128,128]."
            )
        values = self.descriptor.stack_maps(regions) if self.maps else self.descriptor.describe(regions)
        return values.reshape(len(values), -1)

    def probe(self, image: np.ndarray, face: Face) -> tuple[Layout, np.dtype]:
        """The layout and type of a row, from one image. Settings that do not fit together fail here."""
        regions = self.regions([self.crop.cut(image, face)])
        if self.maps:
            maps = self.descriptor.stack_maps(regions)
            layout, dtype = Layout(1, (maps.size,), maps=maps.shape[1:]), maps.dtype
        else:
            layout, dtype = self.descriptor.layout(regions), self.rows(regions).dtype
        require_length(layout.length)
        if self.crop.shape is None:
            taller = self.regions([self.crop.cut(np.vstack([image, image]), face)])
            self.only_shape = image.shape if self.rows(taller).shape[1] != layout.length else None
        return layout, dtype


def _crop_key(extractor: Extractor, items: list[Item], view: View) -> str:
    content = content_key((item.digest for item in items), (item.face for item in items))
    return key_of("regions", content, extractor.crop_spec, view.change and asdict(view.change), view.seed)


def _keep_cuts(cache: Cache, key: str, cuts: list[Cut], decoded_pixels: int) -> None:
    """Cache regions only where they are smaller than the images: small images are as quickly cut again."""
    if sum(pixels.size for pixels, _ in cuts) < decoded_pixels:
        cache.put(key, dict(zip(("pixels", "visible"), map(np.stack, zip(*cuts, strict=True)), strict=True)))


def _faces_key(landmarks: Landmarks, items: list[Item]) -> str:
    return key_of("faces", asdict(landmarks), [(item.digest, item.template, item.points) for item in items])


def _survey_chunk(shared: tuple[Landmarks, Extractor, Cache], items: list[Item]) -> list[Face | str]:
    landmarks, extractor, cache = shared
    faces: list[Face | str] = []
    located, cuts, decoded = [], [], 0
    for item in items:
        try:
            image = read_grey(item.source)
        except UnreadableImage as error:
            faces.append(str(error))
            continue
        face = landmarks.locate(image, item.template, item.points)
        faces.append(face)
        located.append(item._replace(face=face))
        # Cutting now, while the image is decoded, saves extraction from decoding it again.
        shape = extractor.crop.shape
        if cache.enabled and shape and image.size > np.prod(shape) * len(extractor.crop.counterparts):
            cuts.append(extractor.crop.cut(image, face))
            decoded += image.size
    if len(cuts) == len(items):
        _keep_cuts(cache, _crop_key(extractor, located, View()), cuts, decoded)
    return faces


def survey(
    samples: pd.DataFrame, landmarks: Landmarks, extractor: Extractor, session: Session
) -> tuple[list[Face | str], bool]:
    """Each sample's face, or why it cannot be read; and whether all came from the cache."""
    chunks = _chunks(samples)
    keys = [_faces_key(landmarks, items) for items in chunks]
    found: dict[int, list[Face | str]] = {
        index: [Face.unpack(row) for row in stored["faces"]]
        for index, key in enumerate(keys)
        if (stored := session.cache.get(key))
    }
    missing = [index for index in range(len(chunks)) if index not in found]
    shared = landmarks, extractor, session.cache
    for index, faces in session.run(_survey_chunk, shared, [chunks[i] for i in missing], "faces"):
        found[missing[index]] = faces
        if len(packed := [face.pack() for face in faces if isinstance(face, Face)]) == len(faces):
            session.cache.put(keys[missing[index]], {"faces": np.array(packed)})
    return [face for index in sorted(found) for face in found[index]], not missing


def _region_batches(extractor: Extractor, cache: Cache, items: list[Item], view: View) -> Iterator[Regions]:
    key = _crop_key(extractor, items, view)
    if stored := cache.get(key):
        yield extractor.crop.regions(stored["pixels"], stored["visible"])
        return
    cuts, decoded = [], 0
    for item in items:
        image = view.apply(read_grey(item.source), item)
        cut = extractor.crop.cut(image, item.face)
        if extractor.crop.shape is None:  # Whole images differ in size, and may be large.
            yield extractor.regions([cut])
        else:
            cuts.append(cut)
            decoded += image.size
    if cuts:
        _keep_cuts(cache, key, cuts, decoded)
        yield extractor.regions(cuts)


def _extract_chunk(shared: tuple[Extractor, int, Cache], work: tuple[list[Item], View]) -> tuple[np.ndarray, bool]:
    (extractor, length, cache), (items, view) = shared, work
    key = key_of("features", _crop_key(extractor, items, view), view.flipped, extractor.key)
    if stored := cache.get(key):
        return stored["rows"], True
    batches = _region_batches(extractor, cache, items, view)
    rows = np.concatenate([extractor.rows(regions.mirrored() if view.flipped else regions) for regions in batches])
    if rows.shape[1] != length:
        raise InputError(f"The descriptor gives {length} features for one image and {rows.shape[1]} for another.")
    cache.put(key, {"rows": rows})
    return rows, False


def extract(
    samples: pd.DataFrame, extractor: Extractor, length: int, views: list[View], session: Session
) -> tuple[np.ndarray, bool]:
    """A row for each view of each sample, view by view; and whether all came from the cache."""
    work = [(items, view) for view in views for items in _chunks(samples)]
    starts = np.cumsum([0, *(len(items) for items, _ in work)])
    matrix, all_cached = np.empty((starts[-1], length), np.uint8), True
    for index, (rows, cached) in session.run(_extract_chunk, (extractor, length, session.cache), work, "features"):
        if not np.can_cast(rows.dtype, matrix.dtype):
            matrix = matrix.astype(rows.dtype)
        matrix[starts[index] : starts[index + 1]] = rows
        all_cached &= cached
    return matrix, all_cached
