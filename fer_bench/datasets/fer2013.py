"""FER2013, as class folders or as the challenge's CSV."""

from math import isqrt
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from fer_bench.core.errors import InputError
from fer_bench.core.images import encode
from fer_bench.core.labels import expression
from fer_bench.core.settings import component
from fer_bench.core.tables import read_csv
from fer_bench.datasets import names
from fer_bench.datasets.base import Findings, Reader, Row

EMOTION_CODES = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
_LABELS = {str(code): label for code, label in enumerate(EMOTION_CODES)}
_WHOLE_SET = ("fer2013.csv", "icml_face_data.csv")


@component
class Fer2013(Reader):
    cropped: bool | Literal["auto"] = True

    title = "FER2013"
    layout = "train/ and test/ with class folders, or fer2013.csv"
    official: ClassVar = dict(zip(EMOTION_CODES, (4953, 547, 5121, 8989, 6077, 4002, 6198), strict=True))

    def parse(self, path: str) -> Row | None:
        label = names.expression_folder(path) or _LABELS.get(Path(path).parent.name)
        return {"label": label, "split": names.split_folder(path)} if label else None

    def rows(self, root: Path, findings: Findings) -> list[Row]:
        if root.is_file():
            return _csv_rows(root, findings)
        if rows := super().rows(root, findings):
            return rows
        tables = [path for path in findings.ignored if path.lower().endswith(".csv")]
        tables = [path for path in tables if Path(path).name.lower() in _WHOLE_SET][:1] or tables
        if len(tables) > 1:
            raise InputError(f"{root} holds several CSV files. Set dataset.root to one: {', '.join(tables)}.")
        if tables:
            findings.ignored.remove(tables[0])
        return _csv_rows(root / tables[0], findings) if tables else []


def _csv_rows(path: Path, findings: Findings) -> list[Row]:
    table = read_csv(path, ["pixels"])
    if "emotion" not in table:
        raise InputError(f"{path} has no 'emotion' column, so no labels. Use fer2013.csv, which has them.")
    rows = []
    for number, (line, row) in enumerate(table.to_dict("index").items()):
        name = f"{number:05d}"
        if not row["emotion"]:
            findings.unmatched.append(name)
            continue
        if not (label := _LABELS.get(row["emotion"]) or expression(row["emotion"])):
            raise InputError(f"{path}, line {line}: emotion must be a code from 0 to 6, not '{row['emotion']}'.")
        split = names.SPLITS.get(row.get("usage", "").casefold(), "")
        rows.append({"path": name, "label": label, "split": split, "source": _image(row["pixels"], path, line)})
    return rows


def _image(text: str, path: Path, line: int) -> bytes:
    try:
        values = np.fromstring(text, np.int64, sep=" ")
    except ValueError:
        values = np.array([-1])
    side = isqrt(len(values))
    if side * side != len(values) or values.min() < 0 or values.max() > 255:
        raise InputError(f"{path}, line {line}: pixels must be a square's worth of numbers from 0 to 255.")
    return encode(values.astype(np.uint8).reshape(side, side), ".pgm")
