"""Edge cases of reasons and counterfactuals: extreme values, row types and invalid arguments."""

import math
from datetime import date, datetime, time
from unittest.mock import Mock

import pandas as pd
import polars as pl
import pytest

import pydt
from pydt import Condition

from support.paths import CREDIT


def make_stump_facts(value_type, low, high, threshold):
    return (
        f"attribute(x, {value_type}, range({low}, {high}), [])",
        f"test(x, [5, 5], [at_most({threshold}), above({threshold})])",
        "leaf(a, [5, 0])",
        "leaf(b, [0, 5])",
    )


def test_reason_omits_redundant_path_conditions(credit, applicant):
    reason = credit.why(applicant | {"arrears": "yes"})
    assert reason.label == "refuse"
    assert Condition("income", ">", 19000) in reason.votes[0].conditions
    assert reason.conditions == (Condition("income", "<=", 44000), Condition("arrears", "=", "yes"))
    assert reason.votes[0].weights["refuse"] == 32


def test_votes_sum_to_predicted_probabilities(credit, applicant):
    row = applicant | {"income": None, "employment": None}
    reason = credit.why(row)
    assert (reason.blanks, reason.attributes) == (("income", "employment"), None)
    for label, probability in zip(credit.classes, credit.predict_proba(row), strict=True):
        weighted_sum = sum(vote.share * vote.probabilities[label] for vote in reason.votes)
        assert weighted_sum == pytest.approx(probability) == reason.probabilities[label]
        assert f"{label} {probability:.1%}" in str(reason).splitlines()[-1]


@pytest.mark.parametrize(
    ("stump", "start", "label", "value"),
    [
        (("real", 32.1, 59.6, 42.3), 40, "b", 42.4),
        (("real", 32.1, 59.65, 42.3), 40, "b", 42.31),
        (("real", 32.1, 59.6, 42.3), 50, "a", 42.3),
        (("real", 32.1, 59.6, 42.3), math.inf, "a", 42.3),
        (("real", 32.1, 59.6, 42.3), -math.inf, "b", 42.4),
        (("real", 0.0, "1.0e-300", "1.0e-301"), 0, "b", math.nextafter(1e-301, 1)),
        (("real", "-1.0e308", "1.0e308", "1.0e300"), -1e308, "b", math.nextafter(1e300, math.inf)),
        (("real", "-1.0Inf", 4.0, "-1.0Inf"), -math.inf, "b", 0.0),
        (("real", "-1.0Inf", 4.0, "-1.0Inf"), 3, "a", -math.inf),
        (("integer", 0, 9, 4), 2.5, "b", 5),
        (("integer", 0, 9, 4), 4.5, "a", 4),
        (("integer", 0, 9, 4.5), 9, "a", 4),
        (("integer", 0, 2**70, 2**60), 0, "b", 2**60 + 1),
        (("date", 0, 99, 30), date(1970, 1, 1), "b", date(1970, 2, 1)),
        (("timestamp", 0, 9 * 10**6, 5 * 10**6), "1970-01-01", "b", datetime(1970, 1, 1, 0, 0, 6)),
        (("time", 0, 72 * 10**8, 36 * 10**8), time(0), "b", time(1, 1)),
    ],
)
def test_counterfactual_is_one_unit_past_threshold(load_facts, stump, start, label, value):
    model = load_facts(*make_stump_facts(*stump))
    changes = model.counterfactual({"x": start}, label).changes
    assert changes == {"x": value} and type(changes["x"]) is type(value)
    assert model.why({"x": start}).attributes == model.why(changes).attributes == ("x",)
    assert not model.check("ignores(x).").holds


def test_no_counterfactual_above_maximum_of_type(load_facts):
    model = load_facts(*make_stump_facts("time", 0, 86_399_999_999, 86_399_999_999))
    assert model.counterfactual({"x": time(1)}, "b").changes is None


def test_counterfactual_keeps_or_introduces_required_non_integer(load_facts):
    model = load_facts(
        "attribute(x, integer, range(0, 9), [])",
        "attribute(y, integer, range(0, 9), [])",
        "rule([x-above(2.2), x-at_most(2.8), y-above(4)], b, [0, 1])",
        "rule([], a, [1, 0])",
    )
    assert model.counterfactual({"x": 2.5, "y": 0}, "b").changes == {"y": 5}
    assert model.counterfactual({"x": 2, "y": 0}, "b").changes == {"x": 2.3, "y": 5}
    assert model.why({"x": 2.5, "y": 7}).attributes == ("x", "y")


def test_counterfactual_prefers_integer_to_nearer_non_integer(load_facts):
    model = load_facts(
        "attribute(x, integer, range(0, 9), [])",
        "rule([x-above(2.2), x-at_most(2.8)], b, [0, 1])",
        "rule([x-above(7)], b, [0, 1])",
        "rule([], a, [1, 0])",
    )
    assert model.counterfactual({"x": 2}, "b").changes == {"x": 8}


def test_reason_requires_known_value_if_missing_changes_class(load_facts):
    model = load_facts(
        "attribute(x, integer, range(0, 9), [])",
        "rule([x-at_most(4)], a, [1, 0])",
        "rule([x-above(4)], a, [1, 0])",
        "rule([], b, [0, 1])",
    )
    reason = model.why({"x": 2})
    assert reason.conditions == (Condition("x", "known", None),)
    assert str(reason).startswith("a, because x is known, whatever")


def test_counterfactual_selects_nearest_allowed_ordinal_value(load_facts):
    model = load_facts(
        "attribute(size, text, values([xs, s, m, l, xl, xxl]), [notation(order, declared)])",
        "test(size, [3, 3], [equal(xs), among([s, m, l]), among([xl, xxl])])",
        *("leaf(b, [0, 1])", "leaf(a, [3, 0])", "leaf(b, [0, 2])"),
    )
    assert model.counterfactual({"size": "l"}, "b").changes == {"size": "xl"}
    assert model.counterfactual({"size": "s"}, "b").changes == {"size": "xs"}
    assert model.counterfactual({"size": "s"}, "b", only_up="size").changes == {"size": "xl"}
    assert model.counterfactual({"size": "xs"}, "a", only_down="size").changes is None


def test_votes_do_not_list_values_of_large_other_branch(load_facts):
    values = [f"v{number}" for number in range(100)]
    model = load_facts(
        f"attribute(x, text, values([{', '.join(values)}]), [])",
        *("test(x, [6, 3], [equal(v0), other])", "leaf(a, [4, 0])"),
        *("test(x, [2, 3], [among([v0, v1]), other])", "leaf(a, [2, 0])", "leaf(b, [0, 3])"),
    )
    assert [vote.conditions for vote in model.why({"x": None}).votes] == [
        (Condition("x", "=", "v0"),),
        (Condition("x", "not in", ("v0",)), Condition("x", "not in", ("v0", "v1"))),
        (Condition("x", "=", "v1"),),
    ]


def test_long_call_can_be_interrupted(load_facts, monkeypatch):
    """The caller waits for the worker thread inside `show_progress`, where Ctrl-C arrives."""
    values = [f"v{number}" for number in range(3000)]
    model = load_facts(
        f"attribute(x, text, values([{', '.join(values)}]), [])",
        "attribute(y, text, values([p, q]), [])",
        f"test(x, [1, 1], [{', '.join(f'equal({value})' for value in values)}])",
        *("test(y, [1, 1], [equal(p), equal(q)])", "leaf(a, [1, 0])", "leaf(b, [0, 1])") * 3000,
    )
    row = {"x": None, "y": "p"}
    assert len(model.why(row).votes) == 3000
    result = model.counterfactual(row, "b", fixed="x")
    assert (result.changes, result.least) == ({"y": "q"}, True)
    monkeypatch.setattr("pydt.runtime.calls.show_progress", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        model.why(row)
    with pytest.raises(KeyboardInterrupt):
        model.counterfactual(row, "b", fixed="x")


def test_proofs_handle_tree_of_depth_3000(load_facts):
    facts = ["attribute(x, integer, range(0, 3000), [])"]
    for threshold in range(3000):
        facts += [
            f"test(x, [1, 1], [at_most({threshold}), above({threshold})])",
            f"leaf({'ab'[threshold % 2]}, [1, 1])",
        ]
    model = load_facts(*facts, "leaf(a, [1, 1])")
    assert model.why({"x": 2990}).conditions == (
        Condition("x", ">", 2989),
        Condition("x", "<=", 2990),
    )
    assert model.counterfactual({"x": 2990}, "b", only_up="x").changes == {"x": 2991}
    assert not model.check("monotone(x, [a, b]).").holds


def test_labels_and_values_keep_their_types():
    model = pydt.learn([{"on": on, "y": int(on)} for on in [True, False] * 5])
    result = model.counterfactual({"on": False}, to=1)
    assert result.label == 1 and result.changes["on"] is True
    assert model.check("never(1, [on = false]).").holds


def test_why_accepts_one_row_frame_or_series(credit, applicant):
    frame = pd.DataFrame([applicant])
    for row in (frame, frame.iloc[0], pl.DataFrame([applicant]), [applicant]):
        assert credit.why(row) == credit.why(applicant)
    with pytest.raises(pydt.DataError, match="one row"):
        credit.why([applicant] * 2)


def test_counterfactual_is_truthy_if_it_exists(credit, applicant):
    assert credit.counterfactual(applicant, "approve").changes == {}
    assert credit.counterfactual(applicant, "approve")
    assert not credit.counterfactual(applicant, "refuse", fixed=["income", "arrears"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "accept"}, "decision has no value accept; it has: approve, refuse, review"),
        ({"to": "review", "fixed": ["salary"]}, "no attribute salary"),
        ({"to": "review", "only_up": ["arrears"]}, "only_up cannot take arrears"),
    ],
)
def test_counterfactual_rejects_invalid_arguments(credit, applicant, options, message):
    with pytest.raises(pydt.PydtError, match=message):
        credit.counterfactual(applicant, **options)


@pytest.mark.parametrize("options", [{}, {"rules": True}], ids=str)
def test_reason_names_the_statement_that_decided_the_leaf(applicant, options):
    policy = "ignores(marital_status). always(refuse, [age < 18])."
    model = pydt.learn(CREDIT, policy=policy, **options)
    reason = model.why(applicant | {"age": 16})
    assert (reason.label, reason.attributes) == ("refuse", ("age",))
    assert "refuse (no training rows), probability 100.0%  [policy 2]" in str(reason)
    assert str(reason).endswith("\nPolicy 2: always(refuse, [age < 18]).")
    assert "policy" not in str(model.why(applicant)).lower()


def test_reason_keeps_the_training_mean_of_a_clamped_leaf():
    rows = {"x": [1, 2, 3, 4], "y": [10.0, 10.0, 28.0, 32.0]}
    policy = "within(0, 20, [x > 2]). within(0, 5, [x < 0])."
    model = pydt.learn(rows, task="regression", min_leaf=2, prune=False, policy=policy)
    clamped, empty = (str(model.why({"x": x})) for x in (3, -1))
    assert "20.00 (mean 30.00 and sd 2.00 in 2 training rows)  [policy 1]" in clamped
    assert "5.00 (no training rows)  [policy 2]" in empty
