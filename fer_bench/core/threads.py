"""Threads for the blocks of one large computation, where a run has more cores than folds to give them."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_n_threads = ContextVar("n_threads", default=1)
"""A new thread starts with the default, so threads never multiply."""


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Let `map_on_threads` use this many threads, when it is called in the `with` block."""
    token = _n_threads.set(count)
    try:
        yield
    finally:
        _n_threads.reset(token)


def map_on_threads(function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    """The function's result for each item, in order. The items are fixed, so no result depends on the threads."""
    n_threads = min(_n_threads.get(), len(items))
    if n_threads <= 1:
        return list(map(function, items))
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
