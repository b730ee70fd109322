import numpy as np
import pytest

from support.generators import make_mixed_table


@pytest.fixture
def binary_table():
    """300 rows with missing values, a numeric `month`, and a target whose rarer class is `bad`."""
    table = make_mixed_table(3, 300)
    table.insert(0, "month", np.random.default_rng(3).integers(1, 25, 300))
    return table.assign(kind=np.where(table.kind == "top", "bad", "good"))


@pytest.fixture(scope="session")
def regression_table():
    """160 rows with missing values, and a skewed numeric target, `price`."""
    table = make_mixed_table(6, 160).drop(columns="kind")
    noise = np.random.default_rng(6).lognormal(size=160)
    signal = 4 * table.length.fillna(0) + 6 * table.colour.isin(list("ace"))
    return table.assign(price=(20 + signal + noise).round(3))
