"""What a user should know about a result, as typed values.

The stages of a run return these. `reports/notes.py` turns them into sentences, and into the lists of
`provenance.json`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar


@dataclass(frozen=True)
class Note:
    """The base of all notes."""


@dataclass(frozen=True)
class NoteOnFiles(Note):
    """A note about certain files, which are given relative to the dataset's root."""

    paths: Sequence[str]


@dataclass(frozen=True)
class NoteOnNames(Note):
    """A note about certain classes or subjects."""

    names: Sequence[str]


@dataclass(frozen=True)
class NoteOnCount(Note):
    """A note about a number of things that need not be named."""

    count: int


AnyNote = TypeVar("AnyNote", bound=Note)


def notes_of_kind(notes: Iterable[Note], kind: type[AnyNote]) -> list[AnyNote]:
    return [note for note in notes if isinstance(note, kind)]


def noted_paths(notes: Iterable[Note], kind: type[NoteOnFiles]) -> list[str]:
    """The files of all the notes of one kind."""
    return [path for note in notes_of_kind(notes, kind) for path in note.paths]


# Reading a dataset.


class SyntheticData(Note):
    """The faces are drawn, and not photographed."""


class UnmatchedImages(NoteOnFiles):
    """These images are left out, because their names and places give no label."""


class RepeatedImages(NoteOnFiles):
    """These images are left out, because they lie in the set a second time."""


class ExcludedImages(NoteOnFiles):
    """These images are left out by `dataset.exclude`."""


class MissingImages(NoteOnFiles):
    """The set's label file names these images, and they are not there."""


class ImagesWithoutExpression(NoteOnCount):
    """This many images are left out, because the set's own labels give them no expression."""


class IgnoredVideos(NoteOnFiles):
    """These files are videos, which cannot be samples."""


class ImagesWithoutExtension(NoteOnFiles):
    """These files hold images, but their names do not say so."""


class OrphanLandmarkFiles(NoteOnFiles):
    """These landmark files belong to no sample."""


class UnlabelledSequences(NoteOnCount):
    """This many sequences of frames are left out for want of a label."""


@dataclass(frozen=True)
class MissingFrames(Note):
    """The set has fewer peak frames than `dataset.frames` asks for."""

    frames: int
    n_asked: int
    n_present: int


class ClassesHaveSubfolders(NoteOnNames):
    """No image lies directly in one of these class folders, so their subfolders may be the real classes."""


class PlaceholderSubjects(NoteOnNames):
    """These names of subjects were taken to mean that the person is not known."""


class ImagesWithoutSubject(NoteOnFiles):
    """These images have no subject, although others have."""


class SubjectsAlikeButForZeros(NoteOnNames):
    """These subjects differ only in leading zeros."""


class OneSubjectPerImage(Note):
    """No two images have the same subject, which suggests a wrong pattern or column."""


class UnknownSubjects(Note):
    """Some subjects are not known, so the result is not person-independent."""


class ClassesOfOneSetOnly(NoteOnNames):
    """These classes are left out, because only one of two sets has them."""


# Locating faces.


class TakenAsCropped(Note):
    """The faces were seen to fill their images, so no detector is used."""


class IncompleteLandmarks(NoteOnFiles):
    """These images lack landmarks, so those of the other images are not used."""


class CorrectedFaces(NoteOnFiles):
    """In these images a landmark file takes the place of the detector or the template."""


class UnusedLandmarkFiles(NoteOnCount):
    """This many landmark files are not used, so that all images are cropped alike."""


@dataclass(frozen=True)
class UnreadableImages(NoteOnFiles):
    """These images are left out, each for its reason."""

    reasons: Sequence[str]


class BlankImages(NoteOnFiles):
    """These images are left out, because they show nothing."""


class EmptiedClasses(NoteOnNames):
    """All images of these classes were blank or unreadable."""


class NoFaceFound(NoteOnFiles):
    """These images are cropped at the template's position."""


class SeveralFaces(NoteOnFiles):
    """In these images the largest of several faces is used."""


@dataclass(frozen=True)
class Copies(Note):
    """Each of these groups of files shows one photo."""

    groups: Sequence[Sequence[str]]


class CopiesWithOtherLabels(NoteOnFiles):
    """Each of these files has a copy in another class."""


class SubjectsSharingPhotos(NoteOnNames):
    """These subjects have a photo in common, so folds treat them as one person."""


# Folds and learners.


class IdenticalRepeats(NoteOnCount):
    """This many repeats had the same folds, so they ran once."""


class PooledSplits(Note):
    """The protocol mixes the training and test images of the set's own split."""


@dataclass(frozen=True)
class OwnSplit(Note):
    """The set's own split is used, and this part of it is tested."""

    tested: str


class CopiesOfTestImages(NoteOnCount):
    """This many training images of the set's own split do not train, because they are copies of tested ones."""


@dataclass(frozen=True)
class HeldOutImages(NoteOnCount):
    """A model was not trained on this many images, because the set's own split holds them out."""

    all_splits: Sequence[str]


@dataclass(frozen=True)
class SampledFolds(Note):
    """Only some of the protocol's folds ran."""

    n_run: int
    n_all: int


@dataclass(frozen=True)
class CappedComponents(Note):
    """The default number of principal components is more than the training set can give."""

    n_asked: int
    n_allowed: int
    n_rows: int
    n_features: int


@dataclass(frozen=True)
class Approximation(Note):
    """A learner takes a quicker way, because a training set exceeds its `limit`."""

    limit: int
    name: ClassVar[str]
    """What `metrics.json` calls it."""


class RandomisedComponents(Approximation):
    """The principal components are found by iteration, because rows and features both exceed the limit."""

    name = "randomised PCA"


class SampledComponents(Approximation):
    """The principal components are those of a sample of the rows."""

    name = "sampled PCA"


class PrimalMachine(Approximation):
    """A linear machine's weights are found directly, and not through its kernel."""

    name = "primal solver"


@dataclass(frozen=True)
class NystromMachine(Approximation):
    """A kernel machine sees the kernel through some training samples, its landmarks."""

    n_landmarks: int
    name = "Nyström kernel"


@dataclass(frozen=True)
class FoldChoice:
    """The tuned values that won inside one training fold."""

    repeat: int
    fold: int
    values: dict[str, Any]


@dataclass(frozen=True)
class Tuned(Note):
    """Values were chosen inside each training fold."""

    choices: Sequence[FoldChoice]


@dataclass(frozen=True)
class QueryIncluded(Note):
    """In retrieval, each query can find itself."""

    learned_on_queries: bool


@dataclass(frozen=True)
class UnusedClassifier(Note):
    """Retrieval ranks by distance, so this classifier takes no part."""

    name: str


class NoNeutralClass(Note):
    """The model knows only expressions, so it gives one to a calm face too."""


class NotCalibrated(Note):
    """No images could be held out honestly, so the model has no accuracy and no probabilities."""
