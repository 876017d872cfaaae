"""The page of `fer-bench errors`. It shows faces, unlike a run's own report."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fer_bench.analysis import errors
from fer_bench.analysis.run import Run
from fer_bench.core.images import encode
from fer_bench.core.schema import attributes_of_samples
from fer_bench.core.tables import write_csv
from fer_bench.features.images import located_images
from fer_bench.features.samples import Samples
from fer_bench.models.occlusion import Occlusion
from fer_bench.reports import pictures
from fer_bench.reports.chart_style import as_picture, save, styled
from fer_bench.reports.document import Caution, Gallery, Picture, Section, figure_files, interval, percent, write_html
from fer_bench.reports.run_report import headline
from fer_bench.reports.tables import Table

ERROR_FILES = ("report.html", "groups.csv", "errors.csv", "mislabels.csv", *figure_files("occlusion"))

_MOST_PEOPLE_ON_THE_PAGE = 200
_MOST_ROWS_IN_TERMINAL = 5
_THUMBNAIL_SIDE = 160
_MOST_CLASSES_WITH_A_MAP = 11
_MAPS_IN_A_ROW = 4
_MAP_INCHES = (1.6, 2.4)
_SUSPICIOUS_FROM = 0.5


def _group_table(groups: pd.DataFrame, heading: str) -> Table:
    cells = groups[groups.columns.intersection(["images", "people"], sort=False)].copy()
    if "people" in cells and not cells.people.any():
        del cells["people"]
    cells["accuracy (%)"] = groups.accuracy.map(percent)
    if "ci95_low" in groups:
        bounds = zip(groups.ci95_low, groups.ci95_high, strict=True)
        cells["95% interval"] = ["-" if np.isnan(low) else interval((low, high)) for low, high in bounds]
    return Table(cells.rename_axis(heading).reset_index(allow_duplicates=True), number_columns=list(cells.columns))


def _gallery(images: pd.DataFrame, samples: Samples, describe: Callable[[Any], str]) -> Gallery:
    """Each image's head, above its path and what `describe` says of its row."""
    rows = samples.table.drop_duplicates("path", keep="last").set_index("path").loc[images.path]
    shown = []
    for image, (sample, face, _) in zip(images.itertuples(), located_images(rows), strict=True):
        head = pictures.head_picture(
            sample.photo(face, in_colour=True), _THUMBNAIL_SIDE, zoom=samples.has_located_faces
        )
        shown.append(Picture(encode(head, ".jpg"), f"{describe(image)}\n{image.path}", "image/jpeg"))
    return Gallery(shown)


@styled()
def _occlusion_figure(occlusion: Occlusion) -> Figure:
    """The mean face of all classes and of each, under the loss of lead that covering each place causes."""
    classes = sorted(set(occlusion.labels))[:_MOST_CLASSES_WITH_A_MAP]
    panels = {"all classes": np.ones(len(occlusion.labels), bool)} | {
        name: occlusion.labels == name for name in classes
    }
    usual_lead = abs(occlusion.leads).mean() or 1
    losses = 100 * (occlusion.leads[:, None, None] - occlusion.covered_leads) / usual_lead

    n_columns = min(_MAPS_IN_A_ROW, len(panels))
    n_rows = math.ceil(len(panels) / n_columns)
    width, height = _MAP_INCHES
    figure = Figure((n_columns * (width + 0.4), n_rows * height), layout="constrained")
    for place, (name, is_shown) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(n_rows, n_columns, place, title=f"{name} ({is_shown.sum()})")
        mean_losses = losses[is_shown].mean(axis=0).clip(min=0)
        largest = mean_losses.max() or 1
        n_map_rows, n_map_columns = mean_losses.shape
        outline = (0, n_map_columns, n_map_rows, 0)
        axes.imshow(occlusion.faces[is_shown].mean(axis=0), cmap="gray", extent=outline, vmin=-100, vmax=255)
        opacity = 0.65 * mean_losses / largest
        shading = axes.imshow(
            mean_losses, alpha=opacity, cmap="Reds", vmin=0, vmax=largest, extent=outline, interpolation="bicubic"
        )
        figure.colorbar(shading, shrink=0.8)
        axes.set_axis_off()
    return figure


def _occlusion_section(occlusion: Occlusion, folder: Path) -> Section:
    figure = _occlusion_figure(occlusion)
    save(figure, folder / "occlusion")
    caption = (
        "How much of the true class's lead is lost when a square around each place is covered, in percent of the mean "
        "lead. The pipeline was fitted again on one fold, and the brackets count that fold's test images. The "
        "landmarks are those of the uncovered face, so features that are made of them alone do not change."
    )
    return Section("The regions that matter", [as_picture(figure, caption)])


def _with_attributes(predictions: pd.DataFrame, samples: Samples) -> pd.DataFrame:
    """The predictions with each attribute of the dataset. A run may have recorded fewer."""
    attributes = attributes_of_samples(samples.table).set_index(samples.table.path)
    attributes = attributes[~attributes.index.duplicated(keep="last")]
    return predictions.join(attributes.drop(columns=predictions.columns, errors="ignore"), on="path")


def _mislabel_section(suspects: pd.DataFrame, run: Run, gallery: Gallery) -> Section:
    section = Section("Likely mislabels")
    section.blocks.append(
        f"{len(suspects)} images more likely have another label than their own, by the scores of folds that did not "
        "train on them. Many of them are merely hard, so look at each. mislabels.csv ranks all images."
    )
    if run.metrics["subject_overlap"]:
        section.blocks.append(Caution("This run trained on its test people, which hides labels that are wrong alike."))
    section.blocks.append(gallery)
    return section


def write_errors(run: Run, samples: Samples, occlusion: Occlusion | None, folder: Path, n_tiles: int) -> list[Section]:
    """Write the page and its tables. Returns what the terminal should show."""
    predictions = _with_attributes(run.predictions, samples)
    people = errors.accuracy_by_person(predictions)
    attributes = errors.accuracy_by_attributes(predictions)
    verdicts = errors.image_verdicts(predictions, run.metrics["classes"])
    worst = errors.worst_errors(verdicts)
    mislabels = errors.likely_mislabels(verdicts)
    suspects = mislabels[mislabels.suspicion > _SUSPICIOUS_FROM]
    write_csv(pd.concat({"subject": people, **attributes}, names=["attribute"]).reset_index(), folder / "groups.csv")
    write_csv(worst[["path", "subject", "label", "predicted", "confidence"]], folder / "errors.csv")
    write_csv(mislabels, folder / "mislabels.csv")

    by_attribute = [Section(f"Accuracy by {name}", [_group_table(table, name)]) for name, table in attributes.items()]
    page = [headline(run.metrics), Section("", [Caution("This page shows faces, so the dataset's licence applies.")])]
    page += by_attribute
    errors_shown = _gallery(
        worst[:n_tiles], samples, lambda row: f"{row.label}, taken for {row.predicted} ({row.confidence:.0%})"
    )
    page.append(
        Section("The worst errors", [f"{len(worst)} images are wrong. The surest errors come first.", errors_shown])
    )
    suspects_shown = _gallery(
        suspects[:n_tiles], samples, lambda row: f"{row.label}, or {row.suggested}? ({row.suspicion:.0%})"
    )
    page.append(_mislabel_section(suspects, run, suspects_shown))
    if occlusion:
        page.append(_occlusion_section(occlusion, folder))
    terminal = list(by_attribute)
    if len(people):
        page.append(Section("Accuracy by person", [_group_table(people[:_MOST_PEOPLE_ON_THE_PAGE], "person")]))
        terminal.append(Section("The hardest people", [_group_table(people[:_MOST_ROWS_IN_TERMINAL], "person")]))
    write_html(f"fer-bench errors on {run.metrics['dataset']}", page, folder / "report.html")
    return [*terminal, Section("", [f"{len(worst)} images are wrong, and {len(suspects)} may be mislabelled."])]
