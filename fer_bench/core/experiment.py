"""An experiment as plain data."""

from dataclasses import field, fields
from typing import Annotated, Any, Literal

from pydantic import Field

from fer_bench.core.limits import MAX_CANDIDATES
from fer_bench.core.plugins import without_functions
from fer_bench.core.settings import Count, Spec, component
from fer_bench.core.tuning import TUNABLE, combinations


def _default_option(name: str, **settings: Any) -> Any:
    """A dataclass field whose default is the option `name` with these settings."""
    return field(default_factory=lambda: {"name": name, **settings})


def _with_text_keys(value: Any) -> Any:
    """`value` with its keys as text. YAML reads those of `{0: anger}` as numbers, which do not sort among text."""
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return value


@component
class Resources:
    """How the work is run. None of these changes a prediction."""

    n_jobs: int = -1
    backend: Literal["threads", "processes"] = "threads"
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of local ones."""
    cache: bool = True
    progress: bool = True


@component
class Experiment:
    """Everything that decides a result. Each component is its `name` and its settings."""

    dataset: Spec = _default_option("demo")
    landmarks: Spec = _default_option("auto")
    crop: Spec = _default_option("components")
    descriptor: Spec = _default_option("igltp")
    reducer: Spec = _default_option("pca", cap=True)
    classifier: Spec = _default_option("svm")
    protocol: Spec = _default_option("subject_kfold")
    augment: Spec = field(default_factory=dict)
    corruption: Spec = field(default_factory=dict)
    tune: dict[str, Any] = field(default_factory=dict)
    """Values to choose among inside each training fold, as in `{"classifier": {"C": [1, 10]}}`."""
    tune_splits: Annotated[int, Field(ge=2, le=100)] = 5
    """The number of inner folds on which those values are compared."""
    tune_trials: Annotated[int, Field(ge=2, le=MAX_CANDIDATES)] | None = None
    """The number of combinations to draw. By default it is 20 if a range is tuned, and otherwise all are tried."""
    sample_folds: Count | None = None
    """Run only this many of the protocol's folds, evenly spaced."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    engine: Literal["auto", "plain"] = "auto"

    def __post_init__(self) -> None:
        self.dataset = _with_text_keys(self.dataset)
        self.protocol = _with_text_keys(self.protocol)

    def as_dict(self) -> dict[str, Any]:
        return without_functions(vars(self))

    def combinations(self) -> list[dict[str, Any]]:
        """Each combination of tuned values that is tried. Without tuning, the only one is empty."""
        return combinations(self.tune, self.tune_trials, self.seed)

    def pipeline_with(self, combination: dict[str, Any]) -> dict[str, Spec]:
        """The crop, descriptor, reducer and classifier, with one combination of the tuned values filled in."""
        specs = {group: dict(getattr(self, group)) for group in TUNABLE}
        for name, value in combination.items():
            group, key = name.split(".", 1)
            specs[group][key] = value
        return specs


RESOURCE_KEYS = tuple(setting.name for setting in fields(Resources))
