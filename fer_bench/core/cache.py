"""A disposable store of arrays that many processes can share."""

import errno
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.files import replacing
from fer_bench.core.folders import cache_folder
from fer_bench.core.hashing import code_version, key_of
from fer_bench.core.limits import GB, gigabytes

Arrays = dict[str, np.ndarray]
_File = tuple[Path, os.stat_result]

_ABANDONED_AFTER_SECONDS = 3600
_DEFAULT_LIMIT = 10 * GB
_SHARE_BETWEEN_TRIMS = 0.05
"""Trimming lists the whole folder, so it waits until this share of the limit has been written, and frees as much."""

_GROUP_NAME = re.compile(r"[0-9a-f]{32}")
_FILE_NAME = re.compile(r"[0-9a-f]{32}\.npz|\.[0-9a-f]{32}\.partial")
_FIRST_MEMBER = b"_manifest.npy"
"""A digest of the key and the arrays' names. It is written first, so that our files can be recognised."""
_MEMBER_NAME_OFFSET = 30
"""Where the name of a zip file's first member starts."""

_untrimmed: dict[Path, float] = {}
"""For each folder, the bytes that this process has written since it last trimmed there."""


def _is_ours(path: Path) -> bool:
    """Whether the cache wrote this file. Other programs name files by digests too, so its start is checked."""
    try:
        with path.open("rb") as file:
            start = file.read(_MEMBER_NAME_OFFSET + len(_FIRST_MEMBER))
    except OSError:
        return False
    just_begun = path.suffix == ".partial" and not start
    return (start.endswith(_FIRST_MEMBER) or just_begun) and not path.is_symlink()


def _files_in(folder: Path) -> Iterator[_File]:
    """The files that are named like the cache's own. Check one with `_is_ours` before removing it."""
    for path in folder.glob("*"):
        if _FILE_NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):
                yield path, path.stat()


def _newest_first(files: Iterable[_File]) -> list[_File]:
    return sorted(files, key=lambda file: -file[1].st_mtime)


class Fetched(NamedTuple):
    """An entry, and whether it was read from the cache instead of being computed."""

    arrays: Arrays
    was_cached: bool


@dataclass
class Cache:
    """Stores named arrays under text keys, in one `.npz` file for each entry.

    Writes are atomic, and the archive's checksums expose any damage. An entry is found only by the version of the code
    that wrote it. Beyond `limit` bytes, the least recently used entries are removed.

    An entry may belong to a `group`, whose keys can be listed. Each group is a folder, and its keys must be digests.
    """

    enabled: bool = True
    folder: Path = field(default_factory=lambda: cache_folder() / "entries")
    limit: float = field(default_factory=lambda: gigabytes("FER_BENCH_CACHE_GB", _DEFAULT_LIMIT))

    def _group_folder(self, group: str) -> Path:
        return self.folder / key_of(group, code_version())

    def _path(self, key: str, group: str | None = None) -> Path:
        if group:
            return self._group_folder(group) / f"{key}.npz"
        return self.folder / f"{key_of(key, code_version())}.npz"

    def keys_in(self, group: str) -> list[str]:
        """The keys of a group's entries, the most recently used first."""
        entries = _files_in(self._group_folder(group)) if self.enabled else ()
        return [path.stem for path, _ in _newest_first(entries) if path.suffix == ".npz"]

    def fetch_all(
        self, keys: Sequence[str], compute: Callable[[list[int]], Iterable[tuple[int, Arrays]]]
    ) -> list[Fetched]:
        """Look up each key, and compute and store what is missing.

        `compute(missing)` gets the indices into `keys` of the missing entries, and is not called if there are none. It
        yields `(i, arrays)` for `keys[missing[i]]`, in any order. An entry is stored as soon as it arrives, so that a
        stopped command resumes where it was.
        """
        found = {}
        for index, key in enumerate(keys):
            if stored := self.get(key):
                found[index] = Fetched(stored, was_cached=True)
        missing = [index for index in range(len(keys)) if index not in found]
        computed = compute(missing) if missing else ()
        for place, arrays in computed:
            index = missing[place]
            found[index] = Fetched(arrays, was_cached=False)
            self.put(keys[index], arrays)
        return [found[index] for index in range(len(keys))]

    def fetch(self, key: str, compute: Callable[[], Arrays]) -> Fetched:
        """`fetch_all` for a single key."""
        return self.fetch_all([key], lambda _: [(0, compute())])[0]

    def get(self, key: str, group: str | None = None) -> Arrays | None:
        """The entry, or None if it is absent or damaged."""
        arrays = self._load(key, group, names=None)
        if arrays is not None:
            with suppress(OSError):
                os.utime(self._path(key, group))  # Marks the entry as recently used.
        return arrays

    def peek(self, key: str, name: str, group: str | None = None) -> np.ndarray | None:
        """One of an entry's arrays. This does not count as a use of the entry."""
        return (self._load(key, group, [name]) or {}).get(name)

    def _load(self, key: str, group: str | None, names: list[str] | None) -> Arrays | None:
        if not self.enabled:
            return None
        try:
            with self._path(key, group).open("rb") as file, np.load(file) as archive:
                all_names = [name for name in archive.files if name != "_manifest"]
                if archive["_manifest"].item() != key_of(key, group, sorted(all_names)):
                    return None
                return {name: archive[name] for name in names or all_names}
        except Exception:  # Damage surfaces as any of a dozen errors from zipfile and NumPy.
            return None

    def put(self, key: str, arrays: Mapping[str, np.ndarray], group: str | None = None) -> None:
        """Store an entry, and trim the cache if that is due."""
        if not self.enabled:
            return
        try:
            with replacing(self._path(key, group)) as partial, partial.open("wb") as file:
                np.savez(file, allow_pickle=False, _manifest=key_of(key, group, sorted(arrays)), **arrays)
        except FileNotFoundError:  # Another process cleared the cache meanwhile.
            return
        except OSError as error:
            remedy = "Set FER_BENCH_CACHE to another folder, run `fer-bench cache clear`, or add cache=false"
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise OSError(
                    error.errno, f"{error.strerror} for the cache (FER_BENCH_CACHE)", str(self.folder)
                ) from None
            raise InputError(f"Cannot write to the cache {self.folder}: {error.strerror}. {remedy}.") from None
        # A process's first write always trims, because it cannot know what others have written.
        written = _untrimmed.get(self.folder, np.inf) + sum(array.nbytes for array in arrays.values())
        _untrimmed[self.folder] = written
        if written > _SHARE_BETWEEN_TRIMS * self.limit:
            self.trim()

    def _group_folders(self) -> list[Path]:
        folders = [path for path in self.folder.glob("*") if _GROUP_NAME.fullmatch(path.name)]
        return [folder for folder in folders if not folder.is_symlink()]

    def _entries(self) -> Iterator[_File]:
        for folder in (self.folder, *self._group_folders()):
            yield from _files_in(folder)

    def _remove(self, path: Path) -> None:
        """Remove a file if the cache wrote it, and then its group's folder if that is empty."""
        if _is_ours(path):
            path.unlink(missing_ok=True)
            if path.parent != self.folder:
                with suppress(OSError):
                    path.parent.rmdir()

    def usage(self) -> tuple[int, int]:
        """The number of entries, and their bytes."""
        sizes = [status.st_size for path, status in self._entries() if _is_ours(path)]
        return len(sizes), sum(sizes)

    def trim(self) -> None:
        """Remove abandoned writes, and the least recently used entries beyond the limit."""
        _untrimmed[self.folder] = 0
        allowed_bytes = (1 - _SHARE_BETWEEN_TRIMS) * self.limit
        total_bytes = 0
        for path, status in _newest_first(self._entries()):
            total_bytes += status.st_size
            if path.suffix == ".partial":
                expired = time.time() - status.st_mtime > _ABANDONED_AFTER_SECONDS
            else:
                expired = total_bytes > allowed_bytes
            if expired:
                self._remove(path)

    def clear(self) -> None:
        """Remove every entry. Other files in the folder stay."""
        for path, _ in self._entries():
            self._remove(path)
