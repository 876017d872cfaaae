"""Files of 68 landmarks: `NAME.pts`, or `NAME_landmarks.txt` as in CK+."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError

_SUFFIXES = (".pts", "_landmarks.txt")
_NUMBER = r"([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)"
_POINT = re.compile(rf"^\W*?{_NUMBER}[ \t,;]+{_NUMBER}\s*$", re.MULTILINE)


def read_points(path: Path) -> np.ndarray:
    """68 points as x + iy."""
    pairs = _POINT.findall(path.read_text(encoding="utf-8-sig", errors="replace"))
    if len(pairs) != 68:
        raise InputError(f"{path} holds {len(pairs)} points. A landmark file needs 68 lines of 'x y'.")
    points = np.array(pairs, float) @ [1, 1j]
    if abs(points - points.mean()).max() < 2:
        raise InputError(f"The points in {path} span under 4 pixels. Give them in the image's pixels.")
    return points


def points_text(points: np.ndarray) -> str:
    return "".join(f"{point.real:.3f} {point.imag:.3f}\n" for point in points)


def sidecar_of(image: Path) -> Path | None:
    candidates = (image.with_name(image.stem + suffix) for suffix in _SUFFIXES)
    return next((path for path in candidates if path.is_file()), None)


def orphan_sidecars(images: list[str], files: list[str]) -> list[str]:
    sidecars = [file for file in files if file.casefold().endswith(".pts") and "landmarks" not in file.casefold()]
    stems = {path.casefold().rpartition(".")[0] for path in images} if sidecars else set()
    return [file for file in sidecars if file.casefold().removesuffix(".pts") not in stems]


def attach_landmarks(samples: pd.DataFrame, root: Path, files: list[str]) -> pd.DataFrame:
    """`samples` with `points`: from a `sidecar` beside the image, else from a `Landmarks` folder, else None."""
    beside, apart = {}, {}
    for suffix in reversed(_SUFFIXES):
        for file in files:
            if (name := file.casefold()).endswith(suffix):
                beside[name.removesuffix(suffix)] = file
                if "landmarks" in name.rpartition("/")[0]:
                    apart[name.removesuffix(suffix).rpartition("/")[2]] = file
    stems = [path.casefold().rpartition(".")[0] for path in samples.path]
    found = (beside.get(stem) or apart.get(stem.rpartition("/")[2]) for stem in stems)
    points = pd.Series([read_points(root / file) if file else None for file in found], dtype=object)
    return samples.assign(points=points, sidecar=[stem in beside for stem in stems])
