"""A comparison's tables, figure and page."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fer_bench.analysis.comparison import Comparison, DifferentFolds, OnlyBestTested, OverlappingSubjects, PairedUnits
from fer_bench.core.notes import Note
from fer_bench.core.tables import write_csv
from fer_bench.reports import print_figures
from fer_bench.reports.chart_style import as_picture
from fer_bench.reports.document import Block, Caution, Section, figure_files, intervals, percent, write_html
from fer_bench.reports.main_table import Spread, ablation_table, main_table, runtime_table
from fer_bench.reports.notes import note_text
from fer_bench.reports.run_text import overlap_text
from fer_bench.reports.tables import Table, columns_of_numbers, table_files

COMPARISON_FILES = (
    *table_files("table"),
    *table_files("ablation"),
    *table_files("runtime"),
    *table_files("accuracy"),
    *table_files("comparison"),
    *figure_files("accuracy"),
    "report.html",
)

_SMALLEST_P_SHOWN = 0.001


def _p_text(p_value: float) -> str:
    return f"<{_SMALLEST_P_SHOWN}" if p_value < _SMALLEST_P_SHOWN else f"{p_value:.3f}"


def _effect_size_text(effect_size: float) -> str:
    return "-" if np.isnan(effect_size) else f"{effect_size:.2f}"


def _accuracy_table(scores: pd.DataFrame, with_pipeline: bool) -> Table:
    numbers = {
        "accuracy (%)": scores.accuracy.map(percent),
        "95% interval": intervals(scores),
        "subject overlap (%)": scores.subject_overlap.map(percent),
    }
    cells = pd.DataFrame({"run": scores.run, **numbers})
    if with_pipeline:
        cells["pipeline"] = scores.pipeline
    return Table(cells, number_columns=[*columns_of_numbers(cells, ["run"]), *numbers])


def _pairs_table(pairs: pd.DataFrame) -> Table:
    numbers = {
        "A - B (points)": pairs.difference.map(percent),
        "95% interval": intervals(pairs),
        "effect size": pairs.effect_size.map(_effect_size_text),
        "p": pairs.p.map(_p_text),
        "p (Holm)": pairs.p_holm.map(_p_text),
    }
    cells = pd.DataFrame({"A": pairs.a, "B": pairs.b, **numbers})
    return Table(cells, number_columns=[*columns_of_numbers(cells, ["A", "B"]), *numbers])


def _note_block(note: Note) -> Block:
    """How the runs were paired is an ordinary paragraph. Every other note is a caution."""
    match note:
        case PairedUnits():
            units = "subjects" if note.subjects_known else "images, as subjects are unknown"
            return (
                f"Paired over {note.count} {units}: sign-flip test, Student's interval, Cohen's d of the differences."
            )
        case OnlyBestTested():
            return Caution(
                "Only the best run is tested against the others. It was picked by these scores, so p is optimistic."
            )
        case DifferentFolds():
            return Caution("The runs used different folds, so a difference may come from the protocol or the seed.")
        case OverlappingSubjects():
            return Caution(f"{note.n_runs} runs have {overlap_text(note.overlap)}.")
    return Caution(note_text(note))


def _note_blocks(notes: Sequence[Note]) -> list[Block]:
    """Each dataset of a sweep brings its own notes, so those that read alike are shown once."""
    blocks: list[Block] = []
    for block in map(_note_block, notes):
        if block not in blocks:
            blocks.append(block)
    return blocks


def _paper_tables(comparison: Comparison, spread: Spread) -> dict[str, tuple[str, Table]]:
    """Each table for a paper with its heading, by the stem of its files."""
    tables = {"table": ("Main table", main_table(comparison, spread))}
    if comparison.baseline:
        tables["ablation"] = ("Differences from the baseline", ablation_table(comparison))
    if runtimes := runtime_table(comparison.grid):
        tables["runtime"] = ("Runtime", runtimes)
    return tables


def _chart(comparison: Comparison) -> Figure:
    grid = comparison.grid
    scores = comparison.scores.set_index("method")
    by_dataset = {name if len(grid.datasets) > 1 else "": scores[scores.dataset == name] for name in grid.datasets}
    return print_figures.accuracy_chart([row.name for row in grid.rows], by_dataset)


def comparison_sections(comparison: Comparison, spread: Spread = "se", with_chart: bool = False) -> list[Section]:
    sections = [Section(heading, [table]) for heading, table in _paper_tables(comparison, spread).values()]
    accuracies = Section("Accuracy", [_accuracy_table(comparison.scores, with_pipeline=True)])
    if with_chart:
        accuracies.blocks.append(as_picture(_chart(comparison), "With 95% intervals"))
    pairs: list[Block] = [_pairs_table(comparison.pairs)] if len(comparison.pairs) else []
    return [*sections, accuracies, Section("Paired differences", [*pairs, *_note_blocks(comparison.notes)])]


def write_comparison(comparison: Comparison, folder: Path, spread: Spread = "se") -> list[Section]:
    """Write the tables, the figure and the page. Returns what the terminal should show."""
    for stem, (_, table) in _paper_tables(comparison, spread).items():
        table.export_with_caption(folder / stem)
    # These CSV files keep the unrounded numbers.
    _accuracy_table(comparison.scores, with_pipeline=False).export(folder / "accuracy", csv=False)
    write_csv(comparison.scores, folder / "accuracy.csv")
    _pairs_table(comparison.pairs).export(folder / "comparison", csv=False)
    write_csv(comparison.pairs, folder / "comparison.csv")
    print_figures.save_for_print(_chart(comparison), folder / "accuracy")

    sections = comparison_sections(comparison, spread, with_chart=True)
    write_html("fer-bench comparison", sections, folder / "report.html")
    if len(comparison.grid.datasets) == 1:
        return sections
    # The long lists of several datasets are left to the page.
    *paper_tables, _, _ = sections
    cautions = [block for block in _note_blocks(comparison.notes) if isinstance(block, Caution)]
    return [*paper_tables, Section("", list(cautions))]
