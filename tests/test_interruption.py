"""Long work reports progress, stops at Ctrl-C, and lets other threads run."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import flukecheck as fc
import numpy as np
import polars as pl
import pytest
from sweeps import noise, refused, skilled

LONG_CALLS = {
    "pbo": lambda: fc.pbo(noise(100, 20_000), blocks=24, metric="sharpe"),
    "pbo with a function": lambda: fc.pbo(noise(2000, 500), blocks=20, metric=lambda rows: rows.std(axis=0)),
    "bootstrap": lambda: fc.familywise_test(noise(2000, 1000), resamples=1_000_000, block_length=1),
    "clustering": lambda: fc.cluster_trials(noise(600, 25_000), distance_threshold=0.3),
    "many": lambda: fc.gate_many(dict.fromkeys(range(99), noise(100, 5000)), fc.Policy(blocks=24)),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_the_work_and_the_library_still_works(name):
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    heard = []

    def listen(stage, share_done):
        if not heard:
            # From another thread, which can only run if the GIL is free.
            threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        heard.append(share_done)

    started = time.process_time()
    with pytest.raises(KeyboardInterrupt), fc.progress(listen):
        LONG_CALLS[name]()
    # Each call is over ten seconds of work. Processor time does not grow on a busy machine.
    assert time.process_time() - started < 3
    assert 0 <= min(heard) <= max(heard) <= 1
    assert fc.gate(skilled())


@pytest.mark.parametrize("presses", [1, 2])
@pytest.mark.parametrize("call", ["gate_many", "gate_search"])
def test_one_ctrl_c_never_lands_inside_an_executor(call, presses):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    submitted = []

    class Interrupted(ThreadPoolExecutor):
        def submit(self, *arguments):
            for _ in range(0 if submitted else presses):
                signal.raise_signal(signal.SIGINT)
            submitted.append(super().submit(*arguments))
            return submitted[-1]

    def hold_long_or_short(closes):
        return (closes[1:] / closes[:-1] - 1)[:, None] * [1, -1]

    with Interrupted(1) as pool, pytest.raises(KeyboardInterrupt):
        if call == "gate_many":
            fc.gate_many({"sweep": skilled()}, executor=pool)
        else:
            fc.gate_search(hold_long_or_short, 100 * np.cumprod(1 + noise(500, 1)[:, 0]), executor=pool)
    assert bool(submitted) == (presses == 1)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_listener_can_stop_the_work():
    def give_up(stage, share_done):
        raise TimeoutError(stage)

    with pytest.raises(TimeoutError), fc.progress(give_up):
        fc.familywise_test(np.tile(noise(2000, 10), 100), resamples=1_000_000)


def test_a_file_large_enough_to_be_parsed_aside_gives_its_values_or_its_error(tmp_path):
    returns, path = noise(1000, 1000), tmp_path / "large.csv"
    pl.DataFrame(returns).write_csv(path)
    assert path.stat().st_size > 2**24
    assert np.array_equal(fc.read_panel(path).values, returns)
    path.write_bytes(b"PAR1" + path.read_bytes())
    with refused("unreadable_file"):
        fc.read_panel(path)
