"""Nothing that one file or one stream does ends a batch, hangs a worker, or exits as a verdict."""

import gzip
import json
import os
import subprocess
import sys
import threading
import types
import zipfile
from concurrent.futures import ThreadPoolExecutor

import flukecheck as fc
import matplotlib
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster
from sweeps import CLEAN_CSV, DATA, noise, skilled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices, forks and memory limit")
GATE = f"{sys.executable} -m flukecheck gate"


def shell(line, folder):
    return subprocess.run(
        ["bash", "-c", line], cwd=folder, capture_output=True, text=True, errors="replace", timeout=60
    )


def python(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)], text=True, timeout=60).split()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good.csv").write_bytes(CLEAN_CSV.read_bytes())
    (tmp_path / "bad.csv").write_text("a,b\n1,x\n")
    return tmp_path


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("good.csv >/dev/full 2>&1", 2),
        ("good.csv >&-", 2),
        ("bad.csv 2>/dev/full", 2),
        ("bad.csv 2>&-", 2),
        ("good.csv --no-such-flag 2>/dev/full", 2),
        ("good.csv bad.csv 2>/dev/full", 2),
        ("good.csv 2>/dev/full", 0),
        ("good.csv 2>&-", 0),
    ],
)
def test_broken_streams(folder, line, status):
    assert shell(f"{GATE} {line}", folder).returncode == status


def test_a_record_sent_to_a_log_is_added_to_it(folder):
    (folder / "log").write_text("earlier\n")
    assert shell(f"{GATE} good.csv --record /dev/stdout >> log", folder).returncode == 0
    earlier, rest = (folder / "log").read_text().split("\n", 1)
    assert earlier == "earlier"
    assert json.JSONDecoder().raw_decode(rest)[0]["passed"]
    assert "PASS" in rest


def test_an_old_pass_does_not_stand_for_a_run_with_no_verdict(folder):
    shell(f"{GATE} good.csv --record verdict.json; {GATE} good.csv bad.csv --record records", folder)
    passed = (folder / "verdict.json").read_text()
    (folder / "good.csv").write_text("cut short")
    failed = shell(f"{GATE} good.csv --record verdict.json; {GATE} good.csv bad.csv --record records", folder)
    for record in ("verdict.json", "records/good.csv.json"):
        assert not (folder / record).exists()
        assert (folder / f"{record}.stale").read_text() == passed
    assert "earlier run" in failed.stderr


def test_odd_names_and_kinds_in_a_folder(folder):
    (folder / "bad.csv").rename(folder / "notes.docx")
    (folder / os.fsdecode(b"caf\xe9.csv")).write_bytes(CLEAN_CSV.read_bytes())
    (folder / "macros.xlsm").write_bytes((DATA / "samples" / "title_above_header.xlsx").read_bytes())
    os.mkfifo(folder / "pipe.csv")
    run = shell(f"{GATE} . --table ../table.csv", folder)
    assert run.returncode == 0
    assert "notes.docx, pipe.csv" in run.stderr
    assert pl.read_csv(folder.parent / "table.csv").height == 3
    assert shell(f"{GATE} 'g*.csv'", folder).returncode == 0


def test_another_name_for_an_input_is_not_written_to(folder):
    os.link(folder / "good.csv", folder / "GOOD.CSV")
    assert "also an input" in shell(f"{GATE} good.csv --table GOOD.CSV", folder).stderr


UNDER_A_CAP = """
import resource, sys
import flukecheck as fc
fc.read_panel(sys.argv[1])
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**30, in_use + 2**30))
print(*(it.passed or it.error.code for it in fc.gate_many({path: path for path in sys.argv[1:]}, threads=1).values()))
"""


def test_small_files_that_hold_too_much(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"0.01,0.02\n" * 2**20) * 500)
    with (
        zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as file,
    ):
        for _ in range(101):
            file.write(bytes(10**7))
    vast = pl.LazyFrame().select(pl.repeat(0.01, 10**7).alias(str(column)) for column in range(15))
    vast.sink_parquet(tmp_path / "vast.parquet")
    files = [CLEAN_CSV, *sorted(tmp_path.iterdir()), DATA / "downloads" / "far_blank_cell.xlsx"]
    assert python(UNDER_A_CAP, *files) == [
        "True",
        "limit_exceeded",
        "limit_exceeded",
        "out_of_memory",
        "limit_exceeded",
    ]


def test_a_panic_in_polars_stays_with_its_file(monkeypatch):
    def panic(*arguments, **options):
        raise pl.exceptions.PanicException("no")

    monkeypatch.setattr(pl, "read_csv", panic)
    batch = fc.gate_many({"file": CLEAN_CSV, "array": skilled()})
    assert (batch["file"].error.code, batch["array"].passed) == ("unreadable_file", True)


AFTER_A_FORK = """
import os, signal, sys
import polars as pl
frame = pl.read_csv(sys.argv[1], try_parse_dates=True)
table = frame.to_arrow()
frame.group_by("date").mean()
if os.fork() == 0:
    signal.alarm(30)
    import flukecheck as fc
    from flukecheck import _forks
    print(*(fc.gate(source).passed for source in (fc.read_panel(sys.argv[1]), table, frame)))
    _forks.idle_helpers[0].kill()
    _forks.idle_helpers[0].wait()
    print(fc.gate(fc.read_panel(sys.argv[1])).passed, flush=True)
    os._exit(0)
os.wait()
"""


def test_a_child_that_imports_after_the_fork_and_whose_helper_dies():
    assert python(AFTER_A_FORK, CLEAN_CSV) == ["True"] * 4


AFTER_THE_MAIN_THREAD = """
import sys, threading
import flukecheck as fc
def read():
    threading.main_thread().join()
    print(len(fc.read_panel(sys.argv[1]).candidates))
threading.Thread(target=read).start()
"""


def test_a_thread_that_outlives_the_main_one(tmp_path):
    pl.DataFrame(noise(2000, 500)).write_csv(tmp_path / "large.csv")
    assert python(AFTER_THE_MAIN_THREAD, tmp_path / "large.csv") == ["500"]


FIRST_USE_FROM_THREADS = """
import sys, time, warnings
from concurrent.futures import ThreadPoolExecutor
import flukecheck as fc
# Every import gives the other threads a turn.
sys.addaudithook(lambda event, _: event == "import" and time.sleep(0.001))
def use(turn, name):
    time.sleep(0.03 * turn)
    return getattr(fc, name) and len(fc.read_panel(sys.argv[1]).candidates)
with ThreadPoolExecutor(len(fc.__all__)) as pool:
    print(len(set(pool.map(use, range(len(fc.__all__)), fc.__all__))), "CPU features" in str(warnings.filters))
"""


def test_the_first_use_from_many_threads():
    assert python(FIRST_USE_FROM_THREADS, CLEAN_CSV) == ["1", "False"]


def test_a_library_that_another_thread_is_still_importing(monkeypatch):
    for name in ("pandas", "polars"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    assert fc.gate(skilled().tolist()).passed
    prices = np.cumprod(1 + noise()[:, 0])
    assert not fc.gate_search(lambda it: (np.diff(it) / it[:-1])[:, None] * [1, -1], prices).passed


def test_a_processor_that_polars_would_crash_on(folder):
    (folder / "polars.py").write_text(
        "import warnings\nwarnings.warn('Missing required CPU features.', RuntimeWarning)"
    )
    run = shell(f"{GATE} good.csv", folder)
    assert run.returncode == 2
    assert "polars[rtcompat]" in run.stderr


def test_an_executor_that_is_shut_down_midway():
    pool, release = ThreadPoolExecutor(1), threading.Event()
    pool.submit(release.wait)
    with fc.progress(lambda *_: pool.shutdown(wait=False, cancel_futures=True)):
        batch = fc.gate_many(dict.fromkeys("abc", CLEAN_CSV), executor=pool)
    release.set()
    assert [it.error.code for it in batch.values()] == ["worker_failed"] * 3


def test_dask_never_answers_for_a_file_from_its_cache(tmp_path):
    path, kept = tmp_path / "sweep.npy", []
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        # While a future lives, Dask keeps its answer.
        submit = client.submit
        client.submit = lambda *arguments, **options: kept.append(submit(*arguments, **options)) or kept[-1]
        for returns, passes in ((skilled(), True), (noise(), False)):
            np.save(path, returns)
            assert fc.gate_many({"sweep": path}, executor=client.get_executor())["sweep"].passed == passes


def test_reports_from_several_threads(monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "font.size", 31)
    result = fc.gate(skilled(60, 3), fc.Policy(blocks=4))
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: result.to_html(), range(3)))) == 1
    assert matplotlib.rcParams["font.size"] == 31
