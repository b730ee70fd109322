"""The learner's optimisations change no tree: on random tables it equals a naive C4.5."""

import numpy as np
import pandas as pd
import pytest

import pydt

from support.naive_c45 import NaiveC45, assert_same_tree
from support.random_problems import encode_problem, learn_problem, make_problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


def assert_matches_naive(cells, labels, weights, options):
    expected = NaiveC45(*encode_problem(cells, labels, weights), **options).build_tree()
    assert_same_tree(learn_problem(cells, labels, weights, **options), expected)


@pytest.mark.parametrize("seed", range(240))
def test_small_tables_match_naive_c45(seed):
    assert_matches_naive(*make_problem(seed))


@pytest.mark.parametrize("seed", range(3))
def test_compacted_multithreaded_tables_match_naive_c45(seed):
    assert_matches_naive(*make_problem(seed, row_counts=[3000]))


def test_multi_block_table_matches_its_weighted_distinct_rows():
    rng = np.random.default_rng(0)
    small = pd.DataFrame({"a": rng.integers(200, size=900), "b": rng.choice(list("pqrs"), 900)})
    small["c"] = pd.Series(rng.normal(size=900)).mask(rng.random(900) < 0.05)
    small["label"] = (small.a % 70 > 30) ^ (small.b == "q") ^ (rng.random(900) < 0.05)
    copies = pd.concat([small] * 300).sample(frac=1, random_state=0)
    weighted = pydt.learn(small, weight=np.full(900, 300), min_leaf=900)
    assert weighted.size > 5
    assert pydt.learn(copies, min_leaf=900).tree == weighted.tree


def test_tree_is_independent_of_thread_count():
    cells, labels, _, _ = make_problem(5, row_counts=[8000])
    frame = pd.DataFrame(dict(enumerate(cells))).add_prefix("x")
    single, *multiple = (pydt.learn(frame, labels, jobs=jobs) for jobs in (1, 2, 5))
    assert single.size > 10
    assert multiple == [single, single]
