"""Turns a composed config into the plain values that the rest of fer-bench works with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from fer_bench.config.composition import Composer, composer, config_folders, resolved
from fer_bench.config.keywords import set_values, split_keywords
from fer_bench.config.loader import Origin, without_hydra_section
from fer_bench.config.options import is_built_in
from fer_bench.config.user_options import is_joined, with_absolute_sources, with_user_parts, with_user_test_dataset
from fer_bench.core.errors import InputError
from fer_bench.core.experiment import RESOURCE_KEYS, Experiment, Resources
from fer_bench.core.folders import read_packaged_yaml
from fer_bench.core.settings import Count, component, configure


@component
class Output:
    """How results are written."""

    overwrite: bool = False
    job_pages: bool = False
    """Whether each job of a sweep draws its page and its confusion matrix, which takes longer than a quick job."""
    sheet_tiles: Count = 60
    """The number of images on the contact sheet of `check`."""
    calibrate: bool = True
    """Whether `train` tests its pipeline on held-out people, and fits the model's probabilities on them."""


_OUTPUT_KEYS = tuple(setting.name for setting in fields(Output))


@dataclass
class Request:
    """What to compute, with which resources, and how to write it."""

    experiment: Experiment
    resources: Resources
    output: Output


def compose_request(
    overrides: Sequence[str], config_dir: Path | str | None = None, keywords: Mapping[str, Any] | None = None
) -> Request:
    """The request that the command line would make of these overrides. `keywords` are applied after them."""
    with composer(config_folders(config_dir)) as compose:
        return request_from_python(compose, overrides, keywords or {})


def request_from_python(
    compose: Composer, overrides: Sequence[str], keywords: Mapping[str, Any], is_sweep: bool = False
) -> Request:
    """`compose_request` with a composer that may serve other requests too."""
    if not all(isinstance(override, str) for override in overrides):
        raise InputError(
            'Give each override as a string of its own, as in run("dataset=jaffe", "descriptor=lbp"), '
            'or use keywords, as in run(dataset="jaffe").'
        )
    choices, values = split_keywords(keywords)
    config, origin = compose([*overrides, *choices])
    set_values(config, values)
    return to_request(config, origin, overrides, is_sweep)


def request_of_job(config: DictConfig, hydra_section: Any) -> Request:
    """The request of a job that Hydra has composed."""
    if "hydra" in config:  # Its section cannot be resolved outside a job.
        config = without_hydra_section(config)
    is_sweep = hydra_section.mode == RunMode.MULTIRUN
    return to_request(config, Origin.of(hydra_section), hydra_section.overrides.task, is_sweep)


def to_request(config: DictConfig, origin: Origin, overrides: Sequence[str], is_sweep: bool) -> Request:
    """The request of a config without Hydra's own section, which was composed from these overrides."""
    folders = origin.folders
    settings = resolved(config)
    settings.pop("preset", None)

    _settle_component_cap(settings, config)
    _name_own_dataset(settings, origin.dataset_option)
    if is_sweep:
        _cross_validate_on_the_diagonal(settings, origin.dataset_option, overrides)
    _write_out_own_options(settings, folders)
    settings = with_absolute_sources(settings, folders)

    resources = configure(Resources, _popped(settings, RESOURCE_KEYS), "")
    output = configure(Output, _popped(settings, _OUTPUT_KEYS), "")
    return Request(configure(Experiment, settings, ""), resources, output)


def _popped(settings: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    return {key: settings.pop(key) for key in keys if key in settings}


def _settle_component_cap(settings: dict[str, Any], config: DictConfig) -> None:
    """A preset number of components is capped at what the data allow. One that the user gives or tunes is not."""
    reducer = settings.get("reducer")
    if isinstance(reducer, dict) and "cap" in reducer and reducer["cap"] is None:
        is_preset = OmegaConf.is_interpolation(config.reducer, "n_components")
        is_tuned = OmegaConf.select(config, "tune.reducer.n_components") is not None
        reducer["cap"] = is_preset and not is_tuned


def _name_own_dataset(settings: dict[str, Any], option: object) -> None:
    """The `name` in a user's dataset file is that of a reader. Results show the name of the file instead."""
    dataset = settings.get("dataset")
    if isinstance(dataset, dict) and isinstance(option, str) and not is_built_in("dataset", option):
        dataset["shown_as"] = dataset.get("shown_as") or option


def _cross_validate_on_the_diagonal(settings: dict[str, Any], option: object, overrides: Sequence[str]) -> None:
    """In a sweep over pairs of datasets, the job that pairs a set with itself gets the default protocol."""
    protocol = settings.get("protocol")
    if not isinstance(protocol, dict) or option is None or protocol.get("test_dataset") != option:
        return
    has_own_root = any(word.startswith("dataset.root=") for word in overrides)
    if not (has_own_root or protocol.get("test_root") or protocol.get("test_options")):
        settings["protocol"] = dict(read_packaged_yaml("protocol/subject_kfold.yaml"))


def _write_out_own_options(settings: dict[str, Any], folders: Sequence[Path]) -> None:
    """Replace the names of the user's options that stand as values. Malformed settings are refused later."""
    if is_joined(settings.get("descriptor")):
        settings["descriptor"]["parts"] = with_user_parts(settings["descriptor"]["parts"], folders)
        match settings.get("tune"):
            case {"descriptor": {"parts": list(choices)}}:
                choices[:] = [with_user_parts(parts, folders) for parts in choices]
    if isinstance(settings.get("protocol"), dict):
        settings["protocol"] = with_user_test_dataset(settings["protocol"], folders)
