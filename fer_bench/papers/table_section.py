"""One table of a paper as a section of the report, with the published values beside ours."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from fer_bench.analysis import metrics
from fer_bench.papers.measures import TIMES
from fer_bench.papers.runner import DataUsed, Outcome, TableResult
from fer_bench.papers.tables import PaperTable, Published, QualifiedValue
from fer_bench.reports import figures
from fer_bench.reports.chart_style import as_picture, save
from fer_bench.reports.document import Block, Caution, Section, figure_files
from fer_bench.reports.tables import Table, are_numbers, percentages_table, table_files

_MISSING = "-"
_MOST_CELLS_IN_A_LIST = 16
_MOST_PROBLEMS_SHOWN = 3
_MOST_TABLES = 3
"""A confusion matrix is shown as published, under the paper's protocol, and on unseen people."""
_WHOLE_SECONDS_FROM = 100


def published_text(published: Published) -> str:
    """A published value in words, as in `at least 99.3 (derived)`."""
    if published is None:
        return _MISSING
    if not isinstance(published, QualifiedValue):
        return str(published)
    words = [published.bound, str(published.value), published.unit]
    if published.derived:
        words.append("(derived)")
    return " ".join(word for word in words if word)


def _starts_with_words(published: Published) -> bool:
    if isinstance(published, QualifiedValue):
        return published.bound is not None
    return isinstance(published, str)


def our_text(table: PaperTable, outcome: Outcome) -> str:
    """Our value of a cell, as in `85.5 (78 to 91)`."""
    if outcome.value is None:
        return "not run" if outcome.problem else "-"
    if outcome.interval:
        low, high = outcome.interval
        return f"{outcome.value:.1f} ({low:.0f} to {high:.0f})"
    if outcome.cell.metric not in TIMES or table.relative:
        return f"{outcome.value:.1f}"
    if abs(outcome.value) < _WHOLE_SECONDS_FROM:
        return f"{outcome.value:.3g} s"
    return f"{outcome.value:.0f} s"


def _our_heading(table: PaperTable, unseen: bool) -> str:
    return f"ours, {table.unseen_name}" if unseen else "ours, paper's protocol"


def _values_by_cell(result: TableResult) -> dict[tuple[str, str], dict[str, str]]:
    """For each row and column, ours and any published value, by their headings."""
    table = result.table
    values: dict[tuple[str, str], dict[str, str]] = {}
    for outcome in result.outcomes:
        place = (outcome.cell.row, outcome.cell.column)
        if place not in values:
            values[place] = {"published": published_text(table.published_value(*place))} if table.published else {}
        values[place][_our_heading(table, outcome.cell.unseen)] = our_text(table, outcome)
    return values


def _list_of_cells(result: TableResult) -> Table:
    """A line for each cell, with a column for the published value and for each of ours."""
    values = _values_by_cell(result)
    names = [", ".join(name for name in place if name) or "overall" for place in values]
    cells = pd.DataFrame(values.values())
    number_columns = list(cells.columns)
    if any(_starts_with_words(result.table.published_value(*place)) for place in values):
        number_columns.remove("published")
    if are_numbers(names):
        number_columns.append("")
    cells.insert(0, "", names)
    return Table(cells, number_columns=number_columns)


def _grid_of_cells(result: TableResult) -> Table:
    """The paper's own rows and columns, with the published value and ours together in each cell."""
    table = result.table
    values = _values_by_cell(result)
    corner = table.plot or ""
    cells = pd.DataFrame({corner: list(table.rows)})
    number_columns = [corner] if are_numbers(table.rows) else []
    for column in table.columns:
        texts = [" / ".join(values[row, column].values()) for row in table.rows]
        cells.insert(len(cells.columns), column, texts, allow_duplicates=True)
        published = [table.published_value(row, column) for row in table.rows]
        if not any(map(_starts_with_words, published)):
            number_columns.append(column)
    headings = next(iter(values.values()))
    return Table(cells, f"Each cell: {' / '.join(headings)}.", number_columns)


def _confusion_matrices(result: TableResult) -> list[Block]:
    table = result.table
    blocks: list[Block] = []
    if table.published:
        classes = list(table.published)
        counts = pd.DataFrame(table.published.values(), index=classes, columns=classes)
        blocks.append(percentages_table(metrics.row_percentages(counts), "true", "Published (% of each row)"))
    for outcome in result.outcomes:
        if outcome.run:
            counts = metrics.confusion(outcome.run.predictions, outcome.run.metrics["classes"])
            heading = _our_heading(table, outcome.cell.unseen).capitalize()
            caption = f"{heading}: {our_text(table, outcome)} in all"
            blocks.append(percentages_table(metrics.row_percentages(counts), "true", caption))
    return blocks


def _value_blocks(result: TableResult) -> list[Block]:
    table = result.table
    if table.kind == "confusion":
        return _confusion_matrices(result) if result.ran else []
    if len(table.rows) * len(table.columns) <= _MOST_CELLS_IN_A_LIST or len(table.columns) == 1:
        return [_list_of_cells(result)]
    return [_grid_of_cells(result)]


def _chart(result: TableResult, unseen: bool) -> Figure | None:
    """The table's figure under the paper's protocol or on unseen people, or None if there is nothing to draw."""
    table = result.table
    done = [outcome for outcome in result.outcomes if outcome.cell.unseen == unseen and outcome.value is not None]
    runs = {outcome.cell.row or outcome.cell.column or "ours": outcome.run for outcome in done if outcome.run}
    if not runs:
        return None
    if table.kind == "roc":
        rocs = {name: metrics.pooled_roc(run.predictions, run.metrics["classes"]) for name, run in runs.items()}
        return figures.roc_and_det(rocs)
    if table.kind == "retrieval":
        return figures.retrieval_charts({name: metrics.retrieval_curves(run.predictions) for name, run in runs.items()})
    if not table.plot:
        return None
    curves = {}
    for column in table.columns:
        points = [outcome for outcome in done if outcome.cell.column == column]
        if points:
            curves[column] = ([float(point.cell.row) for point in points], [point.value for point in points])
    y_label = "time saved (%)" if table.relative else "accuracy (%)"
    return figures.line_charts({y_label: curves}, table.plot)


def _data_sentence(used: DataUsed) -> str:
    """How the data at hand differs from the paper's."""
    summary = used.largest_run
    people = f" of {summary['n_subjects']} people" if summary["n_subjects"] else ""
    at_hand = f"{summary['dataset']}, {summary['n_samples']:,} images{people} in {len(summary['classes'])} classes"
    if summary["synthetic"]:
        return f"Synthetic data: {at_hand}."
    if summary["landmarks"] == "template":
        at_hand += ", located by the template, on faces that were cropped already"
    if used.is_stand_in:
        relation = "a stand-in"
    elif summary["n_samples"] == used.in_paper.images:
        relation = "the same size"
    else:
        relation = "another size"
    return f"Paper's data ({used.name}): {used.in_paper.paper}. At hand ({relation}): {at_hand}."


def _remarks(result: TableResult) -> list[Block]:
    """Why cells did not run, and a paragraph on the data and on what was reconstructed."""
    problems = list(dict.fromkeys(outcome.problem for outcome in result.outcomes if outcome.problem))
    blocks: list[Block] = [Caution(f"Not run: {problem}") for problem in problems[:_MOST_PROBLEMS_SHOWN]]
    sentences = [_data_sentence(used) for used in result.data_used]
    if result.table.protocol:
        sentences.append(f"Reconstructed: {result.table.protocol}")
    if result.table.comment:
        sentences.append(result.table.comment)
    if sentences:
        blocks.append(" ".join(sentences))
    return blocks


def _stem(paper: str, table_id: str) -> str:
    """Where a table's files lie in the output folder, without their extensions."""
    name = re.sub(r"\W+", "_", table_id.lower())
    return f"{paper}/{name}"


def _table_stem(stem: str, index: int) -> str:
    return stem if index == 0 else f"{stem}_{index + 1}"


def _chart_stem(stem: str, unseen: bool) -> str:
    return f"{stem}_unseen" if unseen else stem


def section_files(paper: str, table_id: str) -> list[str]:
    """Every file that `write_table_section` may write for a table."""
    stem = _stem(paper, table_id)
    files = []
    for index in range(_MOST_TABLES):
        files += table_files(_table_stem(stem, index))
    for unseen in (False, True):
        files += figure_files(_chart_stem(stem, unseen))
    return files


def write_table_section(result: TableResult, folder: Path) -> Section:
    """Write the files of one table into `folder`, and return its section."""
    stem = _stem(result.paper, result.table.id)
    blocks = _value_blocks(result)
    tables = [block for block in blocks if isinstance(block, Table)]
    for index, table in enumerate(tables):
        table.export(folder / _table_stem(stem, index))
    for unseen in (False, True):
        if chart := _chart(result, unseen):
            save(chart, folder / _chart_stem(stem, unseen))
            blocks.append(as_picture(chart, _our_heading(result.table, unseen).capitalize()))
    return Section(f"{result.table.id}: {result.table.title}", blocks + _remarks(result), level=3)
