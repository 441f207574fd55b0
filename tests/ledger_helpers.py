"""What the tests of the ledger share. With FLUKECHECK_TEST_POSTGRES set to a server's URL, they run on that too."""

import os
import uuid
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sql

DAYS = pd.bdate_range("2018-01-01", periods=1000)
SPLIT, SEARCHED = "2019-12-31", 522
SERVER = os.environ.get("FLUKECHECK_TEST_POSTGRES")


def series(seed, edge=0.0, periods=800):
    return pd.Series(np.random.default_rng(seed).normal(edge, 0.01, 1000), DAYS)[:periods]


@contextmanager
def connected(place):
    url = place.replace("postgresql:", "postgresql+psycopg:") if "://" in place else f"sqlite:///{place}"
    with sql.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool).connect() as connection:
        yield connection.exec_driver_sql


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def place(request, tmp_path):
    if request.param == "SQLite":
        yield str(tmp_path / "research.db")
        return
    if SERVER is None:
        pytest.skip("FLUKECHECK_TEST_POSTGRES is not set")
    name = f"test_{uuid.uuid4().hex}"
    with connected(SERVER) as run:
        run(f"CREATE DATABASE {name}")
        yield f"{SERVER.rpartition('/')[0]}/{name}"
        run(f"DROP DATABASE {name} WITH (FORCE)")
