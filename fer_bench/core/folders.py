"""Where data, the cache, models and the packaged configs lie."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parents[1]


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def data_folder() -> Path:
    return _from_environment("FER_BENCH_DATA", Path("datasets"))


def cache_folder() -> Path:
    return _from_environment("FER_BENCH_CACHE", user_cache_path("fer-bench"))


def models_folder() -> Path:
    return _from_environment("FER_BENCH_MODELS", user_cache_path("fer-bench") / "models")


def conf_folder() -> Path:
    """The configs: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / "conf"
    return packaged if packaged.is_dir() else PACKAGE.parent / "conf"
