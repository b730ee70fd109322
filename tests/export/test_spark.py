"""SQL exports on Spark, which needs the dependency group `spark` and Java.

Spark is slow to start and to plan, so this is one test of few queries. With
PYDT_TEST_DATABASES=spark, the other tests of this directory run on it too.
"""

import math
from dataclasses import replace

import pytest
from export.dialect_cases import CASE_NAMES, make_case

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


@pytest.mark.parametrize("find_mismatches", ["spark"], indirect=True)
def test_spark_matches_predict_for_each_kind_of_model_and_input(find_mismatches):
    first, *others = map(make_case, CASE_NAMES)
    nan_row = {"size": math.nan, "count": None, "colour": "blue"}
    assert find_mismatches([replace(first, rows=[*first.rows, nan_row]), *others]) == []
