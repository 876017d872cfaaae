"""Writes a run's page and its confusion matrix. The pictures are cached, as they take most of a repeated run's time."""

from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.analysis.run import Run
from fer_bench.core.cache import Arrays, Cache
from fer_bench.core.folders import PACKAGE
from fer_bench.core.hashing import file_digest, key_of, library_version
from fer_bench.reports.document import write_html
from fer_bench.reports.run_report import page_sections

PAGE = "report.html"
_CONFUSION = "confusion.png"
PAGE_FILES = (_CONFUSION, PAGE)

_DRAWING_CODE = ("reports/run_charts.py", "reports/figures.py", "reports/chart_style.py", "analysis/metrics.py")


def _draw(run: Run) -> Arrays:
    from fer_bench.reports.run_charts import confusion_png, curves_svg  # Importing matplotlib takes half a second.

    pictures = {"confusion": confusion_png(run), "curves": curves_svg(run)}
    return {name: np.frombuffer(content, np.uint8) for name, content in pictures.items()}


def _pictures_key(run: Run) -> str:
    predictions = pd.util.hash_pandas_object(run.predictions).to_numpy()
    code = [file_digest(PACKAGE / file) for file in _DRAWING_CODE]
    return key_of("pictures", predictions, run.metrics["classes"], code, library_version("matplotlib"))


def write_page(run: Run, folder: Path, cache: Cache) -> None:
    pictures = cache.fetch(_pictures_key(run), lambda: _draw(run)).arrays
    (folder / _CONFUSION).write_bytes(pictures["confusion"].tobytes())
    sections = page_sections(run, pictures["curves"].tobytes())
    write_html(f"fer-bench run on {run.metrics['dataset']}", sections, folder / PAGE)
