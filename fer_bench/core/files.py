"""Finding images in a folder, and writing files so that no reader sees half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from posixpath import splitext

from fer_bench.core.images import SUFFIXES

_VIDEO_SUFFIXES = {".mp4", ".avi", ".mov", ".mkv", ".webm", ".flv", ".wmv", ".mpg", ".mpeg", ".m4v"}


def walk(root: Path) -> Iterator[str]:
    """Every file below `root`, as a relative POSIX path. Links are followed, except in circles."""

    def below(folder: str, prefix: str, above: frozenset[str]) -> Iterator[str]:
        real = os.path.realpath(folder)
        if real in above:
            return
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_dir():
                yield from below(entry.path, f"{prefix}{entry.name}/", above | {real})
            else:
                yield prefix + entry.name

    return below(str(root), "", frozenset())


def is_stray(path: str) -> bool:
    """Whether a relative path is hidden, or was left by an archiver or a file server."""
    return any(part.startswith(".") or part in ("__MACOSX", "@eaDir") for part in path.split("/"))


def is_image(path: str) -> bool:
    """Whether a relative path has an image's extension, and is not a stray file."""
    return splitext(path)[1].lower() in SUFFIXES and not is_stray(path)


def is_video(path: str) -> bool:
    """Whether a relative path has a video's extension, and is not a stray file."""
    return splitext(path)[1].lower() in _VIDEO_SUFFIXES and not is_stray(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def as_utf8(text: str) -> bytes:
    """The text as a file holds it. A byte of a file name that is no character is written as an escape."""
    return text.encode("utf-8", "backslashreplace")


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 file atomically, without translating its line ends."""
    with replacing(path) as partial:
        partial.write_bytes(as_utf8(text))


def shown(path: Path) -> Path:
    """A path as the user would type it: from the current folder, if it lies below that."""
    path = path.absolute()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
