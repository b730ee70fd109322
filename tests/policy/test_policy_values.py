"""The values that a policy names are read, and printed, as the table's are."""

import pytest

import pydt

PERCENTS = range(1, 71)


@pytest.fixture
def loans(tmp_path):
    path = tmp_path / "loans.csv"
    rows = [f"{percent}%,{percent / 7:.1f}%,,good" for percent in PERCENTS]
    path.write_text("\n".join(["debt,rate,notes,outcome", *rows, "5%,1%,,bad"]))
    return path


@pytest.mark.parametrize("threshold", ["0.571", "'57.1%'", '"57.1%"'])
def test_percentage_equals_its_fraction(loans, threshold):
    model = pydt.learn(loans, policy=f"always(bad, [debt >= {threshold}]).")
    assert list(model.predict({"debt": [0.571, 0.57]})) == ["bad", "good"]
    assert model.check("always(good, [debt < 0.571]). always(bad, [debt >= 0.571]).").holds


@pytest.mark.parametrize("condition", ["debt > 60", "(debt > 60 ; missing(debt))"])
def test_plain_number_far_above_the_percentages_is_rejected(loans, condition):
    policy = f"never(good, [{condition}])."
    with pytest.raises(pydt.DataError, match="60 would mean 6000%; write '60%' or '6000%'"):
        pydt.learn(loans, policy=policy)
    with pytest.raises(pydt.DataError, match="6000%"):
        pydt.learn(loans).check(policy)


def test_large_percentages_are_accepted(loans):
    policy = "never(good, [debt > 1.2]). never(good, [rate > '6000%'])."
    assert pydt.learn(loans, policy=policy).check().holds


def test_bounds_of_a_percentage_target(loans):
    options = {"target": "rate", "task": "regression", "max_leaves": 4}
    model = pydt.learn(loans, policy="within('3%', '5%', []).", **options)
    assert (min(model.predict(loans)), max(model.predict(loans))) == (0.03, 0.05)
    with pytest.raises(pydt.DataError, match="3 would mean 300%"):
        pydt.learn(loans, policy="within(3, 5, []).", **options)


def test_category_of_an_empty_column_is_rejected_before_learning(loans):
    with pytest.raises(pydt.DataError, match=r"only missing values .* so fraud is not"):
        pydt.learn(loans, policy="never(good, [notes = fraud]).")


def test_policy_text_may_start_with_a_byte_order_mark(loans):
    assert pydt.learn(loans, policy="\ufeffignores(debt).").check().holds


def test_ordered_categories_print_only_where_they_can_arrive():
    table = {"stage": list("acbd") * 10, "risk": [1, 3, 2, 4] * 10}
    model = pydt.learn(table, policy="monotone(stage, [a, b, c, d], [1, 2, 3, 4]).")
    leaves = [line for line in str(model).splitlines() if "->" in line]
    assert [line.split("stage")[1].split()[:2] for line in leaves] == [["=", s] for s in "abcd"]
