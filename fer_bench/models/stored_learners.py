"""Fitted learners as JSON, with their arrays as members of the model's archive.

A learner is stored as its name in `STORED_LEARNERS`, its settings, and the attributes in its `stored_state`.
"""

import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np

from fer_bench.core.model_archive import ModelArchive, write_array
from fer_bench.core.regions import Layout
from fer_bench.core.settings import configure
from fer_bench.learners.balance import Balance
from fer_bench.learners.base import Learner
from fer_bench.learners.custom import CustomClassifier, CustomReducer
from fer_bench.learners.lda import Discriminant
from fer_bench.learners.local_correction import LocalCorrection
from fer_bench.learners.registry import CLASSIFIERS, REDUCERS

STORED_LEARNERS: dict[str, type[Learner]] = {
    **{f"reducer/{name}": cls for name, cls in REDUCERS.items()},
    **{f"classifier/{name}": cls for name, cls in CLASSIFIERS.items()},
    "reducer/balance": Balance,
    "reducer/discriminant": Discriminant,
    "reducer/custom": CustomReducer,
    "classifier/local_correction": LocalCorrection,
    "classifier/custom": CustomClassifier,
}
"""The only classes that a model file can name. These names are part of its format."""

_NAMES = {cls: name for name, cls in STORED_LEARNERS.items()}


def encode(value: Any, archive: zipfile.ZipFile) -> Any:
    """A learner, an array, a number or a list of them, as JSON data. Arrays are written to `archive`."""
    if isinstance(value, Learner):
        return _encode_learner(value, archive)
    if isinstance(value, np.ndarray):
        return {"array": write_array(value, archive)}
    if isinstance(value, list):
        return [encode(item, archive) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _encode_learner(learner: Learner, archive: zipfile.ZipFile) -> dict[str, Any]:
    settings = {
        key: asdict(value) if isinstance(value, Layout) else value
        for key, value in learner.get_params(deep=False).items()
    }
    state = {name: encode(getattr(learner, attribute), archive) for name, attribute in learner.stored_state.items()}
    return {"learner": _NAMES[type(learner)], "settings": settings, "state": state}


def decode(value: Any, archive: ModelArchive) -> Any:
    """The inverse of `encode`."""
    if isinstance(value, list):
        return [decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return archive.array(value["array"])
    return _decode_learner(value, archive)


def _decode_learner(stored: dict[str, Any], archive: ModelArchive) -> Learner:
    learner = configure(STORED_LEARNERS[stored["learner"]], stored["settings"], stored["learner"])
    for name, attribute in learner.stored_state.items():
        if name in stored["state"]:
            setattr(learner, attribute, decode(stored["state"][name], archive))
        elif not hasattr(learner, attribute):
            raise ValueError(f"its {stored['learner']} lacks {name}")
    return learner
