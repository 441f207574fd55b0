"""The ledger under many writers, a kill and a full disk."""

import multiprocessing
import os
import resource
import signal
import time
from concurrent.futures import ProcessPoolExecutor

import flukecheck as fc
import pytest
from distributed import Client
from ledger_helpers import SPLIT, series
from test_ledger import filled

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")


def add_some(ledger, worker):
    """Five of its own, and three that every worker adds."""
    ledger = fc.Ledger(ledger, searched_until=SPLIT) if isinstance(ledger, str) else ledger
    seeds = [0, *range(100 + 5 * worker, 105 + 5 * worker), 1, 2]
    return {seed: ledger.add(series(seed), {"seed": seed}).number for seed in seeds}


def assert_none_lost_or_doubled(place, answers):
    ledger = fc.Ledger(place)
    kept = {it.params["seed"]: it.number for it in ledger.trials()}
    assert len(ledger) == len(kept) == 3 + 5 * len(answers)
    assert all(answer.items() <= kept.items() for answer in answers)
    assert ledger.verify()


def test_eight_processes_make_it_and_add_at_once(place):
    with ProcessPoolExecutor(8, FORK) as pool:
        assert_none_lost_or_doubled(place, list(pool.map(add_some, [place] * 8, range(8))))


def test_dask_workers_add_at_once(place):
    with Client(n_workers=2, threads_per_worker=2, dashboard_address=None, host="127.0.0.1") as client:
        ledger = fc.Ledger(place, searched_until=SPLIT)
        assert_none_lost_or_doubled(place, client.gather(client.map(add_some, [ledger] * 6, range(6))))


def test_two_that_confirm_at_once_cannot_both_open_it(place):
    ledger, start, opened = filled(place), FORK.Barrier(4), FORK.Value("i", 0)

    def confirm(number):
        start.wait()
        try:
            ledger.confirm(candidate=number)
        except fc.EvidenceError as error:
            os._exit(int(error.code != "holdout_spent"))
        with opened.get_lock():
            opened.value += 1

    children = [FORK.Process(target=confirm, args=(number,)) for number in range(4)]
    for step in ("start", "join"):
        for child in children:
            getattr(child, step)()
    assert ([it.exitcode for it in children], opened.value, len(ledger.confirmations())) == ([0] * 4, 1, 1)


def test_a_trial_that_was_added_survives_a_kill(place):
    ledger, added = filled(place), FORK.RawValue("i", 6)

    def add_for_ever():
        while True:
            added.value = ledger.add(series(1000 + len(ledger))).number + 1

    for round_number in range(8):
        before, child = added.value, FORK.Process(target=add_for_ever)
        child.start()
        while added.value == before and child.is_alive():
            time.sleep(0.001)
        time.sleep(round_number * 0.0007)
        child.kill()
        child.join()
        assert before < added.value <= len(fc.Ledger(place)) <= added.value + 1
        assert ledger.verify()


def test_a_full_disk_is_a_clear_error(tmp_path):
    ledger, added = filled(path := tmp_path / "a.db"), FORK.RawValue("i", 6)

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 40_000,) * 2)
        with pytest.raises(fc.EvidenceError, match=r"Cannot use the ledger.*disk"):
            for seed in range(100, 200):
                added.value = ledger.add(series(seed)).number + 1

    (child := FORK.Process(target=fill_the_disk)).start()
    child.join()
    assert (child.exitcode, len(ledger), bool(ledger.verify())) == (0, added.value, True)
    assert ledger.add(series(999)).number == added.value
    assert os.listdir(tmp_path) == ["a.db"]
