"""The benchmark's parts on large sets. They need FER2013, 24 GB of memory and 20 GB of disk."""

import peers
from measuring import JOBS, Command, disagreements, scratch, show, timed

from fer_bench import api
from fer_bench.analysis.run import Run
from fer_bench.config.requests import compose_request
from fer_bench.core.rows import SelectedRows
from fer_bench.core.workers import Workers
from fer_bench.evaluation.preparation import prepare
from fer_bench.features.locating import locate_faces
from fer_bench.features.store import FeatureStore

FER2013 = ("dataset=fer2013", "landmarks=template", JOBS)
OWN_SPLIT = (*FER2013, "protocol=holdout")
NINE_COPIES = (*OWN_SPLIT, "augment.copies=9")
SHORT_FEATURES = ("descriptor=ulbp", "descriptor.grid=[3,3]", "reducer=pca")
UNSAMPLED = ("classifier.exact_up_to=40000", "reducer.use_all=true")
"""The exact SVM, on a PCA of all rows and features."""
UNSAMPLED_FOLDS = 2
MOST_ACCURACY_LOST = 0.01

LEARNERS = {
    "RBF SVM": ("classifier=svm",),
    "linear SVM": ("classifier=svm", "classifier.kernel=linear", "dataset.limit=8000"),  # The exact one is slow.
    "RBF ridge": ("classifier=ridge", "classifier.kernel=rbf"),
    "linear ridge": ("classifier=ridge",),
}


def _folds_seconds(run: Run) -> float:
    return float(run.runtimes.query("stage == 'folds'").seconds.sum())


def _row(work: str, command: Command) -> dict[str, str]:
    run = api.load_run(command.folder)
    return {
        "work": work,
        "whole command": f"{command.seconds:.0f} s",
        "from features on": f"{_folds_seconds(run):.1f} s",
        "memory": f"{command.gigabytes:.1f} GB",
        "accuracy": f"{run.metrics['accuracy']:.1%}",
    }


def ten_folds(_: list[str]) -> None:
    """Time the default pipeline's ten folds, and some of them without approximating the SVM or sampling for the PCA."""
    ours = scratch.run(*FER2013)
    unsampled = scratch.run(*FER2013, *UNSAMPLED, f"sample_folds={UNSAMPLED_FOLDS}")
    exact_run = api.load_run(unsampled.folder)
    n_other_folds = exact_run.metrics["n_protocol_folds"] - UNSAMPLED_FOLDS
    all_folds_seconds = unsampled.seconds + _folds_seconds(exact_run) * n_other_folds / UNSAMPLED_FOLDS
    predictions = api.load_run(ours.folder).predictions
    same_folds = predictions[predictions.fold.isin(exact_run.predictions.fold)]
    accuracy = (same_folds.label == same_folds.predicted).mean()
    if accuracy < exact_run.metrics["accuracy"] - MOST_ACCURACY_LOST:
        disagreements.append("ten folds of FER2013")
    rows = [
        _row("ten folds", ours),
        _row(f"{UNSAMPLED_FOLDS} folds, exact", unsampled),
        {"work": f"the same {UNSAMPLED_FOLDS} of our ten folds", "accuracy": f"{accuracy:.1%}"},
        {
            "work": "ten folds, exact, extrapolated",
            "whole command": f"{all_folds_seconds:.0f} s ({all_folds_seconds / ours.seconds:.1f}x)",
        },
    ]
    show("Ten folds of FER2013", rows)


def _scikit_learn_row(our_run: Run) -> dict[str, str]:
    """scikit-learn's pipeline on our own features of the images and their copies, which it reads from a file."""
    request = compose_request([*NINE_COPIES, "cache=false"])
    with Workers(request.resources) as workers:
        setup = prepare(request.experiment, workers)
        samples = locate_faces(setup.samples, setup.cutter, workers)
        (fold,) = setup.protocol.folds(samples.table)
        features = FeatureStore(samples, setup.variants, workers).features_on_disk(setup.candidates[0].features)
    train = SelectedRows(features, setup.variants.training_rows(fold.train, len(samples)))
    y = setup.variants.training_labels(samples.labels[fold.train])
    seconds, predicted = timed(lambda: peers.nystroem_pipeline(train, y, features[fold.test]))
    accuracy = (predicted == samples.labels[fold.test]).mean()
    if our_run.metrics["accuracy"] < accuracy:
        disagreements.append("FER2013 with nine copies")
    return {
        "work": "scikit-learn's PCA, Nystroem and RidgeClassifier on those",
        "from features on": f"{seconds:.0f} s ({seconds / _folds_seconds(our_run):.1f}x)",
        "accuracy": f"{accuracy:.1%}",
    }


def copies(_: list[str]) -> None:
    """Time FER2013's own split with and without nine copies of each image, and scikit-learn's pipeline with them."""
    small = scratch.run(*OWN_SPLIT)
    large = scratch.run(*NINE_COPIES)
    small_run, large_run = (api.load_run(command.folder) for command in (small, large))
    growth = {
        "work": "growth",
        "whole command": f"{large.seconds / small.seconds:.1f}x",
        "from features on": f"{_folds_seconds(large_run) / _folds_seconds(small_run):.1f}x",
    }
    rows = [_row("28,700 rows", small), _row("287,000 rows", large), _scikit_learn_row(large_run), growth]
    show("FER2013's own split", rows)


def backend_limit(_: list[str]) -> None:
    """Time runs with nine copies around 6,000 rows, and with over 6,000 training rows, where PCA changes its method."""
    work = {
        "IGLTP, ten folds": (),
        "short LBP histograms, 20 folds of leave-one-out": (*SHORT_FEATURES, "protocol=loo", "sample_folds=20"),
    }
    rows = []
    for name, overrides in work.items():
        row = {"work": name}
        for n_images in (595, 605, 680):
            command = scratch.run(*FER2013, f"dataset.limit={n_images}", "augment.copies=9", *overrides)
            metrics = api.load_run(command.folder).metrics
            row[f"{10 * metrics['n_samples']:,} rows"] = f"{command.seconds:.0f} s ({metrics['route']})"
        rows.append(row)
    show("At the limit between two backends", rows)


def approximations(_: list[str]) -> None:
    """Compare each low-rank learner with the exact one. Each half of FER2013 trains once, and is tested once."""
    rows = []
    for name, overrides in LEARNERS.items():
        words = (*FER2013, *overrides, "protocol.n_splits=2")
        low_rank, exact = (api.run(*words, f"classifier.exact_up_to={limit}") for limit in (0, 40_000))
        if low_rank.metrics["accuracy"] < exact.metrics["accuracy"] - MOST_ACCURACY_LOST:
            disagreements.append(name)
        row = {"classifier": name}
        for solver, run in (("exact", exact), ("low-rank", low_rank)):
            row[solver] = f"{run.metrics['accuracy']:.2%} in {_folds_seconds(run):.0f} s"
        rows.append(row)
    show("Approximations", rows)
