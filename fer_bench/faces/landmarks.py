"""Landmark sources: a file's points, a detector, or a constant position."""

from dataclasses import replace
from typing import Literal

import numpy as np

from fer_bench.core.anatomy import five_of
from fer_bench.core.images import UnreadableImage
from fer_bench.core.settings import Share, component
from fer_bench.faces.detectors import detect_haar, detect_yunet
from fer_bench.faces.geometry import Face, face_from_eyes, fit_face

Template = tuple[float, float, float]
"""A constant position: the point between the eyes and their distance, in shares of the image's size."""


@component
class Landmarks:
    """How faces are located. The engine replaces `auto` by what suits the dataset."""

    name: Literal["auto", "provided", "yunet", "haar", "template"] = "auto"
    sidecars: bool = True
    """Whether an image's own landmark file takes the place of the detector or the template."""
    min_score: Share = 0.6
    refine: bool = False
    """Whether YuNet's points are averaged over eight more looks at the face. It takes four times as long."""

    def locate(self, image: np.ndarray, template: Template, points: np.ndarray | None = None) -> Face:
        """The face in a grey image, given its 68 `points` if a file holds them.

        A correction among detected faces counts by its five points alone, so all are cropped alike.
        """
        if points is not None:
            if not (0 <= points.mean().real < image.shape[1] and 0 <= points.mean().imag < image.shape[0]):
                raise UnreadableImage("the points of its landmark file lie outside it")
            face = fit_face(five_of(points))
            return replace(face, points=points, dense=True) if self.name == "provided" else face
        if self.name == "template":
            return _at_template(image, template)
        detected = detect_haar(image) if self.name == "haar" else detect_yunet(image, self.min_score, self.refine)
        return detected or replace(_at_template(image, template), found=False, doubt=1.0)


def _at_template(image: np.ndarray, template: Template) -> Face:
    (x, y, distance), (height, width) = template, image.shape
    middle = complex(x * width - 0.5, y * height - 0.5)
    return face_from_eyes(middle - distance * width / 2, middle + distance * width / 2)
