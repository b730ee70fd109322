"""`NAME_ask/2` and `NAME_conditions/3` of the Prolog export."""

import random
import shutil
from pathlib import Path

import pytest
from export.export_cases import make_random_case
from export.saved_models import (
    ATTRIBUTES,
    MOMENTS,
    make_ensemble,
    make_equation,
    make_guards,
    make_number,
    make_rows,
    make_tree,
)

import pydt

from support.export_runners import ExportCase, format_instance, format_prolog_term, get_clean_stdout
from support.paths import EXAMPLES
from support.runners import run_process, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

CHECKER = Path(__file__).with_name("prolog_queries.pl")
NUMBERS = [f"attribute({name}, integer, range(0, 9), [])" for name in "xyz"]


def run_export(model, goals, directory):
    (directory / "rules.pl").write_text(model.export("prolog", name="m"), encoding="utf-8")
    return get_clean_stdout(run_prolog(goals, "rules.pl", load_pydt=False, cwd=directory))


def format_ask_goal(answers, expected_class):
    """Return a goal that answers from `answers`, and prints the questions on one line."""
    return f"m_ask([A, V]>>(write(A), memberchk(A-V, {answers})), {expected_class}), nl"


def make_random_rule_list(load_model, rng):
    """Return a rule list with intervals, long lists of values and tests of missing values."""

    def make_condition():
        values = [f"v{n}" for n in sorted(rng.sample(range(40), rng.choice([2, 20])))]
        size, count = rng.choice(["-2.5", "0.1", "0.6999999999999998"]), rng.choice([-3, 0, 1])
        name, outcome = rng.choice(
            [
                *(("size", f"{relation}({size})") for relation in ("at_most", "above")),
                *(("count", f"{relation}({count})") for relation in ("at_most", "above")),
                ("colour", "equal(red)"),
                ("kind", f"among({values})"),
            ]
        )
        variants = [outcome, outcome, f"or_missing({outcome})", "is_missing", "not_missing"]
        return f"{name}-{rng.choice(variants)}"

    lists = [", ".join(make_condition() for _ in range(rng.randint(2, 3))) for _ in range(6)]
    rules = [f"rule([{text}], {rng.choice('ab')}, [1, 1])" for text in [*lists, ""]]
    return load_model(ATTRIBUTES, rules)


@pytest.fixture(scope="module")
def rule_lists(load_model):
    rng = random.Random(1)
    return [make_random_rule_list(load_model, rng) for _ in range(4)]


@pytest.fixture(scope="module")
def exported_files(load_model, rule_lists, tmp_path_factory):
    """A directory with queries.pl, and the names of the exported files in it."""
    rng = random.Random(2)
    *forest, estimation = make_ensemble(rng, "identity", 3, [3, 2], divisor=7e4)
    models = [
        *rule_lists,
        load_model(ATTRIBUTES, make_tree(rng, lambda: make_number(rng), MOMENTS, 6), None),
        load_model(ATTRIBUTES, make_tree(rng, lambda: make_equation(rng, 3), MOMENTS, 2), None),
        load_model(*forest, estimation + make_guards(rng, 3)),
        load_model(*make_ensemble(rng, "identity", 0, None)),
    ]
    cases = [ExportCase("", model, make_rows(rng)) for model in models]
    option_sets = [{"prune": False}, {"has_costs": True}, {"rules": True}, {"missing": "branch"}]
    cases += [make_random_case(seed, **options) for seed, options in enumerate(option_sets * 2)]
    directory, queries = tmp_path_factory.mktemp("queries"), []
    for number, case in enumerate(cases):
        source = case.model.export("prolog", name=f"m{number}")
        (directory / f"m{number}.pl").write_text(source, encoding="utf-8")
        rows = zip(case.rows, case.expected, strict=True)
        pairs = (f"{format_instance(row)}-({format_prolog_term(y)})" for row, (y, _) in rows)
        queries.append(f"case(m{number}, [{', '.join(pairs)}]).\n")
    (directory / "queries.pl").write_text("".join(queries), encoding="utf-8")
    return directory, [str(CHECKER), *(f"m{number}.pl" for number in range(len(cases)))]


def test_queries_match_predict_in_swipl(exported_files):
    directory, files = exported_files
    goal = "set_prolog_flag(encoding, utf8), main"
    result = run_prolog(goal, *files, load_pydt=False, cwd=directory)
    assert get_clean_stdout(result) == "finished\n"


@pytest.mark.skipif(not shutil.which("gprolog"), reason="GNU Prolog is not installed")
def test_queries_match_predict_in_gprolog(exported_files, tmp_path):
    directory, files = exported_files
    shutil.copytree(directory, tmp_path, dirs_exist_ok=True)
    queries = tmp_path / "queries.pl"
    queries.write_bytes(queries.read_bytes().replace(b"1.0Inf", b"1.0e999"))
    flags = [argument for name in files for argument in ("--consult-file", name)]
    result = run_process("gprolog", *flags, "--query-goal", "main,halt", cwd=tmp_path)
    log = get_clean_stdout(result)
    assert "finished" in log and not any(word in log for word in ("mismatch", "warning", "error"))


def test_conditions_are_proved_as_policies(rule_lists, tmp_path):
    """The prover also considers unseen categories."""
    models = [*rule_lists[:2], pydt.learn(EXAMPLES / "credit.csv", missing="branch")]
    for number, model in enumerate(models):
        model.save(tmp_path / f"m{number}.model")
        (tmp_path / f"m{number}.pl").write_text(model.export("prolog", name=f"m{number}"))
    goals = [
        f"consult('m{number}.pl'), dt_load('m{number}.model', M),"
        f"findall(always(Class, Cs), m{number}_conditions(_, Cs, Class), [First|Others]),"
        "dt_check(M, [First|Others])"
        for number in range(len(models))
    ]
    get_clean_stdout(run_prolog(goals, cwd=tmp_path))


def test_ask_follows_the_tree_and_every_branch_of_an_unknown_value(load_model, tmp_path):
    x, y, z = (f"test({name}, [1, 1], [at_most(5), above(5)])" for name in "xyz")
    a, b = "leaf(a, [3, 0])", "leaf(b, [0, 2])"
    model = load_model(NUMBERS, [z, y, a, b, x, z.replace("5", "7"), a, b, b])
    answers = {"[z-1, y-9]": "b", "[z-6, x-1]": "a", "[z-unknown, y-9, x-9]": "b", "[x-9]": "b"}
    goals = [format_ask_goal(*item) for item in answers.items()]
    assert run_export(model, goals, tmp_path).split() == ["zy", "zx", "zyx", "zyx"]


def test_ask_skips_refuted_rules_and_stops_when_the_class_is_decided(load_model, tmp_path):
    rules = [
        "rule([x-above(8)], a, [1, 0])",
        "rule([y-above(5), x-above(5)], b, [0, 1])",
        "rule([z-above(5)], a, [1, 0])",
        "rule([x-above(2)], a, [1, 0])",
        "rule([], b, [0, 1])",
    ]
    answers = {"[x-9]": "a", "[x-6, y-6]": "b", "[x-3]": "a", "[x-1, z-1]": "b"}
    goals = [format_ask_goal(*item) for item in answers.items()]
    assert run_export(load_model(NUMBERS, rules), goals, tmp_path).split() == ["x", "xy", "x", "xz"]


def test_ask_takes_unknown_as_a_category_and_calls_the_callers_module(tmp_path):
    model = pydt.learn({"job": ["unknown"] * 3 + ["clerk"] * 5}, ["a"] * 3 + ["b"] * 5)
    goals = [
        "assertz(shell:reply(job, unknown))",
        "shell:m_ask(reply, a)",
        "m_ask([_, _]>>fail, b)",
    ]
    run_export(model, goals, tmp_path)
