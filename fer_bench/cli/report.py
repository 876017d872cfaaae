"""`fer-bench report` draws the page of a finished run, or of each job of a sweep, into the run's own folder."""

from argparse import Namespace

from fer_bench.analysis.run import load_run
from fer_bench.analysis.sweep import is_sweep_folder, job_folders
from fer_bench.cli.output import print_result
from fer_bench.core.cache import Cache
from fer_bench.core.outputs import writing
from fer_bench.reports.run_page import PAGE, PAGE_FILES, write_page


def main(given: Namespace) -> None:
    for folder in given.runs:
        for run_folder in job_folders(folder) if is_sweep_folder(folder) else [folder]:
            run = load_run(run_folder)
            with writing(run_folder, PAGE_FILES) as staging:
                write_page(run, staging, Cache(enabled=False))
            print_result([], run_folder / PAGE, "page")
