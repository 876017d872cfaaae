"""A config loader for Hydra that reads and merges the files of each choice of options only once.

That takes a tenth of a second or more, and Hydra does it twice for a run and twice again for each job of a sweep.
Overrides that only set values are applied to a copy of the result, by Hydra's own function and in their order.
"""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path

import hydra._internal.hydra
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fer_bench.config.options import GROUPS
from fer_bench.core.experiment import RESOURCE_KEYS, Experiment
from fer_bench.core.folders import conf_folder

_TOP_LEVEL_SETTINGS = {setting.name for setting in fields(Experiment)}.union(RESOURCE_KEYS).difference(GROUPS)


@lru_cache(maxsize=4096)
def parsed_override(word: str) -> Override:
    """Hydra's reading of one override. The jobs of a sweep have most of theirs in common."""
    (override,) = OverridesParser.create().parse_overrides([word])
    return override


def _sets_value(override: Override) -> bool:
    """Whether the override is sure to choose no option, and to leave the search path as it is."""
    key = override.key_or_group
    if override.package is not None or "/" in key or key == "hydra.searchpath":
        return False
    return "." in key or key in _TOP_LEVEL_SETTINGS or isinstance(override._value, dict)


def without_hydra_section(config: DictConfig) -> DictConfig:
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])


@dataclass(frozen=True)
class Origin:
    """What Hydra's own section of a config says about where the config came from."""

    folders: list[Path]
    """The folders of options: the packaged one, and then the user's."""
    dataset_option: str | None

    @classmethod
    def of(cls, hydra_section: DictConfig) -> "Origin":
        runtime = hydra_section.runtime
        folders = [Path(source.path) for source in runtime.config_sources if source.schema == "file"]
        return cls(folders, runtime.choices.get("dataset"))


@dataclass(frozen=True)
class _Composition:
    """The config of a choice of options. Only copies of it are ever changed or resolved."""

    whole: DictConfig
    without_hydra: bytes
    """A pickle, which loads faster than a config is copied."""
    origin: Origin

    @classmethod
    def of(cls, config: DictConfig) -> "_Composition":
        of_job = without_hydra_section(config)
        OmegaConf.set_struct(of_job, True)
        return cls(config, pickle.dumps(of_job), Origin.of(config.hydra))


_of_packaged_options: dict[tuple[object, ...], _Composition] = {}
"""These are kept for the whole process. Those that use the user's folders last only as long as their loader."""


def _packaged_version() -> int:
    """Changes with any packaged file, since someone may edit a checkout while their notebook is running."""
    return hash(tuple((path, path.stat().st_mtime_ns) for path in conf_folder().glob("**/*.yaml")))


class ReusingLoader(ConfigLoaderImpl):
    def __init__(self, config_search_path: ConfigSearchPath) -> None:
        super().__init__(config_search_path)
        self._compositions: dict[tuple[object, ...], _Composition] = {}
        self._packaged_version = _packaged_version()

    def _composition(self, config_name: str | None, overrides: Sequence[Override]) -> _Composition:
        choices = [str(override.input_line) for override in overrides if not _sets_value(override)]
        key = (
            self._packaged_version,
            config_name,
            *(place.path for place in self.config_search_path.get_path()),
            *choices,
        )
        if known := self._compositions.get(key) or _of_packaged_options.get(key):
            return known
        config = super().load_configuration(config_name, choices, RunMode.RUN, validate_sweep_overrides=False)
        composition = _Composition.of(config)
        is_packaged = composition.origin.folders == [conf_folder()]
        (_of_packaged_options if is_packaged else self._compositions)[key] = composition
        return composition

    def _with_values(self, config: DictConfig, overrides: Sequence[Override]) -> DictConfig:
        values = [override for override in overrides if _sets_value(override) and not override.is_sweep_override()]
        self._apply_overrides_to_config(values, config)
        return config

    def load_configuration(
        self,
        config_name: str | None,
        overrides: list[str],
        run_mode: RunMode,
        from_shell: bool = True,
        validate_sweep_overrides: bool = True,
    ) -> DictConfig:
        parsed = [parsed_override(word) for word in overrides]
        if validate_sweep_overrides:
            self.validate_sweep_overrides_legal(parsed, run_mode, from_shell)
        try:
            config = self._with_values(deepcopy(self._composition(config_name, parsed).whole), parsed)
            if not config.hydra.job.env_copy:
                _record_command(config, parsed)
                return config
        except (HydraException, OmegaConfBaseException):
            pass  # Hydra's own loader words the error, or allows what is missing at the start of a sweep.
        return super().load_configuration(config_name, overrides, run_mode, from_shell, validate_sweep_overrides)

    def load_settings(self, config_name: str, overrides: Sequence[str]) -> tuple[DictConfig, Origin]:
        """The config of one job without Hydra's own section, which is most of it and is slow to copy."""
        parsed = [parsed_override(word) for word in overrides]
        self.validate_sweep_overrides_legal(parsed, RunMode.RUN, from_shell=False)
        composition = self._composition(config_name, parsed)
        of_job = [override for override in parsed if not override.is_hydra_override()]
        return self._with_values(pickle.loads(composition.without_hydra), of_job), composition.origin


def _record_command(config: DictConfig, overrides: Sequence[Override]) -> None:
    """Fill in what Hydra's section says about the command that made the config."""
    section = config.hydra
    of_job = [override for override in overrides if not override.is_hydra_override()]
    section.overrides.hydra = [override.input_line for override in overrides if override.is_hydra_override()]
    section.overrides.task = [override.input_line for override in of_job]
    section.runtime.cwd = str(Path.cwd())
    naming = section.job.config.override_dirname
    section.job.override_dirname = get_overrides_dirname(of_job, naming.exclude_keys, naming.item_sep, naming.kv_sep)


@contextmanager
def reusing_compositions() -> Iterator[None]:
    """Hydra takes a `ReusingLoader` if it is initialised in this block. It has no setting for its loader."""
    module = vars(hydra._internal.hydra)
    original = module["ConfigLoaderImpl"]
    module["ConfigLoaderImpl"] = ReusingLoader
    try:
        yield
    finally:
        module["ConfigLoaderImpl"] = original
