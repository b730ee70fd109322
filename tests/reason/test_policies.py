"""Parsing policies, and proofs that involve missing values or exceed the step limit."""

import itertools
import re

import pytest

import pydt

THIRD_CLASS_BY_VOTE = (
    "attribute(x, text, values([p, q]), [])",
    "attribute(y, text, values([p, q]), [])",
    "test(x, [6, 6, 8], [equal(p), equal(q)])",
    "leaf(a, [6, 0, 4])",
    "leaf(b, [0, 6, 4])",
)


def test_vote_violates_policy_that_every_leaf_satisfies(load_facts):
    model = load_facts(*THIRD_CLASS_BY_VOTE, classes="a, b, c")
    result = model.check("never(c, [y = p]).")
    [example] = result.violations[0].examples
    assert (example.row, example.label) == ({"x": None, "y": "p"}, "c")
    assert [vote.label for vote in example.votes] == ["a", "b"]
    assert "x missing, y = p gets c" in str(result)
    [example] = model.check("never(c, [known(x)]).").violations[0].examples
    assert example.row == {"x": "unseen"}
    assert model.check("never(c, [member(x, [p, q])]).").holds
    assert model.check("never(c, []).", blanks=False).holds
    assert not model.check("never(c, [unknown(x)]).", blanks=False).holds


@pytest.fixture
def low_step_limit(monkeypatch):
    monkeypatch.setenv("PYDT_STEP_LIMIT", "3")


@pytest.mark.usefixtures("low_step_limit")
def test_vote_search_over_step_limit_is_undecided(load_facts):
    """Each attribute has two subtrees that cancel out in a vote, which no bound detects."""
    names = [f"x{number}" for number in range(30)]
    root_values = [f"v{number}" for number in range(60)]
    facts = [f"attribute({name}, text, values([p, q]), [])" for name in names]
    facts.append(f"attribute(root, text, values([{', '.join(root_values)}]), [])")
    facts.append(f"test(root, [1, 1, 1], [{', '.join(f'equal({v})' for v in root_values)}])")
    for name, sign in itertools.product(names, [1, -1]):
        facts.append(f"test({name}, [1, 1, 1], [equal(p), equal(q)])")
        label = "a" if sign == 1 else "b"
        weights = [[52, 0, 48], [85, 0, 15]] if sign == 1 else [[0, 85, 15], [0, 52, 48]]
        facts += [f"leaf({label}, {each})" for each in weights]
    model = load_facts(*facts, classes="a, b, c")
    result = model.check("never(c, []).")
    assert (result.verdicts[0].status, result.holds, result.violations) == ("undecided", False, ())
    assert "UNDECIDED" in str(result)
    with pytest.raises(pydt.DataError, match="too many votes to prove"):
        model.counterfactual(dict.fromkeys(["root", *names]), "c")
    assert model.check("never(c, []).", blanks=False).holds


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("never(approve, [salary < 5]).", "line 1: there is no attribute salary; there are: age,"),
        ("ignores(age).\n% note\nignores(height).", "line 3: there is no attribute height"),
        (
            "never(approve, [decision = refuse]).",
            "decision is not a feature, since it is the target",
        ),
        ("never(approve, [arrears = maybe]).", "arrears has no value maybe; it has: no, yes"),
        ("never(accept, []).", "decision has no value accept"),
        ("never([], []).", "decision has no value []"),
        ("never(approve, [age < young]).", "age must be a number"),
        ("never(approve, [age < 1.5NaN]).", "age must be a number"),
        ("never(approve, [age > 17, age < 18]).\ninteger(age).", "line 1: no input can meet"),
        ("never(approve, [integer(age), age = 2.5]).", "no input can meet"),
        ("known(age). never(approve, [unknown(age)]).", "no input can meet"),
        ("integer(arrears). ignores(age).", "integer/1 needs a numeric attribute"),
        ("integer(age).", "no statements"),
        ("monotone(age, increasing).", "in place of increasing. The order is yours to choose"),
        ("never(approve, [arrears = yes, arrears = no]).", "no input can meet"),
        ("never(approve, [unknown(age), age > 3]).", "no input can meet"),
        ("never(approve, [member(arrears, [])]).", "no input can meet"),
        ("never(approve, [member(arrears, yes)]).", "needs a list"),
        ("never(approve, [arrears > no]).", "the values of arrears have no order"),
        ("never(approve, [age \\= 3]).", "age is ordered"),
        ("never(approve, [arrears]).", "arrears is not a condition"),
        ("never(approve, age < 18).", "conditions go in a list"),
        ("never(_, [age < 18]).", "is not never(Class, Conditions)"),
        ("nevr(approve, []).", "is not never(Class, Conditions)"),
        ("ignores(age).\nend_of_file.\nignores(income).", "line 2: end_of_file is not never("),
        (":- halt(3).\n", "is not never("),
        ("monotone(income, [refuse, approve]).", "list each value of decision once"),
        ("monotone(arrears, [refuse, review, approve]).", "give one"),
        ("monotone(arrears, [yes], [refuse, review, approve]).", "list each value of arrears"),
        ("monotone(age, [1], [refuse, review, approve]).", "has an order already"),
        ("ignores(age).\nignores(income)", "line 2: syntax error (end of file)"),
        ("ignores(age).\n/* ignores(income).", "line 2: syntax error"),
        ("never(approve, [arrears = a b]).", "syntax error (operator expected)"),
        ("ignores(" + "( /* ) */ " * 50_000 + ").", "too many brackets"),
        ("ignores(" + "- " * 200_000 + "age).", "there is no attribute"),
        ("% nothing\n/* at all */\n", "no statements"),
        ("", "no statements"),
        ("absent.pl", "absent.pl: No such file"),
        (["ignores(age)."], "a path or its own text"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_check_rejects_invalid_policy(credit, policy, message):
    with pytest.raises(pydt.DataError, match=re.escape(message)):
        credit.check(policy)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_policy_accepts_unquoted_names_in_each_encoding(tmp_path, encoding):
    rows = [{"Home-town": town, "n": 1, "y": town[0]} for town in ["Zürich", "New York"] * 5]
    path = tmp_path / "policy.pl"
    text = "% Zürich\r\nalways(Z, [Home-town = Zürich, n <= 4]).\r\n"
    text += 'never("Z", [Home-town \\= "Zürich"]).'
    path.write_bytes((text + "\r\nignores(n). % it's fine" * 300).encode(encoding))
    result = pydt.learn(rows).check(path)
    assert result.holds and len(result.verdicts) == 302


@pytest.mark.usefixtures("low_step_limit")
def test_rule_expansion_over_step_limit_is_undecided(load_facts):
    """The rules encode the pigeonhole principle, which has no short proof by case splitting."""
    variables = [[f"p{pigeon}h{hole}" for hole in range(10)] for pigeon in range(11)]
    facts = [f"attribute({c}, text, values([no, yes]), [])" for row in variables for c in row]
    conflicts = [
        pair for hole in zip(*variables, strict=True) for pair in itertools.combinations(hole, 2)
    ]
    for value, groups in (("no", variables), ("yes", conflicts)):
        for group in groups:
            facts.append(f"rule([{', '.join(f'{c}-equal({value})' for c in group)}], a, [1, 0])")
    model = load_facts(*facts, "rule([], b, [0, 1])")
    result = model.check("never(b, []).")
    assert (result.verdicts[0].status, result.holds) == ("undecided", False)
    assert "too large to reason about" in str(result)
    assert pydt.diff(model, model).equivalent
    with pytest.raises(pydt.ModelError, match="too large to reason about"):
        pydt.diff(model, load_facts(*facts, "rule([], a, [1, 0])"))
