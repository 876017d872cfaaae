"""Changes to images: augmentation for training, and corruption for testing."""

from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from fer_bench.core.settings import Fraction, NonNegative, component
from fer_bench.faces.geometry import Face


@component
class Augmentation:
    """Extra training rows: `copies` jittered versions of each image, and with `flip` its mirror image."""

    copies: Annotated[int, Field(ge=0, le=100)] = 0
    flip: bool = False
    shift: NonNegative = 0.04
    """Standard deviations: `shift` in eye distances, `rotate` in degrees, `zoom` as a share."""
    rotate: NonNegative = 3.0
    zoom: NonNegative = 0.04

    def apply(self, image: np.ndarray, face: Face, random: np.random.RandomState) -> np.ndarray:
        centre = face.origin + 0.5j * face.unit
        angle, zoom = random.normal(0, self.rotate), np.exp(random.normal(0, self.zoom))
        matrix = cv2.getRotationMatrix2D((centre.real, centre.imag), angle, zoom)
        matrix[:, 2] += random.normal(0, self.shift * abs(face.unit), 2)
        return cv2.warpAffine(image, matrix, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


@component
class Corruption:
    """Damage to the test images. Landmarks come from the clean image, so the detector is not on trial.

    At `level` 1: noise has a deviation of 40 grey levels; blur has one of a tenth of the eye distance;
    lighting fades to black across the face; occlusion is a grey square of 1.2 eye distances.
    """

    kind: Literal["none", "noise", "blur", "lighting", "occlusion"] = "none"
    level: Fraction = 0.5

    @property
    def active(self) -> bool:
        return self.kind != "none" and self.level > 0

    def apply(self, image: np.ndarray, face: Face, random: np.random.RandomState) -> np.ndarray:
        grey = image.astype(np.float32)
        if self.kind == "noise":
            grey += random.normal(0, 40 * self.level, image.shape)
        elif self.kind == "blur":
            grey = cv2.GaussianBlur(grey, (0, 0), 0.1 * self.level * abs(face.unit))
        elif self.kind == "lighting":
            y, x = np.ogrid[: image.shape[0], : image.shape[1]]
            along = ((face.local(x + 1j * y) - 0.5j) * np.exp(2j * np.pi * random.rand())).real
            grey *= 1 - self.level * np.clip((along + 1) / 2, 0, 1)
        elif self.kind == "occlusion":
            side = 1.2 * self.level
            corners = face.box(complex(random.uniform(-0.5, 0.5), random.uniform(-0.1, 1.2)), side, side).corners()
            cv2.fillConvexPoly(grey, np.c_[corners.real, corners.imag].round().astype(np.int32), 128)
        return np.clip(grey.round(), 0, 255).astype(np.uint8)
