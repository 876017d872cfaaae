"""Composes a config from Python, whether or not the caller is a Hydra application itself."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from hydra import initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.version import VersionBase
from omegaconf import DictConfig, OmegaConf
from omegaconf.basecontainer import BaseContainer

from fer_bench.config.hydra_errors import as_input_errors
from fer_bench.config.loader import Origin, ReusingLoader, reusing_compositions
from fer_bench.config.overrides import in_quotes, quoted_override
from fer_bench.core.errors import InputError
from fer_bench.core.folders import conf_folder

PRIMARY_CONFIG = "config"
HYDRA_VERSION = "1.3"

_APPLICATION_STATE = (GlobalHydra, JobRuntime, VersionBase)
"""The singletons that Hydra fills in when it is initialised."""
_composing = threading.RLock()


def config_folders(config_dir: Path | str | None) -> list[Path]:
    """The user's folder of options, if any, as a list of absolute paths."""
    if not config_dir:
        return []
    folder = Path(config_dir).expanduser().absolute()
    if not folder.is_dir():
        raise InputError(f"The config folder {folder} does not exist. Name the one that holds descriptor/ or dataset/.")
    return [folder]


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Initialise Hydra for fer-bench's configs, and afterwards put back the state that the caller had.

    Hydra keeps one application in each process, and replaces some of OmegaConf's resolvers. Its own functions for
    saving that state make copies, which the caller's objects would not refer to. So the originals are set aside.
    """
    with _composing:
        instances = Singleton._instances
        callers_state = {kind: instances.pop(kind) for kind in _APPLICATION_STATE if kind in instances}
        callers_resolvers = BaseContainer._resolvers
        BaseContainer._resolvers = dict(callers_resolvers)
        try:
            with reusing_compositions(), initialize_config_dir(str(conf_folder()), version_base=HYDRA_VERSION):
                yield
        finally:
            BaseContainer._resolvers = callers_resolvers
            for kind in _APPLICATION_STATE:
                instances.pop(kind, None)
            instances.update(callers_state)  # type: ignore[arg-type]


def current_loader() -> ReusingLoader:
    """The loader of the Hydra that fer-bench has initialised."""
    return cast(ReusingLoader, GlobalHydra.instance().config_loader())


Composer = Callable[[Sequence[str]], tuple[DictConfig, Origin]]


@contextmanager
def composer(folders: Sequence[Path]) -> Iterator[Composer]:
    """A function that gives the config of some overrides. Resolve those configs inside the `with` block."""
    search_path = in_quotes(*(f"file://{folder}" for folder in folders))
    first_words = [f"hydra.searchpath=[{search_path}]"] if folders else []

    with as_input_errors(), _own_hydra():
        loader = current_loader()
        yield lambda overrides: loader.load_settings(PRIMARY_CONFIG, [*first_words, *map(quoted_override, overrides)])


def job_overrides(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each job of a sweep whose values are separated by commas, as on the command line."""
    words = [quoted_override(override, is_sweep=True) for override in overrides]
    with as_input_errors():
        (only_batch,) = BasicSweeper.split_arguments(OverridesParser.create().parse_overrides(words), None)
    return only_batch


def resolved(config: DictConfig) -> dict[str, Any]:
    """The config as plain data, with every interpolation filled in."""
    with as_input_errors():
        return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
