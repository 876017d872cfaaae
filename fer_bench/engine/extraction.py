"""Located faces to regions and features, a chunk at a time, with each step cached on its own inputs."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.images import Source, read_grey
from fer_bench.core.regions import Regions
from fer_bench.engine.extractor import Cut, Extractor
from fer_bench.engine.session import Session
from fer_bench.faces.distortions import Augmentation, Corruption
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Template
from fer_bench.learners.distances import blocks

CHUNK = 64


class Item(NamedTuple):
    source: Source
    digest: str
    template: Template
    given: np.ndarray | None
    face: Any = None


def in_chunks(samples: pd.DataFrame) -> list[list[Item]]:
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

    def apply(self, image: np.ndarray, face: Face) -> np.ndarray:
        if self.change is None:
            return image
        return self.change.apply(image, face, np.random.RandomState([*self.seed, crc32(image.tobytes())]))


def crop_key(extractor: Extractor, items: list[Item], view: View) -> str:
    content = content_key((item.digest for item in items), (item.face for item in items))
    return key_of("regions", content, extractor.crop_spec, view.change and asdict(view.change), view.seed)


def keep_cuts(cache: Cache, key: str, cuts: list[Cut], decoded_pixels: int) -> None:
    """Cache regions only where they are smaller than the images: small images are as quickly cut again."""
    if sum(pixels.size for pixels, _ in cuts) < decoded_pixels:
        cache.put(key, dict(zip(("pixels", "visible"), map(np.stack, zip(*cuts, strict=True)), strict=True)))


def _region_batches(extractor: Extractor, cache: Cache, key: str, items: list[Item], view: View) -> Iterator[Regions]:
    if stored := cache.get(key):
        yield extractor.crop.regions(stored["pixels"], stored["visible"])
        return
    cuts, decoded = [], 0
    for item in items:
        image = view.apply(read_grey(item.source), item.face)
        cut = extractor.crop.cut(image, item.face)
        if extractor.crop.shape is None:  # Whole images differ in size, and may be large.
            yield extractor.regions([cut])
        else:
            cuts.append(cut)
            decoded += image.size
    if cuts:
        keep_cuts(cache, key, cuts, decoded)
        yield extractor.regions(cuts)


def _extract_chunk(shared: tuple[Extractor, int, Cache], work: tuple[list[Item], View]) -> tuple[np.ndarray, bool]:
    (extractor, length, cache), (items, view) = shared, work
    regions_key = crop_key(extractor, items, view)
    key = key_of("features", regions_key, view.flipped, extractor.key)
    if stored := cache.get(key):
        return stored["rows"], True
    batches = _region_batches(extractor, cache, regions_key, items, view)
    rows = np.concatenate([extractor.rows(regions.mirrored() if view.flipped else regions) for regions in batches])
    if rows.shape[1] != length:
        raise InputError(f"The descriptor gives {length} features for one image and {rows.shape[1]} for another.")
    cache.put(key, {"rows": rows})
    return rows, False


def extract(
    samples: pd.DataFrame, extractor: Extractor, length: int, views: list[View], session: Session
) -> tuple[np.ndarray, bool]:
    """A row for each view of each sample, view by view; and whether all came from the cache."""
    work = [(items, view) for view in views for items in in_chunks(samples)]
    starts = np.cumsum([0, *(len(items) for items, _ in work)])
    matrix, all_cached = np.empty((starts[-1], length), np.uint8), True
    for index, (rows, cached) in session.run(_extract_chunk, (extractor, length, session.cache), work, "features"):
        if not np.can_cast(rows.dtype, matrix.dtype):
            matrix = matrix.astype(rows.dtype)
        matrix[starts[index] : starts[index + 1]] = rows
        all_cached &= cached
    return matrix, all_cached
