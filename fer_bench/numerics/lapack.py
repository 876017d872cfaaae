"""Calls the LAPACK that SciPy ships, without holding the interpreter's lock.

SciPy's wrappers hold it. That would stall the other folds' threads, and keep a signal from stopping the command.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np

Argument = bytes | int | np.ndarray

_WORKSPACE_LENGTH = 2**17


@cache
def _routine(name: str, n_arguments: int) -> Any:
    """Like any Fortran routine, it takes every argument by pointer."""
    from numba.extending import get_cython_function_address

    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    signature = ctypes.CFUNCTYPE(None, *(ctypes.c_void_p for _ in range(n_arguments)))
    return signature(address)


def _call(name: str, *arguments: Argument) -> None:
    """Call a routine whose last argument, which this supplies, is its status."""
    status = np.zeros(1, np.intc)
    # This list keeps each argument's memory alive during the call.
    arrays = [
        np.array(argument, np.intc) if isinstance(argument, int) else np.asarray(argument)
        for argument in (*arguments, status)
    ]
    _routine(name, len(arrays))(*(array.ctypes.data for array in arrays))
    if status[0]:
        raise np.linalg.LinAlgError(f"{name} failed with status {status[0]}")


def call_with_workspace(name: str, *arguments: Argument) -> None:
    """Call a float32 routine whose last three arguments are a workspace, its length and a status."""
    _call(name, *arguments, np.empty(_WORKSPACE_LENGTH, np.float32), _WORKSPACE_LENGTH)


def cholesky_factor(matrix: np.ndarray) -> np.ndarray:
    """The upper factor of a symmetric float matrix, as `scipy.linalg.cho_solve` takes it. It overwrites the matrix.

    `LinAlgError` means that the matrix is not positive definite.
    """
    factor = np.ascontiguousarray(matrix)
    _call("spotrf" if factor.dtype == np.float32 else "dpotrf", b"U", len(factor), factor, len(factor))
    return factor.T
