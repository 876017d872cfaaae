"""The sentence for each kind of note, and the full lists that `provenance.json` keeps."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from fer_bench.core import notes as kinds
from fer_bench.core.errors import listing
from fer_bench.core.notes import Note, noted_paths, notes_of_kind

# In these sentences `{count}` is the number of files or names, and `{listed}` is the first few of them.
# Any other name in braces is a field of the note.
_SENTENCES: dict[type[Note], str] = {
    kinds.SyntheticData: "Synthetic data: these figures say nothing about real faces.",
    kinds.UnmatchedImages: "Left out: {count} images that fit no name pattern or class folder: {listed}.",
    kinds.RepeatedImages: "Left out: {count} images that repeat the name of another image: {listed}.",
    kinds.ExcludedImages: "Left out: {count} images that are excluded by dataset.exclude: {listed}.",
    kinds.MissingImages: "This copy lacks {count} images that its label file names: {listed}.",
    kinds.ImagesWithoutExpression: "Left out: {count} images to which the set's labels give no clear expression.",
    kinds.IgnoredVideos: "Left out: {count} videos: {listed}. Save their frames as images.",
    kinds.ImagesWithoutExtension: (
        "Left out: {count} images without a file extension: {listed}. Add one such as .jpg, or list them in a manifest."
    ),
    kinds.OrphanLandmarkFiles: "{count} .pts files are not named after a sample: {listed}.",
    kinds.UnlabelledSequences: "Left out: {count} sequences that have no emotion label.",
    kinds.MissingFrames: "dataset.frames={frames} asks for {n_asked} peak frames; {n_present} are present.",
    kinds.ClassesHaveSubfolders: (
        "The classes are the folders {listed}, whose images lie in subfolders. "
        "If those subfolders are the classes, set dataset.root to the folder that holds them."
    ),
    kinds.PlaceholderSubjects: "The subject {listed} is read as not known. If it is one person, give another name.",
    kinds.ImagesWithoutSubject: "{count} images have no subject: {listed}.",
    kinds.SubjectsAlikeButForZeros: (
        "These subjects differ only in leading zeros, and count as different people: {listed}."
    ),
    kinds.OneSubjectPerImage: (
        "Every image has a subject of its own. If people recur, that is wrong and the result too high."
    ),
    kinds.UnknownSubjects: (
        "Subjects are unknown, so this result is not person-independent. Your own set can give them in a "
        "manifest's `subject` column, or with dataset.subject_pattern."
    ),
    kinds.ClassesOfOneSetOnly: "Left out the classes that only one set has: {listed}.",
    kinds.TakenAsCropped: (
        "The faces fill their images, so they are taken as cropped. To detect them, add dataset.cropped=false."
    ),
    kinds.IncompleteLandmarks: (
        "The set's landmarks are not used, because {count} images have none: {listed}. Exclude those to use them."
    ),
    kinds.CorrectedFaces: "Landmark files correct {count} images: {listed}.",
    kinds.UnusedLandmarkFiles: (
        "{count} landmark files are not used, so that all images are cropped alike. "
        "To use every file, give each image one."
    ),
    kinds.UnreadableImages: "Skipped {count} unreadable images: {listed}.",
    kinds.BlankImages: "Left out {count} blank images: {listed}.",
    kinds.EmptiedClasses: "No usable image is left of the classes {listed}.",
    kinds.NoFaceFound: "No face found in {count} images, cropped at the usual place: {listed}.",
    kinds.SeveralFaces: "{count} images show several faces; the largest is used: {listed}.",
    kinds.Copies: "{count} files are copies of others: {listed}.",
    kinds.CopiesWithOtherLabels: "{count} files have a copy with another label: {listed}.",
    kinds.SubjectsSharingPhotos: "These subjects have a photo in common, so folds keep them together: {listed}.",
    kinds.IdenticalRepeats: "All {count} repeats would have the same folds, so they ran once.",
    kinds.PooledSplits: "The set's own training and test images are pooled. protocol=holdout keeps its split.",
    kinds.OwnSplit: "The set's own split is used, and its {tested} images are tested.",
    kinds.CopiesOfTestImages: "{count} of the set's training images are copies of tested ones, and do not train.",
    kinds.SampledFolds: "Ran a sample of {n_run} of the {n_all} folds.",
    kinds.CappedComponents: (
        "The default PCA size, {n_asked}, is capped at {n_allowed} where {n_rows} samples of {n_features} "
        "features train."
    ),
    kinds.RandomisedComponents: "PCA is randomised, as there are over {limit} samples and features.",
    kinds.SampledComponents: "PCA is fitted on {limit} of the training samples. reducer.use_all=true takes them all.",
    kinds.PrimalMachine: (
        "The classifier is fitted by a primal solver, as over {limit} samples train. "
        "Raise classifier.exact_up_to for the exact one."
    ),
    kinds.NystromMachine: (
        "The classifier's kernel is Nyström's approximation on {n_landmarks} samples, as over {limit} samples train. "
        "Raise classifier.exact_up_to for the exact one."
    ),
    kinds.NoNeutralClass: (
        "This model has no neutral class, so it will give an expression to a calm face too. "
        "Train on a set that has one, with dataset.classes=seven."
    ),
    kinds.NotCalibrated: (
        "The model gives no probabilities, because no people could be held out to test it: there are too few, "
        "or the descriptor's network was trained on them."
    ),
    kinds.UnusedClassifier: "Retrieval ranks images by distance, so classifier={name} is not used.",
}
_MOST_LISTED = 4


def unreadable_with_reasons(note: kinds.UnreadableImages) -> list[str]:
    return [f"{path} ({reason})" for path, reason in zip(note.paths, note.reasons, strict=True)]


def _subjects_of_sentence(note: Note) -> Sequence[str]:
    """The files or names that a note's sentence counts and lists."""
    match note:
        case kinds.UnreadableImages():
            return unreadable_with_reasons(note)
        case kinds.NoteOnFiles():
            return note.paths
        case kinds.NoteOnNames():
            return note.names
        case kinds.Copies():
            return [path for _, *others in note.groups for path in others]
    return []


def _tuning_sentence(note: kinds.Tuned) -> str:
    winners = Counter(" ".join(f"{key}={value}" for key, value in each.values.items()) for each in note.choices)
    counted = (f"{values} in {count}" for values, count in winners.most_common())
    return f"Tuned inside each of {len(note.choices)} training folds: {listing(counted, 3)}."


def note_text(note: Note) -> str:
    """The note as one or two sentences."""
    match note:
        case kinds.Tuned():
            return _tuning_sentence(note)
        case kinds.QueryIncluded(learned_on_queries=True):
            return "Each query is its own first hit, and the embedding was learned on the queries."
        case kinds.QueryIncluded():
            return "Each query is its own first hit."
        case kinds.HeldOutImages():
            return (
                f"Left out the set's own validation and test images, and their copies: {note.count} in all. "
                f"To train on them too, add dataset.splits=[{','.join(note.all_splits)}]."
            )
    items = _subjects_of_sentence(note)
    fields = {"count": len(items), "listed": listing(items, _MOST_LISTED)} | vars(note)
    return _SENTENCES[type(note)].format_map(fields)


def notes_text(notes: Sequence[Note]) -> list[str]:
    """The sentences of these notes, each once."""
    return list(dict.fromkeys(map(note_text, notes)))


def full_lists(notes: Sequence[Note]) -> dict[str, Any]:
    """Every file that was left out or treated specially, and each fold's tuned values, by their key in provenance."""
    file_lists = {
        "excluded": kinds.ExcludedImages,
        "unmatched": kinds.UnmatchedImages,
        "missing": kinds.MissingImages,
        "corrected": kinds.CorrectedFaces,
        "unreadable": kinds.UnreadableImages,
        "blank": kinds.BlankImages,
        "no_face": kinds.NoFaceFound,
    }
    lists: dict[str, Any] = {key: noted_paths(notes, kind) for key, kind in file_lists.items()}
    lists["copies"] = [group for note in notes_of_kind(notes, kinds.Copies) for group in note.groups]
    for tuned in notes_of_kind(notes, kinds.Tuned):
        lists["tuning"] = [{"repeat": each.repeat, "fold": each.fold, **each.values} for each in tuned.choices]
    return lists
