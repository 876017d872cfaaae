"""Runs an experiment."""

from collections import Counter

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.limits import require_memory
from fer_bench.engine.experiment import Experiment
from fer_bench.engine.folds import run_folds
from fer_bench.engine.plan import Plan, make_plan
from fer_bench.engine.result import Result, make_result
from fer_bench.engine.retrieval import evaluate_retrieval
from fer_bench.engine.routes import Route, choose_route, folds_at_once
from fer_bench.engine.session import Session
from fer_bench.learners.pca import EXACT_UP_TO, PCA
from fer_bench.protocols.base import Fold, Protocol, copies, people
from fer_bench.protocols.registry import make_protocol
from fer_bench.protocols.retrieval import Retrieval


def evaluate(experiment: Experiment, session: Session) -> Result:
    protocol = make_protocol(experiment.protocol, experiment.seed)
    plan = make_plan(experiment, session)
    require_classes(plan)
    if isinstance(protocol, Retrieval):
        return evaluate_retrieval(plan, protocol, session)

    # Whatever can be refused is refused before the images are read, and again if some are then skipped.
    schedule = _Schedule(plan, protocol)
    plan.locate_faces(session)
    if "unreadable" in plan.cohort.record:
        require_classes(plan)
        schedule = _Schedule(plan, protocol)
    plan.cohort.notes += schedule.notes

    folds = schedule.folds
    scores, chosen = run_folds(plan, folds, schedule.routes, schedule.one_out, schedule.at_once, session)
    if len(plan.candidates) > 1:
        _record_tuning(plan, folds, chosen)
    route = "+".join(sorted({route.name for route in schedule.routes}))
    return make_result(
        plan,
        _predictions(plan, folds, scores),
        route=route,
        n_folds=len(folds),
        n_protocol_folds=schedule.n_all,
    )


def require_classes(plan: Plan) -> None:
    if len(classes := plan.cohort.classes) < 2:
        raise InputError(f"The samples have one class, {classes[0]}. Add another, or widen dataset.classes.")


class _Schedule:
    """The folds, checked against the data, the learners and the machine's memory."""

    def __init__(self, plan: Plan, protocol: Protocol) -> None:
        self.notes: list[str] = []
        self.folds = folds = protocol.folds(plan.cohort.samples)
        self.n_all = len(folds)
        if (wanted := plan.experiment.sample_folds) and wanted < len(folds):
            self.folds = [folds[index * len(folds) // wanted] for index in range(wanted)]
            self.notes.append(f"Ran a sample of {wanted} of the {len(folds)} folds.")
        y, classes = plan.labels(), plan.cohort.classes
        sizes = np.array([_checked_size(fold, y, classes) for fold in self.folds])
        tested = sum(len(fold.test) for fold in self.folds)
        require_memory(tested * (400 + 60 * len(classes)), f"A table of {tested:,} predictions")

        self.one_out = int((sizes == len(y) - 1).sum())
        self.routes: list[Route] = [choose_route(plan, c, self.one_out > 1) for c in plan.candidates]
        self.notes += pca_notes(plan, int(sizes.min()) * plan.n_training_views)
        self.at_once = folds_at_once(plan, self.routes, int(sizes.max()) * plan.n_training_views)


def _checked_size(fold: Fold, y: np.ndarray, classes: list[str]) -> int:
    """The fold's number of training samples, which must include every class that it tests."""
    trained, tested = (np.bincount(y[rows], minlength=len(classes)) for rows in (fold.train, fold.test))
    if len(lost := np.flatnonzero((trained == 0) & (tested > 0))):
        raise InputError(
            f"Fold {fold.number} tests {tested[lost[0]]} images of the class {classes[lost[0]]} and trains on 0. "
            "Add subjects of that class, leave it out with dataset.classes, or change the protocol."
        )
    if np.count_nonzero(trained) < 2:
        raise InputError(f"Fold {fold.number} trains on one class only. Change the protocol.")
    return int(trained.sum())


def pca_notes(plan: Plan, train: int) -> list[str]:
    """Refuses a PCA that `train` rows cannot supply, and words any cap or approximation."""
    notes = []
    for candidate in plan.candidates:
        steps, length = candidate.reducer.steps(), candidate.layout.length
        if steps and isinstance(pca := steps[0], PCA):
            if (allowed := pca.allowed(train, length)) != pca.n_components:
                notes.append(
                    f"The default PCA size, {pca.n_components}, is capped at {allowed} where {train} samples "
                    f"of {length} features train."
                )
            if min(train, length) > EXACT_UP_TO and plan.experiment.engine == "auto":
                notes.append(f"PCA is randomised, as there are over {EXACT_UP_TO} samples and features.")
    return list(dict.fromkeys(notes))


def _record_tuning(plan: Plan, folds: list[Fold], chosen: np.ndarray) -> None:
    winners = [plan.candidates[index].chosen for index in chosen]
    plan.cohort.record["tuning"] = [
        {"repeat": fold.repeat, "fold": fold.number, **winner} for fold, winner in zip(folds, winners, strict=True)
    ]
    counts = Counter(" ".join(f"{key}={value}" for key, value in winner.items()) for winner in winners)
    choices = (f"{values} in {count}" for values, count in counts.most_common())
    plan.cohort.notes.append(f"Tuned inside each of {len(folds)} training folds: {listing(choices, 3)}.")


def _predictions(plan: Plan, folds: list[Fold], scores: np.ndarray) -> pd.DataFrame:
    samples, classes = plan.cohort.samples, plan.cohort.classes
    tests = [fold.test for fold in folds]
    rows, sizes = np.concatenate(tests), list(map(len, tests))

    def seen(groups: np.ndarray) -> np.ndarray:
        return np.concatenate([np.isin(groups[fold.test], groups[fold.train], kind="table") for fold in folds])

    columns = {name: samples[name].to_numpy()[rows] for name in ("path", "subject", "label")}
    columns["predicted"] = np.array(classes, object)[scores.argmax(axis=1)]
    columns["repeat"] = np.repeat([fold.repeat for fold in folds], sizes)
    columns["fold"] = np.repeat([fold.number for fold in folds], sizes)
    columns |= {f"score_{name}": scores[:, index] for index, name in enumerate(classes)}
    columns |= {
        "subject_seen": seen(people(samples)).astype(int),
        "copy_seen": seen(copies(samples)).astype(int),
    }
    if "pose" in samples:
        columns["pose"] = samples.pose.to_numpy()[rows]
    return pd.DataFrame(columns)
