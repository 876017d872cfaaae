"""The stated limits. Each lies above what real studies need, and is checked before work starts."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fer_bench.core.errors import InputError

MAX_PIXELS = 120_000_000
MAX_FOLDS = 50_000
MAX_FEATURES = 1_000_000
MAX_CANDIDATES = 2_000
GB = 1e9

_DEFAULT_WORKER_WAIT_SECONDS = 60
_USABLE_SHARE_OF_MEMORY = 0.8
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_TREE = Path("/sys/fs/cgroup")


def _amount(variable: str, unit: str) -> float | None:
    """The number in an environment variable, or None if it is not set."""
    text = os.environ.get(variable)
    if not text:
        return None
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise InputError(f"{variable} must be a number of {unit}, not '{text}'.")


def gigabytes(variable: str, default: float) -> float:
    """A size in bytes, from an environment variable given in GB."""
    size = _amount(variable, "gigabytes")
    return default if size is None else size * GB


def worker_wait() -> float:
    """Seconds for which a run waits while its Dask scheduler has no worker."""
    seconds = _amount("FER_BENCH_WORKER_WAIT", "seconds")
    return _DEFAULT_WORKER_WAIT_SECONDS if seconds is None else seconds


def _lines(path: Path) -> list[str]:
    """A system file's lines, or none if this system lacks the file or hides it."""
    try:
        return path.read_text(errors="surrogateescape").splitlines()
    except OSError:
        return []


def _cgroup_memory_limits() -> Iterator[int]:
    """The limits of this process's control group and of each group above it, in both versions of cgroups.

    A container's limit lies at the top of the tree. Slurm's lies in the job's group, some levels above the task's.
    """
    for line in _lines(_OWN_CGROUPS):
        _, controllers, name = line.split(":", 2)
        if not controllers:
            limit_file = "memory.max"
        elif "memory" in controllers.split(","):
            limit_file = "memory.limit_in_bytes"
        else:
            continue
        own_group = Path(name.lstrip("/"))
        for group in (own_group, *own_group.parents):
            values = _lines(_CGROUP_TREE / controllers / group / limit_file)
            yield from (int(value) for value in values if value.isdigit())


def memory_limit() -> float:
    """Bytes that a run may plan to use: 80% of the memory of the machine, the container or the cluster job."""
    import psutil

    total = min([psutil.virtual_memory().total, *_cgroup_memory_limits()])
    return gigabytes("FER_BENCH_MEMORY_GB", _USABLE_SHARE_OF_MEMORY * total)


def require_memory(needed: float, job: str) -> None:
    """Refuse work that needs more bytes than the limit. `job` names that work at the start of the message."""
    limit = memory_limit()
    if needed > limit:
        raise InputError(
            f"{job} needs about {needed / GB:.2g} GB of memory, and the limit is {limit / GB:.2g} GB. "
            "Use a coarser descriptor.grid, a shorter descriptor (ulbp) or fewer images, "
            "or raise the limit with FER_BENCH_MEMORY_GB."
        )


def require_disk_space(needed: float, folder: Path, files: str) -> None:
    """Refuse to write more bytes to `folder` than are free there. `files` names them at the start of the message."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"{files} need {needed / GB:.3g} GB in {folder}, where {free / GB:.3g} GB are free. "
            "Free some space, or set FER_BENCH_CACHE to a folder on a larger disk."
        )
