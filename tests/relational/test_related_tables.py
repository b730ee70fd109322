"""Related tables, checked against known target rules, SQLite and a new Prolog process."""

import datetime as dt
import pickle
import random
import re
import sqlite3

import numpy as np
import pandas as pd
import pytest
from relational.tree_text import get_root_test

import pydt

from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


def make_shop_tables(seed, customer_count, missing_rate=0.0):
    """Return random customers, their orders, and the items of those orders."""
    rng = random.Random(seed)

    def mask_value(value):
        return None if rng.random() < missing_rate else value

    customers = [
        {"id": n, "age": mask_value(rng.randint(18, 80)), "plan": mask_value(rng.choice("ab"))}
        for n in range(customer_count)
    ]
    orders = [
        {
            "order": f"o{n}",
            "customer": rng.randrange(customer_count),
            "amount": mask_value(rng.randint(1, 2000) / 2),
            "status": mask_value(rng.choice(["paid", "it's back", "lost"])),
            "day": mask_value(dt.date(2024, 1, 1) + dt.timedelta(rng.randrange(99))),
        }
        for n in range(3 * customer_count)
    ]
    items = [
        {
            "order": f"o{rng.randrange(3 * customer_count)}",
            "units": mask_value(rng.randint(1, 9)),
            "gift": mask_value(rng.random() < 0.3),
        }
        for _ in range(5 * customer_count)
    ]
    return customers, orders, items


def make_related(orders, items):
    return {"orders": (orders, "customer=id", {"items": (items, "order")})}


def select_customer_ids(orders, predicate):
    return [order["customer"] for order in orders if predicate(order)]


def test_conditions_of_one_test_apply_to_same_row():
    customers, orders, items = make_shop_tables(1, 3000)
    churned = set(
        select_customer_ids(orders, lambda o: o["amount"] > 500 and o["status"] == "lost")
    )
    y = [c["id"] in churned for c in customers]
    model = pydt.learn(customers, y, related=make_related(orders, items))
    assert re.fullmatch(
        r"has orders with amount > (499|500)\S* and status = lost", get_root_test(model)
    )
    assert model.size == 2
    assert model.predict(customers, related=make_related(orders, items)).tolist() == y


def test_two_thresholds_are_tuned_jointly():
    customers, orders, _ = make_shop_tables(2, 2000)
    churned = set(
        select_customer_ids(
            orders, lambda o: o["amount"] <= 333 and o["day"] > dt.date(2024, 2, 20)
        )
    )
    y = [c["id"] in churned for c in customers]
    model = pydt.learn(customers, y, related={"orders": (orders, "customer=id")})
    assert re.fullmatch(
        r"has orders with amount <= 33\S+ and day > 2024-02-20", get_root_test(model)
    )
    assert model.size == 2


def test_row_count_threshold_is_learned():
    customers, orders, _ = make_shop_tables(3, 500)
    paid = select_customer_ids(orders, lambda o: o["status"] == "paid")
    y = [paid.count(c["id"]) >= 2 for c in customers]
    model = pydt.learn(customers, y, related={"orders": (orders, "customer=id")})
    assert (get_root_test(model), model.size) == ("has at least 2 orders with status = paid", 2)


def test_child_row_is_joined_to_its_parent_row():
    customers, orders, items = make_shop_tables(4, 600)
    large = {item["order"] for item in items if item["units"] > 6}
    churned = set(
        select_customer_ids(orders, lambda o: o["order"] in large and o["status"] == "lost")
    )
    model = pydt.learn(
        customers, [c["id"] in churned for c in customers], related=make_related(orders, items)
    )
    assert get_root_test(model) == "has items with units > 6, in orders with status = lost"


def test_yes_branch_extends_conditions_of_parent_test():
    customers, orders, _ = make_shop_tables(5, 1000)
    churned = set(
        select_customer_ids(orders, lambda o: o["amount"] > 500 and o["status"] == "lost")
    )
    y = [c["id"] in churned for c in customers]
    related = {"orders": (orders, "customer=id")}
    model = pydt.learn(customers, y, related=related, literals=1)
    assert "and status = lost" in str(model)
    assert model.predict(customers, related=related).tolist() == y


def learn_noise_model(seed, missing_rate, customer_count=150):
    """Return a large tree on random labels, which has every kind of test."""
    customers, orders, items = make_shop_tables(seed, customer_count, missing_rate)
    y = random.Random(seed).choices(["x", "y", "z"], k=customer_count)
    options = {"algorithm": "id3", "literals": 3, "min_leaf": 3}
    return pydt.learn(customers, y, related=make_related(orders, items), **options)


def predict_in_sqlite(model, customers, orders, items):
    database = sqlite3.connect(":memory:")
    for name, rows in {"data": customers, "orders": orders, "items": items}.items():
        frame = pd.DataFrame(rows).map(lambda v: str(v) if isinstance(v, dt.date) else v)
        frame.to_sql(name, database, index=False)
    predictions = (
        pd.read_sql(model.export("sql"), database).sort_values("id")["prediction"].tolist()
    )
    database.close()
    return predictions


def format_instance(row, **related):
    def format_term(value):
        if isinstance(value, dt.date):
            return f"date({value.year}, {value.month}, {value.day})"
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "_" if value is None else str(value).lower()

    keys = ("id", "order", "customer")
    pairs = [f"{name}-{format_term(value)}" for name, value in row.items() if name not in keys]
    pairs += [f"{name}-[{', '.join(rows)}]" for name, rows in related.items()]
    return f"[{', '.join(pairs)}]"


def format_instances(customers, orders, items):
    def format_order(order):
        return format_instance(
            order, items=[format_instance(i) for i in items if i["order"] == order["order"]]
        )

    return [
        format_instance(c, orders=[format_order(o) for o in orders if o["customer"] == c["id"]])
        for c in customers
    ]


@pytest.mark.parametrize(("seed", "missing_rate"), [(1, 0), (3, 0.15)])
def test_exports_and_paths_match_predict(seed, missing_rate, run_export):
    model = learn_noise_model(seed, missing_rate)
    assert all(text in str(model) for text in ("at least", "items", "day", "in orders"))
    customers, orders, items = make_shop_tables(seed + 10, 120, 0.1)
    related = make_related(orders, items)
    expected = model.predict(customers, related=related).tolist()
    assert predict_in_sqlite(model, customers, orders, items) == expected
    assert run_export(model, format_instances(customers, orders, items)) == expected
    assert [model.path(row, related=related).label for row in customers[:15]] == expected[:15]


@pytest.mark.parametrize("options", [{"jobs": 2}, {"jobs": 1, "prune": False}])
def test_leaf_counts_match_predictions_after_compaction(options):
    """The related tables are large enough to be compacted, and one column has many values."""
    customers, orders, items = make_shop_tables(6, 1500)
    rng = random.Random(6)
    lost = set(select_customer_ids(orders, lambda o: o["status"] == "lost"))
    for customer in customers:
        customer["town"] = f"t{rng.randrange(70)}"
        probability = 0.45 * (customer["id"] in lost) + 0.5 * (len(customer["town"]) == 2) + 0.02
        customer["left"] = rng.random() < probability
    model = pydt.learn(customers, related=make_related(orders, items), **options)
    assert "town" in str(model)
    predictions = model.predict(customers, related=make_related(orders, items))
    correct_count = sum(predictions == np.array([c["left"] for c in customers]))
    assert f"right on {correct_count} of 1500" in str(model)


def test_integer_weights_equal_repeated_rows():
    customers, orders, _ = make_shop_tables(7, 200)
    churned = set(select_customer_ids(orders, lambda o: o["amount"] > 800))
    rows = [c | {"left": (c["id"] in churned) != (c["id"] % 11 == 0)} for c in customers]
    weights = [c["id"] % 3 for c in customers]
    copies = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    related = {"orders": (orders, "customer=id")}
    weighted = pydt.learn(rows, weight=weights, related=related, max_depth=1)
    repeated = pydt.learn(copies, related=related, max_depth=1)
    assert str(weighted).splitlines()[:-1] == str(repeated).splitlines()[:-1]


def test_join_keys_are_not_features():
    customers = [{"left": n < 50, "id": n // 2} for n in range(100)]
    orders = [{"id": n, "size": 1} for n in range(50)]
    model = pydt.learn(customers, related={"orders": (orders, "id")})
    assert (model.target.name, model.attributes, model.size) == ("left", (), 1)


def test_keys_match_across_types_and_missing_keys_match_nothing():
    customers = [{"id": n or None, "left": n % 2 == 1} for n in range(20)]
    orders = {"id": [None, *(f"{n}.0" for n in range(1, 20, 2))]}
    model = pydt.learn(customers, related={"orders": (orders, "id")})
    assert get_root_test(model) == "has orders"
    assert model.predict({"id": 3.0}, related={"orders": orders}) is True
    assert model.predict({"id": None}, related={"orders": orders}) is False
    assert model.predict({"id": 3}, related={"orders": []}) is False


@pytest.fixture(scope="module")
def churn_model(examples):
    return pydt.learn(examples / "customers.csv", related=f"{examples}/orders.csv:customer_id")


def test_model_survives_save_and_pickle(churn_model, examples, tmp_path):
    churn_model.save(tmp_path / "model")
    for copy in (pydt.load(tmp_path / "model"), pickle.loads(pickle.dumps(churn_model))):
        evaluation = pydt.evaluate(
            examples / "customers.csv", model=copy, related=examples / "orders.csv"
        )
        assert (copy, evaluation.accuracy) == (churn_model, 298 / 300)


def test_path_bindings_identify_matching_row(churn_model):
    orders = [
        {"customer_id": 7, "amount": 900, "status": "delivered"},
        {"customer_id": 8, "amount": 800, "status": "returned"},
        {"customer_id": 7, "amount": 700, "status": "returned"},
    ]
    path = churn_model.path({"customer_id": 7, "plan": "plus"}, related={"orders": orders})
    assert path.steps[0].bindings == ({"orders row": "3", "amount": "700", "status": "returned"},)
    assert churn_model.plot(path.row).svg != churn_model.plot().svg


def test_cli_predict_accepts_renamed_related_file(churn_model, examples, tmp_path):
    churn_model.save(tmp_path / "model")
    (tmp_path / "march.csv").write_text("customer_id,amount,status\n2,900,returned\n")
    (tmp_path / "new.csv").write_text("customer_id,plan\n1,plus\n2,plus\n")
    result = invoke_cli(
        "predict", tmp_path / "model", tmp_path / "new.csv", "--related", tmp_path / "march.csv"
    )
    assert result.stdout.split() == ["prediction", "no", "yes"]


def test_cli_does_not_overwrite_related_file(examples, tmp_path):
    orders = tmp_path / "orders.csv"
    orders.write_text(text := (examples / "orders.csv").read_text())
    result = invoke_cli(
        "learn", examples / "customers.csv", "--related", f"{orders}:customer_id", "-o", orders
    )
    assert (result.exit_code, orders.read_text()) == (2, text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"related": {"orders": ([{"id": 99}], "id")}}, "no 'id' of orders is a 'id' of"),
        ({"related": {"orders": ([{"key": 1}], "id")}}, "orders has no column 'id'"),
        ({"related": {"orders": [{"id": 1}]}}, "must name the key"),
        ({"related": 5}, "related must be such as"),
        ({"related": {"orders": ([{"id": 1}], "id")}, "rules": True}, "rules=true cannot be"),
        ({"related": {"orders": ([{"id": 1}], "id")}, "ignore": ["x"]}, "none of the tables"),
        ({"related": {"orders": ([{"id": 1}], "id")}, "literals": 0}, "from 1 to 5"),
    ],
)
def test_invalid_related_options_are_rejected(options, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.learn([{"id": 1, "left": "a"}, {"id": 2, "left": "b"}], **options)


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda model: model.predict({"customer_id": 1, "plan": "plus"}), "table 'orders'"),
        (lambda model: model.check("ignores(age)."), "relational"),
        (lambda model: model.why({"plan": "plus"}), "relational"),
        (lambda model: model.counterfactual({"plan": "plus"}, "no"), "relational"),
        (lambda model: pydt.diff(model, model), "relational"),
        (lambda model: model.export("python"), "export it to sql or prolog"),
        (lambda model: model.prune([{"plan": "plus", "churned": "no"}]), "relational"),
    ],
)
def test_unsupported_operations_raise_errors(churn_model, operation, message):
    with pytest.raises(pydt.PydtError, match=message):
        operation(churn_model)
