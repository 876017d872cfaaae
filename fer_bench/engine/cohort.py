"""The samples of an experiment, with a face located in each."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.settings import Spec, configure
from fer_bench.datasets.base import Dataset
from fer_bench.engine.experiment import Experiment
from fer_bench.engine.session import Session
from fer_bench.faces.detectors import yunet_model
from fer_bench.faces.geometry import Face
from fer_bench.faces.landmarks import Landmarks
from fer_bench.faces.registry import make_crop
from fer_bench.protocols.given import CrossDataset
from fer_bench.protocols.registry import make_protocol

MAX_NO_FACE_SHARE = 0.2


@dataclass
class Cohort:
    """`samples` is the datasets' table, with `template`, `given` (the points in use) and, once surveyed, `face`."""

    datasets: list[Dataset]
    samples: pd.DataFrame
    landmarks: Landmarks
    notes: list[str] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    """Full lists of the files that were left out or treated specially."""

    @property
    def synthetic(self) -> bool:
        return any(dataset.reader.synthetic for dataset in self.datasets)

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.samples.label))

    def accept(self, faces: list[Face | str]) -> None:
        """Take in a survey: each sample's face, or why its image is unreadable."""
        samples = self.samples.assign(face=pd.Series(faces, dtype=object))
        broken = samples.face.map(lambda face: isinstance(face, str)).astype(bool)
        if broken.any():
            names = [f"{row.path} ({row.face})" for row in samples[broken].itertuples()]
            if broken.all() or not self.datasets[0].reader.skip_unreadable:
                remedy = "Check dataset.root" if broken.all() else "Replace them, or add dataset.skip_unreadable=true"
                most = 10 if broken.all() else len(names)
                raise InputError(f"{len(names)} images cannot be read: {listing(names, most)}. {remedy}.")
            self.record["unreadable"] = samples.path[broken].tolist()
            self.notes.append(f"Skipped {len(names)} unreadable images: {listing(names)}.")
        self.samples = samples = samples[~broken].reset_index(drop=True)
        missed = self.record["no_face"] = [row.path for row in samples.itertuples() if not row.face.found]
        if len(missed) > MAX_NO_FACE_SHARE * len(samples):
            raise InputError(
                f"landmarks={self.landmarks.name} found no face in {len(missed)} of {len(samples)} images, such as "
                f"{listing(missed, 3)}. Look at them with `fer-bench check`. Try landmarks=yunet if you used haar, "
                "landmarks=template for faces that are cropped already, or crop=none for other pictures."
            )
        if missed:
            self.notes.append(f"No face found in {len(missed)} images, cropped at the usual place: {listing(missed)}.")


def _landmarks_for(spec: Spec, datasets: list[Dataset], has_points: pd.Series, portable: bool) -> Landmarks:
    """The source that `auto` stands for. A `portable` one works alike on images from anywhere."""
    landmarks = configure(Landmarks, spec, "landmarks")
    if landmarks.name == "provided" and portable:
        raise InputError(
            "New images bring no landmarks, so landmarks=provided cannot be used here. Use landmarks=yunet."
        )
    if landmarks.name == "provided" and not has_points.all():
        raise InputError(
            f"landmarks=provided, but {(~has_points).sum()} of {len(has_points)} images have no landmark file. "
            "Add NAME.pts files beside them, or use landmarks=auto."
        )
    if landmarks.name != "auto":
        return landmarks
    if portable:
        drawn = all(dataset.reader.synthetic for dataset in datasets)
        return replace(landmarks, name="template" if drawn else "yunet")
    if landmarks.sidecars and has_points.mean() >= 1 - MAX_NO_FACE_SHARE:
        return replace(landmarks, name="provided")
    return replace(landmarks, name="template" if datasets[0].cropped else "yunet")


def _tables(datasets: list[Dataset]) -> Iterator[pd.DataFrame]:
    for dataset in datasets:
        yield dataset.samples.assign(template=[dataset.template] * len(dataset.samples))


def _across(datasets: list[Dataset], notes: list[str]) -> pd.DataFrame:
    """Both sets in one table, on their common classes. Sets of one kind can have subjects in common."""
    train, test = _tables(datasets)
    common = set(train.label) & set(test.label)
    if len(common) < 2:
        raise InputError(
            f"The sets have fewer than two classes in common: {listing(sorted(set(train.label)))} against "
            f"{listing(sorted(set(test.label)))}. Change dataset.classes."
        )
    if dropped := sorted(set(train.label) ^ set(test.label)):
        notes.append(f"Left out the classes that only one set has: {listing(dropped)}.")
    names = [dataset.name for dataset in datasets]
    if names[0] != names[1] and not {"folder", "manifest"} & set(names):
        train["subject"] = train.subject.where(train.subject == "", names[0] + ":" + train.subject)
    samples = pd.concat([train.assign(split="train"), test.assign(split="test")])
    if train.digest.isin(test.digest).all():
        raise InputError("Every training image is also in the test set. Name two different sets.")
    return samples[samples.label.isin(common)].reset_index(drop=True)


def gather(experiment: Experiment, session: Session, portable: bool = False) -> Cohort:
    """Read the experiment's datasets and settle its landmark source. No image is decoded yet."""
    crop, protocol = make_crop(experiment.crop), make_protocol(experiment.protocol)
    datasets = [session.dataset(experiment.dataset)]
    notes: list[str] = []
    if isinstance(protocol, CrossDataset):
        datasets.append(session.dataset(protocol.test_spec()))
        samples, portable = _across(datasets, notes), True
    else:
        samples = next(_tables(datasets))
    notes += [remark for dataset in datasets for remark in dataset.findings.remarks()]
    if experiment.protocol["name"] not in ("holdout", "cross_dataset") and "test" in set(samples.get("split", [])):
        notes.append("The set's own training and test images are pooled. protocol=holdout keeps its split.")
    if crop.needs_face and not all(dataset.reader.shows_faces for dataset in datasets):
        raise InputError(f"Corel shows no faces, so crop={experiment.crop['name']} cannot apply. Use crop=none.")

    landmarks = _landmarks_for(experiment.landmarks, datasets, samples.points.notna(), portable)
    if not crop.needs_face:
        landmarks = replace(landmarks, name="template", sidecars=False)
    elif landmarks.name == "template" != experiment.landmarks["name"] and datasets[0].reader.cropped == "auto":
        notes.append(
            "The images are small, so they are taken as cropped faces. If they are not, add dataset.cropped=false."
        )
    # A set's own landmarks serve only as the source itself. Files beside the images also correct a detector.
    corrects = samples.get("sidecar", pd.Series(False, samples.index)).eq(True) & landmarks.sidecars
    used = corrects | (landmarks.name == "provided")
    samples["given"] = [points if use else None for points, use in zip(samples.points, used, strict=True)]
    lacking = samples.given.isna()
    if landmarks.name in ("yunet", "provided") and lacking.any():
        yunet_model()
    corrected = [] if landmarks.name == "provided" else samples.path[~lacking].tolist()
    if corrected:
        notes.append(f"Landmark files correct {len(corrected)} images: {listing(corrected)}.")
    if landmarks.name == "provided" and lacking.any():
        notes.append(f"YuNet stands in for the missing landmarks of: {listing(samples.path[lacking])}.")
    record = {
        "excluded": [path for dataset in datasets for path in dataset.findings.excluded],
        "unmatched": [path for dataset in datasets for path in dataset.findings.unmatched],
        "corrected": corrected,
    }
    return Cohort(datasets, samples, landmarks, notes, record)
