"""Runs a verb as a Hydra application, so that Hydra's flags, sweeps and launchers work."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from fer_bench.config.composition import HYDRA_VERSION, PRIMARY_CONFIG
from fer_bench.config.hydra_errors import as_input_errors
from fer_bench.config.loader import reusing_compositions
from fer_bench.config.overrides import has_sweep_flag, hydra_arguments
from fer_bench.config.requests import Request, request_of_job
from fer_bench.config.runs import output_folder
from fer_bench.core.errors import InputError
from fer_bench.core.folders import conf_folder


def launch(function: Callable[[DictConfig], float | None], arguments: Sequence[str]) -> None:
    """Have Hydra call `function` with the config of each job that the command line's `arguments` describe."""
    errors: list[Exception] = []

    def job(config: DictConfig) -> float | None:
        try:
            return function(config)
        except Exception as error:  # It is raised once Hydra has returned, so that Hydra adds no message to it.
            errors.append(error)
            return None

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, where it would print them and exit.
    original_arguments = sys.argv
    sys.argv = ["fer-bench", *hydra_arguments(arguments)]
    try:
        with as_input_errors(), reusing_compositions():
            hydra.main(str(conf_folder()), PRIMARY_CONFIG, HYDRA_VERSION)(job)()
    finally:
        sys.argv = original_arguments
    if errors:
        raise errors[0]


def job_folder() -> Path:
    """The output folder of the job that is running."""
    return Path(HydraConfig.get().runtime.output_dir)


def job_request(config: DictConfig) -> Request:
    """The request of the job that is running."""
    return request_of_job(config, HydraConfig.get())


def launch_without_sweep(function: Callable[[Request, Path], None], arguments: Sequence[str]) -> None:
    """Call `function` with the one request that `arguments` describe, and with its output folder."""
    if has_sweep_flag(arguments) or any(word.startswith("study=") for word in arguments):
        raise InputError("Only `fer-bench run` sweeps. Give one value for each key.")

    def job(config: DictConfig) -> None:
        with output_folder(job_folder()) as folder:
            function(job_request(config), folder)

    launch(job, arguments)
