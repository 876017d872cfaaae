"""Turns the typed facts of a result or of a training into the words and keys that are stored and shown."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fer_bench.analysis.metrics import summarise
from fer_bench.analysis.run import FORMAT, Run
from fer_bench.analysis.run_names import corruption_name, stage_name
from fer_bench.core.notes import Approximation, NoFaceFound, noted_paths, notes_of_kind
from fer_bench.evaluation.result import PipelineFacts, Result
from fer_bench.evaluation.task import ClassificationFacts, RetrievalFacts
from fer_bench.models.model import Model
from fer_bench.models.training import Training
from fer_bench.models.validation import Validation
from fer_bench.reports.notes import notes_text
from fer_bench.reports.provenance import provenance_of


def pipeline_text(pipeline: PipelineFacts) -> str:
    """The pipeline on one line, as in `landmarks=yunet crop=face descriptor=lbp reducer=none classifier=svm`."""
    words = [f"landmarks={pipeline.landmarks}"] if pipeline.landmarks else []
    words += [f"{stage.group}={stage_name(stage)}" for stage in pipeline.stages]
    if pipeline.n_training_variants > 1:
        words.append(f"augment({pipeline.n_training_variants} views)")
    if pipeline.corruption:
        words.append(f"corruption={corruption_name(pipeline.corruption)}")
    return " ".join(words)


def _task_keys(task: ClassificationFacts | RetrievalFacts) -> dict[str, Any]:
    if isinstance(task, RetrievalFacts):
        return {
            "route": "retrieval",
            "distance": task.distance,
            "retrieved": task.list_lengths,
            "n_folds": task.n_folds,
        }
    return {"route": "+".join(task.backends), "n_folds": task.n_folds, "n_protocol_folds": task.n_protocol_folds}


def as_run(result: Result, folder: Path | None = None) -> Run:
    """The result with its metrics, as `load_run` would read it from its folder."""
    data = result.data
    facts = {
        "dataset": " to ".join(data.dataset_names),
        "synthetic": data.synthetic,
        "pipeline": pipeline_text(result.pipeline),
        "landmarks": result.pipeline.landmarks,
        "protocol": result.experiment.protocol["name"],
        "n_samples": data.n_samples,
        "n_subjects": data.n_subjects,
        "classes": data.classes,
        "n_features": result.pipeline.n_features,
        "n_no_face": len(noted_paths(result.notes, NoFaceFound)),
        "fingerprint": data.fingerprint,
        "sources": result.pipeline.sources,
        "notes": notes_text(result.notes),
        "approximations": list(dict.fromkeys(note.name for note in notes_of_kind(result.notes, Approximation))),
        **_task_keys(result.task),
    }
    metrics = {"format": FORMAT} | summarise(result.predictions, facts)
    return Run(folder, metrics, result.predictions, result.runtimes, result.experiment.as_dict(), provenance_of(result))


def _validation_text(validation: Validation) -> str:
    """Which images the model's accuracy was measured on."""
    n_images = len(validation.labels)
    people = "of unseen people" if validation.are_unseen_people else "whose people may have been in training"
    if validation.split:
        return f"the set's {n_images} {validation.split} images, {people}"
    how = f"{validation.n_folds}-fold cross-validation" if validation.n_folds > 1 else "one held-out fold"
    return f"{n_images} images {people}, by {how}"


def as_model(training: Training) -> Model:
    """The trained model, with the description that its file keeps."""
    about = {
        "pipeline": pipeline_text(training.pipeline),
        "tuned": training.tuned,
        "dataset": training.data.dataset_names[0],
        "synthetic": training.data.synthetic,
        "fingerprint": training.data.fingerprint,
        "n_samples": training.data.n_samples,
        "n_features": training.model.featurizer.n_features,
        "notes": notes_text(training.notes),
    }
    if training.validation:
        about |= {"accuracy": training.validation.accuracy, "tested_on": _validation_text(training.validation)}
    return replace(training.model, about=about)
