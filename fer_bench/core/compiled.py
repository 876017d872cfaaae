"""Functions that Numba compiles. It is imported at the first call, so a command that calls none is spared that."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class _Compiled:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def _dispatcher(self) -> Any:
        from numba import njit

        return njit(nogil=True, cache=True, **self._options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when one compiled function calls another."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._dispatcher(*arguments, **keywords)


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Numba's `njit` with these options. The function releases the interpreter's lock, and is kept on disk."""
    return cast(Callable[[Function], Function], partial(_Compiled, **options))
