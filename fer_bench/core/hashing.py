"""Digests of content, settings and the package's own code."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fer_bench.core.folders import PACKAGE

NUMERIC_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")

_DIGEST_LENGTH = 32
_PACKAGES_THAT_CACHE_NOTHING = ("cli", "reports", "analysis", "papers")


def digest(data: bytes) -> str:
    """The first half of the SHA-256 of `data`, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def file_digest(path: Path) -> str:
    """The `digest` of a file's content, which is read a piece at a time."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


def _plain(value: object) -> object:
    """A NumPy array or scalar in a form that JSON can hold."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.dtype.str, value.shape, digest(value.tobytes())]
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} cannot be part of a key")


def key_of(*parts: object) -> str:
    """A digest of plain values and arrays. Any other object is refused, so no setting goes unseen."""
    return digest(json.dumps(parts, sort_keys=True, default=_plain).encode())


@cache
def library_version(name: str) -> str:
    """The installed version, which is read without importing the library."""
    return version(name)


@cache
def code_version() -> str:
    """A digest of the code and the libraries that can change a result. It is part of every key in the cache."""
    import cv2

    files = sorted(path for path in PACKAGE.rglob("*.py") if path.parent.name not in _PACKAGES_THAT_CACHE_NOTHING)
    optional = [name for name in ("torch", "timm", "transformers", "onnxruntime") if find_spec(name)]
    installed = [*NUMERIC_LIBRARIES, *optional]
    libraries = [cv2.__version__, *map(library_version, installed)]
    return key_of([digest(path.read_bytes()) for path in files], libraries)
