"""What shows only in real processes: kills, signals, full disks and simultaneous runs."""

import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, QUICK, SMALL, scores, slow

from fer_bench import api
from fer_bench.core.experiment import Resources
from fer_bench.core.workers import Workers

LONG = ("dataset.takes=1", "protocol=kfold", "protocol.n_repeats=12", "descriptor.grid=[2,2]")


def start(*arguments, **options):
    return subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_for_entries(cache, count, process):
    deadline = time.monotonic() + 120
    while len(list(cache.rglob("*.npz"))) < count and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@slow
def test_a_killed_run_resumes_and_never_looks_finished(own_cache):
    chance = random.Random(0)
    for count in sorted(chance.sample(range(2, 30), 2)):
        finished = {path: path.stat().st_ino for path in own_cache.rglob("*.npz")}
        process = start("run", *LONG, "hydra.run.dir=r")
        wait_for_entries(own_cache, count, process)
        process.kill()
        process.communicate()
        assert not Path("r/metrics.json").exists()
        assert all(path.stat().st_ino == inode for path, inode in finished.items())
    resumed = api.run(*LONG, out="r")
    assert resumed.runtimes.query("stage == 'fit'").cached.any()
    assert (scores(resumed) == scores(api.run(*LONG, "cache=false"))).all()


@pytest.mark.parametrize("backend", ["threads", pytest.param("processes", marks=slow)])
def test_ctrl_c_stops_and_leaves_no_workers(own_cache, backend):
    process = start(
        "run",
        *SMALL,
        "protocol=kfold",
        "protocol.n_splits=3",
        "protocol.n_repeats=2000",
        f"backend={backend}",
        "n_jobs=2",
        "hydra.run.dir=r",
    )
    wait_for_entries(own_cache, 10, process)  # By then the first folds have finished.
    workers = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=20)
    assert (process.returncode, "Traceback" in err, bool(workers)) == (130, False, backend == "processes")
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=3)[1])


@slow
def test_four_runs_at_once_on_one_cache(own_cache):
    words = ("dataset.n_subjects=10", "dataset.takes=1")
    processes = [start("run", *words, f"classifier.C={C}") for C in (1, 1, 10, 10)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 4
    runs = [api.load_run(folder) for folder in Path("outputs").glob("*/*")]
    assert len(runs) == 4
    alone = {C: scores(api.run(*words, classifier={"C": C}, cache=False)) for C in (1, 10)}
    for run in runs:
        assert scores(run) == pytest.approx(alone[run.config["classifier"]["C"]], abs=1e-6)


def test_a_write_that_fails_harms_no_earlier_result():
    api.run(*QUICK, out="r")
    before = {path: path.read_bytes() for path in Path("r").glob("[!.]*")}

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    process = start("run", *QUICK, "seed=1", "overwrite=true", "cache=false", "hydra.run.dir=r", preexec_fn=small_disk)
    _, err = process.communicate()
    assert (process.returncode, "Free some space" in err, "Traceback" in err) == (1, True, False)
    assert {path: path.read_bytes() for path in Path("r").glob("[!.]*")} == before


@slow
def test_an_error_while_workers_are_busy_is_still_one_message(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("FER_BENCH_CACHE", "file")
    process = start("run", "landmarks=haar", "landmarks.sidecars=false", "n_jobs=3")
    _, err = process.communicate()
    assert (process.returncode, len(err.splitlines())) == (2, 1), err


def test_no_worker_runs_on_after_the_caller_has_failed():
    running = set()

    def work(_, item):
        running.add(item)
        time.sleep(0.05 * item)
        running.remove(item)

    with Workers(Resources(n_jobs=3)) as workers:
        unfinished = workers.map(work, None, range(6), "work")
        next(unfinished)
    assert not running


WAITS_IN_COMPILED_CODE = """
import ctypes, signal
from fer_bench.cli.stopping import stop_on_signals
stop_on_signals()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print("waiting", flush=True)
ctypes.CDLL(None).sleep(100)
"""


def test_sigterm_stops_a_command_whose_main_thread_is_in_a_long_computation():
    with subprocess.Popen([sys.executable, "-c", WAITS_IN_COMPILED_CODE], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(timeout=50) == 128 + signal.SIGTERM


def test_a_repeated_run_neither_compiles_nor_draws(own_cache, cli):
    cli("run", *QUICK, "hydra.run.dir=first")
    code = "import sys; from fer_bench.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "run", *QUICK, "hydra.run.dir=again"], capture_output=True)
    assert {b"numba", b"matplotlib", b"torch", b"fer_bench.descriptors.gabor"}.isdisjoint(done.stdout.split())
    assert Path("again/confusion.png").read_bytes() == Path("first/confusion.png").read_bytes()
