"""Trees that are written or edited in Python."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import pytest

import pydt
from pydt import Branches, Groups, Leaf, Threshold

from support.paths import EXAMPLES

RECRUITMENT = EXAMPLES / "recruitment.csv"
NO, YES = Leaf("no"), Leaf("yes")


def test_edited_tree_is_preserved_scored_saved_and_exported(tmp_path):
    tree = pydt.learn(RECRUITMENT).tree
    edited = replace(tree, branches=tree.branches | {"boring": YES})
    model = pydt.from_tree(edited, RECRUITMENT)
    assert model.tree == model.prune(RECRUITMENT).tree == edited
    assert pydt.evaluate(RECRUITMENT, model=model).accuracy == pytest.approx(0.7)
    model.save(tmp_path / "model")
    assert pydt.load(tmp_path / "model") == model
    exported = {}
    exec(model.export("python"), exported)
    assert exported["classify"]({"com": "boring"}) == model.predict({"com": "boring"}) == "yes"


def test_unreached_subtree_is_kept_until_pruned():
    unreached = Branches("pres", {"fair": YES, "neat": NO, "scruffy": NO})
    inner = Groups("com", {("boring", "liar"): NO, ("ok",): unreached})
    model = pydt.from_tree(Groups("com", {("boring", "liar"): inner, ("ok",): YES}), RECRUITMENT)
    assert model.tree.branches["boring", "liar"] == inner
    assert model.prune(RECRUITMENT).tree == Groups("com", {("boring", "liar"): NO, ("ok",): YES})


def test_pruning_raises_largest_branch():
    rows = [{"x": x, "y": "ab"[x > 10]} for x in range(1, 25)]
    subtree = Threshold("x", 10.5, Leaf("a"), Leaf("b"))
    model = pydt.from_tree(Threshold("x", 20, subtree, Leaf("b")), rows)
    assert model.prune(rows).tree == subtree
    assert model.prune(rows, raising=False).tree == model.tree


@pytest.mark.parametrize(
    ("cells", "threshold"),
    [
        ([0.5, 1.5, 2.5, 3.5], 2),
        ([2**60, 2**60 + 1, 2**60 + 2, 2**60 + 3], 2**60 + 1),
        ([date(2020, 1, day) for day in (1, 3, 5, 7)], date(2020, 1, 4)),
        ([time(hour) for hour in (1, 3, 5, 7)], time(4, 59, 59, 999_999)),
        (
            [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=n) for n in range(4)],
            datetime.fromisoformat("2020-01-01T03:30+02:00"),
        ),
    ],
)
def test_threshold_accepts_every_ordered_type(cells, threshold):
    rows = [{"x": cell, "y": index > 1} for index, cell in enumerate(cells)]
    model = pydt.from_tree(Threshold("x", threshold, Leaf(False), Leaf(True)), rows, numeric="x")
    assert str(model).endswith("2 leaves, right on 4 of 4 training rows")


def test_from_tree_accepts_depth_of_2000():
    rows = [{"x": x / 2, "y": "ab"[x % 2]} for x in range(2000)]
    tree = Leaf("b")
    for x in reversed(range(1999)):
        tree = Threshold("x", x / 2, Leaf("ab"[x % 2]), tree)
    model = pydt.from_tree(tree, rows)
    assert model.tree == tree and model.size == 2000


@pytest.mark.parametrize(
    ("subtree", "message"),
    [
        ("no", "no is not leaf"),
        (Leaf("maybe"), "maybe is not a value of decision"),
        (Branches("age", {1: NO}), "age is not an attribute"),
        (Branches("pres", {"neat": YES}), "pres has no branch for fair, scruffy"),
        (Threshold("pres", 3, NO, YES), "pres is nominal"),
    ],
)
def test_invalid_tree_error_names_node(subtree, message):
    with pytest.raises(pydt.DataError, match=f"under com = liar: {message}"):
        pydt.from_tree(Branches("com", {"boring": NO, "liar": subtree, "ok": YES}), RECRUITMENT)


def test_from_tree_and_prune_reject_inapplicable_options():
    with pytest.raises(pydt.OptionError, match="min_leaf cannot"):
        pydt.from_tree(NO, RECRUITMENT, min_leaf=3)
    with pytest.raises(pydt.OptionError, match="max_depth cannot"):
        pydt.learn(RECRUITMENT).prune(RECRUITMENT, max_depth=3)
