"""A sample's image, in the form in which it is sent to a worker."""

from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from fer_bench.core.bit_depth import to_eight_bits
from fer_bench.core.blocks import blocks
from fer_bench.core.errors import InputError
from fer_bench.core.hashing import digest
from fer_bench.core.images import ImageFile, grey_and_colour, grey_levels, image_digest, read_bytes
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Template
from fer_bench.features.photo import Photo

T = TypeVar("T")

CHUNK_SIZE = 64
"""Images are sent to the workers in chunks of this many."""


class SampleImage(NamedTuple):
    """The columns of one sample that are needed to read its image and locate its face."""

    image_file: ImageFile
    digest: str
    template: Template
    given_points: np.ndarray | None = None
    bits: int = 0

    @property
    def key(self) -> str:
        """Changes with anything that is used to read the image and to locate its face."""
        points = b"" if self.given_points is None else self.given_points.tobytes()
        return digest(f"{self.digest} {self.bits} {list(self.template)}".encode() + points)

    def _content(self) -> bytes:
        """What is computed from an image is cached under its digest, so a file that has changed since is refused."""
        content = read_bytes(self.image_file)
        if image_digest(self.image_file, content) != self.digest:
            raise InputError(f"{self.image_file!s} changed while fer-bench was using it. Repeat the command.")
        return content

    def levels(self) -> np.ndarray:
        """Decode the image at its file's own bit depth."""
        return grey_levels(self.image_file, self._content())

    def read(self) -> np.ndarray:
        """The image as (height, width) uint8."""
        return to_eight_bits(self.levels(), self.bits)

    def photo(self, face: Face, in_colour: bool) -> Photo:
        if not in_colour:
            return Photo(self.read(), face)
        grey, colour = grey_and_colour(self.image_file, self._content(), self.bits)
        return Photo(grey, face, colour)


class LocatedImage(NamedTuple):
    """Make one with `located`."""

    sample: SampleImage
    face: Face
    key: str
    """Changes with the image or its face. Whatever is computed from them is cached under it."""


def located(sample: SampleImage, face: Face) -> LocatedImage:
    return LocatedImage(sample, face, digest(f"{sample.digest} {sample.bits}".encode() + face.pack().tobytes()))


def sample_images(table: pd.DataFrame) -> list[SampleImage]:
    """The image of each row of a table of samples."""
    columns = {name: table[name].tolist() for name in SampleImage._fields if name in table}
    return [SampleImage(*values) for values in zip(*columns.values(), strict=True)]


def located_images(table: pd.DataFrame) -> list[LocatedImage]:
    return list(map(located, sample_images(table), table.face))


def in_chunks(items: list[T]) -> list[list[T]]:
    return [items[rows] for rows in blocks(len(items), CHUNK_SIZE)]
