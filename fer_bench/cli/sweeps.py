"""Each job of a sweep records its outcome in its folder, wherever it runs; the summary is made from those."""

import json
from pathlib import Path
from typing import Any, ClassVar

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from fer_bench.core.files import write_text

STATUS = "status.json"


class SweepWatcher(Callback):
    """Tells the launching process where its sweep lies. Errors raised here would become mere warnings."""

    folder: ClassVar[Path | None] = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        SweepWatcher.folder = Path(config.hydra.sweep.dir).absolute()


def record_job(folder: Path, token: str, status: int, error: str, metrics: dict[str, Any]) -> None:
    """`token` tells this sweep's jobs from any that an earlier one left in the same folder."""
    hydra = HydraConfig.get()
    overrides = dict(override.partition("=")[::2] for override in hydra.overrides.task)
    outcome = {
        "sweep": token,
        "number": hydra.job.num,
        "overrides": overrides,
        "status": status,
        "error": error,
    }
    write_text(folder / STATUS, json.dumps(outcome | {"metrics": metrics}, indent=2) + "\n")


def recorded_jobs(folder: Path, token: str) -> list[dict[str, Any]]:
    outcomes = [
        json.loads(path.read_bytes()) | {"folder": path.parent.relative_to(folder).as_posix()}
        for path in folder.rglob(STATUS)
    ]
    return sorted(
        (outcome for outcome in outcomes if outcome.get("sweep") == token),
        key=lambda outcome: outcome["number"],
    )
