"""The entry point. It finds the verb, runs it, and turns errors into a message and an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from fer_bench import __version__
from fer_bench.cli.arguments import HELP_FLAGS, VerbParser
from fer_bench.cli.stopping import stop_on_signals
from fer_bench.cli.verbs import VERBS
from fer_bench.config.failures import expected_failure
from fer_bench.core.allocator import expect_large_arrays
from fer_bench.core.errors import InputError, unknown
from fer_bench.core.limits import MAX_PIXELS

_RARE_COLLECTIONS = (700_000, 20, 20)
"""Thresholds for the garbage collector. Imports and configs make many objects and little garbage."""


def usage() -> str:
    verbs = [f"  {name + ' ' + verb.usage:<32}{verb.summary}" for name, verb in VERBS.items()]
    example = f"Example: fer-bench run {VERBS['run'].examples[0]}"
    return "\n".join(["usage: fer-bench VERB ...", "", *verbs, "", example, "Each verb takes --help."])


def _run_verb(name: str, arguments: list[str]) -> int:
    """Call `main` in the verb's module, which is imported only now. If that returns nothing, the status is 0."""
    if "=" in name or name == "-m":
        raise InputError(f"Name a verb first, as in: fer-bench run {' '.join([name, *arguments])}")
    if name not in VERBS:
        raise unknown("verb", name, VERBS)
    if any(flag in arguments for flag in HELP_FLAGS):
        VerbParser(name).print_help()
        return 0
    given = arguments if VERBS[name].takes_overrides else VerbParser(name).parse_intermixed_args(arguments)
    return import_module(f"fer_bench.cli.{name}").main(given) or 0


def main(arguments: Sequence[str]) -> int:
    """Run one command. The status is 0 when done, 2 for wrong input, and 1 for anything else."""
    name, *rest = arguments or ["help"]
    if name == "--version":
        print(f"fer-bench {__version__}")
        return 0
    if name in ("help", *HELP_FLAGS):
        is_about_verb = bool(rest) and rest[0] in VERBS
        print(VerbParser(rest[0]).format_help() if is_about_verb else usage())
        return 0
    try:
        return _run_verb(name, rest)
    except Exception as error:
        failure = expected_failure(error)
        if failure is None:
            raise
        print(f"fer-bench: {failure.message}", file=sys.stderr)
        return failure.status


def console() -> NoReturn:
    """The `fer-bench` command: `main`, with the settings that suit a process of its own."""
    # Both variables are read when their library loads. fer-bench has its own workers, and needs no BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(MAX_PIXELS))
    gc.set_threshold(*_RARE_COLLECTIONS)
    expect_large_arrays()
    stop_on_signals()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os._exit(0)
    gc.freeze()  # This spares the interpreter a slow last collection of the libraries' objects.
    sys.exit(status)
