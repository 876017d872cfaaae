import threading
import time

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from helpers import QUICK, scores

from fer_bench import api

WORK = ("protocol=kfold", "protocol.n_repeats=10", "descriptor.grid=[2,2]", "cache=false")


def test_a_dask_cluster_gives_the_local_scores_also_when_a_worker_is_killed():
    expected = scores(api.run(*WORK))
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        remote = (*WORK, f"scheduler={cluster.scheduler_address}")

        def tasks_done():
            return client.run(lambda dask_worker: dask_worker.state.executed_count)

        assert (scores(api.run(*remote)) == expected).all()
        first = tasks_done()
        assert min(first.values()) > 0

        victim, killed = next(iter(cluster.workers.values())), []
        victim._restart_worker = False

        def kill_during_the_folds():
            deadline = time.monotonic() + 60
            while sum(tasks_done().values()) < sum(first.values()) + 15 and time.monotonic() < deadline:
                time.sleep(0.005)
            psutil.Process(victim.pid).kill()
            killed.append(time.monotonic())

        killer = threading.Thread(target=kill_during_the_folds)
        killer.start()
        survived, ended = scores(api.run(*remote)), time.monotonic()
        killer.join()
        assert killed[0] < ended
        assert (survived == expected).all()


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_sweeps_run_through_hydras_launchers(cli, launcher):
    cli(
        "run",
        "-m",
        *QUICK,
        "reducer.n_components=5,999",
        f"hydra/launcher={launcher}",
        "hydra.sweep.dir=s",
        status=2,
    )
    assert pd.read_csv("s/summary.csv").status.tolist() == ["ok", "failed"]
    assert scores(api.load_run("s/0")) == pytest.approx(
        scores(api.run(*QUICK, "reducer.n_components=5", "cache=false")), abs=1e-6
    )
