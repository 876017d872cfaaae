"""The digests of a dataset's images. A file that has not changed since the last command is not read again."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fer_bench.core.cache import Cache
from fer_bench.core.hashing import digest, key_of
from fer_bench.core.images import BoxInImage, ImageFile, UnreadableImage, image_digest, read_bytes
from fer_bench.core.row_cache import RowCache, Rows, in_order

_SETTLED_AFTER_NANOSECONDS = 3 * 10**9
"""A file system may count time in steps of two seconds. A newer file could change again and keep its times."""


def _digest_if_readable(file: ImageFile) -> str:
    try:
        return image_digest(file, read_bytes(file))
    except UnreadableImage:  # It is reported with the other unreadable images, when they are decoded.
        return ""


def _digest_of_path(file: ImageFile) -> str:
    return digest(str(file).encode(errors="replace"))


def content_digest(file: ImageFile) -> str:
    """The digest of an image file's content, or of its path if it cannot be read."""
    return _digest_if_readable(file) or _digest_of_path(file)


def _version(file: ImageFile, settled_before: int) -> str:
    """A key that changes whenever the file does. It is empty if the file system cannot vouch for that.

    Programs can set a file's time of modification, but not its time of change, so the key holds both.
    """
    if isinstance(file, bytes):
        return ""
    try:
        status = os.stat(file.file if isinstance(file, BoxInImage) else file)  # noqa: PTH116  It is twice as fast.
    except OSError:
        return ""
    if max(status.st_mtime_ns, status.st_ctime_ns) >= settled_before:
        return ""
    facts = file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return digest(ascii(facts).encode())


def content_digests(files: Sequence[ImageFile], root: Path, cache: Cache) -> list[str]:
    """The `content_digest` of each of the files of the dataset at `root`."""
    settled_before = time.time_ns() - _SETTLED_AFTER_NANOSECONDS
    versions = [_version(file, settled_before) if cache.enabled else "" for file in files]

    def read_files(missing: list[int]) -> Iterator[Rows]:
        digests = [_digest_if_readable(files[position]) for position in missing]
        is_settled = [bool(versions[position]) for position in missing]
        yield Rows(missing, {"digest": np.array(digests, bytes), "is_settled": np.array(is_settled)})

    known = RowCache(cache, key_of("digests", ascii(root)))
    pieces = known.fetch(versions, read_files, keep=lambda rows: rows["is_settled"] & (rows["digest"] != b""))
    digests = in_order(list(pieces))["digest"].astype(str).tolist()
    return [found or _digest_of_path(file) for found, file in zip(digests, files, strict=True)]
