"""Users' own functions and estimators, named as `file.py:name`."""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from fer_bench.core.errors import InputError, unknown
from fer_bench.core.hashing import digest


def split_source(source: object) -> tuple[Path, str]:
    file, _, name = str(source).rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise InputError(f"Bad source '{source}': name a file and an object in it, as in my_file.py:my_name.")
    return Path(file), name


def _code(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"The source file {path} does not exist. Put it beside its YAML file.")
    return path.read_bytes()


@cache
def _module(path: Path, code: bytes) -> ModuleType:
    # Compiled from the bytes that were hashed: Python's own bytecode cache can miss a quick edit.
    module = ModuleType(f"fer_bench_plugin_{digest(code)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))  # So that it can import the modules beside it.
    exec(compile(code, path, "exec"), module.__dict__)
    return module


def load(source: str, settings: Mapping[str, Any]) -> Callable[..., Any]:
    """The function or class at `source`, after checking that it accepts `settings`."""
    path, name = split_source(source)
    members = vars(_module(path, _code(path)))
    if not callable(members.get(name)):
        raise unknown(f"name in {path}", name, (key for key in members if not key.startswith("_")))
    try:
        inspect.signature(members[name]).bind_partial(**settings)
    except TypeError as error:
        raise InputError(f"{source} {error}. Remove that key, or add the parameter.") from None
    return members[name]


def map_sources(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of nested settings with every `source` passed through `change`."""
    if isinstance(value, Mapping):
        return {k: change(v) if k == "source" else map_sources(v, change) for k, v in value.items()}
    return [map_sources(item, change) for item in value] if isinstance(value, list | tuple) else value


def with_content(settings: Any) -> Any:
    """`settings` with each source's path replaced by its file's digest: the form for cache keys."""

    def content(source: str) -> str:
        path, name = split_source(source)
        return f"{digest(_code(path))}.py:{name}"

    return map_sources(settings, content)


def source_digests(settings: Any) -> dict[str, str]:
    """The digest of each source file that `settings` name."""
    digests: dict[str, str] = {}

    def note(source: str) -> str:
        path = split_source(source)[0]
        return digests.setdefault(path.name, digest(_code(path)))

    map_sources(settings, note)
    return digests
