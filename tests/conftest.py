import gc

import pytest
lazy import pandas as pd

lazy import pydt

from support.paths import PENGUINS, SHARED


def pytest_collection_finish():
    """Exclude the imported modules and the test items from every later garbage collection."""
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    """The directory of third-party reference data, which is kept outside the repository."""
    if not SHARED.is_dir():
        pytest.skip(f"the reference data directory {SHARED} does not exist")
    return SHARED


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    """Make `tmp_path` the working directory for the duration of the test."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def penguin_table():
    return pd.read_csv(PENGUINS)


@pytest.fixture(scope="module")
def penguin_model(penguin_table):
    return pydt.learn(penguin_table, target="species")
