"""The content of a run's `provenance.json`."""

import platform
from datetime import UTC, datetime
from functools import cache
from typing import Any

import cv2

from fer_bench import __version__
from fer_bench.analysis.run import FORMAT
from fer_bench.core.hashing import NUMERIC_LIBRARIES, code_version, library_version
from fer_bench.core.machine import machine_facts
from fer_bench.evaluation.result import Result
from fer_bench.reports.notes import full_lists


@cache
def environment() -> dict[str, dict[str, Any]]:
    """The `machine` that this runs on, and the `versions` of the software."""
    libraries = {name: library_version(name) for name in (*NUMERIC_LIBRARIES, "pandas")}
    return {
        "machine": machine_facts(),
        "versions": {
            "fer-bench": __version__,
            "python": platform.python_version(),
            "opencv": cv2.__version__,
            **libraries,
        },
    }


def provenance_of(result: Result) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "fingerprint": result.data.fingerprint,
        "code": code_version(),
        **environment(),
        "ms_per_image": result.ms_per_image,
        **full_lists(result.notes),
        "networks": result.pipeline.networks,
    }
