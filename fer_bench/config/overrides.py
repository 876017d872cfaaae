"""Rewrites command lines, as people type them, in the form that Hydra's parser needs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hydra.core.override_parser.types import IntervalSweep, Quote, QuotedString
from hydra.errors import OverrideParseException

from fer_bench.config.loader import parsed_override
from fer_bench.core.errors import InputError

_FREE_TEXT_KEY = re.compile(r"(root|(?<!search)path|pattern|dir|source|scheduler|folder|model)$")
"""The keys whose values are paths, addresses or regular expressions, and so may hold any character.

Hydra's `searchpath` is not one of them, since its value is a list.
"""
_SWEEP_FLAGS = ("-m", "--multirun")
_CONFIG_FLAGS = ("--config-path", "-cp", "--config-name", "-cn", "--config-dir", "-cd")
_FLAGS_WITH_VALUE = ("--cfg", "-c", "--package", "-p", *_CONFIG_FLAGS)
_FLAGS_WITH_OPTIONAL_VALUE = ("--info", "-i")


def has_sweep_flag(arguments: Sequence[str]) -> bool:
    return any(flag in arguments for flag in _SWEEP_FLAGS)


def in_quotes(*texts: str) -> str:
    """Each text as a quoted string of Hydra's grammar, with commas between them."""
    return ",".join(QuotedString(text, Quote.single).with_quotes() for text in texts)


def keys_and_values(overrides: Iterable[str]) -> dict[str, str]:
    parts = (override.partition("=") for override in overrides)
    return {key: value for key, _, value in parts}


def _hydra_can_parse(override: str) -> bool:
    try:
        parsed_override(override)
    except OverrideParseException:
        return False
    return True


def _is_one_text(key: str, value: str) -> bool:
    """Whether the commas in a free text belong to it, even in a sweep."""
    return key.startswith("hydra.") or key.endswith("pattern") or Path(value).expanduser().exists()


def _with_range_as_mapping(key: str, override: str) -> str:
    """Hydra would take `interval(...)` for a sweep. In `tune`, it is a range from which one run draws its trials."""
    value = parsed_override(override).value()
    if not isinstance(value, IntervalSweep):
        return override
    is_whole = isinstance(value.start, int)
    return f"{key}={{low:{value.start},high:{value.end},log:{'log' in value.tags},whole:{is_whole}}}"


def quoted_override(override: str, is_sweep: bool = False) -> str:
    """The override with quotes around a path or a pattern, or around any value that Hydra's parser would reject."""
    key, _, value = override.partition("=")
    has_quotes = value.startswith(("'", '"')) and value.endswith(value[0])
    if has_quotes or value in ("", "null"):
        return override

    if key.lstrip("+").startswith("tune.") and _hydra_can_parse(override):
        return _with_range_as_mapping(key, override)

    choices = value.split(",") if is_sweep else [value]
    if _FREE_TEXT_KEY.search(key):
        if is_sweep and _is_one_text(key, value):
            choices = [value]
        return f"{key}={in_quotes(*choices)}"

    # Quotes would hide the mistake in a broken list or mapping, so Hydra is left to report it.
    is_list_broken = value.count("[") != value.count("]")
    if _hydra_can_parse(override) or is_list_broken or "{" in value:
        return override
    if value.startswith("[") and value.endswith("]"):
        items = [item.strip() for item in value[1:-1].split(",")]
        return f"{key}=[{in_quotes(*items)}]"
    return f"{key}={in_quotes(*choices)}"


def config_options(arguments: Sequence[str]) -> list[str]:
    """The arguments that say where configs lie. A command that is suggested to the user must repeat them."""
    options = []
    words = iter(arguments)
    for word in words:
        key = word.lstrip("+").partition("=")[0]
        if word in _CONFIG_FLAGS:
            options += [word, next(words, "")]
        elif key in (*_CONFIG_FLAGS, "hydra.searchpath"):
            options.append(word)
    return options


def hydra_arguments(arguments: Sequence[str]) -> list[str]:
    """The quoted overrides and then the flags, since Hydra takes no flag between two overrides."""
    flags: list[str] = []
    overrides = []
    words = iter(arguments)
    for word in words:
        if word.startswith("-"):
            flags.append(word)
            if word in _FLAGS_WITH_VALUE:
                flags.append(next(words, ""))
        elif "=" in word or word.startswith("~"):
            overrides.append(word)
        elif flags and flags[-1] in _FLAGS_WITH_OPTIONAL_VALUE:
            flags.append(word)
        else:
            raise InputError(f"'{word}' is not KEY=VALUE. Put no space around the '=', and quote values that have one.")
    is_sweep = has_sweep_flag(flags)
    return [quoted_override(override, is_sweep) for override in overrides] + flags
