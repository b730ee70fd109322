"""Linear leaves, against least squares in NumPy and on data of known structure."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import pydt
from pydt import Leaf
from pydt.results.tree import Slope

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

ROW_COUNT = 400
NOISE = 0.1


def learn_linear(frame, targets, **options):
    options = {"task": "regression", "linear_leaves": True, "jobs": 1, **options}
    return pydt.learn(frame.assign(y=targets), target="y", **options)


def make_table(seed, row_count=ROW_COUNT):
    """Return uniform columns `a` to `f` with a text column `group`, and normal noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (row_count, 6)), columns=list("abcdef"))
    frame["group"] = rng.choice(list("pqrs"), row_count)
    return frame, rng.normal(0, NOISE, row_count)


def make_mixed_problem(seed, row_count=ROW_COUNT):
    """Return a table with missing values, and targets with a bend and a category effect."""
    frame, noise = make_table(seed, row_count)
    targets = 3 * abs(frame.a) + frame.b * frame.c + (frame.group == "q") + noise
    frame.loc[frame.e > 0.8, "b"] = np.nan
    frame.loc[frame.f > 0.9, "group"] = None
    return frame, targets.to_numpy()


def list_leaves(tree):
    if isinstance(tree, Leaf):
        return [tree]
    return [leaf for subtree in tree._split_fields()[1] for leaf in list_leaves(subtree)]


def get_slopes(leaf):
    terms = leaf.equation.terms
    return {term.attribute: term.coefficient for term in terms if isinstance(term, Slope)}


def compute_median_error(model, frame, expected):
    return np.median(abs(model.predict(frame) - expected))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_one_leaf_matches_least_squares(seed, is_weighted):
    frame, noise = make_table(seed)
    frame["b"] += 0.8 * frame.a
    targets = 7 + 3 * frame.a - 2 * frame.b + 0.5 * frame.c + noise
    weights = np.random.default_rng(seed).uniform(0.2, 3, ROW_COUNT) if is_weighted else None
    leaf = learn_linear(frame, targets, max_depth=0, weight=weights).tree
    slopes = get_slopes(leaf)
    assert set("abc") <= set(slopes)
    assert len(leaf.equation.terms) <= 4
    leaf = learn_linear(frame[list("abc")], targets, max_depth=0, weight=weights).tree
    roots = np.sqrt(weights) if is_weighted else np.ones(ROW_COUNT)
    design = np.column_stack([np.ones(ROW_COUNT), frame[list("abc")]])
    expected = np.linalg.lstsq(design * roots[:, None], targets * roots)[0]
    actual = [leaf.equation.intercept, *map(get_slopes(leaf).get, "abc")]
    assert actual == pytest.approx(expected, abs=0.003)


def test_exact_relation_is_recovered_exactly():
    frame, _ = make_table(0)
    targets = 5 + 1000 * frame.a - 0.25 * frame.b + 12.5 * (frame.group == "r")
    model = learn_linear(frame, targets)
    assert model.tree.equation.intercept == 5
    assert [term.coefficient for term in model.tree.equation.terms] == [1000, 12.5, -0.25]
    assert model.predict(frame) == pytest.approx(targets, abs=1e-11)


@pytest.mark.parametrize("seed", range(3))
def test_bend_is_found(seed):
    frame, _ = make_table(seed)
    tree = learn_linear(frame, abs(frame.c - 0.2)).tree
    assert (tree.attribute, tree.threshold) == ("c", pytest.approx(0.2, abs=0.02))
    assert [get_slopes(tree.at_most), get_slopes(tree.above)] == [{"c": -1}, {"c": 1}]


@pytest.mark.parametrize("seed", range(3))
def test_slopes_that_cancel_are_found(seed):
    frame, noise = make_table(seed)
    model = learn_linear(frame, np.where(frame.group.isin(["p", "s"]), 2, -2) * frame.e + noise)
    slopes = sorted(get_slopes(leaf)["e"] for leaf in list_leaves(model.tree))
    assert slopes == pytest.approx([-2, 2], abs=0.05)


def test_three_regimes_generalise():
    def compute_targets(frame):
        low = np.where(frame.e > 0, -2 * frame.b, 2 * frame.c + 1)
        return np.where(frame.a > 0.2, 3 * frame.b + frame.d, low)

    (frame, noise), (unseen, _) = make_table(1, 1000), make_table(2)
    model = learn_linear(frame, compute_targets(frame) + noise)
    assert model.size == 3
    assert compute_median_error(model, unseen, compute_targets(unseen)) < 0.02


def test_noise_gives_one_leaf():
    assert [learn_linear(*make_table(seed)).size for seed in range(4)] == [1] * 4


def test_equations_reproduce_predictions_and_spreads():
    frame, targets = make_mixed_problem(0)
    frame = frame[["a", "b", "c"]]
    model = learn_linear(frame, targets + 2 * frame.b.fillna(0), max_depth=1, min_leaf=50)
    tree, predictions = model.tree, model.predict(frame)
    is_low = (frame[tree.attribute] <= tree.threshold).to_numpy()
    assert tree.attribute == "a"
    for leaf, rows in [(tree.at_most, is_low), (tree.above, ~is_low)]:
        expected = np.full(rows.sum(), leaf.equation.intercept)
        for term in leaf.equation.terms:
            if isinstance(term, Slope):
                values = frame[term.attribute][rows].clip(term.low, term.high).fillna(term.fill)
            else:
                values = frame.b[rows].isna()
            expected += term.coefficient * values.to_numpy()
            assert float(f"{term.coefficient:.4g}") == term.coefficient
        expected = expected.clip(leaf.equation.low, leaf.equation.high)
        assert predictions[rows].tolist() == expected.tolist()
        actual = (targets + 2 * frame.b.fillna(0))[rows]
        assert leaf.label == pytest.approx(actual.mean())
        assert leaf.spread == pytest.approx(np.sqrt(np.mean((actual - expected) ** 2)))


def test_extrapolation_is_bounded_and_batches_equal_single_rows():
    frame, targets = make_mixed_problem(1)
    model = learn_linear(frame, targets)
    rng = np.random.default_rng(0)
    extremes = [-np.inf, -1e300, -3, -0.0, 0.123, np.nan, 3, 1e300, np.inf]
    probes = pd.DataFrame(rng.choice(extremes, (60, 6)), columns=list("abcdef"))
    probes["group"] = rng.choice(["p", "q", "unseen", None], 60)
    predictions = model.predict(probes)
    assert targets.min() <= predictions.min() < predictions.max() <= targets.max()
    assert predictions.tolist() == [model.predict(row) for row in probes.to_dict("records")]
    limited = probes.assign(**{name: probes[name].clip(-1, 1) for name in "abcdef"})
    assert predictions.tolist() == model.predict(limited).tolist()


COLUMN_TRANSFORMS = {
    "offset": lambda frame: frame.assign(a=1e12 + 1000 * frame.a),
    "large_integers": lambda frame: frame.assign(a=(frame.a * 1e6).astype(int) + 2**60),
    "scales": lambda frame: frame.assign(a=frame.a * 1e200, b=frame.b * 1e-200),
    "collinear": lambda frame: frame.assign(c=2 * frame.a + 1, d=frame.a + frame.b, e=frame.b),
    "constant": lambda frame: frame.assign(c=1.0, d=np.nan, e=np.inf),
    "identifiers": lambda frame: frame.assign(c=[f"id{index // 2}" for index in frame.index]),
}


@pytest.mark.parametrize("name", COLUMN_TRANSFORMS)
def test_ill_conditioned_columns_keep_a_short_equation(name, tmp_path):
    frame, noise = make_table(3)
    expected = 3 * frame.a - 2 * frame.b
    frame = COLUMN_TRANSFORMS[name](frame)
    learn_linear(frame, expected + noise).save(tmp_path / "linear.model")
    model = pydt.load(tmp_path / "linear.model")
    assert len(model.tree.equation.terms) <= 3
    assert compute_median_error(model, frame, expected) < 0.02


@pytest.mark.parametrize("outlier", [1e3, -1e12, 3e38])
@pytest.mark.parametrize("column", ["a", "y"])
def test_outlier_does_not_flatten_other_rows(column, outlier):
    frame, noise = make_table(4)
    expected = 3 * frame.a - 2 * frame.b
    frame["y"] = expected + noise
    frame.loc[7, column] = outlier
    assert compute_median_error(learn_linear(frame, frame.y), frame, expected) < NOISE / 2


def test_infinite_and_unscalable_columns(tmp_path):
    frame, noise = make_table(5)
    expected = 3 * frame.a
    frame.loc[:1, "a"] = [np.inf, -np.inf]
    frame["c"], frame["d"] = frame.c * 1.7e308, frame.d * 1e-310
    learn_linear(frame, expected + noise).save(tmp_path / "linear.model")
    assert compute_median_error(pydt.load(tmp_path / "linear.model"), frame, expected) < 0.02


def test_heavy_tail_that_the_target_follows_is_not_clamped():
    frame, noise = make_table(6)
    frame["a"] = np.exp(3 * np.random.default_rng(0).normal(size=ROW_COUNT))
    model = learn_linear(frame, 2 * frame.a + noise)
    assert model.predict(frame) == pytest.approx(2 * frame.a, abs=4 * NOISE)


def test_missing_ordinal_and_date_columns():
    frame, noise = make_table(7)
    frame["group"] = pd.Categorical(frame.group, categories=list("sqpr"), ordered=True)
    is_missing = frame.c > 0.6
    expected = np.where(is_missing, 4, 3 * frame.a) + frame.group.cat.codes + 2 * (frame.d > 0)
    frame["a"] = frame.a.mask(is_missing)
    frame["d"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.ceil(300 * frame.d), "D")
    model = learn_linear(frame, expected + noise)
    assert (model.size, model.tree.attribute) == (2, "d")
    assert compute_median_error(model, frame, expected) < 0.03


@pytest.mark.parametrize("row_count", [2, 5, 12])
def test_fewer_rows_than_columns(row_count):
    values = np.random.default_rng(row_count).normal(size=(row_count, 31))
    model = learn_linear(pd.DataFrame(values[:, 1:]).add_prefix("x"), values[:, 0], min_leaf=1)
    for leaf in list_leaves(model.tree):
        assert leaf.equation is None or len(leaf.equation.terms) <= row_count // 3


def test_screening_looks_past_copies_of_a_strong_column():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 130))
    values[:, :60] = values[:, :1] * np.arange(1, 61)
    targets = 10 * values[:, 0] + 0.5 * values[:, 99] + rng.normal(0, NOISE, 200)
    tree = learn_linear(pd.DataFrame(values).add_prefix("x"), targets, max_depth=0).tree
    assert get_slopes(tree)["x99"] == pytest.approx(0.5, abs=0.03)
    assert len(tree.equation.terms) <= 4


@pytest.mark.parametrize("seed", range(2))
def test_model_is_independent_of_row_order_threads_and_repetition(seed):
    frame, targets = make_mixed_problem(seed, 300)
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 5, len(frame))
    repeated = rng.permutation(np.repeat(frame.index, counts))
    expected = learn_linear(frame, targets, weight=counts).tree
    assert len(list_leaves(expected)) > 2
    assert learn_linear(frame.loc[repeated], targets[repeated], jobs=2).tree == expected


def test_fractional_weights_are_independent_of_row_order():
    frame, targets = make_mixed_problem(2, 200)
    rng = np.random.default_rng(0)
    weights, order = rng.lognormal(size=200), rng.permutation(200)
    shuffled = learn_linear(frame.loc[order], targets[order], weight=weights[order])
    assert shuffled.tree == learn_linear(frame, targets, weight=weights).tree


def test_size_options():
    frame, targets = make_mixed_problem(3)
    size = learn_linear(frame, targets).size
    assert size > 3
    assert learn_linear(frame, targets, max_leaves=3).size == 3
    assert learn_linear(frame, targets, max_depth=1).size == 2
    leaves = list_leaves(learn_linear(frame, targets, prune=False, min_leaf=25).tree)
    assert len(leaves) > size
    assert min(leaf.count for leaf in leaves) >= 25


@pytest.mark.parametrize("options", [{"ccp_alpha": 0.1}, {"root": "a"}, {"algorithm": "forest"}])
def test_unsupported_option_is_an_error(options):
    with pytest.raises(pydt.OptionError, match="linear_leaves"):
        learn_linear(*make_table(0, 30), **options)


def test_importances_count_terms():
    frame, noise = make_table(8)
    importances = learn_linear(frame, 2 * frame.a - frame.b + noise).importances
    assert [importances["a"], importances["b"]] == pytest.approx([0.8, 0.2], abs=0.04)


def test_summary_of_one_equation_has_its_r2():
    frame, noise = make_table(9)
    targets = frame.a + 3 * noise
    model = learn_linear(frame, targets, max_depth=0)
    assert f"R2 {r2_score(targets, model.predict(frame)):.3f}" in repr(model)


def test_folds_are_learned_without_their_held_out_rows():
    frame, targets = make_mixed_problem(4, 200)
    frame, folds = frame.drop(columns="group"), np.arange(200) % 2
    options = {"target": "y", "linear_leaves": True, "folds": folds, "jobs": 1}
    predictions = np.asarray(pydt.evaluate(frame.assign(y=targets), **options).predictions)
    model = learn_linear(frame[folds == 0], targets[folds == 0])
    assert predictions[folds == 1].tolist() == model.predict(frame[folds == 1]).tolist()


def test_fold_with_a_constant_target():
    frame = pd.DataFrame({"a": np.arange(60.0), "y": np.r_[np.full(30, 2.5), np.arange(30.0)]})
    options = {"task": "regression", "linear_leaves": True, "folds": np.arange(60) // 30}
    assert set(pydt.evaluate(frame, target="y", **options).predictions[30:]) == {2.5}


@pytest.mark.parametrize("weight_range", [(5, 6), (500, 3000)])
def test_large_whole_weights_do_not_make_noise_significant(weight_range):
    rng = np.random.default_rng(0)
    features = rng.random((400, 4))
    expected = 3 * features[:, 0] + 2 * (features[:, 1] > 0.5)
    target = expected + rng.normal(0, 2, 400)
    weights = rng.integers(*weight_range, 400)
    model = pydt.learn(features, target, weight=weights, linear_leaves=True, jobs=1)
    assert model.size <= 3
    assert np.mean((model.predict(features) - expected) ** 2) < 0.25 * expected.var()


@pytest.mark.parametrize("scale", [0.125, 5, 1000])
def test_scale_of_weights_does_not_change_the_model(scale):
    frame, targets = make_mixed_problem(5, 120)
    expected = learn_linear(frame, targets)
    assert expected.size > 1
    model = learn_linear(frame, targets, weight=np.full(len(frame), scale))
    assert model.predict(frame) == pytest.approx(expected.predict(frame), abs=NOISE / 10)


def test_lookup_table_is_fitted():
    frame = pd.DataFrame({"size": list(range(12)) * 20})
    targets = np.random.default_rng(0).normal(size=12)[frame["size"]]
    assert r2_score(targets, learn_linear(frame, targets).predict(frame)) > 0.99


def test_rows_that_repeat_by_chance_are_independent_evidence():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (2000, 2)), columns=["a", "b"])
    tree = learn_linear(frame, rng.poisson(2 + 0.4 * frame.a)).tree
    assert get_slopes(tree)["a"] == pytest.approx(0.4, abs=0.15)


def test_groups_are_not_memorised_but_effects_within_them_are_found():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 40, 600)
    frame = pd.DataFrame(rng.normal(size=(40, 3))[groups], columns=list("abc"))
    frame["d"] = rng.normal(size=600)
    expected = 2 * frame.a + 3 * abs(frame.d)
    frame["y"] = expected + rng.normal(size=40)[groups]
    options = {"linear_leaves": True, "group": "customer", "folds": 2, "jobs": 1}
    report = pydt.evaluate(frame.assign(customer=groups), target="y", **options)
    assert np.std(report.predictions - expected) < 0.7


@pytest.mark.parametrize("rare_value", ["rare", 6.0])
def test_term_does_not_rest_on_one_row_of_a_leaf(rare_value):
    frame, noise = make_table(10, 200)
    is_high = frame.a > 0
    is_rare = ~is_high & (frame.b > 0)
    is_text = isinstance(rare_value, str)
    frame["kind"] = np.where(is_rare, rare_value, "common" if is_text else frame.c / 10)
    targets = 10 * is_high + noise
    index = frame.index[is_high][0]
    frame.loc[index, "kind"] = rare_value
    excess = 3
    targets[index] += excess
    probes = frame[is_high].assign(kind=rare_value)
    assert compute_median_error(learn_linear(frame, targets), probes, 10) < excess / 4


def test_fill_is_inside_the_range():
    frame, noise = make_table(11)
    is_high = frame.d > 0.5
    frame["c"] = (frame.c + 3 * is_high).mask(frame.b > 0.8)
    targets = np.where(is_high, 20 - 3 * frame.c.fillna(1), frame.c.fillna(0)) + noise
    leaves = list_leaves(learn_linear(frame[["c", "d"]], targets, max_depth=1).tree)
    terms = [term for leaf in leaves for term in leaf.equation.terms]
    slopes = [term for term in terms if isinstance(term, Slope)]
    assert len(slopes) >= 2
    assert all(slope.low <= slope.fill <= slope.high for slope in slopes)
