"""Times fer-bench beside its peers, on the same two cores, and checks that their results agree.

    python scripts/benchmark.py [PART...] [KEY=VALUE...]

The parts are protocols, descriptors and commands (these three by default), options and finetuning. The overrides choose
about 1,000 faces for them; without any, the faces are synthetic. The part sweep needs JAFFE, and the parts fer2013,
ten_folds, copies, backend_limit and approximations need FER2013.
"""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import benchmark_large
import benchmark_sweep
import cv2
import numpy as np
import pandas as pd
import peers
from joblib import Parallel, delayed
from measuring import JOBS, disagreements, scratch, seconds_of, show, timed
from skimage.feature import local_binary_pattern
from threadpoolctl import threadpool_info, threadpool_limits

from fer_bench import api
from fer_bench.config.options import options
from fer_bench.core.images import encode
from fer_bench.datasets.registry import load_dataset
from fer_bench.descriptors.base import Pattern
from fer_bench.descriptors.registry import DESCRIPTORS

SAME_LANDMARKS = "landmarks=classic"
"""The usual scripts take cropped faces as they are, so fer-bench does too where it is timed against them."""
LEAST_AGREEMENT = 0.995
"""The share of predictions in which fer-bench must agree with the expert's script."""
MOST_ACCURACY_DIFFERENCE = 0.02
"""How far fer-bench's accuracy on FER2013 may lie from that of the usual script."""

# fer-bench's defaults, which the peers must use too.
DEFAULT_C = 10.0
PCA_COMPONENTS = 256
COMPONENT_GRID = (3, 4)
INNER_FOLDS = 5

LIBRARIES = "numpy, cv2, pandas, hydra, sklearn.base, numba"
TURNS = 7
WARM_UP_FOLDS = 2
MICROSECONDS = 1e6
SLOWEST_PATTERNS_SHOWN = 4
FINETUNED_IMAGES = 640


@dataclass
class Work:
    """One experiment that fer-bench and the peers all run. `settings` are those of the protocol."""

    name: str
    descriptor: str
    protocol: str
    settings: dict[str, Any]
    usual_folds: int
    """How many folds the usual script is timed on; the others are extrapolated."""
    searches: bool = False
    """Whether each fold chooses C and gamma on inner folds."""

    @property
    def is_improved(self) -> bool:
        """The improved GLTP takes the face's components, the Scharr operator and a PCA."""
        return self.descriptor == "igltp"


WORK = [
    Work("IGLTP, 10 x 10-fold", "igltp", "kfold", {"n_repeats": 10}, 100),
    Work("IGLTP, leave one out", "igltp", "loo", {}, 40),
    Work("GLTP without PCA, leave one out", "gltp", "loo", {}, 8),
    Work("24-point search in each of 10 folds", "igltp", "subject_kfold", {}, 1, searches=True),
]


def _agreement(ours: pd.DataFrame, theirs: list[np.ndarray], classes: np.ndarray) -> float:
    """The share of a peer's predictions that equal ours. The peer may have run only the first folds."""
    predicted = classes[np.concatenate(theirs)]
    return float((ours.predicted.to_numpy()[: len(predicted)] == predicted).mean())


def _peer_features(work: Work, data: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features that the peers' GLTP computes from fer-bench's crops, with the labels and the subjects."""
    crop = "components" if work.is_improved else "face"
    grid = COMPONENT_GRID if work.is_improved else peers.FACE_GRID
    faces = api.crops(*data, f"crop={crop}", "cache=false", JOBS)
    describe = delayed(partial(peers.gltp, scharr=work.is_improved, grid=grid))
    X = np.array(Parallel(peers.CORES)(describe(regions) for regions in faces["images"]))
    return X, faces["labels"], faces["subjects"]


def _peer_folds(work: Work, X: np.ndarray, labels: np.ndarray, subjects: np.ndarray) -> list[peers.Fold]:
    """fer-bench's own outer and inner folds, so that predictions can be compared one by one."""
    inner_protocol = api.protocol("subject_kfold", n_splits=INNER_FOLDS)
    folds = []
    for train, test in api.protocol(work.protocol, **work.settings).split(X, labels, subjects):
        inner = list(inner_protocol.split(train, labels[train], subjects[train])) if work.searches else []
        folds.append(peers.Fold(train, test, inner))
    return folds


def _overrides(work: Work, method: peers.Method) -> list[str]:
    """The overrides with which fer-bench does the same work as the peers."""
    overrides = [JOBS, f"descriptor={work.descriptor}", f"protocol={work.protocol}"]
    overrides += [f"protocol.{key}={value}" for key, value in work.settings.items()]
    if work.searches:
        overrides += [f"+tune.classifier.C={method.C_values}", f"+tune.classifier.gamma={method.gamma_values}"]
    else:
        overrides.append(f"classifier.gamma={method.gamma_values[0]}")
    return overrides


def _time_work(work: Work, data: list[str]) -> dict[str, str]:
    """Time fer-bench, the usual script and the expert's on one experiment, and give the table's row."""
    extraction_seconds, (X, labels, subjects) = timed(lambda: _peer_features(work, data))
    classes, y = np.unique(labels, return_inverse=True)
    folds = _peer_folds(work, X, labels, subjects)

    gamma = float(f"{1 / X.var(axis=0).sum():.3g}")
    fixed_method = peers.Method(PCA_COMPONENTS if work.is_improved else None, [DEFAULT_C], [gamma])
    method = fixed_method
    if work.searches:
        C_values = [2.0**power for power in (-1, 1, 3, 5, 7, 9)]
        gamma_values = [gamma * 2.0**power for power in (-4, -2, 0, 2)]
        method = replace(fixed_method, C_values=C_values, gamma_values=gamma_values)

    overrides = [*data, *_overrides(work, method)]
    command_seconds = scratch.run(*overrides).seconds
    api.run(*overrides, "cache=false", f"sample_folds={WARM_UP_FOLDS}")
    run = api.run(*overrides, "cache=false")
    our_seconds = run.runtimes.query("stage in ('distances', 'folds')").seconds.sum()

    sample_seconds, usual = timed(lambda: peers.usual(X, y, folds[: work.usual_folds], method))
    usual_seconds = extraction_seconds + sample_seconds * len(folds) / len(usual)

    warm_up_folds = [replace(fold, inner=()) for fold in folds[:WARM_UP_FOLDS]]
    expert_seconds = {}
    expert_predictions = {}
    for name, expert in peers.experts(with_pca=work.is_improved).items():
        expert(X, y, warm_up_folds, fixed_method)
        expert_seconds[name], expert_predictions[name] = timed(partial(expert, X, y, folds, method))
    fastest = min(expert_seconds, key=lambda name: expert_seconds[name])
    print(work.name, {name: f"{seconds:.1f} s" for name, seconds in expert_seconds.items()}, file=sys.stderr)

    agreement = _agreement(run.predictions, expert_predictions["float64"], classes)
    if agreement < LEAST_AGREEMENT:
        disagreements.append(work.name)
    return {
        "work": work.name,
        "whole command": f"{command_seconds:.1f} s",
        "usual": f"{usual_seconds:.0f} s ({len(usual)} of {len(folds)} folds timed)",
        "against usual": f"{usual_seconds / command_seconds:.0f}x",
        "from features on": f"{our_seconds:.2f} s",
        "expert": f"{expert_seconds[fastest]:.1f} s ({fastest})",
        "against expert": f"{expert_seconds[fastest] / our_seconds:.1f}x",
        "same as expert, usual": f"{agreement:.2%}, {_agreement(run.predictions, usual, classes):.1%}",
    }


def protocols(data: list[str]) -> None:
    """Time whole evaluations against the usual script and the expert's."""
    show("Protocols", [_time_work(work, [*data, SAME_LANDMARKS]) for work in WORK])


def _descriptor_row(work: str, our_seconds: float, peer: str, peer_seconds: float) -> dict[str, str]:
    return {
        "work": work,
        "ours": f"{MICROSECONDS * our_seconds:.0f} µs",
        "peer": peer,
        "theirs": f"{MICROSECONDS * peer_seconds:.0f} µs",
        "ratio": f"{peer_seconds / our_seconds:.1f}x",
    }


@threadpool_limits.wrap(limits=1)
def descriptors(data: list[str]) -> None:
    """Time descriptors against scikit-image's and OpenCV's. Every time is for one face."""
    faces = api.crops(*data, "crop=face")["images"][:, 0]
    cv2.setNumThreads(1)

    def theirs(function: Callable[[np.ndarray], Any], n_faces: int = 200) -> float:
        sample = faces[:n_faces]
        return seconds_of(lambda: [function(face) for face in sample], best_of=3) / len(sample)

    def ours(name: str, n_faces: int | None = None, **settings: Any) -> float:
        sample = faces[:n_faces]
        return seconds_of(lambda: api.descriptor(name, **settings).transform(sample), best_of=4) / len(sample)

    opencv_faces = faces[:200]
    opencv = seconds_of(lambda: peers.opencv_lbp(opencv_faces), best_of=3) / len(opencv_faces)
    names = [name for name, cls in DESCRIPTORS.items() if issubclass(cls, Pattern) and name != "lgbphs"]
    patterns = {name: ours(name, grid=peers.FACE_GRID) for name in names}
    lbp_codes = theirs(partial(local_binary_pattern, P=8, R=1))
    wavelets = seconds_of(partial(peers.skimage_gabor_wavelets, faces[0]))
    rows = [
        _descriptor_row("LBP histograms", patterns["lbp"], "scikit-image", theirs(peers.skimage_lbp)),
        _descriptor_row("LBP histograms", patterns["lbp"], "OpenCV", opencv),
        _descriptor_row("HOG", ours("hog"), "scikit-image", theirs(peers.skimage_hog, n_faces=100)),
        _descriptor_row("Gabor bank", ours("gabor"), "scikit-image", theirs(peers.skimage_gabor, n_faces=10)),
        _descriptor_row("lgbphs", ours("lgbphs", 66, grid=peers.FACE_GRID), "scikit-image's 40 filters", wavelets),
        _descriptor_row("phog", ours("phog"), "scikit-image's LBP codes", lbp_codes),
    ]
    for name in sorted(patterns, key=lambda name: -patterns[name])[:SLOWEST_PATTERNS_SHOWN]:
        rows.append(_descriptor_row(name, patterns[name], "scikit-image's LBP codes", lbp_codes))
    our_hog = api.descriptor("hog").transform(faces[:1])[0]
    if not np.allclose(our_hog, peers.skimage_hog(faces[0]), atol=1e-5):
        disagreements.append("HOG")
    show("Descriptors, a 147x108 face on one core", rows)


def _write_photos(data: list[str]) -> list[Path]:
    """Save up to 200 of the set's images as PNG files in a new folder."""
    folder = scratch.new()
    images = api.crops(*data, "crop=none", "crop.size=[256,256]", "dataset.limit=200")["images"]
    for index, regions in enumerate(images):
        (folder / f"{index}.png").write_bytes(encode(regions[0]))
    return sorted(folder.iterdir())


def _seconds_for_one_image(model_file: Path, photos: list[Path]) -> float:
    """The mean time that a loaded model takes on one core, when it is given one image at a time."""
    model = api.load_model(model_file)
    with threadpool_limits(1):
        cv2.setNumThreads(1)
        return seconds_of(lambda: [model.predict([photo]) for photo in photos], best_of=2) / len(photos)


def commands(data: list[str]) -> None:
    """Time each command from its start to its exit."""
    cold_run = scratch.run(*data, JOBS)
    imports = partial(subprocess.run, [sys.executable, "-c", f"import {LIBRARIES}"], check=True)
    turns = [(seconds_of(imports), scratch.run(*data, JOBS, warm=True).seconds) for _ in range(TURNS)]
    import_seconds, repeated_seconds = np.median(turns, axis=0)
    times = {
        f"import {LIBRARIES}": import_seconds,
        f"run, repeated ({repeated_seconds / import_seconds:.2f} of those imports)": repeated_seconds,
        "run, cold": cold_run.seconds,
    }

    sweep = scratch.run("-m", *data, JOBS, "classifier.C=0.5,2,8,32,128,512", "classifier.gamma=1e-7,3e-7,1e-6,1e-5")
    times["24-job sweep, cold"] = sweep.seconds
    times["compare, the 24 jobs"] = scratch.command("compare", sweep.folder, "--out", "{}").seconds
    times["runs, the 24 jobs"] = scratch.command("runs", sweep.folder).seconds
    times["report, one job"] = scratch.command("report", sweep.folder / "0").seconds
    for verb in ("figures", "errors"):
        times[verb] = scratch.command(verb, cold_run.folder, "--out", "{}").seconds
    times["repeat"] = scratch.command("repeat", cold_run.folder, "--out", "{}").seconds
    for verb in ("extract", "check"):
        times[verb] = scratch.command(verb, *data, JOBS, "hydra.run.dir={}").seconds

    training = scratch.command("train", *data, JOBS, "hydra.run.dir={}")
    times["train"] = training.seconds
    model_file = training.folder / "model.ferb"
    photos = _write_photos(data)
    times[f"predict, {len(photos)} images"] = scratch.command("predict", model_file, photos[0].parent).seconds
    times["show"] = scratch.command("show", photos[0], "landmarks=haar", "hydra.run.dir={}").seconds
    times["retrieve"] = scratch.command("retrieve", photos[0], *data, "hydra.run.dir={}").seconds
    times["list"] = scratch.command("list").seconds

    rows = [{"command": name, "time": f"{seconds:.2f} s"} for name, seconds in times.items()]
    milliseconds = 1000 * _seconds_for_one_image(model_file, photos)
    rows.append({"command": "a loaded model, one image on one core", "time": f"{milliseconds:.1f} ms"})
    show("Commands", rows)


# Further overrides without which an option would not run, or would take long. `{}` is the folder of an earlier run.
_EXTRA_OVERRIDES = {
    "protocol=by_attribute": "protocol.attribute=subject sample_folds=10",
    "protocol=from_file": "protocol.path={}",
    "protocol=cross_dataset": "protocol.test_dataset=demo",
    **{f"classifier={name}": "sample_folds=2 classifier.epochs=2" for name in ("cnn", "alexnet", "vgg", "finetune")},
}

_TIMED_GROUPS = ("landmarks", "crop", "descriptor", "reducer", "classifier", "protocol", "experiment")
_UNTIMED_OPTIONS = (
    "landmarks=provided",
    "descriptor=dinov2",
    "descriptor=pretrained",
    "classifier=none",
    "classifier=network_scores",
    "experiment=ldsmp_cnn",
    "experiment=transfer",
)


def all_options(data: list[str]) -> None:
    """Time every option with all else at its default, through the Python API and without the cache."""
    n_images = len(api.extract(*data, "descriptor=cslbp")["paths"])
    sizes = {"a fifth": [*data, f"dataset.limit={n_images // 5}"], "all": data}
    earlier_runs = {size: api.run(*overrides, out=scratch.new()).folder for size, overrides in sizes.items()}

    choices = [f"{group}={name}" for group in _TIMED_GROUPS for name in options(group)]
    rows = []
    for choice in choices:
        if choice in _UNTIMED_OPTIONS:
            continue
        row = {"option": choice}
        for size, overrides in sizes.items():
            extra = _EXTRA_OVERRIDES.get(choice, "").replace("{}", str(earlier_runs[size])).split()
            seconds = seconds_of(partial(api.run, *overrides, JOBS, choice, *extra, "cache=false"))
            row[size] = f"{seconds:.2f} s"
        rows.append(row)
    show("Options", rows)


def finetuning(data: list[str]) -> None:
    """Time an epoch of fine-tuning against a plain float32 loop with the same network, batches and frozen layer."""
    faces = api.crops(*data, "classifier=finetune", f"dataset.limit={FINETUNED_IMAGES}")
    images = faces["images"].repeat(3, axis=1)
    _, y = np.unique(faces["labels"], return_inverse=True)
    batch_size = 64
    classifier = api.classifier("finetune", batch_size=batch_size, epochs=3)
    classifier.networks()  # This downloads the weights.
    ours = partial(classifier.fit, images, y)
    plain = partial(peers.plain_finetuning, classifier.backbone, images, y, batch_size, classifier.epochs)
    times = [(seconds_of(ours), seconds_of(plain)) for _ in range(2)]
    our_seconds, plain_seconds = np.min(times, axis=0)
    n_seen = classifier.epochs * len(y)
    (facts,) = classifier.networks().values()
    row = {
        "work": f"{classifier.backbone}, {facts['precision']}, {facts['device']}",
        "ours": f"{n_seen / our_seconds:.0f} images/s",
        "plain loop": f"{n_seen / plain_seconds:.0f} images/s",
        "ratio": f"{plain_seconds / our_seconds:.2f}x",
    }
    show("Fine-tuning", [row])


def _usual_face(path: Path) -> np.ndarray:
    """The middle of a 48x48 image of FER2013, at the size of fer-bench's face crop."""
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    return cv2.resize(image[2:, 9:39], (108, 147))


def _usual_fer2013_accuracy() -> float:
    """Uniform LBP, PCA and SVMs on FER2013's own split, as the usual script does it."""
    samples = load_dataset({"name": "fer2013"}).samples.query("split != 'validation'")
    describe = delayed(partial(peers.skimage_lbp, uniform=True))
    X = np.array(Parallel(peers.CORES)(describe(_usual_face(path)) for path in samples.image_file))
    y = samples.label.to_numpy(str)
    train = (samples.split == "train").to_numpy()

    gamma = 1 / float(X[train].var(axis=0).sum())
    pipeline = peers.usual_pipeline(PCA_COMPONENTS, DEFAULT_C, gamma, cache_size=2000)
    pipeline.set_params(svm__n_jobs=peers.CORES)
    pipeline.fit(X[train], y[train])
    return float(pipeline.score(X[~train], y[~train]))


def fer2013(_: list[str]) -> None:
    """Time a run on all of FER2013 against the usual script, and extraction at two sizes."""
    overrides = ["dataset=fer2013", "descriptor=ulbp", SAME_LANDMARKS, JOBS]
    ours = scratch.run(*overrides, "reducer=pca", "protocol=holdout")
    our_accuracy = api.load_run(ours.folder).metrics["accuracy"]
    usual_seconds, usual_accuracy = timed(_usual_fer2013_accuracy)
    if abs(our_accuracy - usual_accuracy) > MOST_ACCURACY_DIFFERENCE:
        disagreements.append("FER2013")
    rows = [
        {
            "work": "ulbp, PCA, holdout",
            "time": f"{ours.seconds:.0f} s",
            "memory": f"{ours.gigabytes:.1f} GB",
            "accuracy": f"{our_accuracy:.1%}",
        },
        {
            "work": "the usual script",
            "time": f"{usual_seconds:.0f} s ({usual_seconds / ours.seconds:.0f}x)",
            "accuracy": f"{usual_accuracy:.1%}",
        },
    ]
    for limit in (3_500, 35_000):
        run = api.run(*overrides, f"dataset.limit={limit}", "classifier=centroid", "protocol=holdout", "cache=false")
        seconds = run.runtimes.query("stage in ('faces', 'features')").seconds.sum()
        rows.append({"work": f"extraction of {limit:,} images", "time": f"{seconds:.1f} s"})
    show("FER2013", rows)


PARTS = {
    "protocols": protocols,
    "descriptors": descriptors,
    "commands": commands,
    "options": all_options,
    "finetuning": finetuning,
    "sweep": benchmark_sweep.sweep,
    "fer2013": fer2013,
    "ten_folds": benchmark_large.ten_folds,
    "copies": benchmark_large.copies,
    "backend_limit": benchmark_large.backend_limit,
    "approximations": benchmark_large.approximations,
}
DEFAULT_PARTS = ["protocols", "descriptors", "commands"]
DEFAULT_DATA = ["dataset=demo", "dataset.n_subjects=70"]


def main(arguments: list[str]) -> None:
    parts = [word for word in arguments if "=" not in word] or DEFAULT_PARTS
    if not set(parts) <= set(PARTS):
        sys.exit(__doc__)
    data = [word for word in arguments if "=" in word] or DEFAULT_DATA
    facts = api.run(*data).metrics
    kernels = {pool.get("architecture") for pool in threadpool_info()} - {None}
    kind = "synthetic" if facts["synthetic"] else "real"
    print(f"{facts['n_samples']} {kind} faces; {peers.CORES} cores; BLAS for {', '.join(kernels)}")
    for part in parts:
        PARTS[part](data)
    if disagreements:
        sys.exit(f"The results disagree: {', '.join(disagreements)}")


if __name__ == "__main__":
    main(sys.argv[1:])
