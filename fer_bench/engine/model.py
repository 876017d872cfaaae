"""A pipeline fitted on a whole dataset, for use on new images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from fer_bench.core.errors import InputError
from fer_bench.core.images import read_named
from fer_bench.core.limits import require_memory
from fer_bench.core.settings import configure
from fer_bench.datasets.base import CROPPED_FACE, fingerprint
from fer_bench.datasets.registry import make_reader
from fer_bench.datasets.sidecars import read_points, sidecar_of
from fer_bench.engine.evaluation import pca_notes, require_classes
from fer_bench.engine.experiment import Experiment
from fer_bench.engine.extraction import Extractor
from fer_bench.engine.folds import make_runner
from fer_bench.engine.plan import make_plan
from fer_bench.engine.result import describe_pipeline
from fer_bench.engine.routes import Route, choose_route, folds_at_once
from fer_bench.engine.session import Session
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Landmarks, Template
from fer_bench.learners.base import Classifier

Picture = Path | str | np.ndarray


@dataclass
class Front:
    """The steps from one new image to its feature row."""

    landmarks: Landmarks
    template: Template
    extractor: Extractor

    def locate(self, picture: Picture) -> tuple[np.ndarray, Face]:
        """The grey image and its face. A landmark file beside the image takes the detector's place."""
        if isinstance(picture, np.ndarray):
            if picture.ndim != 2 or picture.dtype != np.uint8:
                raise InputError(f"An image array must be grey uint8, not {picture.dtype} of shape {picture.shape}.")
            return picture, self.landmarks.locate(picture, self.template)
        image = read_named(Path(picture))
        sidecar = sidecar_of(Path(picture)) if self.landmarks.sidecars else None
        return image, self.landmarks.locate(image, self.template, read_points(sidecar) if sidecar else None)

    def row(self, image: np.ndarray, face: Face, length: int) -> np.ndarray:
        """(1, length) features."""
        row = self.extractor.rows(self.extractor.regions([self.extractor.crop.cut(image, face)]))
        if row.shape[1] != length:
            raise InputError(
                f"This image gives {row.shape[1]} features where the dataset's give {length}. "
                "Resize it to their size, or give crop=none a crop.size."
            )
        return row


def front_for(experiment: Experiment, image: Path) -> Front:
    """The experiment's steps for one image, without reading its dataset."""
    landmarks = configure(Landmarks, experiment.landmarks, "landmarks")
    extractor = Extractor(experiment.crop, experiment.descriptor)
    if not extractor.crop.needs_face:
        landmarks.name = "template"
    elif landmarks.name in ("auto", "provided") and landmarks.sidecars and sidecar_of(image):
        landmarks.name = "provided"
    elif landmarks.name == "provided":
        raise InputError(
            f"landmarks=provided needs a file beside the image, such as {image.stem}.pts. Use landmarks=auto."
        )
    return Front(landmarks, make_reader(experiment.dataset).template or CROPPED_FACE, extractor)


@dataclass
class Model:
    front: Front
    steps: list[BaseEstimator]
    classifier: Classifier
    classes: list[str]
    about: dict[str, Any]
    """The pipeline in words, `n_features`, and what it was trained on."""

    def scores(self, image: np.ndarray, face: Face) -> np.ndarray:
        row = self.front.row(image, face, self.about["n_features"])
        for step in self.steps:
            row = step.transform(row)
        return self.classifier.class_scores(row)[0]

    def predict(self, pictures: Sequence[Picture]) -> pd.DataFrame:
        """A row for each file or grey array: `path`, `predicted`, the class scores and `face_found`."""
        return pd.DataFrame([self.judge(picture)[0] for picture in pictures])

    def judge(self, picture: Picture) -> tuple[dict[str, Any], np.ndarray, Face]:
        """One row of `predict`, with the image and the face that it came from."""
        image, face = self.front.locate(picture)
        scores = self.scores(image, face)
        row: dict[str, Any] = {"path": "" if isinstance(picture, np.ndarray) else str(picture)}
        row["predicted"] = self.classes[scores.argmax()]
        row |= {f"score_{name}": float(score) for name, score in zip(self.classes, scores, strict=True)}
        return row | {"face_found": int(face.found)}, image, face


def train(experiment: Experiment, session: Session) -> Model:
    """Fit on all samples, after choosing any tuned values on folds of whole subjects."""
    if experiment.protocol["name"] != "subject_kfold":
        raise InputError("train fits on all samples, so a protocol would do nothing. Remove it.")
    plan = make_plan(experiment, session, portable=True)
    if plan.test_view:
        raise InputError("train has no test images, so corruption would do nothing. Remove it.")
    require_classes(plan)
    n_rows = len(plan.views) * len(plan.cohort.samples)
    notes = pca_notes(plan, n_rows)
    folds_at_once(plan, [Route(c.extractor.key, None, False) for c in plan.candidates], n_rows)
    plan.locate_faces(session)

    samples, best = plan.cohort.samples, plan.candidates[0]
    if len(plan.candidates) > 1:
        runner = make_runner(plan, [choose_route(plan, c, False) for c in plan.candidates], 0, session)
        best = plan.candidates[runner.choose(np.arange(len(samples)))]
    rows, y, steps = plan.features(best, session), np.tile(plan.labels(), len(plan.views)), best.steps()
    for step in steps:
        rows = step.fit_transform(rows, y)
    about = {
        "pipeline": describe_pipeline(plan),
        "tuned": best.chosen,
        "dataset": experiment.dataset["name"],
        "synthetic": plan.cohort.synthetic,
        "fingerprint": fingerprint(samples),
        "n_samples": len(samples),
        "n_features": best.layout.length,
        "notes": plan.cohort.notes + notes,
    }
    front = Front(plan.cohort.landmarks, samples.template[0], best.extractor)
    return Model(front, steps, clone(best.classifier).fit(rows, y), plan.cohort.classes, about)


def extract_features(experiment: Experiment, session: Session) -> tuple[dict[str, np.ndarray], list[str]]:
    """`features` before any reducer, with `labels`, `subjects` and `paths`; and the notes on the data."""
    plan = make_plan(experiment, session)
    if experiment.tune or len(plan.views) > 1:
        raise InputError("extract has no folds, so tuning, augmentation and corruption do not apply. Remove them.")
    candidate = plan.candidates[0]
    require_memory(6 * len(plan.cohort.samples) * candidate.layout.length, "The matrix of features")
    plan.locate_faces(session)
    arrays = {f"{name}s": plan.cohort.samples[name].to_numpy(str) for name in ("label", "subject", "path")}
    notes = ["These images are synthetic."] * plan.cohort.synthetic + plan.cohort.notes
    return {"features": plan.features(candidate, session).astype(np.float32, copy=False), **arrays}, notes
