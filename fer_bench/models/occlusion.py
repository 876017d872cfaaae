"""Which parts of the face a pipeline relies on, found by covering one part at a time (Zeiler and Fergus, 2014)."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError
from fer_bench.core.named_arrays import stacked
from fer_bench.core.workers import Workers
from fer_bench.evaluation.folds import protocol_folds
from fer_bench.evaluation.preparation import Setup
from fer_bench.faces.geometry import Box, Face
from fer_bench.features.images import LocatedImage, located_images
from fer_bench.features.photo import Photo
from fer_bench.features.samples import Samples
from fer_bench.models.fitting import fit_model
from fer_bench.models.model import Model
from fer_bench.protocols.base import Fold
from fer_bench.protocols.by_subject import tuning_folds

# These are in eye distances, in the face's own frame.
_STEP = 0.4
_COVER_SIDE = 0.6
COVER_XS = _STEP * np.arange(-2, 3)
COVER_YS = 0.4 + _STEP * np.arange(-3, 4)
"""The centres of the covers, from the forehead to the chin."""
_PICTURE_SIZE = (140, 100)

_LEAST_TEST_IMAGES = 50
_N_FOLDS = 4
_MOST_IMAGES = 140


@dataclass(frozen=True)
class Occlusion:
    """What covering each place did to some test images."""

    labels: np.ndarray
    """Each image's class, by name."""
    leads: np.ndarray
    """By how much its own class's score exceeds the best other one, without a cover."""
    covered_leads: np.ndarray
    """The same with each cover, as (images, rows, columns)."""
    faces: np.ndarray
    """Each image within the outline of all covers' places, as (images, height, width) uint8."""


def _cover_region(face: Face) -> Box:
    return face.box(complex(face.midline, COVER_YS.mean()), _STEP * len(COVER_XS), _STEP * len(COVER_YS))


def _covered(photo: Photo, centre: complex) -> Photo:
    """The photo with a square of the face filled with that square's mean level, which adds the weakest edges."""
    corners = photo.face.box(centre + photo.face.midline, _COVER_SIDE, _COVER_SIDE).corners()
    mask = np.zeros(photo.grey.shape, np.uint8)
    cv2.fillConvexPoly(mask, np.column_stack([corners.real, corners.imag]).round().astype(np.int32), 1)

    def filled(image: np.ndarray) -> np.ndarray:
        mean = np.round(cv2.mean(image, mask)[: np.atleast_3d(image).shape[2]])
        covered = image.copy()
        covered[mask.view(bool)] = mean
        return covered

    return replace(photo, grey=filled(photo.grey), colour=None if photo.colour is None else filled(photo.colour))


def _scores_under_covers(model: Model, located: LocatedImage) -> tuple[np.ndarray, np.ndarray]:
    """The scores without a cover and then with each, and the picture of the face."""
    sample, face, _ = located
    extractor = model.featurizer.extractor
    photo = sample.photo(face, extractor.cutter.needs_colour)
    cuts = [extractor.cutter.cut(photo)]
    cuts += [extractor.cutter.cut(_covered(photo, complex(x, y))) for y in COVER_YS for x in COVER_XS]
    scores = model.scores_of(extractor.rows(extractor.cutter.regions(stacked(cuts))))
    return scores, _cover_region(face).cut(photo.grey, _PICTURE_SIZE)


def _fold_to_test(setup: Setup, samples: Samples, workers: Workers) -> Fold:
    """The run's own first fold if it tests enough images, and otherwise a quarter of the people."""
    first = protocol_folds(setup, samples, workers)[0]
    others = tuning_folds(samples.table, _N_FOLDS, setup.experiment.seed)
    return first if first.n_test >= _LEAST_TEST_IMAGES or not others else others[0]


def _evenly_by_class(table: pd.DataFrame, most: int) -> pd.DataFrame:
    shuffled = table.sample(frac=1, random_state=0)
    return shuffled.groupby("label").head(max(1, most // table.label.nunique()))


def measure_occlusion(setup: Setup, samples: Samples, workers: Workers) -> Occlusion:
    """Fit the pipeline on one fold, and cover its test images. The landmarks stay those of the uncovered image."""
    fold = _fold_to_test(setup, samples, workers)
    model, _, _ = fit_model(setup, samples.updated(samples.table.iloc[fold.train]), workers)
    tested = samples.table.iloc[fold.test]
    tested = tested[tested.label.isin(model.classes)]
    if tested.empty:
        raise InputError("The set is too small for a map of the regions that matter. Add --no-occlusion.")
    tested = _evenly_by_class(tested, _MOST_IMAGES)

    results = dict(workers.map(_scores_under_covers, model, located_images(tested), "occlusion"))
    scores, faces = (np.stack(arrays) for arrays in zip(*(results[index] for index in range(len(tested))), strict=True))
    is_own_class = (tested.label.to_numpy()[:, None] == np.array(model.classes, object))[:, None]
    leads = np.where(is_own_class, scores, -np.inf).max(axis=2) - np.where(is_own_class, -np.inf, scores).max(axis=2)
    covered_leads = leads[:, 1:].reshape(len(tested), len(COVER_YS), len(COVER_XS))
    return Occlusion(tested.label.to_numpy(), leads[:, 0], covered_leads, faces)
