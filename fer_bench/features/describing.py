"""Computes the features of located images on the workers, or takes them from the cache, image by image."""

from collections.abc import Iterator
from dataclasses import replace
from time import thread_time

import numpy as np

from fer_bench.core.cache import Arrays
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import key_of
from fer_bench.core.row_cache import RowCache, Rows
from fer_bench.core.timing import StageTime, Stopwatch
from fer_bench.core.workers import Workers
from fer_bench.features.cropping import Cropper, ImageToCrop
from fer_bench.features.extractor import FeatureKind
from fer_bench.features.images import LocatedImage, in_chunks
from fer_bench.features.variants import Variant

_STAGES = ("cropping", "describing")


class ExtractionTimes:
    """Adds up where the time of an extraction went."""

    def __init__(self) -> None:
        self.costs = dict.fromkeys(_STAGES, 0.0)
        """The seconds of one core that each stage took when it was computed, for cached images too."""
        self._were_cached: list[bool] = []
        self._working_seconds = 0.0
        self._describing_seconds = 0.0

    def add_rows(self, rows: Rows) -> None:
        self._were_cached.append(rows.was_cached)
        for stage in _STAGES:
            self.costs[stage] += rows.arrays[stage].sum()

    def add_work(self, stopwatch: Stopwatch) -> None:
        self._working_seconds += stopwatch.seconds["all"]
        self._describing_seconds += stopwatch.seconds["describing"]

    def stage_times(self, elapsed: float) -> list[StageTime]:
        """Divide the elapsed time between cropping and describing, in the proportion in which the workers spent it.

        So a descriptor's time does not depend on whether an earlier run left the crops in the cache.
        """
        describing = self._describing_seconds / self._working_seconds if self._working_seconds else 1.0
        return [
            StageTime("crops", seconds=elapsed * (1 - describing), cached=all(self._were_cached)),
            # If only some images were cached, the time is still less than the descriptor takes.
            StageTime("features", seconds=elapsed * describing, cached=any(self._were_cached)),
        ]


def _describe_chunk(shared: tuple[FeatureKind, Cropper], chunk: list[ImageToCrop]) -> tuple[Arrays, Stopwatch]:
    """Each image's `features` and the seconds of its stages, and the time that has elapsed."""
    kind, cropper = shared
    elapsed = Stopwatch()
    own_time = Stopwatch(thread_time)
    batches = []
    with elapsed.measure("all"):
        for regions, seconds in cropper.regions(chunk):
            own_time.seconds["cropping"] += seconds
            with elapsed.measure("describing"), own_time.measure("describing"):
                batches.append(kind.extractor.rows(regions.mirrored() if cropper.variant.mirrored else regions))
    expected = kind.layout.length
    for batch in batches:
        if batch.shape[1] != expected:
            raise InputError(
                f"The descriptor gives {expected} features for one image and {batch.shape[1]} for another."
            )
    costs = {stage: np.full(len(chunk), own_time.seconds[stage] / len(chunk)) for stage in _STAGES}
    return {"features": np.concatenate(batches), **costs}, elapsed


def describe_images(
    images: list[LocatedImage],
    variant: Variant,
    kind: FeatureKind,
    workers: Workers,
    times: ExtractionTimes,
    use_cache: bool,
) -> Iterator[Rows]:
    """The `features` of one variant of the images, a few at a time and in any order."""
    cache = workers.cache if use_cache else replace(workers.cache, enabled=False)
    cropper = Cropper(kind.extractor.cutter, variant, cache)

    def describe(missing: list[int]) -> Iterator[Rows]:
        positions = in_chunks(missing)
        chunks = cropper.chunks([images[position] for position in missing])
        for index, (arrays, elapsed) in workers.map(_describe_chunk, (kind, cropper), chunks, "features"):
            times.add_work(elapsed)
            yield Rows(positions[index], arrays)

    known = RowCache(cache, key_of("features", cropper.key, variant.mirrored, kind.extractor.key))
    for rows in known.fetch([image.key for image in images], describe):
        times.add_rows(rows)
        yield rows
