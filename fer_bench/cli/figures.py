"""`fer-bench figures` draws a finished run or sweep for print."""

from argparse import Namespace

from fer_bench.analysis.run import load_run
from fer_bench.analysis.sweep import is_sweep_folder, load_sweep
from fer_bench.cli.output import print_result
from fer_bench.core.outputs import writing
from fer_bench.reports.document import Section
from fer_bench.reports.paper_files import PAPER_FILES, write_paper_files
from fer_bench.reports.print_figures import for_print
from fer_bench.reports.run_folder import require_not_run_folder


def main(given: Namespace) -> None:
    source = load_sweep(given.run) if is_sweep_folder(given.run) else load_run(given.run)
    require_not_run_folder(given.out)
    with for_print(given.style), writing(given.out, PAPER_FILES) as staging:
        write_paper_files(source, staging)
        written = sorted(path.name for path in staging.iterdir())
    print_result([Section("", [f"{'files':<10}{', '.join(written)}"])], given.out)
