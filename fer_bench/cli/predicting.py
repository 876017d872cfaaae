"""`predict`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.cli.arguments import Parser
from fer_bench.core.errors import InputError, listing
from fer_bench.core.files import is_image, walk
from fer_bench.core.tables import csv_text
from fer_bench.engine.model import Model
from fer_bench.engine.model_file import load_model
from fer_bench.engine.session import Session


def _images(paths: list[Path]) -> list[Path]:
    images = []
    for path in paths:
        found = [path / file for file in walk(path) if is_image(file)] if path.is_dir() else [path]
        if not found:
            raise InputError(f"The folder {path} holds no images.")
        images += found
    return images


def _judge(shared: tuple[Model, Path | None], numbered: tuple[int, Path]) -> dict[str, object] | str:
    """A row of the table, or why there is none."""
    (model, drawings), (number, path) = shared, numbered
    try:
        row, image, face = model.judge(path)
    except InputError as error:
        return str(error)
    if drawings:
        from fer_bench.reports import pictures

        drawn = pictures.annotate(
            image, face, model.front.extractor.crop, int(np.clip(max(image.shape), 320, 1600)), zoom=False
        )
        label = row["predicted"] + ("" if face.found else " (no face found)")
        pictures.write_png(pictures.caption(drawn, label), drawings / f"{number:04d}_{path.stem}.png")
    return row


def predict_verb(arguments: list[str]) -> int:
    parser = Parser("predict")
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("images", type=Path, nargs="+", metavar="IMAGE", help="image files or folders")
    parser.add_argument("--draw", type=Path, metavar="DIR", help="write each image here, with its result drawn on it")
    parser.add_argument(
        "--plugin",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="your own code that the model uses",
    )
    given = parser.parse_intermixed_args(arguments)
    model, images = load_model(given.model, given.plugin), _images(given.images)
    with Session() as session:
        outcomes = dict(session.run(_judge, (model, given.draw), list(enumerate(images, 1)), "images"))
    rows = [row for _, row in sorted(outcomes.items()) if isinstance(row, dict)]
    if rows:
        print(csv_text(pd.DataFrame(rows)), end="")
    if model.about["synthetic"] and rows:
        print("Note: this model was trained on synthetic faces.", file=sys.stderr)
    if missed := [row["path"] for row in rows if not row["face_found"]]:
        print(f"Note: no face found in {listing(missed)}; those results mean little.", file=sys.stderr)
    if problems := dict.fromkeys(text for _, text in sorted(outcomes.items()) if isinstance(text, str)):
        raise InputError(" ".join(problems))
    return 0
