"""Crops a chunk of located faces, and caches the regions where that saves time."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from time import thread_time
from typing import NamedTuple

import numpy as np

from fer_bench.core.cache import Arrays, Cache
from fer_bench.core.decoding import UnreadableImage
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.named_arrays import stacked
from fer_bench.core.regions import Regions
from fer_bench.core.row_cache import Place, RowCache
from fer_bench.core.workers import Workers
from fer_bench.features.images import LocatedImage, in_chunks, located_images
from fer_bench.features.photo import Cutter, Photo
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variant


class ImageToCrop(NamedTuple):
    image: LocatedImage
    cached_at: Place | None


def timed_cut(cutter: Cutter, photo: Photo) -> Arrays:
    """`cutter.cut`, with the `seconds` that it took. They are cached with the regions."""
    start = thread_time()
    arrays = cutter.cut(photo)
    return arrays | {"seconds": np.array(thread_time() - start)}


@dataclass(frozen=True)
class Cropper:
    """Cuts the regions from one variant of the images, before any mirroring."""

    cutter: Cutter
    variant: Variant
    cache: Cache

    @property
    def key(self) -> str:
        change = asdict(self.variant.change) if self.variant.change else None
        return key_of("regions", self.cutter.key, change, self.variant.seed)

    @property
    def _cached_cuts(self) -> RowCache:
        return RowCache(self.cache, self.key)

    def store(self, cuts: dict[str, Arrays]) -> None:
        """Cache the `timed_cut` of each image, under the image's key."""
        if cuts:
            self._cached_cuts.put(list(cuts), stacked(list(cuts.values())))

    def chunks(self, images: Sequence[LocatedImage]) -> list[list[ImageToCrop]]:
        """The images in the chunks that `regions` takes. The cache is searched here, once for all workers."""
        places = self._cached_cuts.find([image.key for image in images])
        return in_chunks(list(map(ImageToCrop, images, places)))

    def regions(self, chunk: list[ImageToCrop]) -> Iterator[tuple[Regions, float]]:
        """The regions of a chunk in one or more batches, each with the seconds that cutting it took."""
        if self.cutter.crop.shape is None:  # Whole images differ in size and may be large, so they go one at a time.
            for image, _ in chunk:
                yield self._batch([timed_cut(self.cutter, self._photo(image))])
            return

        cuts = {}
        for rows in self._cached_cuts.read([place for _, place in chunk]):
            for row, position in enumerate(rows.positions):
                cuts[position] = {name: values[row] for name, values in rows.arrays.items()}
        worth_caching = {}
        for position, (image, _) in enumerate(chunk):
            if position not in cuts:
                photo = self._photo(image)
                cuts[position] = timed_cut(self.cutter, photo)
                if self.cutter.is_worth_caching(photo.grey.size):
                    worth_caching[image.key] = cuts[position]
        self.store(worth_caching)
        yield self._batch([cuts[position] for position in range(len(chunk))])

    def _photo(self, image: LocatedImage) -> Photo:
        try:
            return self.variant.apply(image.sample.photo(image.face, self.cutter.needs_colour))
        except UnreadableImage as error:
            file = image.sample.image_file
            raise InputError(f"{file!s} can no longer be read ({error}). Repeat the command.") from None

    def _batch(self, cuts: list[Arrays]) -> tuple[Regions, float]:
        arrays = stacked(cuts)
        seconds = float(arrays.pop("seconds").sum())
        return self.cutter.regions(arrays), seconds


def _pixels_of_chunk(cropper: Cropper, chunk: list[ImageToCrop]) -> np.ndarray:
    return np.concatenate([regions.pixels for regions, _ in cropper.regions(chunk)])


def all_crops(samples: Samples, cutter: Cutter, workers: Workers) -> np.ndarray:
    """The (samples, regions, height, width) pixels of located samples."""
    cropper = Cropper(cutter, Variant(), workers.cache)
    chunks = cropper.chunks(located_images(samples.table))
    pixels = dict(workers.map(_pixels_of_chunk, cropper, chunks, "crops"))
    return np.concatenate([pixels[index] for index in range(len(chunks))])
