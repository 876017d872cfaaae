"""The features of a run's samples, and the distances between them, computed when they are first asked for."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import prod
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from fer_bench.core.cache import Arrays
from fer_bench.core.folders import can_write
from fer_bench.core.hashing import key_of
from fer_bench.core.limits import GB, memory_limit, require_disk_space, require_memory
from fer_bench.core.matrix_file import MatrixFile
from fer_bench.core.regions import Layout
from fer_bench.core.rows import Matrix
from fer_bench.core.timing import StageTime, Stopwatch
from fer_bench.core.workers import Workers
from fer_bench.features.describing import ExtractionTimes, describe_images
from fer_bench.features.extractor import FeatureKind
from fer_bench.features.images import located_images
from fer_bench.features.samples import Samples
from fer_bench.features.variants import Variants
from fer_bench.numerics.distances import Metric, distances

_MOST_SHARE_OF_CACHE = 0.5
"""Features beyond this share of the cache's limit are not cached. They would only push each other out."""
_MOST_BYTES_IN_MEMORY = 1 * GB
_MOST_SHARE_OF_MEMORY = 0.25


def is_kept_on_disk(n_bytes: float) -> bool:
    """Whether `features_anywhere` puts a matrix of this size in a file. That changes no result."""
    return n_bytes > min(_MOST_BYTES_IN_MEMORY, _MOST_SHARE_OF_MEMORY * memory_limit())


def _is_visible(file: MatrixFile, _: object) -> bool:
    return file.is_visible()


class FeatureStore:
    """Gives matrices with a row for each variant of each sample, in the order that `Variants` describes.

    Nothing is computed until it is asked for, so a run whose folds are all cached extracts no features.
    """

    def __init__(self, samples: Samples, variants: Variants, workers: Workers) -> None:
        self.variants = variants
        self._workers = workers
        self._costs: dict[str, Arrays] = {}
        self._images = located_images(samples.table)
        self.key = key_of([image.key for image in self._images], variants.key)
        """Changes with any image, its face, or the variants."""

    def _pieces(self, kind: FeatureKind) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The numbers of some rows with their features, in the order in which they become ready."""
        start = perf_counter()
        times = ExtractionTimes()
        variant_bytes = self._n_bytes(kind) / len(self.variants.all)
        for number, variant in enumerate(self.variants.all):
            is_cached = (number + 1) * variant_bytes <= _MOST_SHARE_OF_CACHE * self._workers.cache.limit
            for rows in describe_images(self._images, variant, kind, self._workers, times, is_cached):
                yield number * len(self._images) + np.array(rows.positions), rows.arrays["features"]
        for time in times.stage_times(perf_counter() - start):
            self._workers.runtimes.add(time)
        self._keep_costs(kind, times.costs)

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

    def _n_bytes(self, kind: FeatureKind) -> int:
        return prod(self._shape(kind)) * kind.dtype.itemsize

    def features(self, kind: FeatureKind) -> np.ndarray:
        """The (rows, features) matrix. It is not kept in memory here, since it may be large."""
        matrix = np.empty(self._shape(kind), np.uint8)
        for numbers, rows in self._pieces(kind):
            if not np.can_cast(rows.dtype, matrix.dtype):
                matrix = matrix.astype(rows.dtype)
            matrix[numbers] = rows
        return matrix

    def _new_file(self, kind: FeatureKind) -> MatrixFile:
        cache = self._workers.cache
        folder = cache.folder if cache.enabled and can_write(cache.folder) else Path(tempfile.gettempdir())
        require_disk_space(self._n_bytes(kind), folder, "The features of this run")
        return MatrixFile(self._shape(kind), kind.dtype, folder, self._workers.are_other_processes)

    def features_on_disk(self, kind: FeatureKind) -> Matrix:
        """The same matrix, in a temporary file beside the cache.

        It stays in memory after all if a cluster's workers cannot see that file, so that it can be sent to them.
        """
        file = self._new_file(kind)
        if self._workers.are_remote and not dict(self._workers.map(_is_visible, file, [None], "files"))[0]:
            job = "The workers do not share FER_BENCH_CACHE with this machine, so sending them the features"
            require_memory(2 * self._n_bytes(kind), job)
            return self.features(kind)
        for numbers, rows in self._pieces(kind):
            if not np.can_cast(rows.dtype, kind.dtype):  # A plug-in may give one image a wider type than another.
                return self.features_on_disk(replace(kind, dtype=np.promote_types(rows.dtype, kind.dtype)))
            file.write(numbers, rows)
        return file

    def features_anywhere(self, kind: FeatureKind) -> Matrix:
        """The matrix in memory if it is small, and else on disk."""
        return self.features_on_disk(kind) if is_kept_on_disk(self._n_bytes(kind)) else self.features(kind)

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
            matrices = [distances(part, None, metric, in_float64) for part in _weighted_parts(rows, kind.layout)]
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
