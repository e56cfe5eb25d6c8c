import os
import socket
import threading
import time

import backtests
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from networks import simulated
from support import ROOT, settings

from hazecast.backtest import checkpoints, workers
from hazecast.messages.errors import InputError
from hazecast.models.forests.model import Forests
from hazecast.models.interface import Model
from hazecast.models.lstm.model import BaggedLstm

OVERRIDES = {"quick": True, "protocols": ["forward", "paper"], "test_start": "2021-06-01"}
MODELS = {
    "forests": (backtests.forests, Forests),
    "lstm": (backtests.lstm, BaggedLstm),
}


@pytest.fixture(scope="module")
def network():
    return simulated("2020-11-01", "2021-06-20", sites=1)


def counting(monkeypatch, model, killed_at=None):
    """Count a model's jobs, and interrupt one of them."""
    monkeypatch.undo()
    monkeypatch.setattr(model, "batching", Model.batching)
    work, calls = model.work, []

    def counted(*arguments):
        if len(calls) == killed_at:
            raise KeyboardInterrupt
        calls.append(1)
        return work(*arguments)

    monkeypatch.setattr(model, "work", staticmethod(counted))
    return calls


@pytest.mark.parametrize("model", MODELS)
def test_a_killed_run_resumes_and_never_reuses_other_fits(model, network, tmp_path, monkeypatch):
    run, *job = MODELS[model]
    chosen = settings(**OVERRIDES, lstm={"training": {"device": "cpu"}})
    every_job = counting(monkeypatch, *job)
    expected = run(network, chosen)[0]

    counting(monkeypatch, *job, killed_at=3)
    with pytest.raises(KeyboardInterrupt):
        run(network, chosen, tmp_path)
    next(tmp_path.glob("*.safetensors")).write_bytes(b"damaged")
    resumed = counting(monkeypatch, *job)
    pd.testing.assert_frame_equal(run(network, chosen, tmp_path)[0], expected, check_exact=True)
    assert len(resumed) == len(every_job) - 2

    other_settings = settings(**OVERRIDES, forests={"depth": 3}, lstm={"training": {"device": "cpu", "patience": 1}})
    for other_network, other in [
        (network, other_settings),
        (simulated("2020-11-01", "2021-06-20", sites=1, seed=1), other_settings),
    ]:
        again = counting(monkeypatch, *job)
        run(other_network, other, tmp_path)
        assert len(again) == len(every_job) == len(list(tmp_path.iterdir()))


def test_a_cluster_gives_the_same_forecasts_though_a_worker_is_killed(network, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))
    expected = {name: run(network, settings(**OVERRIDES))[0] for name, (run, *_) in MODELS.items()}
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        before, saved_at_kill = client.run(os.getpid), []

        def kill_part_way():
            deadline = time.monotonic() + 120
            while not list(tmp_path.glob("*.safetensors")) and time.monotonic() < deadline:
                time.sleep(0.005)
            os.kill(min(before.values()), 9)
            saved_at_kill.append(len(list(tmp_path.glob("*.safetensors"))))

        killer = threading.Thread(target=kill_part_way)
        killer.start()
        chosen = settings(**OVERRIDES, dask_scheduler=cluster.scheduler_address)
        found = {"forests": backtests.forests(network, chosen, tmp_path)[0], "lstm": backtests.lstm(network, chosen)[0]}
        killer.join()
        assert 0 < saved_at_kill[0] < len(list(tmp_path.glob("*.safetensors")))
        assert cluster.scheduler.n_tasks > len(list(tmp_path.glob("*.safetensors")))
    pd.testing.assert_frame_equal(found["forests"], expected["forests"], check_exact=True)
    pd.testing.assert_frame_equal(found["lstm"], expected["lstm"], atol=1e-4)


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with (
            pytest.raises(InputError, match=f"no scheduler answers at {address}"),
            workers.workers(address, processes=False),
        ):
            pass


def test_another_xgboost_does_not_reuse_a_fit(tmp_path, monkeypatch):
    before = checkpoints.Checkpoints(tmp_path).path_for("job")
    monkeypatch.setattr("xgboost.__version__", "0.0.1")
    monkeypatch.setattr(checkpoints, "_code", checkpoints._code.__wrapped__)
    assert checkpoints.Checkpoints(tmp_path).path_for("job") != before
