"""The experiment of a finished run, ready to be carried out again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fer_bench.analysis.run import Run
from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import digest
from fer_bench.core.plugin_modules import ModuleFile
from fer_bench.core.plugins import map_sources, named_files, split_source
from fer_bench.core.settings import configure
from fer_bench.features.variants import make_variants
from fer_bench.learners.base import MOST_ROWS_FOR_DISTANCES
from fer_bench.learners.pca import EXACT_UP_TO


def _n_shared_last_parts(first: Path, second: Path) -> int:
    """How many parts two paths have in common at their ends."""
    count = 0
    for first_part, second_part in zip(reversed(first.parts), reversed(second.parts), strict=False):
        if first_part != second_part:
            break
        count += 1
    return count


def _trusted_source(source: str, digests: Mapping[str, str], named: Sequence[ModuleFile]) -> str:
    """`source` with its path replaced by that of a file that the user named: one of the same content or name."""
    path, name = split_source(source)
    recorded_digests = {value for ending, value in digests.items() if path.as_posix().endswith(f"/{ending}")}

    def likeness(file: ModuleFile) -> tuple[bool, int]:
        has_same_content = digest(file.code) in recorded_digests
        return has_same_content, _n_shared_last_parts(file.path, path)

    matches = [file for file in named if any(likeness(file))]
    if not matches:
        raise InputError(
            f"This run used code from {path}, and code that a folder names is never run unasked. "
            f"If you trust that file, name it where it lies now: --plugin {path.name}"
        )
    return f"{max(matches, key=likeness).path}:{name}"


def _take_all_samples(experiment: Experiment, n_samples: int) -> None:
    """A run whose metrics do not list its approximations had an exact classifier, and a PCA that sampled nothing."""
    n_rows = n_samples * len(make_variants(experiment).training)
    classifier = experiment.classifier
    if n_rows > MOST_ROWS_FOR_DISTANCES and classifier["name"] in ("svm", "ridge") and "source" not in classifier:
        classifier["exact_up_to"] = n_rows
    reducer = experiment.reducer
    if n_rows > EXACT_UP_TO and reducer["name"] == "pca" and "source" not in reducer:
        reducer["use_all"] = True


def stored_experiment(run: Run, plugins: Sequence[Path], root: str | None) -> Experiment:
    """`plugins` are the files of the run's own code that the user trusts, and `root` is where its data lies now."""
    named = named_files(plugins)
    config = map_sources(run.config, lambda source: _trusted_source(source, run.metrics["sources"], named))
    experiment = configure(Experiment, config, "")
    # Unless `auto` chose the mesh for this run, `classic` makes the choice that it made.
    if experiment.landmarks["name"] == "auto" and run.metrics.get("landmarks") != "mesh":
        experiment.landmarks["name"] = "classic"
    # A booster that was stored without this setting did resample.
    if experiment.classifier["name"] == "adaboost_nn":
        experiment.classifier.setdefault("resample", True)
    if "approximations" not in run.metrics:
        _take_all_samples(experiment, run.metrics["n_samples"])
    if root:
        experiment.dataset["root"] = root
    return experiment
