"""Every interface learns under a policy or rejects it."""

import pickle

import joblib
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pydt
from pydt.sklearn import TreeClassifier, TreeRegressor

from support.paths import CREDIT, EXAMPLES, HOUSES
from support.runners import get_stdout, invoke_cli, run_prolog

POLICY = EXAMPLES / "credit-policy.pl"
CONTRADICTION = "always(refuse, [age < 30]). always(approve, [age > 20])."


@pytest.mark.usefixtures("in_tmp_path")
def test_command_line_saves_the_policy_and_proves_it_again():
    learned = invoke_cli("learn", CREDIT, "--policy", POLICY, "-o", "credit.model")
    assert "Proved when the model was learned: 4 of 4 statements" in learned.stdout
    assert invoke_cli("show", "credit.model").stdout == learned.stdout
    checked = invoke_cli("check", "credit.model")
    assert checked.exit_code == 0 and "Proved: 4 of 4 statements." in checked.stdout


def test_output_cannot_replace_the_policy(tmp_path):
    path = POLICY.copy_into(tmp_path)
    result = invoke_cli("learn", CREDIT, "--policy", path, "-o", path)
    assert result.exit_code == 2 and "is also an input" in result.stderr
    assert path.read_text() == POLICY.read_text()


def test_second_policy_file_is_an_error():
    result = invoke_cli("learn", CREDIT, "--policy", POLICY, "--policy", POLICY)
    assert result.exit_code == 2 and "--policy cannot be given twice" in result.stderr


def test_joblib_workers_give_the_same_results():
    options = {"policy": POLICY, "algorithm": "cart", "auto": True, "max_depth": 2}
    model = pydt.learn(CREDIT, **options)
    report = str(pydt.evaluate(CREDIT, policy=POLICY, folds=2))
    with joblib.parallel_config("threading", n_jobs=2):
        assert pydt.learn(CREDIT, **options) == model
        assert str(pydt.evaluate(CREDIT, policy=POLICY, folds=2)) == report
        with pytest.raises(pydt.DataError, match="contradictory"):
            pydt.evaluate(CREDIT, policy=CONTRADICTION)


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_other_operations_reject_a_policy():
    model = pydt.learn(CREDIT, policy=POLICY)
    unconstrained = pydt.learn(CREDIT)
    relational = EXAMPLES / "relational"
    orders = {"related": f"{relational / 'orders.csv'}:customer_id"}
    operations = [
        lambda: pydt.trace(CREDIT, policy=POLICY),
        lambda: pydt.from_tree(unconstrained.tree, CREDIT, policy=POLICY),
        lambda: unconstrained.prune(CREDIT, policy=POLICY),
        lambda: model.prune(CREDIT),
        lambda: pydt.evaluate(CREDIT, model=unconstrained, policy=POLICY),
        lambda: pydt.learn(relational / "customers.csv", **orders, policy=POLICY),
        lambda: pydt.evaluate(relational / "customers.csv", **orders, policy=POLICY),
        lambda: pydt.learn(relational / "wiring.b", policy=POLICY),
        lambda: pydt.learn(
            relational / "loans.csv", background=relational / "loans.pl", policy=POLICY
        ),
    ]
    for operation in operations:
        with pytest.raises(pydt.PydtError, match=r"^policy cannot be|could break the policy"):
            operation()


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("age", {"ignore": "age"}, "the option ignore excludes it"),
        ("age", {"weight": "age"}, "it is the weight column"),
        ("age", {"group": "age"}, "it is the group column"),
        ("age", {"time": "age"}, "it is the time column"),
        ("id", {}, "it looks like an identifier"),
        ("decision", {}, "it is the target"),
    ],
)
def test_only_ignores_can_name_an_excluded_column(name, options, cause):
    table = pd.read_csv(CREDIT).reset_index(names="id")
    operation = pydt.evaluate if "time" in options else pydt.learn
    result = operation(table, policy=f"ignores({name.upper()}).", max_depth=2, **options)
    assert "time" in options or result.check().holds
    with pytest.raises(pydt.DataError, match=f"{name} is not a feature, since {cause}"):
        operation(table, policy=f"ignores({name}). never(approve, [{name} = 1]).", **options)


def test_classifier_is_searched_cloned_and_pickled():
    table = pd.read_csv(CREDIT)
    features, labels = table.drop(columns="decision"), table.decision
    search = GridSearchCV(TreeClassifier(policy=POLICY), {"max_depth": [1, 4]}, cv=2)
    best = pickle.loads(pickle.dumps(search.fit(features, labels).best_estimator_))
    assert best.model_.check().holds
    assert clone(best).fit(features, labels).model_ == best.model_
    assert set(best.predict(features.assign(age=17))) == {"refuse"}


def test_regressor_in_a_pipeline_names_columns_by_index():
    table = pd.read_csv(HOUSES)
    features = table[["area", "rooms"]].to_numpy()
    regressor = TreeRegressor(policy="within(0, 300000, [x0 < 0]).", max_depth=2, prune=False)
    pipeline = make_pipeline(StandardScaler(), regressor).fit(features, table.price)
    assert pipeline.predict(features[table.area < table.area.mean()]).max() == 300_000


def test_prolog_predicates():
    goals = [
        """Policy = [never(yes, [pres = scruffy])], dt_learn(recruitment, Model, [policy(Policy)]),
           dt_policy(Model, Policy), dt_check(Model), dt_compliance(Model, Compliance),
           get_dict(statements, Compliance, [First]), _{contradicting: 2, rows: 6} :< First""",
        """catch((dt_learn(recruitment, _, [policy(ignores(pres)), policy(ignores(exp))]), fail),
                 error(domain_error(policy, ignores(exp)), _), true)""",
        """dt_evaluate(recruitment, Evaluation, [policy(ignores(pres)), group(pres), folds(2)]),
           get_dict(without_policy, Evaluation, Scores), get_dict(accuracy, Scores, Accuracy),
           get_dict(accuracy, Evaluation, Accuracy)""",
        r"""dt_learn(recruitment, Model), \+ dt_policy(Model, _), \+ dt_compliance(Model, _),
           catch(( dt_check(Model), fail ), error(existence_error(policy, _), _), true)""",
    ]
    assert "Proved: 1 of 1" in get_stdout(run_prolog(goals, EXAMPLES / "recruitment.pl"))
