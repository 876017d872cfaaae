"""A matrix in a temporary file, for features that would take too much memory."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from fer_bench.core.errors import InputError

_PREFIX = "fer-bench-matrix-"
_ABANDONED_AFTER_SECONDS = 24 * 3600
"""A named file that nobody has read for this long was left by a process that was killed."""


def _remove_abandoned_files(folder: Path) -> None:
    for path in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink()


class MatrixFile:
    """The file lies in `folder`, and goes when this object does.

    It has a name only if it `is_shared` with other processes, to which the object can then be sent. A file without
    a name goes even if the process is killed.
    """

    def __init__(self, shape: tuple[int, int], dtype: np.dtype, folder: Path, is_shared: bool) -> None:
        self.shape = shape
        self.dtype = dtype
        _remove_abandoned_files(folder)
        make_file = tempfile.NamedTemporaryFile if is_shared else tempfile.TemporaryFile
        self._file: IO[bytes] | None = make_file(dir=folder, prefix=_PREFIX)
        self._path = Path(self._file.name) if is_shared else None

    def __del__(self) -> None:
        if file := getattr(self, "_file", None):
            file.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_file": None}

    def __len__(self) -> int:
        return self.shape[0]

    def is_visible(self) -> bool:
        """Whether this process can read the file."""
        return self._path is None or self._path.exists()

    def write(self, numbers: np.ndarray, rows: np.ndarray) -> None:
        """Store the rows under these numbers."""
        assert self._file
        for number, row in zip(numbers, rows.astype(self.dtype, "C", casting="safe", copy=False), strict=True):
            self._file.seek(number * row.nbytes)
            self._file.write(row.data)
        self._file.flush()

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        """A copy of these rows. The file is mapped only meanwhile, since mapped pages count as the process's memory."""
        source = self._file or self._path
        assert source
        try:
            if self._path:
                os.utime(self._path)
            return np.asarray(np.memmap(source, self.dtype, "r", shape=self.shape))[numbers]
        except FileNotFoundError:
            raise InputError(
                f"A worker cannot see the features in {self._path}. For a set of this size, give FER_BENCH_CACHE a "
                "folder that all the workers have at the same path, and leave the cache on."
            ) from None
