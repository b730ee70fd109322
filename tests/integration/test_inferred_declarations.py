"""Bare `example/3` facts give the model that the same rows give as a CSV file."""

import csv
import random
from datetime import date, timedelta

import pytest

import pydt

from support.export_runners import format_prolog_term
from support.runners import get_stdout, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

ROW_COUNT = 202
TARGETS = {
    "text": ("classification", lambda rank: ["no", "Maybe", "yes"][rank * 3 // ROW_COUNT]),
    "fractions_20": ("classification", lambda rank: rank * 20 // ROW_COUNT + 0.5),
    "fractions_21": ("regression", lambda rank: rank * 21 // ROW_COUNT + 0.5),
    "sparse_100": ("classification", lambda rank: rank * 100 // ROW_COUNT * 2),
    "sparse_101": ("regression", lambda rank: rank * 101 // ROW_COUNT * 2),
    "consecutive_101": ("classification", lambda rank: rank * 101 // ROW_COUNT),
}


def make_rows(get_target):
    """Return rows with tied columns, rare categories, missing values and an unlabelled row."""
    rng = random.Random(1)
    rows = []
    for rank in rng.sample(range(ROW_COUNT), ROW_COUNT):
        size = (rank + rng.randrange(40)) // 8
        cells = {
            "size": size,
            "copy": size,
            "colour": rng.choice([["red", "Blue"], ["élan", "Blue", f"v{rank % 9}"]][rank > 90]),
            "day": date(2024, 1, 1) + timedelta(rank // 9 + rng.randrange(9)),
            "ratio": round(rng.random() + rank / 300, 2),
        }
        row = {name: None if rng.random() < 0.1 else cell for name, cell in cells.items()}
        rows.append(row | {"y": get_target(rank)})
    return [*rows, rows[0] | {"colour": "unlabelled", "y": None}]


def format_facts(rows):
    lines = [":- encoding(utf8).", "class(y)."]
    for number, row in enumerate(rows):
        pairs = [
            f"{n}-{format_prolog_term(v)}" for n, v in row.items() if n != "y" and v is not None
        ]
        lines.append(f"example({number}, {format_prolog_term(row['y'])}, [{', '.join(pairs)}]).")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """For each target: a CSV file, a file of facts, and the model that dt_learn/3 saved."""
    path = tmp_path_factory.mktemp("facts")
    for name, (_, get_target) in TARGETS.items():
        rows = make_rows(get_target)
        (path / f"{name}.pl").write_text(format_facts(rows), encoding="utf-8")
        with (path / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    goal = (
        f"forall(member(N, {list(TARGETS)}),"
        "  ( load_files(N:N, []), dt_learn(N, M, [max_depth(3)]),"
        "    file_name_extension(N, model, File), dt_save(M, File) ))"
    )
    get_stdout(run_prolog(goal, cwd=path))
    return path


@pytest.mark.parametrize("name", TARGETS)
def test_facts_give_the_model_of_the_csv_file(directory, name):
    expected = pydt.learn(directory / f"{name}.csv", max_depth=3)
    assert expected.task == TARGETS[name][0]
    from_repl = pydt.load(directory / f"{name}.model")
    from_file = pydt.learn(directory / f"{name}.pl", max_depth=3)
    assert from_repl.export("prolog") == from_file.export("prolog")
    assert str(from_repl) == str(expected)  # the exports differ: a CSV file's classes are text


def test_list_and_user_module_cross_validate_as_the_csv_file(directory):
    goal = (
        "findall(example(I, C, X), example(I, C, X), List),"
        "forall(member(D, [user, List]),"
        "       ( dt_evaluate(D, E), get_dict(log_loss, E, Loss), writeln(Loss) ))"
    )
    losses = get_stdout(run_prolog(goal, "text.pl", cwd=directory)).split()
    expected = pydt.evaluate(directory / "text.csv").log_loss
    assert list(map(float, losses)) == pytest.approx([expected] * 2, rel=1e-12)


def test_predicates_take_the_task_of_a_list_from_the_model():
    goal = (
        "findall(example(X, Y, [x-X]), ( between(1, 40, X), Y is X/2.0 ), All),"
        "length(Few, 3), append(Few, _, All), dt_learn(All, M),"
        "dt_learn(Few, Small, [task(regression)]),"
        "dt_evaluate(Few, E, [model(M)]), get_dict(rmse, E, _),"
        "dt_diff(M, Small, [differ(_, _, _, _)|_], [data(Few)])"
    )
    get_stdout(run_prolog(goal))
