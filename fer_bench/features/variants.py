"""The variants of each image that a run describes: the image itself, augmented copies, and a corrupted one."""

from dataclasses import asdict, dataclass, replace
from zlib import crc32

import numpy as np

from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import key_of
from fer_bench.core.settings import configure
from fer_bench.faces.distortions import Augmentation, Corruption
from fer_bench.faces.per_thread import this_threads
from fer_bench.features.photo import Photo


@dataclass(frozen=True)
class Variant:
    """One way to change every image. The default leaves the images as they are."""

    change: Augmentation | Corruption | None = None
    seed: tuple[int, ...] = ()
    mirrored: bool = False
    """Whether the regions are mirrored after cropping."""

    def apply(self, photo: Photo) -> Photo:
        """Change an image. The random draws follow its content, so they do not depend on the other images.

        The grey image, the colour image and the face all get the same draws.
        """
        if self.change is None:
            return photo
        seed = [*self.seed, crc32(photo.grey.tobytes())]
        # Making a generator takes longer than changing a small image, so each thread keeps one.
        random = this_threads("variants", np.random.RandomState)

        def same_draws() -> np.random.RandomState:
            random.seed(seed)
            return random

        return Photo(
            grey=self.change.apply(photo.grey, photo.face, same_draws()),
            face=photo.face,
            colour=None if photo.colour is None else self.change.apply(photo.colour, photo.face, same_draws()),
            moved_face=self.change.moved(photo.face, same_draws()),
        )


@dataclass(frozen=True)
class Variants:
    """The variants of a run, and where each lies in a matrix of features.

    The matrix holds all samples in the first variant, then all in the second, and so on.
    """

    training: list[Variant]
    """The first of these is the image itself."""
    corruption: Corruption | None
    """The damage to the test images, if they are not tested as they are."""
    seed: int

    @property
    def all(self) -> list[Variant]:
        if self.corruption:
            return [*self.training, Variant(self.corruption, (self.seed,))]
        return self.training

    @property
    def key(self) -> str:
        return key_of([asdict(variant) for variant in self.all])

    def training_rows(self, samples: np.ndarray, n_samples: int) -> np.ndarray:
        """The rows of these samples in every training variant."""
        return np.concatenate([samples + number * n_samples for number in range(len(self.training))])

    def training_labels(self, labels: np.ndarray) -> np.ndarray:
        """The labels of `training_rows`, from those of the samples."""
        return np.tile(labels, len(self.training))

    def test_rows(self, samples: np.ndarray, n_samples: int) -> np.ndarray:
        if self.corruption:
            return samples + len(self.training) * n_samples
        return samples


def make_variants(experiment: Experiment) -> Variants:
    augmentation = configure(Augmentation, experiment.augment, "augment")
    corruption = configure(Corruption, experiment.corruption, "corruption")
    training = [Variant()]
    training += [Variant(augmentation, (experiment.seed, copy)) for copy in range(augmentation.copies)]
    if augmentation.flip:
        training += [replace(variant, mirrored=True) for variant in training]
    return Variants(training, corruption if corruption.active else None, experiment.seed)
