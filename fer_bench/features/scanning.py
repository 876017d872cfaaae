"""The first pass over a dataset. It decodes each image once, to locate its face and to tell what it shows."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from time import thread_time

import numpy as np
import pandas as pd

from fer_bench.core.bit_depth import bits_in_use, shared_depths, to_eight_bits
from fer_bench.core.cache import Arrays
from fer_bench.core.decoding import UnreadableImage
from fer_bench.core.hashing import key_of
from fer_bench.core.row_cache import RowCache, Rows, in_order
from fer_bench.core.schema import SCANNED, require_columns
from fer_bench.core.workers import Workers
from fer_bench.datasets.appearance import HASH_LENGTH, SIGNATURE_LENGTH, image_hash, is_blank, signature, thumbnail
from fer_bench.faces.geometry import Face, face_from_eyes
from fer_bench.faces.landmarks import Landmarks
from fer_bench.features.cropping import Cropper, timed_cut
from fer_bench.features.images import SampleImage, in_chunks, located, sample_images
from fer_bench.features.photo import Cutter, Photo
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variant

_NO_FACE = face_from_eyes(0j, 1 + 0j)
"""Fills the place of an image that is unreadable or blank."""


@dataclass
class _Scan:
    """What one image showed. The fields become the columns of `schema.SCANNED`."""

    unreadable: str = ""
    blank: bool = False
    bits: int = 0
    image_shape: tuple[int, ...] = (0, 0)
    signature: np.ndarray = field(default_factory=lambda: np.zeros(SIGNATURE_LENGTH, np.float32))
    image_hash: np.ndarray = field(default_factory=lambda: np.zeros(HASH_LENGTH, np.uint8))
    face: Face = _NO_FACE
    seconds: float = 0.0
    """The time that the scan took on one core. It becomes no column."""


def _scan(sample: SampleImage, landmarks: Landmarks) -> tuple[_Scan, np.ndarray | None]:
    """What an image shows, and the decoded image if it is usable."""
    try:
        levels = sample.levels()
        bits = sample.bits or bits_in_use(levels)
        image = to_eight_bits(levels, bits)
        small = thumbnail(image)
        if is_blank(image, small, rescaled=bits > 0):
            return _Scan(blank=True, bits=bits), None
        face = landmarks.locate(image, sample.template, sample.given_points)
    except UnreadableImage as error:
        return _Scan(unreadable=str(error)), None
    scan = _Scan(
        bits=bits, image_shape=image.shape, signature=signature(small), image_hash=image_hash(small), face=face
    )
    return scan, image


def _scan_chunk(shared: tuple[Landmarks, Cropper], chunk: list[SampleImage]) -> Arrays:
    landmarks, cropper = shared
    rows = []
    cuts = {}
    for sample in chunk:
        start = thread_time()
        scan, image = _scan(sample, landmarks)
        scan.seconds = thread_time() - start
        rows.append(vars(scan) | {"face": scan.face.pack()})
        # Cropping now, while the image is decoded, saves the next stage from decoding it again.
        if cropper.cache.enabled and image is not None and cropper.cutter.is_worth_caching(image.size):
            key = located(sample._replace(bits=scan.bits), scan.face).key
            cuts[key] = timed_cut(cropper.cutter, Photo(image, scan.face))
    cropper.store(cuts)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _is_readable(scans: Arrays) -> np.ndarray:
    """Only such an image's scan is cached, because the cause of an unreadable file may pass."""
    return scans["unreadable"] == ""


def _scan_all(table: pd.DataFrame, landmarks: Landmarks, cutter: Cutter, workers: Workers) -> tuple[Arrays, bool]:
    """The new columns, and whether they all came from the cache."""
    images = sample_images(table)

    def scan(missing: list[int]) -> Iterator[Rows]:
        positions = in_chunks(missing)
        chunks = [[images[position] for position in some] for some in positions]
        shared = landmarks, Cropper(cutter, Variant(), workers.cache)
        for index, columns in workers.map(_scan_chunk, shared, chunks, "faces"):
            yield Rows(positions[index], columns)

    scans = RowCache(workers.cache, key_of("scans", asdict(landmarks)))
    pieces = list(scans.fetch([image.key for image in images], scan, keep=_is_readable))
    return in_order(pieces), all(piece.was_cached for piece in pieces)


def scan_images(samples: Samples, cutter: Cutter, workers: Workers) -> Samples:
    """Add the columns of `schema.SCANNED`. Unreadable and blank images are marked, and stay in the table."""
    table = samples.table
    with workers.runtimes.measure("faces") as time:
        columns, time.cached = _scan_all(table.assign(bits=0), samples.landmarks, cutter, workers)

        # Each 16-bit image was read at its own depth. If those differ, a set's images are read again at a common one.
        own_depths = pd.Series(columns["bits"], table.index)
        depths = own_depths.groupby(table.origin).transform(lambda own: shared_depths(own.to_numpy()))
        if (depths != own_depths).any():
            columns, time.cached = _scan_all(table.assign(bits=depths), samples.landmarks, cutter, workers)
    workers.runtimes.add_cost("locating", columns["seconds"].sum(), len(table))

    table = table.assign(
        unreadable=columns["unreadable"].astype(object),
        blank=columns["blank"],
        bits=columns["bits"],
        image_shape=list(map(tuple, columns["image_shape"].tolist())),
        signature=list(columns["signature"]),
        image_hash=list(columns["image_hash"]),
        face=[Face.unpack(row) for row in columns["face"]],
    )
    require_columns(table, SCANNED)
    return samples.updated(table)
