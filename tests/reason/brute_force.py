"""Compares each reasoning result with the oracle. Each check returns the kind of result it saw."""

import itertools
import random
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pytest
from reason.oracle import (
    UNSEEN,
    Oracle,
    is_integral,
    is_missing,
    is_non_integer,
    is_seen,
    meets_conditions,
)
from reason.random_models import (
    EPSILON,
    FEATURES,
    ModelGenerator,
    format_list,
    get_strategy,
    remove_missing_branches,
)

import pydt


def check_why(oracle, row):
    """Check that the reason for `row` is sufficient and minimal, or that none exists."""
    reason = oracle.model.why(row)
    assert reason.label == oracle.model.predict(row)
    assert sum(vote.share for vote in reason.votes) == pytest.approx(1)
    for label, probability in zip(
        oracle.model.classes, oracle.model.predict_proba(row), strict=True
    ):
        mean = sum(vote.share * vote.probabilities[label] for vote in reason.votes)
        assert mean == pytest.approx(probability) == reason.probabilities[label]
    known = {f.name: row[f.name] for f in oracle.features if is_seen(f, row[f.name])}
    usable = row if oracle.strategy == "branch" else known
    assert all(oracle.row_meets_conditions(usable, vote.conditions) for vote in reason.votes)

    def forces_label(inputs):
        return (oracle.labels[inputs] == reason.label).all()

    def select_row_values(names):
        return oracle.select(
            lambda feature, value: (
                feature.name not in names
                or (value if is_seen(feature, value) else None) == known.get(feature.name)
            )
        )

    if reason.attributes is None:
        assert not forces_label(select_row_values(usable))
        return "no reason"
    assert set(reason.attributes) <= set(usable)
    assert oracle.row_meets_conditions(row, reason.conditions)
    assert forces_label(oracle.select_conditions(reason.conditions))
    for name in reason.attributes:
        assert not forces_label(select_row_values(set(reason.attributes) - {name}))
    return "reason" if set(reason.attributes) <= set(known) else "reason with a missing value"


def _measure_change(feature, start, end, restrictions):
    """Return the distance from `start` to `end`, or infinity if `restrictions` forbid it."""
    if end == start:
        return 0.0
    if not is_seen(feature, end):
        return np.inf
    if not is_seen(feature, start) or (feature.is_nominal and not feature.is_ordinal):
        return np.inf if any(feature.name in names for names in restrictions.values()) else 1.0
    low, high = feature.training_range or (0, len(feature.samples) - 1)
    if feature.is_ordinal:
        start, end = feature.samples.index(start), feature.samples.index(end)
    forbidding_options = ["fixed", "only_down" if end > start else "only_up"]
    if any(feature.name in restrictions.get(option, ()) for option in forbidding_options):
        return np.inf
    return abs(end - start) / (high - low)


def check_counterfactual(oracle, row, label, **restrictions):
    """Check that the change of `row` that gives `label` is the least, or that none exists."""
    distances = oracle.map_features(
        lambda feature, end: _measure_change(feature, row[feature.name], end, restrictions)
    )
    candidates = (oracle.labels == label) & np.isfinite(distances).all(axis=0)
    result = oracle.model.counterfactual(row, label, **restrictions)
    assert result.least
    if not candidates.any():
        assert result.changes is None
        return "impossible"
    assert oracle.model.predict(row | dict(result.changes)) == label
    non_integer_count = total_distance = 0
    for feature in oracle.features:
        start, end = row[feature.name], result.changes.get(feature.name, row[feature.name])
        if end != start:
            non_integer_count += is_non_integer(feature, end)
            assert type(end) is (
                float if is_non_integer(feature, end) else type(feature.samples[0])
            )
            is_continuous = feature.type == "real" or is_non_integer(feature, end)
            if is_continuous and is_seen(feature, start) and end > start:
                threshold = max(each for each in feature.thresholds if each < end)
                assert end - threshold <= 0.1 + EPSILON
                end = threshold + EPSILON
        total_distance += _measure_change(feature, start, end, restrictions)
    is_changed = distances > 0
    for costs, actual in (
        (is_changed, len(result.changes)),
        (is_changed & oracle.map_features(is_non_integer), non_integer_count),
        (distances, total_distance),
    ):
        totals = costs.sum(axis=0)
        assert actual == pytest.approx(totals[candidates].min(), abs=1e-6)
        candidates &= totals == totals[candidates].min()
    if non_integer_count:
        return "change to a non-integer"
    return "change" if oracle.holds_for_values(row, is_seen) else "change with missing values"


def _format_value(value):
    if isinstance(value, tuple):
        return format_list(f"'{each}'" for each in value)
    if isinstance(value, date):
        return f"date({value.year}, {value.month}, {value.day})"
    return f"'{value}'" if isinstance(value, str) else f"({value})"


def _format_condition(condition):
    forms = {
        "in": "member({0}, {2})",
        "not in": "\\+ member({0}, {2})",
        "known": "known({0})",
        "unknown": "unknown({0})",
    }
    form = forms.get(condition.relation, "{0} {1} {2}")
    if condition.or_missing:
        form = "missing({0})" if condition.relation == "unknown" else f"({form} ; missing({{0}}))"
    return form.format(condition.attribute, condition.relation, _format_value(condition.value))


def sample_conditions(rng, features):
    conditions = []
    for feature in rng.choices(features, k=rng.randint(0, 3)):
        if rng.random() < 0.15:
            relation, value = rng.choice(["known", "unknown"]), None
        elif feature.is_nominal and not (feature.is_ordinal and rng.random() < 0.7):
            relation = rng.choice(["in", "not in"])
            value = tuple(rng.sample(feature.samples, rng.randint(1, 2)))
        else:
            relation = rng.choice(["=", "<", "<=", ">", ">="])
            value = rng.choice(feature.thresholds or feature.samples)
        conditions.append(pydt.Condition(feature.name, relation, value, rng.random() < 0.2))
    return conditions


def _check_statement(oracle, statement, is_violated, check_examples, region=True):
    """`is_violated(mask)` says whether the inputs of `mask` include a counterexample."""

    def check_verdict(domain, declarations="", **options):
        [verdict] = oracle.model.check(f"{declarations}{statement}.", **options).verdicts
        expected = "violated" if is_violated(domain) else "holds"
        assert verdict.status == expected, (declarations, statement, options)
        assert all(oracle.model.predict(each.row) == each.label for each in verdict.examples)
        if verdict.examples:
            check_examples(*verdict.examples)
        return verdict

    def examples_satisfy(verdict, predicate):
        return all(oracle.holds_for_values(each.row, predicate) for each in verdict.examples)

    all_inputs = np.ones_like(oracle.seen_mask)
    verdict = check_verdict(all_inputs)
    has_integer_examples = examples_satisfy(
        verdict, lambda feature, value: not is_non_integer(feature, value)
    )
    is_violated_by_seen = is_violated(oracle.seen_mask)
    needs_non_integer = is_violated(all_inputs) and not is_violated(oracle.integer_mask)
    assert needs_non_integer == any("integer(" in note for note in verdict.notes)

    def is_seen_if_tested(feature, value):
        return feature.name not in oracle.model._handle.tested_names or is_seen(feature, value)

    if is_violated(tested_seen_mask := oracle.select(is_seen_if_tested)):
        assert examples_satisfy(verdict, is_seen_if_tested)
        assert has_integer_examples == is_violated(tested_seen_mask & oracle.integer_mask)
    else:
        assert has_integer_examples != needs_non_integer
    if (region & oracle.seen_mask).any():
        check_verdict(oracle.seen_mask, blanks=False)
    integer_names = [feature.name for feature in oracle.features if feature.type == "integer"][:1]
    first = oracle.features[0].name
    assumed_mask = oracle.select(
        lambda feature, value: (
            (feature.name not in integer_names or is_integral(value))
            and (feature.name != first or not is_missing(feature, value))
        )
    )
    if (region & assumed_mask).any():
        check_verdict(
            assumed_mask, f"known({first}). " + "".join(f"integer({n}). " for n in integer_names)
        )
    if needs_non_integer:
        return "violated by a non-integer"
    if verdict.examples:
        return "violated" if is_violated_by_seen else "violated by a missing or unseen value"
    return "holds"


def check_region_statement(oracle, kind, label, conditions):
    """Check the statement `kind(label, conditions)`, where `kind` is never or always."""
    statement = f"{kind}('{label}', {format_list(map(_format_condition, conditions))})"
    region = oracle.select_conditions(conditions)
    if not region.any():
        with pytest.raises(pydt.DataError, match="no input can meet"):
            oracle.model.check(statement + ".")
        return "unsatisfiable"
    violations = region & ((oracle.labels == label) == (kind == "never"))

    def check_example(example):
        assert (example.label == label) == (kind == "never")
        assert {condition.attribute for condition in conditions} <= set(example.row)
        assert oracle.row_meets_conditions(example.row, conditions)

    def is_violated(domain):
        return (violations & domain).any()

    return f"region {_check_statement(oracle, statement, is_violated, check_example, region)}"


def _format_value_order(feature):
    """Return the argument of `monotone` that orders the values of `feature`, if it needs one."""
    is_unordered = feature.is_nominal and not feature.is_ordinal
    return f"{_format_value(feature.samples)}, " if is_unordered else ""


def check_probability_statement(oracle, feature, label):
    """Check `monotone` on the probability of `label`."""
    column = oracle.model.predict_proba(oracle.table)[:, oracle.model.classes.index(label)]
    axis = oracle.features.index(feature)
    values = np.moveaxis(column.reshape(oracle.labels.shape), axis, 0)

    def has_decrease(domain):
        masks = np.moveaxis(domain, axis, 0)
        return any(
            (masks[i] & masks[j] & (values[i] - values[j] > 1e-12)).any()
            for i, j in itertools.combinations(range(len(feature.samples)), 2)
        )

    def check_decrease(first, second):
        assert [name for name in first.row if first.row[name] != second.row[name]] == [feature.name]
        assert first.probabilities[label] > second.probabilities[label]

    statement = f"monotone({feature.name}, {_format_value_order(feature)}probability({label}))"
    return "probability " + _check_statement(oracle, statement, has_decrease, check_decrease)


def check_pair_statements(oracle, feature, order):
    """Check `ignores`, and `monotone` with the classes ranked in `order`."""
    ranks = np.vectorize(order.index)(oracle.labels)

    def has_decrease(domain, pairs):
        values, masks = (
            np.moveaxis(each, oracle.features.index(feature), 0) for each in (ranks, domain)
        )
        return any((masks[i] & masks[j] & (values[i] > values[j])).any() for i, j in pairs)

    def check_pair(first, second):
        assert [name for name in first.row if first.row[name] != second.row[name]] == [feature.name]
        assert first.label != second.label

    def check_decrease(first, second):
        check_pair(first, second)
        assert order.index(first.label) > order.index(second.label)
        rank = feature.samples.index if feature.is_nominal else lambda value: value
        assert rank(first.row[feature.name]) < rank(second.row[feature.name])

    all_pairs = list(itertools.permutations(range(ranks.shape[oracle.features.index(feature)]), 2))
    yield "ignores " + _check_statement(
        oracle, f"ignores({feature.name})", lambda mask: has_decrease(mask, all_pairs), check_pair
    )
    rising_pairs = list(itertools.combinations(range(len(feature.samples)), 2))
    values = _format_value_order(feature)
    statement = f"monotone({feature.name}, {values}{_format_value(tuple(order))})"
    yield "monotone " + _check_statement(
        oracle, statement, lambda mask: has_decrease(mask, rising_pairs), check_decrease
    )


def _select_inputs_by_joint_value(old, new, predicate):
    """As `Oracle.select`, but a category is UNSEEN unless a model that tests its feature has it."""
    joint_values = {
        (attribute.name, value)
        for model in (old.model, new.model)
        for attribute in model.attributes
        if attribute.name in model._handle.tested_names
        for value in attribute.values or ()
    }

    def get_joint_value(feature, value):
        is_category = feature.is_nominal and value is not None
        return UNSEEN if is_category and (feature.name, value) not in joint_values else value

    return old.select(lambda feature, value: predicate(feature, get_joint_value(feature, value)))


def _check_region(old, new, region, scope_mask=True):
    region_mask = scope_mask & _select_inputs_by_joint_value(
        old, new, partial(meets_conditions, region.conditions)
    )
    assert region_mask.any()
    assert (old.labels[region_mask] == region.old).all() and (
        new.labels[region_mask] == region.new
    ).all()
    assert old.row_meets_conditions(region.example, region.conditions)
    assert [each.model.predict(region.example) for each in (old, new)] == [region.old, region.new]
    return region_mask


def check_diff(old, new, shared_mask=True):
    """`shared_mask` selects the inputs whose categories both models have seen."""
    differs = old.labels != new.labels
    strategies = {old.strategy, new.strategy}
    data_mask = old.seen_mask | ("branch" in strategies)
    covered_mask = old.seen_mask & shared_mask | (strategies - {None} == {"branch"})
    data = {
        name: np.array(cells, object)[data_mask.ravel()].tolist()
        for name, cells in old.table.items()
    }
    result = pydt.diff(old.model, new.model, data)
    assert result.status == ("different" if differs.any() else "equivalent")
    assert result.equivalent == (not differs.any())
    assert result.changed_rows == differs[data_mask].sum()
    coverage = np.zeros(differs.shape, int)
    for region in result.regions:
        region_mask = _check_region(old, new, region) & data_mask
        if shared_mask is True or "branch" in strategies:
            assert region.rows == region_mask.sum()
        coverage += region_mask
    assert coverage.max() <= 1
    assert (coverage == differs)[covered_mask].all()
    row_counts = [region.rows for region in result.regions]
    assert row_counts == sorted(row_counts, reverse=True)
    if differs.any() and not row_counts:
        _check_region(old, new, result.counterexample)
    is_equivalent = pydt.diff(old.model, new.model, blanks=False).equivalent
    if shared_mask is True:
        assert is_equivalent == (not differs[old.seen_mask].any())
        if "branch" in strategies:
            _check_row_counts_without_missing_values(old, new)
    if result.equivalent:
        return "equivalent"
    if is_equivalent and row_counts:
        return "different in a region of missing values"
    return "different" if row_counts else "different on a missing or unseen value"


def _check_row_counts_without_missing_values(old, new):
    """A region counts each of its complete rows, and no row that fails its conditions."""
    # A region does not list the negation of a rule that only an input with a missing value matches.
    has_rules = any(each.model.tree_count == 0 for each in (old, new))
    scope_mask = old.seen_mask | (not has_rules)
    for region in pydt.diff(old.model, new.model, old.table, blanks=False).regions[:10]:
        region_mask = _check_region(old, new, region, scope_mask)
        assert (region_mask & old.seen_mask).sum() <= region.rows
        assert (
            region.rows
            <= _select_inputs_by_joint_value(
                old, new, partial(meets_conditions, region.conditions)
            ).sum()
        )


def check_random_model(seed, directory):
    """Check every operation on the random model of `seed`, and yield the kind of each result."""
    rng = random.Random(seed)
    features = rng.sample(FEATURES, rng.choice([3, 3, 4]))
    classes = ["a", "b", "c", "d"][: rng.choice([2, 3, 3, 4])]
    generator = ModelGenerator(rng, features, classes)
    facts, estimation = generator.make_classifier(), generator.make_estimation()

    def create_oracle(facts, estimation=estimation, generator=generator):
        model = generator.load_model(facts, estimation, directory)
        return Oracle(model, features, get_strategy(facts))

    oracle = create_oracle(facts)
    for missing_rate in (0, 0, 0.4, 0.4):
        row = oracle.sample_row(rng, missing_rate)
        yield check_why(oracle, row)
        restrictions = {"fixed": [], "only_up": [], "only_down": []}
        for feature in rng.sample(features, rng.randint(0, 2)):
            is_ordered = feature.is_ordinal or not feature.is_nominal
            restrictions[rng.choice(list(restrictions)) if is_ordered else "fixed"].append(
                feature.name
            )
        for label in classes:
            yield check_counterfactual(oracle, row, label, **restrictions)
    for kind, label in itertools.product(["never", "always"], classes):
        yield check_region_statement(oracle, kind, label, sample_conditions(rng, features))
    for feature in features:
        yield from check_pair_statements(oracle, feature, rng.sample(classes, len(classes)))
    yield check_probability_statement(oracle, features[seed % len(features)], classes[-1])
    others = [
        create_oracle(_mutate_classifier(facts, generator)),
        create_oracle(generator.change_weights(facts)),
        create_oracle(facts, generator.make_estimation()),
        create_oracle(generator.make_classifier(), generator.make_estimation()),
    ]
    if oracle.strategy == "branch" and not any("is_missing" in fact for fact in facts):
        others.append(create_oracle(remove_missing_branches(facts)))
    for other in others:
        yield check_diff(*rng.sample([oracle, other], 2))
    yield from _check_diff_of_unseen_value(oracle, generator, create_oracle)


def _mutate_classifier(facts, generator):
    """Return `facts` with one leaf replaced by a subtree, or with one more rule."""
    rng = generator.rng
    index = rng.choice([index for index, fact in enumerate(facts) if not fact.startswith("test")])
    if facts[index].startswith("leaf"):
        return [*facts[:index], *generator.make_tree(rng.randint(0, 1)), *facts[index + 1 :]]
    return [*facts[:index], *generator.make_rules(1)[:1], *facts[index:]]


def _check_diff_of_unseen_value(oracle, generator, create_oracle):
    """Check the diff against a model that has never seen one value of an attribute."""
    reduced_features = [
        replace(feature, samples=feature.samples[1:])
        if feature.name in ("colour", "size")
        else feature
        for feature in oracle.features
    ]
    if reduced_features != oracle.features:
        reduced = ModelGenerator(generator.rng, reduced_features, generator.classes)
        reduced.always_ends_in_other = True  # so that the same splits suit both schemas
        facts = reduced.make_classifier()
        other, full_schema = (create_oracle(facts, generator=each) for each in (reduced, generator))
        shared_mask = oracle.select(lambda _, value: value not in ("red", "small"))
        yield check_diff(oracle, other, shared_mask)
        yield check_diff(other, full_schema, shared_mask)
