"""Works out the jobs of a sweep before Hydra launches them, to check their folders and to notice one that dies."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hydra._internal.callbacks import Callbacks
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from joblib.externals.loky import BrokenProcessPool
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from fer_bench.config.composition import current_loader
from fer_bench.config.requests import Request, to_request
from fer_bench.core.errors import InputError

_PLAIN_SWEEP = {
    "runtime.choices.hydra/launcher": "basic",
    "runtime.choices.hydra/sweeper": "basic",
    "runtime.choices.hydra/job_logging": "none",
    "runtime.choices.hydra/hydra_logging": "none",
    "job.chdir": False,
    "job.env_set": {},
    "output_subdir": None,
    "verbose": False,
}
"""With these of Hydra's settings, launching a job means nothing but running it."""


class PlainJob(NamedTuple):
    """A job that fer-bench can run without Hydra's launcher. Its folder is named by its number."""

    overrides: list[str]
    request: Request | InputError
    """The error stands for settings that cannot be made into a request."""


class SweepPlan:
    """The jobs of the sweep that Hydra is starting, so it can be made only while Hydra runs.

    Only the basic sweeper's jobs can be known beforehand. With any other sweeper, the plan has no jobs.
    """

    def __init__(self, config: DictConfig) -> None:
        self.folder = Path(config.hydra.sweep.dir).absolute()
        self.overwrites = bool(config.overwrite)
        self._config = config
        self._loader = current_loader()

    def jobs(self) -> list[list[str]]:
        """The overrides of each job, in the order of the jobs' numbers."""
        hydra = self._config.hydra
        if hydra.runtime.choices["hydra/sweeper"] != "basic":
            return []
        words = [f"{key}={value}" for key, value in (hydra.sweeper.params or {}).items()]
        words += map(str, OmegaConf.to_container(hydra.overrides.task) or [])
        overrides = OverridesParser.create(self._loader).parse_overrides(words)
        (only_batch,) = BasicSweeper.split_arguments(overrides, max_batch_size=None)
        return only_batch

    def job(self, number: int, overrides: list[str]) -> tuple[DictConfig, Path]:
        """A job's config and folder."""
        config = self._loader.load_sweep_config(self._config, overrides)
        with open_dict(config):
            config.hydra.job.num = number
        try:
            return config, self.folder / str(config.hydra.sweep.subdir)
        except OmegaConfBaseException:  # The name holds something that only the launcher knows.
            return config, self.folder / str(number)

    def _is_plain(self) -> bool:
        hydra = self._config.hydra
        has_plain_settings = all(OmegaConf.select(hydra, key) == value for key, value in _PLAIN_SWEEP.items())
        has_numbered_folders = OmegaConf.masked_copy(hydra.sweep, "subdir") == {"subdir": "${hydra.job.num}"}
        return has_plain_settings and has_numbered_folders and len(hydra.callbacks) == 1

    def plain_jobs(self) -> list[PlainJob] | None:
        """All the jobs, or None if the user has asked for anything that only Hydra's own launching does."""
        if not self._is_plain():
            return None
        hydra = self._config.hydra
        hydra_words = list(map(str, OmegaConf.to_container(hydra.overrides.hydra) or []))
        jobs = []
        for overrides in self.jobs():
            config, origin = self._loader.load_settings(hydra.job.config_name, [*hydra_words, *overrides])
            OmegaConf.copy_cache(self._config, config)  # So `${now:...}` is the same in all jobs.
            try:
                jobs.append(PlainJob(overrides, to_request(config, origin, overrides, is_sweep=True)))
            except InputError as error:
                if "${hydra" in str(config):
                    return None
                jobs.append(PlainJob(overrides, error))
        return jobs

    def launch_alone(self, task: Callable[[DictConfig], object], number: int, overrides: list[str]) -> None:
        """Run one job with the joblib launcher, where its death can take no other job with it."""
        context = HydraContext(self._loader, Callbacks())
        launcher = Plugins.instance().instantiate_launcher(context, task, self._config)
        with suppress(BrokenProcessPool):
            launcher.launch([overrides], number)


def is_lost_submitit_job(error: Exception) -> bool:
    """Whether submitit reports a job without a result. The library is optional, so its error is known by name."""
    return any(kind.__name__ == "UncompletedJobError" for kind in type(error).__mro__)


def wait_for_submitit_jobs(error: Exception) -> None:
    """Wait for the jobs that were still running when Hydra's launcher raised `error` for the first lost one.

    The launcher does not return those jobs, so they are taken from its frame in the traceback.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "launch":
            for job in frame.f_locals.get("jobs", []):
                job.wait()
