"""Many sweeps, here and on executors."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import weakref
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor

import flukecheck as fc
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from flukecheck import _core
from sweeps import noise, refused, skilled


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    for seed in range(8):
        frame = pd.DataFrame((skilled if seed % 2 else noise)(500, 100, seed)).add_prefix("c")
        frame.to_csv(folder / f"{seed}.csv", index=False)
        frame.to_parquet(folder / f"{seed}.parquet")
        np.save(folder / f"{seed}.npy", frame)
    return {path.name: path for path in sorted(folder.iterdir())} | {"absent": folder / "absent.csv"}


def records(batch):
    return {name: it.error.code if it.error else it.to_json() for name, it in batch.items()}


def test_each_sweep_has_its_own_options_and_its_own_error():
    options = {"candidate": 1, "unseen_trials": 2}
    batch = fc.gate_many(
        {
            "edge": skilled(),
            "gap": np.where(np.eye(250, 12, -100), np.nan, noise()),
            ("own", 1): fc.Sweep(skilled(), policy=fc.Policy(seed=3), risk_free=1e-4, **options),
            "misspelt": fc.Sweep(noise(), riskfree=0),
            "nonsense": object(),
        }
    )
    assert [it.passed for it in batch.values()] == [True, False, False, False, False]
    assert batch["edge"].to_json() == fc.gate(skilled()).to_json()
    assert (
        batch["own", 1].to_json()
        == fc.gate(fc.Panel(skilled(), risk_free=1e-4), fc.Policy(seed=3), **options).to_json()
    )
    assert batch["edge"].error is batch["edge"].pbo.cases is None
    assert isinstance(batch["gap"].error, fc.EvidenceError)
    assert "riskfree" in str(batch["misspelt"].error)
    assert (
        batch.to_pandas()["verdict"].tolist()
        == batch.to_polars()["verdict"].to_list()
        == ["pass", "error", "fail", "error", "error"]
    )
    assert "1 passed, 1 failed, 3 not evaluated" in str(pickle.loads(pickle.dumps(batch)))
    assert len(fc.gate_many({}).to_polars()) == 0
    with refused("invalid_parameter"):
        fc.gate_many([noise()])


def test_inputs_are_read_as_needed_and_then_let_go():
    made, most_alive = [], 0

    class Lazy(Mapping):
        def __iter__(self):
            return iter(range(60))

        def __len__(self):
            return 60

        def __getitem__(self, seed):
            nonlocal most_alive
            returns = noise(seed=seed) * (np.nan if seed % 2 else 1)
            made.append(weakref.ref(returns))
            most_alive = max(most_alive, sum(it() is not None for it in made))
            return returns

    batch = fc.gate_many(Lazy(), threads=2)
    gc.collect()
    assert len(batch) == len(made) == 60
    assert most_alive <= 10
    assert not any(it() is not None for it in made)


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_process_pools_after_the_parent_has_used_its_threads(files, method):
    expected = records(fc.gate_many(files))
    fc.gate(noise(1000, 500), threads=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert records(fc.gate_many(files, executor=pool, threads=2)) == expected


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_broken_pool_gives_errors_and_no_passes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        batch = fc.gate_many({"first": skilled(), "fatal": Fatal()}, executor=pool)
    assert batch["fatal"].error.code == "worker_failed"
    assert not batch["fatal"].passed


def test_dask_with_a_worker_killed_midway(files):
    sweeps = {
        (name, seed): fc.Sweep(path, policy=fc.Policy(seed=seed)) for name, path in files.items() for seed in range(4)
    }
    expected = records(fc.gate_many(sweeps))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        assert records(fc.gate_many(sweeps, executor=client.get_executor(pure=False))) == expected
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(stage, share_done):
            if victims and share_done > 0.2:
                os.kill(victims.pop(), signal.SIGKILL)

        with fc.progress(kill_one):
            batch = fc.gate_many(sweeps, executor=client.get_executor(pure=False))
    assert not victims
    assert records(batch) == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
@pytest.mark.parametrize(
    "limit", ["os.environ['OMP_NUM_THREADS'] = '1'", "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"]
)
def test_the_default_thread_count_keeps_to_its_share(limit):
    script = f"""
import os, numpy, flukecheck
{limit}
before = len(os.listdir("/proc/self/task"))
flukecheck.gate(0.01 * numpy.random.default_rng(0).standard_normal((1000, 500)))
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_thread_count_follows_a_change_of_cores():
    cores, before = os.sched_getaffinity(0), _core.default_threads()
    os.sched_setaffinity(0, [min(cores)])
    narrowed = _core.default_threads()
    os.sched_setaffinity(0, cores)
    assert (narrowed, _core.default_threads()) == (1, before)
