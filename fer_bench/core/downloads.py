"""Model files, downloaded once and verified."""

import hashlib
from pathlib import Path

from fer_bench.core.errors import InputError
from fer_bench.core.folders import models_folder


def model_file(url: str, sha256: str, alternative: str) -> Path:
    """The verified local copy of the file at `url`. `alternative` tells users how to do without it."""
    path = models_folder() / url.rsplit("/", 1)[1]
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    import pooch

    pooch.get_logger().setLevel("ERROR")
    try:
        pooch.retrieve(url, sha256, fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {path.name} is missing or damaged, and downloading it failed "
            f"({type(error).__name__}). Get it from {url} and put it in {path.parent} "
            f"(FER_BENCH_MODELS), or use {alternative}."
        ) from None
    return path
