"""Workers and the cache, shared by the experiments of one command."""

import json
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from multiprocessing.dummy import DummyProcess
from typing import Any, Self, TypeVar

import cv2
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from fer_bench.core.cache import Cache
from fer_bench.core.errors import InputError, require_extra
from fer_bench.core.settings import Spec
from fer_bench.datasets.base import Dataset
from fer_bench.datasets.registry import load_dataset
from fer_bench.engine.experiment import Resources

T = TypeVar("T")


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that it is found.

    return ThreadpoolController()


def _task(function: Callable[[Any, Any], T], shared: Any, numbered: tuple[int, Any]) -> tuple[int, T]:
    _thread_pools().limit(limits=1)
    cv2.setNumThreads(1)
    return numbered[0], function(shared, numbered[1])


class Session:
    """Parallel work is split the same way for any `n_jobs`, and each piece runs on one thread.

    So libraries' thread pools do not multiply with ours, and results do not depend on the worker count.
    Threads are the default because the heavy steps release the interpreter's lock.
    """

    def __init__(self, resources: Resources | None = None, datasets: dict[str, Dataset] | None = None) -> None:
        """Sessions that are given the same `datasets` read each one once."""
        self.resources = resources or Resources()
        if self.resources.n_jobs == 0:
            raise InputError("Bad value n_jobs=0: use a positive count, or -1 for all cores.")
        self.cache = Cache(self.resources.cache)
        self._datasets = {} if datasets is None else datasets
        self._exit = ExitStack()
        self._client: Any = None

    def __enter__(self) -> Self:
        if self.resources.scheduler:
            self._client = self._exit.enter_context(_connect(self.resources.scheduler))
        self._exit.enter_context(_thread_pools().limit(limits=1))
        self._exit.callback(cv2.setNumThreads, cv2.getNumThreads())
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def dataset(self, spec: Spec) -> Dataset:
        key = json.dumps(spec, sort_keys=True, default=str)
        if key not in self._datasets:
            self._datasets[key] = load_dataset(spec)
        return self._datasets[key]

    def threads(self, function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """`map` on local threads, for work that writes into shared memory."""
        return Parallel(self.resources.n_jobs, backend="threading")(delayed(function)(item) for item in items)

    def run(
        self,
        function: Callable[[Any, Any], T],
        shared: Any,
        items: Sequence[Any],
        label: str,
        most: int | None = None,
    ) -> Iterator[tuple[int, T]]:
        """`function(shared, item)` for each item, with the item's index, as each one finishes.

        No more than `most` run at once on this machine.
        """
        if not items:
            return
        if self._client:
            # Scattered data is copied to every worker, so the loss of one does not end the run.
            config: dict[str, Any] = {"backend": "dask", "scatter": [shared], "n_jobs": -1}
        else:
            workers = min(effective_n_jobs(self.resources.n_jobs), most or len(items), len(items))
            config = {
                "backend": "threading" if self.resources.backend == "threads" else "loky",
                "n_jobs": workers,
            }
        with parallel_config(**config):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
        others = set(threading.enumerate())
        results = parallel(delayed(_task)(function, shared, numbered) for numbered in enumerate(items))
        hidden = None if self.resources.progress else True
        try:
            with tqdm(None, label, len(items), leave=False, disable=hidden, delay=0.3, unit="batch") as bar:
                for result in results:
                    bar.update()
                    yield result
        except (Exception, GeneratorExit):
            with warnings.catch_warnings(action="ignore"):  # That unused tasks were cancelled.
                results.close()
            # A thread that is still inside OpenCV when the interpreter ends would abort the process.
            for thread in set(threading.enumerate()) - others:
                if isinstance(thread, DummyProcess):
                    thread.join()
            raise


def _connect(address: str) -> Any:
    require_extra("cluster", "distributed", "scheduler=")
    from distributed import Client

    try:
        return Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give its address, "
            "as in scheduler=tcp://127.0.0.1:8786."
        ) from None
