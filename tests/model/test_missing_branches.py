"""Trees that send a missing value down one branch, compared with a direct traversal."""

import itertools
import pickle
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Branches, Groups, IsMissing, Leaf, Threshold

from support.generators import mask_cells
from support.paths import PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

DOMAINS = {"n": [0, 1, 2, 3, None], "c": ["p", "q", "r", None], "o": ["low", "mid", "high", None]}
ORDINAL = {"o": DOMAINS["o"][:-1]}


def list_rows(domains):
    return [dict(zip(domains, row, strict=True)) for row in itertools.product(*domains.values())]


def make_random_tree(rng, depth):
    if depth == 0:
        return Leaf(rng.choice("abc"))
    first, second, third = (make_random_tree(rng, rng.randrange(depth)) for _ in range(3))
    side = rng.choice(["at_most", "above"])
    groups = {("p", "r"): first, ("q",): second}
    return rng.choice(
        [
            IsMissing(rng.choice("nco"), first, second),
            Threshold("n", rng.randrange(3), first, second, missing=side),
            Threshold("o", rng.choice(["low", "mid"]), first, second, missing=side),
            Branches("c", {"p": first, "q": second, "r": third}, missing=rng.choice("pqr")),
            Groups("c", groups, missing=rng.choice(list(groups))),
        ]
    )


def find_label(node, row):
    while not isinstance(node, Leaf):
        domain = DOMAINS[node.attribute]
        value = row[node.attribute] if row[node.attribute] in domain else None
        match node:
            case IsMissing():
                node = node.missing if value is None else node.known
            case Threshold() if value is None:
                node = getattr(node, node.missing)
            case Threshold():
                is_low = domain.index(value) <= domain.index(node.threshold)
                node = node.at_most if is_low else node.above
            case _ if value is None:
                node = node.branches[node.missing]
            case _:
                node = next(tree for key, tree in node.branches.items() if value in key)
    return node.label


@pytest.mark.parametrize("seed", range(25))
def test_every_input_reaches_the_leaf_of_a_direct_traversal(seed, tmp_path):
    rng = random.Random(seed)
    tree, training = make_random_tree(rng, 5), pd.DataFrame(list_rows(DOMAINS))
    model = pydt.from_tree(tree, training, rng.choices("abc", k=len(training)), ordinal=ORDINAL)
    model.save(tmp_path / "saved.model")
    rows = list_rows(DOMAINS | {"c": [*DOMAINS["c"], "unseen"]})
    expected = [find_label(tree, row) for row in rows]
    assert pydt.load(tmp_path / "saved.model").predict(rows).tolist() == expected
    assert [model.predict(row) for row in rows] == expected
    assert [find_label(pickle.loads(pickle.dumps(model.tree)), row) for row in rows] == expected


@pytest.mark.parametrize(
    "options",
    [{"missing": "branch"}, {"algorithm": "cart"}, {"algorithm": "cart", "cost": {"Adelie": 9}}],
    ids=str,
)
def test_learned_tree_converts_back_to_the_same_predictions(options, penguin_table):
    rows = mask_cells(penguin_table, 0.2, np.random.default_rng(0))
    rows["species"] = penguin_table.species
    model = pydt.learn(rows, target="species", **options)
    copy = pydt.from_tree(model.tree, rows, target="species", cost=options.get("cost"))
    assert copy.predict_proba(rows).tolist() == model.predict_proba(rows).tolist()
    assert copy.tree == model.tree == eval(repr(model.tree))


def test_pruning_an_unpruned_tree_gives_the_pruned_tree():
    options = {"target": "species", "missing": "branch"}
    unpruned = pydt.learn(PENGUINS, prune=False, **options)
    assert unpruned.prune(PENGUINS).tree == pydt.learn(PENGUINS, **options).tree


def test_split_without_a_missing_branch_uses_its_largest():
    rows = {"n": [0, 1, 2, 3, 3, None], "y": list("aabbbc")}
    known = Threshold("n", 1, Leaf("a"), Leaf("b"))
    tree = pydt.from_tree(IsMissing("n", Leaf("c"), known), rows).tree
    assert tree.known == replace(known, missing="above")


def test_missing_branch_must_be_a_branch():
    tree = Threshold("n", 1, Leaf("a"), Leaf("b"), missing="left")
    with pytest.raises(pydt.DataError, match="'left', which is not one of its branches"):
        pydt.from_tree(tree, {"n": [0, 2], "y": ["a", "b"]})


@pytest.mark.parametrize(
    ("root", "child"),
    [
        ("or_missing(at_most(1)), or_missing(above(1))", "is_missing, not_missing"),
        ("or_missing(at_most(1)), above(1)", "at_most(2), above(2)"),
        ("at_most(1), above(1)", "is_missing, not_missing"),
        ("is_missing, above(1)", "is_missing, not_missing"),
    ],
)
def test_saved_tree_must_give_a_missing_value_one_path(root, child, tmp_path):
    (tmp_path / "saved.model").write_text(
        "pydt_model(2).\nattribute(n, integer, range(0, 3), []).\n"
        f"target(attribute(y, text, values([a]), [])).\ntest(n, [3], [{root}]).\nleaf(a, [1]).\n"
        f"test(n, [2], [{child}]).\nleaf(a, [1]).\nleaf(a, [1]).\nend_of_model.\n"
    )
    with pytest.raises(pydt.ModelError, match="damaged"):
        pydt.load(tmp_path / "saved.model")
