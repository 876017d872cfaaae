"""Finds the user's own options where Hydra does not look for them.

Hydra composes the option in `descriptor=NAME`. A name in `descriptor.parts` or in `protocol.test_dataset` is only a
value to it. Such a name is replaced here by the settings in its YAML file, so a run's stored config stands alone.
For the same reason, the `source` files that options name get their absolute paths here.

`folders` are those that the user gave as `--config-dir`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from fer_bench.config.composition import PRIMARY_CONFIG, composer, resolved
from fer_bench.config.options import GROUPS, is_built_in
from fer_bench.core.errors import InputError
from fer_bench.core.folders import conf_folder
from fer_bench.core.plugins import Plugin, map_sources, split_source
from fer_bench.core.settings import Spec


def user_option(group: str, name: object, folders: Sequence[Path]) -> Spec | None:
    """The settings that the user's option of this name makes, or None if the user has no such option."""
    if not isinstance(name, str) or is_built_in(group, name):
        return None
    if not any((folder / group / f"{name}.yaml").is_file() for folder in folders):
        return None
    with composer(folders) as compose:
        config, _ = compose([f"{group}={name}"])
        settings = resolved(config[group])
    # Only what the file changes is kept, so that the defaults of all options do not override the enclosing settings.
    primary_config = yaml.safe_load((conf_folder() / f"{PRIMARY_CONFIG}.yaml").read_bytes())
    common_defaults = primary_config.get(group, {}).items()
    return {key: value for key, value in settings.items() if (key, value) not in common_defaults}


def with_user_option(group: str, spec: Spec, folders: Sequence[Path]) -> Spec:
    """`spec` over the settings of the user's option that it names. Any other spec is returned as it is."""
    option = None if "source" in spec else user_option(group, spec.get("name"), folders)
    if option is None:
        return spec
    return option | {key: value for key, value in spec.items() if key != "name"}


def with_user_parts(parts: Any, folders: Sequence[Path], enclosing: tuple[object, ...] = ()) -> Any:
    """The parts of a joined descriptor, with the user's own descriptors written out.

    `enclosing` names the descriptors that are being written out already, so that a cycle is noticed.
    """
    if not isinstance(parts, list | tuple):
        return parts
    return [_with_user_part(part, folders, enclosing) for part in parts]


def _with_user_part(part: Any, folders: Sequence[Path], enclosing: tuple[object, ...]) -> Any:
    spec = {"name": part} if isinstance(part, str) else part
    if not isinstance(spec, Mapping):
        return part
    full_spec = with_user_option("descriptor", dict(spec), folders)
    names_user_option = full_spec != spec
    if names_user_option:
        if spec["name"] in enclosing:
            raise InputError(f"The descriptor '{spec['name']}' is among its own parts. Remove it from them.")
        enclosing = (*enclosing, spec["name"])
    if is_joined(full_spec):
        full_spec["parts"] = with_user_parts(full_spec["parts"], folders, enclosing)
    return part if full_spec == spec else full_spec


def is_joined(descriptor: Any) -> bool:
    """Whether these are the settings of a joined descriptor that lists its parts."""
    return isinstance(descriptor, dict) and descriptor.get("name") == "joined" and "parts" in descriptor


def with_user_test_dataset(protocol: Spec, folders: Sequence[Path]) -> Spec:
    """A protocol's settings, in which a test set of the user's becomes its reader's name and its test options."""
    name = protocol.get("test_dataset")
    option = user_option("dataset", name, folders)
    given_options = protocol.get("test_options", {})
    if option is None or not isinstance(given_options, dict):
        return protocol
    reader_name = option.pop("name", name)
    root = option.pop("root", None)
    return protocol | {
        "test_dataset": reader_name,
        "test_root": protocol.get("test_root") or root,
        "test_options": {"shown_as": name} | option | given_options,
    }


def with_absolute_sources(settings: Any, folders: Sequence[Path]) -> Any:
    """A copy of nested settings in which each `source` file has its absolute path.

    The file is looked for beside the YAML files in `folders`, and then in the current folder.
    """
    places = []
    for folder in folders:
        places += [*(folder / group for group in GROUPS), folder]

    def absolute(source: object) -> object:
        if isinstance(source, Plugin):
            return source
        file, name = split_source(source)
        found = next((place / file for place in places if (place / file).is_file()), file)
        return f"{found.absolute()}:{name}"

    return map_sources(settings, absolute)
