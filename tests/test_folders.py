"""The default folders of a user whose home cannot be written. A file stands in for it, which stops even root."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from fer_bench.core import folders


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder that fer-bench should use when it has no home."""
    Path("home").touch()
    Path("tmp").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    for variable in ("FER_BENCH_CACHE", "FER_BENCH_MODELS", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "MPLCONFIGDIR"):
        monkeypatch.delenv(variable, raising=False)
    folders._temporary_folder.cache_clear()
    yield tmp_path / "tmp" / f"fer-bench-{os.getuid()}"
    folders._temporary_folder.cache_clear()


def test_a_read_only_install_without_a_home_imports_in_silence(temporary, tmp_path):
    shutil.copytree(ROOT / "fer_bench", "site/fer_bench", ignore=shutil.ignore_patterns("__pycache__"))
    for package in list(Path("site").rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    code = (
        "import numba, numpy, fer_bench.numerics.smo, fer_bench.reports.figures;"
        "fer_bench.numerics.smo._argmax(numpy.ones(1, 'f')); print(fer_bench.__file__)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"{tmp_path}/site/fer_bench/__init__.py\n"), done.stderr
    assert "MPLCONFIGDIR" not in done.stderr
    assert {path.name for path in temporary.iterdir()} == {"numba", "matplotlib"}


def test_without_a_home_the_cache_and_the_models_lie_in_a_private_folder(temporary):
    assert (folders.cache_folder(), folders.models_folder()) == (temporary, temporary / "models")
    assert temporary.stat().st_mode & 0o777 == 0o700


def test_another_users_folder_of_that_name_is_not_used(temporary, monkeypatch):
    user = os.getuid() + 1
    taken = temporary.with_name(f"fer-bench-{user}")
    taken.mkdir()
    monkeypatch.setattr(os, "getuid", lambda: user)
    assert folders.cache_folder() != taken
    assert folders.cache_folder().parent == taken.parent


def test_a_read_only_home_still_supplies_its_models(temporary, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "image"))
    in_home = folders.models_folder()
    in_home.mkdir()
    monkeypatch.setattr(folders, "can_write", lambda folder: False)
    assert in_home.is_relative_to(tmp_path / "image")
    assert (folders.cache_folder(), folders.models_folder()) == (temporary, in_home)
