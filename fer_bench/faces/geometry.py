"""Where a face lies in an image, and boxes that are placed on it.

A point in an image is a complex number x + iy in pixels, with y running down. Multiplying by a complex number turns
and scales it.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from fer_bench.core.anatomy import MIRROR, N_POINTS, REFERENCE, project

SIDE_VIEW_FROM = 22.5
"""The yaw in degrees from which a face counts as seen from the side."""

EYES_TO_MOUTH = 1.1
"""The usual distance from the eyes' line to the mouth, in eye distances."""

_FRONTAL_UP_TO = 15
_FULLY_SIDEWAYS_FROM = 35
_MIDLINE_SHIFT_IN_PROFILE = 0.3
"""In eye distances: how far the middle of the visible face lies behind the eyes in full profile."""

HEAD_SIDE = 4.0
"""In eye distances: the side of the square in which the face mesh expects a face."""
_HEAD_CENTRE = 0.55j
_FOREHEAD = -0.8j

DETECTOR_BOX_SIDE = 2.65
DETECTOR_BOX_DROP = 0.3
"""In eye distances: the usual side of a Viola-Jones box, and how far its centre lies below the eyes."""

_MOST_OVERSAMPLING = 8
_TOLERATED_SHRINKING = 0.25
"""A box may be larger than its samples by this share before it is sampled more finely."""


def _oversampling(side: complex, n_pixels: int) -> int:
    """How many samples to take for each output pixel along one side of a box."""
    return min(max(math.ceil(abs(side) / n_pixels - _TOLERATED_SHRINKING), 1), _MOST_OVERSAMPLING)


@dataclass(frozen=True)
class Box:
    """A rectangle at any angle. `across` and `down` run along its sides, and each is as long as its side."""

    centre: complex
    across: complex
    down: complex

    def corners(self) -> np.ndarray:
        """The top left, top right, bottom right and bottom left corner."""
        rightwards = np.array([-1, 1, 1, -1])
        downwards = np.array([-1, -1, 1, 1])
        return self.centre + (self.across * rightwards + self.down * downwards) / 2

    def pixels_of(self, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Where points of the image lie in what `cut` returns, as (points, 2) pixels in the order x, y."""
        height, width = size
        offsets = points - self.centre
        x = ((offsets / self.across).real + 0.5) * width - 0.5
        y = ((offsets / self.down).real + 0.5) * height - 0.5
        return np.column_stack([x, y])

    def cut(self, image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The box's content at (height, width). Beyond the image, its edge is repeated.

        A large box is sampled finely and then averaged, so that shrinking it does not alias.
        """
        height, width = size
        fine_width = width * _oversampling(self.across, width)
        fine_height = height * _oversampling(self.down, height)
        step_across = self.across / fine_width
        step_down = self.down / fine_height
        first_pixel = self.centre - (self.across - step_across + self.down - step_down) / 2
        columns = np.array([step_across, step_down, first_pixel])
        fine = cv2.warpAffine(
            image,
            np.array([columns.real, columns.imag]),
            (fine_width, fine_height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return fine if fine.shape[:2] == size else cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)


def frame_by_mouth(five: np.ndarray) -> tuple[complex, complex]:
    """A face's origin and unit, from the line that joins its eyes to its mouth. This also works in profile."""
    between_eyes = five[:2].mean()
    mouth = five[3:].mean()
    # Multiplying by -1j turns the downward line from the eyes to the mouth so that it points right.
    return between_eyes, -1j * (mouth - between_eyes) / EYES_TO_MOUTH


def sidedness(yaw: float) -> float:
    """0 for a frontal face, rising steadily to 1 for a side view."""
    return min(max((abs(yaw) - _FRONTAL_UP_TO) / (_FULLY_SIDEWAYS_FROM - _FRONTAL_UP_TO), 0.0), 1.0)


@dataclass(frozen=True)
class Face:
    """A located face.

    `origin` and `unit` define the face's own frame, in which crops are placed. That frame is upright, and its unit of
    length is the distance between the eyes.
    """

    points: np.ndarray
    """The usual 68 landmarks."""
    origin: complex
    """The point between the eyes."""
    unit: complex
    """The step from one eye to the other, as if the face were frontal. Its length is the scale, its angle the roll."""
    yaw: float
    """The head's turn in degrees, which is negative towards the image's left."""
    pitch: float = 0.0
    """The head's nod in degrees, which is positive upwards. Only the mesh measures it."""
    depths: np.ndarray | None = None
    """How far each point lies towards the camera from `origin`, in pixels, if that was measured."""
    dense: bool = False
    """Whether all the points were measured. If not, they are those of the reference face, fitted to a few."""
    doubt: float = 0
    """From 0, for a sure detection that the reference face fits well, to 1."""
    found: bool = True
    """False if no face was detected, and this one merely lies at the template's position."""
    n_others: int = 0
    """How many smaller faces the detector saw in the same image."""

    def local(self, points: np.ndarray) -> np.ndarray:
        """Convert points of the image to the face's own frame."""
        return (points - self.origin) / self.unit

    def box(self, centre: complex, width: float, height: float) -> Box:
        """The box in the image that has this centre and size in the face's own frame."""
        return Box(self.origin + self.unit * centre, self.unit * width, self.unit * height * 1j)

    def head_box(self) -> Box:
        """The upright square around the whole head."""
        return self.box(self.midline + _HEAD_CENTRE, HEAD_SIDE, HEAD_SIDE)

    def bounds(self, image_shape: tuple[int, ...]) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the box around the landmarks and the forehead, within the image."""
        height, width = image_shape
        outline = np.append(self.points, self.origin + self.unit * _FOREHEAD)
        left, right = np.clip([outline.real.min(), outline.real.max() + 1], 0, width).round()
        top, bottom = np.clip([outline.imag.min(), outline.imag.max() + 1], 0, height).round()
        return int(left), int(top), int(right), int(bottom)

    @property
    def roll(self) -> float:
        """The head's tilt in degrees, which is positive clockwise as the image is seen."""
        return float(np.angle(self.unit, deg=True))

    @property
    def midline(self) -> float:
        """The x of the visible face's middle in its own frame. It moves towards the ear as the head turns."""
        turn = np.sin(np.radians(self.yaw)) * sidedness(self.yaw)
        return float(-_MIDLINE_SHIFT_IN_PROFILE * turn)

    def mirrored(self, image_width: int) -> Self:
        """This face in the mirror image."""
        last_column = image_width - 1
        return replace(
            self,
            points=last_column - self.points[MIRROR].conj(),
            origin=last_column - self.origin.conjugate(),
            unit=self.unit.conjugate(),
            yaw=-self.yaw,
            depths=None if self.depths is None else self.depths[MIRROR],
        )

    def moved(self, factor: complex, shift: complex) -> Self:
        """This face after each point z of the image has gone to `factor` * z + `shift`."""
        return replace(
            self,
            points=factor * self.points + shift,
            origin=factor * self.origin + shift,
            unit=factor * self.unit,
            depths=None if self.depths is None else abs(factor) * self.depths,
        )

    def frontal_points(self) -> np.ndarray:
        """The (68, 3) points with the head's position, size, roll, yaw and pitch taken out.

        They have the axes of `anatomy.REFERENCE`, which also supplies the depths if those were not measured.
        """
        turn = _rotation(self.yaw, self.pitch)
        depths = (REFERENCE @ turn.T)[:, 2] if self.depths is None else self.depths / abs(self.unit)
        upright = self.local(self.points)
        return np.column_stack([upright.real, upright.imag, depths]) @ turn

    def pack(self) -> np.ndarray:
        """All fields in one complex array, for the cache."""
        depths = np.full(N_POINTS, np.nan) if self.depths is None else self.depths
        fields = [self.origin, self.unit, self.yaw, self.pitch, self.dense, self.doubt, self.found, self.n_others]
        return np.concatenate([self.points, depths, fields])

    @classmethod
    def unpack(cls, values: np.ndarray) -> Self:
        depths = values[N_POINTS : 2 * N_POINTS].real
        origin, unit, yaw, pitch, dense, doubt, found, n_others = values[2 * N_POINTS :].tolist()
        return cls(
            points=values[:N_POINTS],
            origin=origin,
            unit=unit,
            yaw=yaw.real,
            pitch=pitch.real,
            depths=None if np.isnan(depths[0]) else depths,
            dense=bool(dense),
            doubt=doubt.real,
            found=bool(found),
            n_others=int(n_others.real),
        )


def _rotation(yaw: float, pitch: float) -> np.ndarray:
    """The matrix that nods a frontal head by `pitch` degrees and then turns it by `yaw` degrees."""
    cos_yaw, cos_pitch = np.cos(np.radians([yaw, pitch]))
    sin_yaw, sin_pitch = np.sin(np.radians([yaw, pitch]))
    turn = np.array([[cos_yaw, 0, sin_yaw], [0, 1, 0], [-sin_yaw, 0, cos_yaw]])
    nod = np.array([[1, 0, 0], [0, cos_pitch, -sin_pitch], [0, sin_pitch, cos_pitch]])
    return turn @ nod


def face_from_eyes(left: complex, right: complex) -> Face:
    """The frontal reference face, with its eyes at these two points."""
    origin = (left + right) / 2
    unit = right - left
    return Face(origin + unit * project(REFERENCE, 0), origin, unit, yaw=0.0)
