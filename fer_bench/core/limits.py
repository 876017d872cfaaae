"""The stated limits. Each lies above what real studies need, and is checked before work starts."""

import os
from pathlib import Path

from fer_bench.core.errors import InputError

MAX_PIXELS = 120_000_000
MAX_FOLDS = 50_000
MAX_FEATURES = 1_000_000
MAX_CANDIDATES = 2_000
GB = 1e9


def gigabytes(variable: str, default: float) -> float:
    """A size in bytes, from an environment variable given in GB."""
    text = os.environ.get(variable)
    try:
        return float(text) * GB if text else default
    except ValueError:
        raise InputError(f"{variable} must be a number of gigabytes, not '{text}'.") from None


def memory_limit() -> float:
    """Bytes that a run may plan to use: 80% of the machine's or container's memory."""
    import psutil

    total = psutil.virtual_memory().total
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (text := container.read_text().strip()).isdigit():
        total = min(total, int(text))
    return gigabytes("FER_BENCH_MEMORY_GB", 0.8 * total)


def require_memory(needed: float, job: str) -> None:
    if needed > (limit := memory_limit()):
        raise InputError(
            f"{job} needs about {needed / GB:.2g} GB of memory, and the limit is {limit / GB:.2g} GB. "
            "Use a coarser descriptor.grid, a shorter descriptor (ulbp) or fewer images, "
            "or raise the limit with FER_BENCH_MEMORY_GB."
        )
