"""Reading CSV files in the forms in which spreadsheets save them, and writing ones that are safe to open there."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError
from fer_bench.core.files import write_text
from fer_bench.core.labels import is_missing, tidy

_FORMULA = r"(?![+-]?[\d.]+$)'*[=+\-@\t\r]"
"""The start of text that a spreadsheet would run as a formula, after any apostrophes. A signed number is not one."""
_TO_ESCAPE = re.compile(_FORMULA)
_ESCAPED = re.compile(f"^'(?={_FORMULA})")

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_LONGEST_HEADER = 100_000
"""In characters. The `csv` module refuses a cell that is much longer."""
_LONGEST_QUOTATION = 80

_Rows = dict[int, list[str]]
"""The cells of each row, by the number of the line on which the row ends."""


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. A missing value is left blank."""
    if isinstance(value, str):
        return f"'{value}" if _TO_ESCAPE.match(value) else value
    is_missing_number = isinstance(value, float) and math.isnan(value)
    return "" if is_missing_number or value is pd.NA or value is pd.NaT else value


def _cells(column: pd.Series) -> Iterable[object]:
    values = column.tolist()
    kind = column.dtype.kind if isinstance(column.dtype, np.dtype) else "O"
    if kind == "f":
        return ["" if math.isnan(number) else f"{number:.7g}" for number in values]
    return values if kind in "biu" else map(_cell, values)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    write_text(path, csv_text(table))


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    """CSV that is safe to open in a spreadsheet. pandas' own writer would take most of a quick sweep's time."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if header:
        writer.writerow(map(_cell, table.columns))
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return text.getvalue()


def read_text(path: Path) -> str:
    """Decode a text file: as its byte-order mark says, else as UTF-8 if it is valid, else as Windows-1252."""
    from bs4 import UnicodeDammit

    if not path.is_file():
        raise InputError(f"The file {path} does not exist.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV (UTF-8).")
    return text


def _find_header(text: str, required: Sequence[str], path: Path) -> tuple[int, str]:
    """The index and delimiter of the first line that names the required columns."""
    for index, line in enumerate(islice(io.StringIO(text, newline=""), _HEADER_WITHIN_LINES)):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= {tidy(cell).casefold() for cell in cells}:
                return index, delimiter
    start = text.lstrip()[:_LONGEST_QUOTATION].splitlines()
    found = f"It starts with: {start[0]}" if start else "It is empty."
    raise InputError(f"{path} needs a header row with the columns {', '.join(required)}. {found}")


def _parse_rows(text: str, n_skipped: int, delimiter: str, path: Path) -> _Rows:
    """The rows after the first `n_skipped` lines, without outer spaces or the apostrophes that `csv_text` adds."""
    lines = islice(io.StringIO(text, newline=""), n_skipped, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = {}
    try:
        for row in reader:
            rows[n_skipped + reader.line_num] = [_ESCAPED.sub("", cell.strip()) for cell in row]
    except csv.Error as error:
        raise InputError(f"{path}, line {n_skipped + reader.line_num}: {error}. Is a quote open?") from None
    return rows


def _column_names(header: list[str], path: Path) -> list[str]:
    """The header's names in lower case. A `score_CLASS` column keeps the spelling of its class."""
    names = [name if name.startswith("score_") else tidy(name).casefold() for name in header]
    for name in names:
        if name and names.count(name) > 1:
            raise InputError(f"{path} has two columns named '{name}'. Remove one.")
    return names


def _require_well_formed(rows: _Rows, names: list[str], required: Sequence[str], delimiter: str, path: Path) -> None:
    """Refuse the signs of wrong quoting: a row with too many cells, or a line break in a required cell."""
    for line, row in rows.items():
        if any(row[len(names) :]):
            raise InputError(f"{path}, line {line}: more cells than columns. Quote text with '{delimiter}'.")
        for name, cell in zip(names, row, strict=False):
            if name in required and ("\n" in cell or "\r" in cell):
                raise InputError(f"{path}, line {line}: a cell runs over several lines. Close the quote above it.")


def _with_length(row: list[str], length: int) -> list[str]:
    """The row, cut or filled up with empty cells."""
    return row[:length] + [""] * (length - len(row))


def read_csv(path: Path, required: Sequence[str], encoding: str | None = None, keep_case: bool = False) -> pd.DataFrame:
    """Read a CSV file whose delimiter is a comma, a semicolon, a tab or a bar.

    Lines above the header, blank rows, repeats of the header and columns without a name are skipped.

    Parameters
    ----------
    path : Path
        The file.
    required : sequence of str
        The columns, in lower case, that must exist and have no empty cell. The header is found by them.
    encoding : str, optional
        The file's encoding. By default it is found as `read_text` does.
    keep_case : bool
        Whether the columns keep their names exactly, as those of fer-bench's own files can.

    Returns
    -------
    DataFrame
        The cells as text, under column names in lower case. The index is the line number, for error messages.
    """
    text = path.read_bytes().decode(encoding) if encoding else read_text(path)
    n_skipped, delimiter = _find_header(text, required, path)
    rows = _parse_rows(text, n_skipped, delimiter, path)
    header = rows.pop(min(rows))
    names = header if keep_case else _column_names(header, path)

    rows = {line: row for line, row in rows.items() if any(row) and row != header}
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    _require_well_formed(rows, names, required, delimiter, path)

    cells = [_with_length(row, len(names)) for row in rows.values()]
    table = pd.DataFrame(cells, index=list(rows), columns=names, dtype=object)
    for name in required:
        is_empty = table[name] == ""
        if is_empty.any():
            raise InputError(f"{path}, line {is_empty.idxmax()}: '{name}' is empty. Fill it in, or remove the row.")
    return table[[name for name in names if name]]


def posix_path(path: str) -> str:
    """A path that was typed on any system, with forward slashes and without a leading `./`."""
    return path.replace("\\", "/").removeprefix("./")


def posix_paths(paths: pd.Series) -> pd.Series:
    """`posix_path` of each path in a column."""
    return paths.map(posix_path)


def relative_paths(paths: pd.Series, known: Iterable[str]) -> pd.Series:
    """Remove leading folders from each path until it is one of the `known`. A path that never is stays whole."""
    targets = set(known)

    def shorten(path: str) -> str:
        parts = path.split("/")
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            if tail in targets:
                return tail
        return path

    return posix_paths(paths).map(shorten)


def numbers(column: pd.Series, path: Path) -> pd.Series:
    """A column of a table from `read_csv` as floats, with NaN for blank cells.

    Decimal commas, typographic minus signs and degree signs are understood.
    """
    text = column.str.normalize("NFKC")
    text = text.str.replace("\N{MINUS SIGN}", "-")
    text = text.str.replace(",", ".")
    text = text.str.strip("°' ")
    values = pd.to_numeric(text, errors="coerce").astype(float)
    is_bad = ~np.isfinite(values) & ~column.map(is_missing).astype(bool)
    if is_bad.any():
        line = column.index[is_bad][0]
        raise InputError(f"{path}, line {line}: {column.name} must be a number, not '{column[line]}'.")
    return values
