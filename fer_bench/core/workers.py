"""The workers that run an experiment's parallel work, with its cache and its record of times."""

import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from multiprocessing.dummy import DummyProcess
from typing import Any, Self, TypeVar

import cv2
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController

from fer_bench.core.blocks import blocks
from fer_bench.core.cache import Cache
from fer_bench.core.cluster import Cluster
from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Resources
from fer_bench.core.progress import progress_bar
from fer_bench.core.threads import using_threads
from fer_bench.core.timing import Runtimes

T = TypeVar("T")

SharedValues = dict[str, Any]
"""Values that the experiments of one command share, such as a dataset that has been read."""

_MOST_WAITING_FOR_EACH_WORKER = 128


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that it is found.

    return ThreadpoolController()


def _with_threads(function: Callable[[Any, Any], T], n_threads: int, shared: Any, item: Any) -> T:
    """Call the function with `n_threads` for its own blocks, and with one for BLAS, OpenMP and OpenCV."""
    _thread_pools().limit(limits=1)
    cv2.setNumThreads(1)
    with using_threads(n_threads):
        return function(shared, item)


def _with_index(function: Callable[[Any, Any], T], shared: Any, index: int, item: Any) -> tuple[int, T]:
    return index, function(shared, item)


class Workers:
    """Runs work on local threads, on local processes or on a Dask cluster. Use it in a `with` block.

    Work is split in the same way for any `n_jobs`, and libraries get one thread for each piece. So their thread
    pools do not multiply with ours, and results do not depend on the number of workers. Cores for which there is no
    item go to the blocks within the items. Threads are the default because the heavy steps release the interpreter's
    lock.
    """

    def __init__(self, resources: Resources | None = None, shared_values: SharedValues | None = None) -> None:
        self.resources = resources or Resources()
        if self.resources.n_jobs == 0:
            raise InputError("Bad value n_jobs=0: use a positive count, or -1 for all cores.")
        self.cache = Cache(self.resources.cache)
        self.runtimes = Runtimes()
        self._shared_values = {} if shared_values is None else shared_values
        self._exit = ExitStack()
        self._cluster: Cluster | None = None

    def __enter__(self) -> Self:
        if self.resources.scheduler:
            self._cluster = self._exit.enter_context(closing(Cluster(self.resources.scheduler)))
        self._exit.enter_context(_thread_pools().limit(limits=1))
        self._exit.enter_context(using_threads(effective_n_jobs(self.resources.n_jobs)))
        self._exit.callback(cv2.setNumThreads, cv2.getNumThreads())
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    @property
    def are_remote(self) -> bool:
        return self._cluster is not None

    @property
    def are_other_processes(self) -> bool:
        return self.are_remote or self.resources.backend == "processes"

    def remember(self, key: str, compute: Callable[[], T]) -> T:
        """The value of `compute()`, which is called once for all the workers that have the same `shared_values`."""
        if key not in self._shared_values:
            self._shared_values[key] = compute()
        return self._shared_values[key]

    def map(
        self,
        function: Callable[[Any, Any], T],
        shared: Any,
        items: Sequence[Any],
        label: str,
        at_once: int | None = None,
    ) -> Iterator[tuple[int, T]]:
        """Call `function(shared, item)` for each item. Each result comes with its item's index, as soon as it is ready.

        `label` names the work on the progress bar. No more than `at_once` items run together on this machine.
        """
        if not items:
            return
        if self._cluster:
            results = self._cluster.run(partial(_with_threads, function, 1), shared, items)
        else:
            results = self._map_here(function, shared, items, at_once)
        # If the caller fails while it holds this iterator, the work is stopped when the `with` block ends.
        self._exit.callback(results.close)
        with closing(results), progress_bar(label, len(items), "batch", self.resources.progress) as progress:
            for result in results:
                progress.update()
                yield result

    def _map_here(
        self, function: Callable[[Any, Any], T], shared: Any, items: Sequence[Any], at_once: int | None
    ) -> Generator[tuple[int, T], None, None]:
        """Run the items on this machine's threads or processes, and yield the results as they finish."""
        n_cores = effective_n_jobs(self.resources.n_jobs)
        n_workers = min(n_cores, at_once or len(items), len(items))
        task = partial(_with_threads, function, n_cores // n_workers)
        # joblib does not wait for its results to be taken. If a slow disk holds the caller up, they would pile up.
        for window in blocks(len(items), _MOST_WAITING_FOR_EACH_WORKER * n_workers):
            yield from self._map_window(task, shared, dict(enumerate(items[window], window.start)), n_workers)

    def _map_window(
        self, function: Callable[[Any, Any], T], shared: Any, items: dict[int, Any], n_workers: int
    ) -> Iterator[tuple[int, T]]:
        backend = "threading" if self.resources.backend == "threads" else "loky"
        with parallel_config(backend=backend, n_jobs=n_workers):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
        other_threads = set(threading.enumerate())
        results = parallel(delayed(_with_index)(function, shared, index, item) for index, item in items.items())
        try:
            for result in results:  # noqa: UP028  `yield from` would close `results` outside the warning filter.
                yield result
        except (Exception, GeneratorExit):
            with warnings.catch_warnings(action="ignore"):  # joblib warns that unused tasks were cancelled.
                results.close()
            # A thread that is still inside OpenCV when the interpreter ends would abort the process.
            for thread in set(threading.enumerate()) - other_threads:
                if isinstance(thread, DummyProcess):
                    thread.join()
            raise
