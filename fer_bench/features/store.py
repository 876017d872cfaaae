"""The features of a run's samples, and the distances between them, computed when they are first asked for."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from time import perf_counter, process_time, thread_time
from typing import NamedTuple

import numpy as np

from fer_bench.core.cache import Arrays, Cache
from fer_bench.core.errors import InputError
from fer_bench.core.folders import can_write
from fer_bench.core.hashing import key_of
from fer_bench.core.regions import Layout
from fer_bench.core.timing import StageTime, Stopwatch
from fer_bench.core.workers import Workers
from fer_bench.features.cropping import crop_chunk, regions_key
from fer_bench.features.extractor import Extractor
from fer_bench.features.images import LocatedImage, content_key, in_chunks, located_images
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variant, Variants
from fer_bench.numerics.distances import Metric, distances

_STAGES = ("cropping", "describing")


@dataclass(frozen=True)
class FeatureKind:
    """One kind of features: how they are extracted, and what a row of them looks like."""

    extractor: Extractor
    layout: Layout
    dtype: np.dtype


class _ChunkFeatures(NamedTuple):
    rows: np.ndarray
    was_cached: bool
    seconds: float
    """The time that decoding, cropping and describing took together."""
    describing_seconds: float
    costs: np.ndarray
    """The seconds of one core that cropping and describing took when they were computed."""


def _extract_chunk(shared: tuple[FeatureKind, Cache], work: tuple[list[LocatedImage], Variant]) -> _ChunkFeatures:
    kind, cache = shared
    chunk, variant = work
    extractor = kind.extractor
    key_of_regions = regions_key(extractor.cutter, chunk, variant)
    stopwatch = Stopwatch()

    def extract() -> Arrays:
        batches = []
        own_time = Stopwatch(thread_time)
        with stopwatch.measure("all"):
            for regions, seconds in crop_chunk(cache, key_of_regions, extractor.cutter, chunk, variant):
                own_time.seconds["cropping"] += seconds
                with stopwatch.measure("describing"), own_time.measure("describing"):
                    batches.append(extractor.rows(regions.mirrored() if variant.mirrored else regions))
        expected = kind.layout.length
        for batch in batches:
            if batch.shape[1] != expected:
                raise InputError(
                    f"The descriptor gives {expected} features for one image and {batch.shape[1]} for another."
                )
        return {"rows": np.concatenate(batches), "costs": np.array([own_time.seconds[stage] for stage in _STAGES])}

    fetched = cache.fetch(key_of("features", key_of_regions, variant.mirrored, extractor.key), extract)
    seconds = stopwatch.seconds
    arrays = fetched.arrays
    return _ChunkFeatures(arrays["rows"], fetched.was_cached, seconds["all"], seconds["describing"], arrays["costs"])


class FeatureStore:
    """Gives matrices with a row for each variant of each sample, in the order that `Variants` describes.

    Nothing is computed until it is asked for, so a run whose folds are all cached extracts no features.
    """

    def __init__(self, samples: Samples, variants: Variants, workers: Workers) -> None:
        self.variants = variants
        self._workers = workers
        self._costs: dict[str, Arrays] = {}
        self._images = located_images(samples.table)
        self.key = key_of(content_key(self._images), variants.key)
        """Changes with any image, its face, or the variants."""

    def _chunks(self, kind: FeatureKind) -> Iterator[tuple[int, np.ndarray]]:
        """The rows of each chunk with the number of its first one, in the order in which they become ready."""
        start = perf_counter()
        work = [(chunk, variant) for variant in self.variants.all for chunk in in_chunks(self._images)]
        first_rows = np.cumsum([0, *(len(chunk) for chunk, _ in work)])
        finished = []
        for index, chunk in self._workers.map(_extract_chunk, (kind, self._workers.cache), work, "features"):
            yield int(first_rows[index]), chunk.rows
            finished.append(chunk._replace(rows=np.empty(0)))
        self._record_times(perf_counter() - start, finished)
        self._keep_costs(kind, dict(zip(_STAGES, np.sum([chunk.costs for chunk in finished], axis=0), strict=True)))

    def _keep_costs(self, kind: FeatureKind, seconds: dict[str, float]) -> None:
        """Keep the stages' times in the cache, for a later run that finds its distances or its folds there."""
        key = key_of("costs", self.key, kind.extractor.key)
        self._costs[key] = self._known_costs(kind) | {stage: np.array(value) for stage, value in seconds.items()}
        self._workers.cache.put(key, self._costs[key])

    def _known_costs(self, kind: FeatureKind) -> Arrays:
        key = key_of("costs", self.key, kind.extractor.key)
        return self._costs.get(key) or self._workers.cache.get(key) or {}

    def record_costs(self, kind: FeatureKind) -> None:
        """Add what cropping, describing and any distances took for each row to the run's times."""
        n_rows, _ = self._shape(kind)
        for stage, seconds in self._known_costs(kind).items():
            self._workers.runtimes.add_cost(stage, seconds.item(), n_rows)

    def _shape(self, kind: FeatureKind) -> tuple[int, int]:
        return len(self.variants.all) * len(self._images), kind.layout.length

    def features(self, kind: FeatureKind) -> np.ndarray:
        """The (rows, features) matrix. It is not kept in memory here, since it may be large."""
        matrix = np.empty(self._shape(kind), np.uint8)
        for first_row, rows in self._chunks(kind):
            if not np.can_cast(rows.dtype, matrix.dtype):
                matrix = matrix.astype(rows.dtype)
            matrix[first_row : first_row + len(rows)] = rows
        return matrix

    def features_on_disk(self, kind: FeatureKind) -> np.ndarray:
        """The same matrix, mapped from a temporary file beside the cache. The file goes when the matrix does."""
        cache = self._workers.cache
        folder = cache.folder if cache.enabled and can_write(cache.folder) else None
        with tempfile.TemporaryFile(dir=folder) as file:
            for first_row, rows in self._chunks(kind):
                file.seek(first_row * kind.layout.length * kind.dtype.itemsize)
                file.write(rows.astype(kind.dtype, casting="safe").tobytes())
            file.flush()
            return np.asarray(np.memmap(file, kind.dtype, "r", shape=self._shape(kind)))

    def _record_times(self, elapsed: float, chunks: list[_ChunkFeatures]) -> None:
        """Divide the elapsed time between cropping and describing, in the proportion in which the workers spent it.

        So a descriptor's time does not depend on whether an earlier run left the crops in the cache.
        """
        spent = sum(chunk.seconds for chunk in chunks)
        describing = sum(chunk.describing_seconds for chunk in chunks) / spent if spent else 1.0
        cached = [chunk.was_cached for chunk in chunks]
        self._workers.runtimes.add(StageTime("crops", seconds=elapsed * (1 - describing), cached=all(cached)))
        # If only some chunks were cached, the time is still less than the descriptor takes.
        self._workers.runtimes.add(StageTime("features", seconds=elapsed * describing, cached=any(cached)))

    def distances(
        self, kind: FeatureKind, metric: Metric, in_float64: bool, features: Callable[[], np.ndarray]
    ) -> list[np.ndarray]:
        """The distances between all rows: one matrix, or one for each weighted part of a joined descriptor.

        `features` gives the matrix of features. It is not called if the distances are cached.
        """
        stopwatch = Stopwatch()

        def measure() -> Arrays:
            with stopwatch.measure("extraction"):
                rows = features()
            start = process_time()
            matrices = [
                distances(part, None, metric, in_float64)
                for part in _weighted_parts(rows, kind.layout)
            ]
            self._keep_costs(kind, {"distances": process_time() - start})
            return {str(index): matrix for index, matrix in enumerate(matrices)}

        key = key_of("distances", self.key, kind.extractor.key, metric, in_float64)
        with stopwatch.measure("all"):
            fetched = self._workers.cache.fetch(key, measure)
        seconds = stopwatch.seconds["all"] - stopwatch.seconds["extraction"]
        self._workers.runtimes.add(StageTime("distances", seconds=seconds, cached=fetched.was_cached))
        return [fetched.arrays[str(index)] for index in range(len(fetched.arrays))]


def _weighted_parts(rows: np.ndarray, layout: Layout) -> Iterable[np.ndarray]:
    """The columns of each part that has a weight, or else all the columns as one part."""
    if not layout.weights:
        return [rows]
    part_of_column = layout.part_of_column()
    return (rows.compress(part_of_column == part, axis=1) for part in range(len(layout.parts)))
