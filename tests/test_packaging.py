import os
import subprocess
import sys
import zipfile
from pathlib import Path

from helpers import QUICK, ROOT


def test_a_wheel_built_from_the_sdist_carries_the_configs_and_runs(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        wheel.extractall("site")
    code = (
        "from fer_bench.cli.main import console; from fer_bench.core.folders import *; print(conf_folder()); console()"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", code, "run", *QUICK], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, str(tmp_path / "site/fer_bench/conf"))
    assert len(list(Path("outputs").rglob("report.html"))) == 1
