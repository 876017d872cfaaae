"""`fer-bench show` pictures each stage of the pipeline for one image."""

from functools import partial
from pathlib import Path

from fer_bench.cli.arguments import image_and_overrides
from fer_bench.cli.output import print_result
from fer_bench.config.application import launch_without_sweep
from fer_bench.config.requests import Request
from fer_bench.core.outputs import require_not_input, writing
from fer_bench.core.workers import Workers
from fer_bench.evaluation.inspection import inspect_image
from fer_bench.reports.chart_style import save
from fer_bench.reports.document import figure_files
from fer_bench.reports.stages import stages_figure

_FILES = figure_files("stages")


def _show(path: Path, request: Request, folder: Path) -> None:
    require_not_input(folder, _FILES, [path])
    with writing(folder, _FILES) as staging, Workers(request.resources) as workers:
        photo, extractor = inspect_image(request.experiment, path, workers)
        save(stages_figure(photo, extractor), staging / "stages")
    print_result([], folder / "stages.png", "picture")


def main(arguments: list[str]) -> None:
    path, overrides = image_and_overrides("show", arguments)
    launch_without_sweep(partial(_show, path), overrides)
