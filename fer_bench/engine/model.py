"""A pipeline fitted on a whole dataset, for use on new images."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from fer_bench.core.errors import InputError
from fer_bench.datasets.base import fingerprint
from fer_bench.engine.experiment import Experiment
from fer_bench.engine.folds import make_runner
from fer_bench.engine.front import Front, Picture
from fer_bench.engine.plan import make_plan
from fer_bench.engine.result import describe_pipeline
from fer_bench.engine.routes import Route, choose_route, folds_at_once
from fer_bench.engine.schedule import pca_notes, require_classes
from fer_bench.engine.session import Session
from fer_bench.faces.geometry import Face
from fer_bench.learners.base import Classifier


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

    def predict(self, pictures: Picture | Sequence[Picture]) -> pd.DataFrame:
        """A row for each file or grey array: `path`, `predicted`, the class scores and `face_found`."""
        single = isinstance(pictures, str | Path) or (isinstance(pictures, np.ndarray) and pictures.ndim == 2)
        listed: Any = [pictures] if single else pictures
        return pd.DataFrame([self.judge(picture)[0] for picture in listed])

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
