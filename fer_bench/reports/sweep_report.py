"""The jobs of a sweep as a ranked table, curves and heat maps."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from fer_bench.analysis.sweep import (
    SUMMARY,
    Job,
    NestedRun,
    accuracy_grid,
    chooses_a_method,
    is_grid,
    nested_run,
    shared_notes,
    summary_table,
    swept_keys,
)
from fer_bench.core.files import shown
from fer_bench.core.outputs import writing
from fer_bench.core.tables import write_csv
from fer_bench.reports.cross_matrix import cross_matrix
from fer_bench.reports.document import (
    Block,
    Caution,
    Code,
    Section,
    figure_files,
    intervals,
    note_blocks,
    percent,
    write_html,
)
from fer_bench.reports.tables import Table, columns_of_numbers, table_files

SUMMARY_FILES = (
    *table_files("summary"),
    *table_files("grid"),
    *table_files("matrix"),
    *figure_files("curves"),
    *figure_files("heat_map"),
    "report.html",
)

_FURTHER_PERCENTAGES = {"precision_at_10": "P@10", "recall_at_100": "R@100", "subject_overlap": "subject overlap"}
"""The heading of each column of the summary that the ranking shows, if the jobs have it."""
_OPTIMISTIC = Caution("The winner was picked on the test folds, so its accuracy is optimistic.")


def _ranking_table(summary: pd.DataFrame, keys: list[str]) -> Table:
    done = summary[summary.status == "ok"]
    labels = {"job": done.folder} | {key: done[key] for key in keys}
    numbers = {"accuracy (%)": done.accuracy.map(percent), "95% interval": intervals(done)}
    for name, heading in _FURTHER_PERCENTAGES.items():
        if name in done:
            numbers[f"{heading} (%)"] = done[name].map(percent)
    cells = pd.DataFrame({**labels, **numbers, "pipeline": done.pipeline})
    return Table(cells, number_columns=[*columns_of_numbers(cells, labels), *numbers])


def _grid_table(summary: pd.DataFrame, row_key: str, column_key: str) -> Table:
    grid = accuracy_grid(summary, row_key, column_key)
    cells = (grid / 100).map(percent).reset_index()
    return Table(cells, number_columns=[*columns_of_numbers(cells, [row_key]), *grid.columns])


def _failure_sections(summary: pd.DataFrame, keys: list[str]) -> list[Section]:
    failed = summary[summary.status == "failed"].sort_index()
    if failed.empty:
        return []
    cells = failed[["folder", *keys, "error"]].rename(columns={"folder": "job"})
    table = Table(cells, number_columns=columns_of_numbers(cells, ["job", *keys]))
    return [Section(f"{len(failed)} of {len(summary)} jobs failed", [table])]


def _nested_command(nested: NestedRun, config_options: Sequence[str]) -> str:
    fixed = [f"{key}={value}" for key, value in nested.overrides.items()]
    tuned = [f"+tune.{key}=[{','.join(values)}]" for key, values in nested.tuned_values.items()]
    if nested.n_trials:
        tuned.append(f"tune_trials={nested.n_trials}")
    return shlex.join(["fer-bench", "run", *config_options, *fixed, *tuned])


def _advice_section(nested: NestedRun | None, folder: Path, config_options: Sequence[str]) -> Section:
    """Why the best job's accuracy is not a figure to report, and which command to run next."""
    if nested:
        advice = "For a figure to report, choose inside the training folds:"
        command = _nested_command(nested, config_options)
    else:
        advice = "To test whether it really leads:"
        command = shlex.join(["fer-bench", "compare", str(shown(folder))])
    return Section("", [_OPTIMISTIC, advice, Code(command)])


def _result_sections(jobs: list[Job]) -> list[Section]:
    """The ranking of the jobs that succeeded, and their matrix if they cross datasets."""
    done = [job for job in jobs if not job.error]
    if not done:
        return []
    keys = swept_keys(jobs)
    sections = [Section("Ranking", [_ranking_table(summary_table(jobs), keys), *note_blocks(shared_notes(done))])]
    if matrix := cross_matrix(done, keys):
        sections.append(Section("Across datasets", [matrix]))
    return sections


def _charts(summary: pd.DataFrame, keys: list[str], folder: Path | None = None) -> list[Block]:
    """The sweep's charts for a page. They are also saved as files, if there is a `folder`."""
    from fer_bench.reports import chart_style, sweep_charts  # A command that draws nothing is spared matplotlib.

    pictures: list[Block] = []
    for stem, (chart, caption) in sweep_charts.for_page(summary, keys).items():
        if folder:
            chart_style.save(chart, folder / stem)
        pictures.append(chart_style.as_picture(chart, caption))
    return pictures


def sweep_sections(jobs: list[Job], with_charts: bool) -> list[Section]:
    """A sweep as a notebook shows it."""
    summary = summary_table(jobs)
    keys = swept_keys(jobs)
    sections = _result_sections(jobs)
    if chooses_a_method(keys):
        sections.append(Section("", [_OPTIMISTIC]))
    sections += _failure_sections(summary, keys)
    if with_charts:
        sections.append(Section("", _charts(summary, keys)))
    return sections


def _write_tables(jobs: list[Job], summary: pd.DataFrame, folder: Path) -> None:
    keys = swept_keys(jobs)
    _ranking_table(summary, keys).export(folder / "summary", csv=False)
    if len(keys) == 2 and is_grid(summary, keys):
        _grid_table(summary, *keys).export(folder / "grid")
    if matrix := cross_matrix([job for job in jobs if not job.error], keys):
        matrix.export_with_caption(folder / "matrix")


def write_sweep(jobs: list[Job], folder: Path, config_options: Sequence[str] = ()) -> list[Section]:
    """Write the summary files. Returns what the terminal should show.

    `config_options` are the words of the command line that say where the user's own configs lie.
    """
    summary = summary_table(jobs)
    keys = swept_keys(jobs)
    sections = _result_sections(jobs)
    figure_section = Section("Figures")
    with writing(folder, SUMMARY_FILES, SUMMARY) as staging:
        if sections:
            _write_tables(jobs, summary, staging)
            if chooses_a_method(keys):
                winner = jobs[summary.index[summary.status == "ok"][0]]
                sections.append(_advice_section(nested_run(jobs, winner), folder, config_options))
            figure_section.blocks += _charts(summary, keys, staging)
        sections += _failure_sections(summary, keys)

        page = [*sections, figure_section] if figure_section.blocks else sections
        write_html("fer-bench sweep", page, staging / "report.html")
        write_csv(summary, staging / SUMMARY)
    return sections
