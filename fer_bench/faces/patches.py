"""Salient facial patches: Happy and Routray's 19, and Jiang et al.'s pose-free 20.

The mapping of patches to landmarks, and the choice of the twelve that a side view keeps, are
reconstructions: the papers give them in figures alone.
"""

from typing import Annotated, ClassVar

import cv2
import numpy as np
from pydantic import Field

from fer_bench.core.anatomy import five_of
from fer_bench.core.settings import component
from fer_bench.faces.crops import Crop
from fer_bench.faces.geometry import SIDE_VIEW_FROM, Box, Face

PatchSide = Annotated[int, Field(ge=4, le=48)]

_PAIRS = ((1, 4), (2, 5), (3, 6), (7, 13), (8, 12), (9, 11), (14, 15), (18, 19))
_LEFT, _RIGHT = (set(side) for side in zip(*_PAIRS, strict=True))
_FACE_WIDTH = 2.6
"""The side of the papers' square face image, in eye distances."""


def _centres(points: np.ndarray, step: float) -> dict[int, complex]:
    """The patches that both papers share, by their number. `step` is the distance between neighbours."""
    left_eye, right_eye, nose, left_lip, right_lip = five_of(points)
    down = step * 1j
    at = {1: left_lip, 4: right_lip, 9: left_lip + down, 11: right_lip + down}
    at |= {2: points[31] - step / 2, 5: points[35] + step / 2}
    at |= {3: (nose + left_eye) / 2, 6: (nose + right_eye) / 2}
    at |= {7: at[2] - step, 13: at[5] + step, 8: at[2] - step + down, 12: at[5] + step + down}
    at |= {14: points[40:42].mean() + down / 2, 15: points[46:48].mean() + down / 2}
    return at | {10: (at[9] + at[11]) / 2, 16: (left_eye + right_eye) / 2}


def _inside(centres: dict[int, complex], points: np.ndarray, side: float) -> dict[int, complex]:
    """The centres, each moved towards the face's middle until its patch lies on the face."""
    # The nose's ridge is left out: the outline from its tip to the chin would enclose background.
    skin = np.r_[points[:28], points[31:], points[17:27] - 0.45j]
    corners = cv2.convexHull(np.c_[skin.real, skin.imag].astype(np.float32))[:, 0] @ [1, 1j]
    inward = 1j * (np.roll(corners, -1) - corners)
    inward /= abs(inward)
    middle, start = corners.mean(), np.array(list(centres.values()))[:, None]
    reach = side / 2 * (abs(inward.real) + abs(inward.imag))
    room, middle_room = (((at - corners) * inward.conj()).real - reach for at in (start, middle))
    shares = np.where(room < 0, -room / np.maximum(middle_room - room, 1e-9), 0).max(axis=1).clip(0, 1)
    return dict(zip(centres, start[:, 0] + shares * (middle - start[:, 0]), strict=True))


@component
class Patches(Crop):
    size: PatchSide

    face_pixels: ClassVar[int]
    count: ClassVar[int]

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    @property
    def counterparts(self) -> tuple[int, ...]:
        other = dict(_PAIRS) | {right: left for left, right in _PAIRS}
        return tuple(other.get(number, number) - 1 for number in range(1, self.count + 1))

    def centres(self, points: np.ndarray, yaw: float) -> dict[int, complex]:
        """The visible patches' centres in the face's own frame, by their number."""
        raise NotImplementedError

    def boxes(self, face: Face) -> list[Box | None]:
        points, side = face.local(face.points), _FACE_WIDTH * self.size / self.face_pixels
        centres = _inside(self.centres(points, face.yaw), points, side)
        return [face.box(centres[n], side, side) if n in centres else None for n in range(1, self.count + 1)]


@component
class Psfp(Patches):
    """Jiang et al.: 20 patches of a 128-pixel face; from the side, the 12 that stay in view."""

    size: PatchSide = 16

    face_pixels, count, grid = 128, 20, (1, 1)

    def centres(self, points: np.ndarray, yaw: float) -> dict[int, complex]:
        at = _centres(points, _FACE_WIDTH / 8)
        at |= {17: points[21:23].mean(), 18: points[36], 19: points[45], 20: points[51]}
        hidden = set() if abs(yaw) < SIDE_VIEW_FROM else _LEFT if yaw < 0 else _RIGHT
        return {number: centre for number, centre in at.items() if number not in hidden}


@component
class Sfp(Patches):
    """Happy and Routray: 19 patches of a smoothed and equalised 96-pixel face."""

    size: PatchSide = 11

    face_pixels, count, grid = 96, 19, (2, 2)

    def centres(self, points: np.ndarray, yaw: float) -> dict[int, complex]:
        step = _FACE_WIDTH / 9
        at = _centres(points, step)
        return at | {17: at[16] - step * 1j, 18: points[21], 19: points[22]}

    def cut(self, image: np.ndarray, face: Face) -> tuple[np.ndarray, np.ndarray]:
        frame, side = face.box(complex(face.midline, 0.5), _FACE_WIDTH, _FACE_WIDTH), self.face_pixels
        canvas = cv2.equalizeHist(cv2.GaussianBlur(frame.cut(image, (side, side)), (3, 3), 0))
        pixel, middle = frame.across / side, (side - 1) / 2 * (1 + 1j)
        boxes = [
            box and Box(middle + (box.centre - frame.centre) / pixel, box.across / pixel, box.down / pixel)
            for box in self.boxes(face)
        ]
        return self._cut_boxes(canvas, boxes)
