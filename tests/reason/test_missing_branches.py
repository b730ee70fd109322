"""Reasons, counterfactuals, verdicts and diffs of trees with the strategy `branch`."""

import pytest

import pydt
from pydt import Condition

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


@pytest.fixture
def load_loans(load_facts):
    def load(debt_outcomes="at_most(40), or_missing(above(40))", marker=-1):
        """Return a tree that predicts `bad` for a high or missing debt, or for a missing job."""
        return load_facts(
            f"attribute(debt, integer, range(0, 60), [na_value('{marker}'), na_value({marker})])",
            "attribute(job, text, values([clerk, cook]), [])",
            f"test(debt, [9, 8], [{debt_outcomes}])",
            "test(job, [3, 8], [is_missing, not_missing])",
            *("leaf(bad, [3, 0])", "leaf(good, [0, 8])", "leaf(bad, [6, 0])"),
            classes="bad, good",
        )

    return load


@pytest.mark.parametrize("debt", [None, -1])
def test_reason_names_missing_value(load_loans, debt):
    reason = load_loans().why({"debt": debt, "job": "cook"})
    assert (reason.conditions, reason.blanks) == ((Condition("debt", "unknown", None),), ("debt",))
    assert reason.votes[0].conditions == (Condition("debt", ">", 40, or_missing=True),)
    assert str(reason).startswith("bad, because debt is missing, whatever the other")
    assert "  debt > 40 or missing  (is missing)\n" in str(reason)


@pytest.mark.parametrize("job", [None, "pilot"])
def test_reason_treats_unseen_category_as_missing(load_loans, job):
    reason = load_loans().why({"debt": 10, "job": job})
    assert reason.conditions == (Condition("job", "unknown", None, or_missing=True),)


def test_path_of_known_value_omits_or_missing(load_loans):
    reason = load_loans().why({"debt": 50, "job": "cook"})
    assert reason.conditions == reason.votes[0].conditions == (Condition("debt", ">", 40),)
    assert "missing" not in str(reason)


def test_counterfactual_supplies_missing_value_unless_fixed(load_loans):
    model, row = load_loans(), {"debt": None, "job": None}
    assert model.counterfactual(row, "good").changes == {"debt": 30, "job": "clerk"}
    assert model.counterfactual(row, "good", fixed="job").changes is None


def test_counterfactual_never_withholds_known_value(load_loans):
    model, row = load_loans(), {"debt": 10, "job": "cook"}
    assert model.predict(row | {"job": None}) == "bad"
    assert model.counterfactual(row, "bad").changes == {"debt": 41}
    assert model.counterfactual(row, "bad", fixed="debt").changes is None


def test_known_assumption_keeps_unseen_category(load_loans):
    model, statement = load_loans(), "always(good, [debt =< 40])."
    [example] = model.check("known(job). " + statement).violations[0].examples
    assert example.row["job"] == "unseen"
    assert model.check(statement, blanks=False).holds


def test_missing_condition_includes_unseen_category(load_loans):
    model = load_loans()
    result = model.check("always(bad, [missing(job)]). always(bad, [(debt > 40 ; missing(debt))]).")
    assert result.holds
    assert result.verdicts[1].statement == "always(bad, [(debt > 40 ; missing(debt))])"
    assert model.check(r"always(bad, [missing(job), job \= cook]).").holds
    with pytest.raises(pydt.DataError, match="no input can meet"):
        model.check(r"always(bad, [unknown(job), job \= cook]).")


def test_diff_counts_rows_with_missing_values(load_loans):
    old, new = load_loans(), load_loans("or_missing(at_most(50)), above(50)")
    data = {"debt": [45, None, -1, None, 10], "job": ["cook", "cook", "clerk", None, "cook"]}
    result = pydt.diff(old, new, data)
    assert str(result).splitlines() == [
        "3 rows  bad -> good  if (debt > 40 or missing) and (debt <= 50 or missing) and "
        "job in {clerk, cook}",
        "",
        "The models disagree in 1 region. They agree on every other input.",
        "The class changes for 3 of 5 rows.",
    ]
    assert [region.rows for region in pydt.diff(old, new, data, blanks=False).regions] == [1]


def test_diff_with_different_markers_does_not_claim_every_input(load_loans):
    other = load_loans("at_most(50), or_missing(above(50))", marker=0)
    assert "missing or unseen value are not listed" in str(pydt.diff(load_loans(), other))
    with pytest.raises(pydt.ModelError, match="different markers"):
        pydt.diff(load_loans(), load_loans(marker=0))
