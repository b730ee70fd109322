"""A CART threshold is the shortest decimal that separates the training rows of its node."""

import math
import random
from datetime import date, datetime, time
from fractions import Fraction

import numpy as np
import pytest

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


def learn_threshold(low, high):
    model = pydt.learn({"x": [low, high], "y": ["a", "b"]}, algorithm="cart", prune=False)
    assert list(model.predict({"x": [low, high]})) == ["a", "b"]
    return model.tree.threshold


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (43.68171, 43.71763511, 43.7),
        (0.1, 0.4, 0.2),
        (0.1, 0.2, 0.1),
        (0.2, 1.2, 1),
        (-0.3, 0.5, 0),
        (-7.26, -7.1, -7.2),
        (0, 1, 0),
        (2, 11, 6),
        (41_230, 58_900, 50_000),
        (2**62 + 1, 2**62 + 2, 2**62 + 1),
        (1.0, math.nextafter(1, 2), 1),
        (math.nextafter(1, 0), 1.0, math.nextafter(1, 0)),
        (1.23e-300, 1.41e-300, 1.3e-300),
        (5e-324, 1e-323, 5e-324),
        (1.61e308, 1.79e308, 1.7e308),
        (-1.7e308, 1.7e308, 0),
        (1.79e308, math.inf, 1.79e308),
        (43.7, math.inf, 70),
        (-math.inf, 43.7, 20),
        (-math.inf, math.inf, 0),
        (date(2024, 3, 1), date(2024, 3, 11), date(2024, 3, 6)),
        (datetime(2024, 3, 1, 17, 5, 3), datetime(2024, 3, 2, 4, 1), datetime(2024, 3, 2)),
        (datetime(2024, 3, 1, 7, 5, 3), datetime(2024, 3, 1, 7, 9), datetime(2024, 3, 1, 7, 7)),
        (time(8, 41, 7), time(9, 20, 30), time(9)),
        (time(8, 0, 1, 120_000), time(8, 0, 1, 310_000), time(8, 0, 1, 200_000)),
    ],
)
def test_threshold_between_two_values(low, high, expected):
    assert learn_threshold(low, high) == expected


@pytest.mark.parametrize("seed", range(25))
def test_threshold_matches_enumeration_of_decimals(seed):
    rng = random.Random(seed)
    low = rng.randrange(-30_000, 30_000)
    high = low + rng.randrange(1, rng.choice([3, 30, 3000]))

    def get_sort_key(thousandths):
        whole, _, fraction = f"{abs(thousandths) / 1000:.3f}".partition(".")
        decimals = fraction.rstrip("0")
        digit_count = max(1, len((whole + decimals).strip("0")))
        return len(decimals), digit_count, abs(2 * thousandths - low - high), thousandths

    expected = Fraction(min(range(low, high), key=get_sort_key), 1000)
    assert learn_threshold(low / 1000, high / 1000) == float(expected)


def test_percentage_threshold_is_short_as_a_percentage(tmp_path):
    (tmp_path / "rates.csv").write_text("rate,y\n0%,a\n8.5%,b\n")
    assert "rate <= 4%" in str(pydt.learn(tmp_path / "rates.csv", algorithm="cart", prune=False))


def test_threshold_does_not_depend_on_held_out_values():
    values = [*np.linspace(0, 1.3, 20), *np.linspace(8.9, 10, 20), 4.91, 4.99, 5.01, 5.09]
    table = {"x": values, "y": ["a"] * 20 + ["b"] * 20 + ["a", "a", "b", "b"]}
    evaluation = pydt.evaluate(table, algorithm="cart", folds=[0] * 40 + [1] * 4)
    assert list(evaluation.predictions[40:]) == ["a", "a", "b", "b"]
