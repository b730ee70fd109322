"""Problems in Aleph's files."""

import random
import re
import warnings

import pytest
from relational.tree_text import get_root_test

import pydt

HEAD = ":- modeh(1, good(+box)).\n"


@pytest.fixture
def write_problem(tmp_path):
    """Return a function that writes Aleph files, in which by default boxes 1-10 of 20 are good."""

    def write(text, positive=None, negative=None, **other_files):
        positive = positive or [f"good(b{n})" for n in range(1, 11)]
        negative = negative or [f"good(b{n})" for n in range(11, 21)]
        (tmp_path / "p.f").write_text("".join(f"{fact}.\n" for fact in positive))
        (tmp_path / "p.n").write_text("".join(f"{fact}.\n" for fact in negative))
        (tmp_path / "p.b").write_text(text, encoding="utf-8")
        for name, contents in other_files.items():
            (tmp_path / f"{name}.pl").write_text(contents, encoding="utf-8")
        return tmp_path / "p.b"

    return write


def format_box_facts(template):
    return "".join(template.format(n=n) + "\n" for n in range(1, 21))


def test_wiring_example_is_learned_without_errors(examples):
    assert pydt.evaluate(examples / "wiring.b").accuracy == 1
    model = pydt.learn(examples / "wiring.b")
    assert model.predict(examples / "wiring.b").tolist() == ["pos"] * 17 + ["neg"] * 23
    path = model.path("unsafe(h1)", background=examples / "wiring.b")
    assert path.steps[1].bindings == ({"Circuit": "c1", "Amps": "40"},)


def test_max_leaves_prunes_tree(examples):
    model = pydt.learn(examples / "wiring.b", max_leaves=2)
    assert model.predict(examples / "wiring.b").tolist().count("pos") == 24
    assert model.size == 2


def test_count_ignores_duplicate_solutions(write_problem):
    text = f"{HEAD}:- modeb(*, holds(+box, -thing)).\n" + format_box_facts(
        "holds(b{n}, a). holds(b{n}, b)."
    )
    text += "".join(f"holds(b{n}, {'c' if n < 11 else 'a'}).\n" for n in range(1, 21))
    assert (
        get_root_test(pydt.learn(write_problem(text))) == "at least 3 Thing with holds(Box, Thing)"
    )


def test_comparison_modes_become_thresholds(write_problem):
    modes = ":- modeb(1, mass(+box, -grams)).\n:- modeb(1, lteq(+grams, #grams)).\n"
    rules = "lteq(X, Y) :- nonvar(Y), !, X =< Y.\nlteq(X, X).\n"
    model = pydt.learn(write_problem(HEAD + modes + rules + format_box_facts("mass(b{n}, {n}.5).")))
    assert get_root_test(model) == "mass(Box, Grams) and Grams > 10.5"


@pytest.mark.parametrize(
    "rules",
    [
        "light(B, Most) :- mass(B, M), ( var(Most) -> Most = M ; M =< Most ).\n",
        "light(B, Most) :- mass(B, M), M =< Most.\nlimit(5). limit(10). limit(15).\n",
    ],
)
def test_constant_is_scored_with_its_argument_bound(write_problem, rules):
    text = f"{HEAD}:- modeb(1, light(+box, #limit)).\n{rules}{format_box_facts('mass(b{n}, {n}).')}"
    assert get_root_test(pydt.learn(write_problem(text))) == "light(Box, 10)"


def test_numeric_identifiers_get_no_thresholds(write_problem):
    modes = ":- modeb(*, holds(+box, -thing)).\n:- modeb(1, red(+thing)).\n"
    text = HEAD + modes + format_box_facts("holds(b{n}, {n}).") + "red(1). red(20).\n"
    assert pydt.learn(write_problem(text)).size == 1


def test_background_is_reloaded_into_new_module(write_problem):
    text = f"{HEAD}:- modeb(1, colour(+box, #hue)).\n:- [data].\n:- ensure_loaded(data).\n"
    for hue in ("rosé", "blue"):
        data = "".join(f"colour(b{n}, '{hue}').\n" for n in range(1, 11))
        assert get_root_test(pydt.learn(write_problem(text, data=data))) == f"colour(Box, {hue})"


def test_background_supports_operators_tabling_and_negation(write_problem):
    text = (
        ":- op(700, xfx, is_good).\n:- modeh(1, +box is_good now).\n"
        ":- modeb(1, not(reaches(+box, b20))).\n:- table reaches/2.\n"
        "reaches(X, Z) :- reaches(X, Y), next(Y, Z).\nreaches(X, Y) :- next(X, Y).\n"
    )
    text += "".join(f"next(b{n}, b{n + 1}).\n" for n in range(11, 20)) + "next(b20, b11).\n"
    examples = [f"b{n} is_good now" for n in range(1, 21)]
    file = write_problem(text, examples[:10], examples[10:])
    assert pydt.learn(file).predict(file).tolist() == ["pos"] * 10 + ["neg"] * 10


def test_warnings_include_file_and_line(write_problem):
    text = (
        f"{HEAD}:- modeb(1, red(+box)).\n:- modeb(1, blue(+box)).\n:- modeb(1, big(+box)).\n"
        ":- determination(good/1, red/1).\n:- determination(good/1, blue/1).\n"
        ":- set(noise, 5).\nred(b1). blue(elsewhere). big(b2).\n"
    )
    with pytest.warns(pydt.DataWarning) as records:
        pydt.learn(write_problem(text))
    messages = [str(record.message) for record in records if record.category is pydt.DataWarning]
    assert [message.rpartition("/")[2] for message in messages] == [
        "p.b: these Aleph settings do not apply to a tree, and are ignored: noise",
        "p.b, line 4: the mode big(+box) is ignored: no determination names it",
        "p.b, line 3: the mode blue(+box) has no solution for any example",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("odd(X) :- odd(X).", r"p.b, line 3: odd/1, called as odd\(b1\), did not finish"),
        ("odd(X) :- odd(X), true.", r"p.b, line 3: odd/1, called as odd\(b1\), (did not|ran out)"),
        ("odd(_) :- repeat.", r"p.b, line 3: odd/1, .* does it loop"),
        ("odd(X) :- X > 1.", r"p.b, line 3: odd/1, called as odd\(b1\), raised an error: Arithm"),
        ("odd(_) :- throw(boom).", "p.b, line 3: odd/1, .* threw boom"),
        (
            "odd(X) :- on(X).\non(X) :- typo(X).",
            "p.b, line 4: odd/1, .* calls typo/1, which is not",
        ),
        ("even(b1).", r"p.b, line 2: the mode odd\(\+box\) is for odd/1, which is not defined"),
        ("odd(b1).\nodd(b2 b3).", "p.b, line 4: Syntax error"),
        ("odd(b1).\n:- [nowhere].", "p.b, line 4: .*nowhere"),
        ("odd(b1).\n:- set_up.", "p.b, line 4: set_up/0 is not defined"),
        ("odd(b1).\n:- [broken].", "broken.pl, line 2: Syntax error"),
    ],
)
def test_background_error_includes_source_location(write_problem, text, message):
    file = write_problem(f"{HEAD}:- modeb(1, odd(+box)).\n{text}\n", broken="a.\nb(.\n")
    with pytest.raises(pydt.DataError, match=message):
        pydt.learn(file)


@pytest.mark.parametrize(
    ("fact", "message"),
    [("good(b 1)", "p.n, line 1: Syntax error"), ("good(X)", "p.n, line 1"), ("bad(b1)", "p.n")],
)
def test_invalid_example_error_includes_source_location(write_problem, fact, message):
    with pytest.raises(pydt.DataError, match=message):
        pydt.learn(write_problem(f"{HEAD}:- modeb(1, odd(+box)).\nodd(b1).\n", negative=[fact]))


@pytest.mark.parametrize("goal", ["tell('{}')", "user:tell('{}')", "not(tell('{}'))"])
def test_saved_model_cannot_call_built_in_predicates(examples, tmp_path, goal):
    saved, output_file = tmp_path / "model", tmp_path / "output_file"
    pydt.learn(examples / "wiring.b").save(saved)
    literal = "call(cable('$VAR'('Circuit'), thin))"
    saved.write_text(saved.read_text().replace(literal, f"call({goal.format(output_file)})"))
    model = pydt.load(saved)
    with pytest.raises(pydt.DataError, match="does not define"):
        model.predict(examples / "wiring.b")
    with pytest.raises(pydt.ModelError, match="built into Prolog"):
        model.export("prolog")
    assert not output_file.exists()


def test_predict_requires_background(examples):
    with pytest.raises(pydt.OptionError, match="background must be given"):
        pydt.learn(examples / "wiring.b").predict(examples / "wiring.f")


def learn_and_check_export(file, run_export, **options):
    """Learn from `file`, assert that the export and leaf counts match predict, return the model."""
    with warnings.catch_warnings(action="ignore", category=pydt.DataWarning):
        model = pydt.learn(file, **options)
    positives, negatives = (
        re.findall(r"(.+)\.\n", file.with_suffix(suffix).read_text()) for suffix in (".f", ".n")
    )
    predictions = model.predict(file).tolist()
    assert run_export(model, positives + negatives, file) == predictions
    correct_count = predictions[: len(positives)].count("pos") + predictions[
        len(positives) :
    ].count("neg")
    assert f"right on {correct_count} of" in str(model)
    return model


@pytest.mark.parametrize("options", [{"algorithm": "id3"}, {"literals": 1}, {"literals": 3}])
def test_export_matches_predict_on_random_graphs(write_problem, run_export, options):
    rng = random.Random(1)
    text = HEAD + (
        ":- modeb(*, node(+box, -node, #hue)).\n:- modeb(*, edge(+node, -node)).\n"
        ":- modeb(1, mass(+node, -grams)).\n:- modeb(1, node(+box, +node, #hue)).\n"
    )
    positives, negatives = [], []
    for box in range(150):
        nodes = {f"n{box}_{n}": rng.choice("rgb") for n in range(rng.randint(1, 5))}
        edges = [(a, b) for a in nodes for b in nodes if rng.random() < 0.3]
        for node, hue in nodes.items():
            text += f"node(b{box}, {node}, {hue}). mass({node}, {rng.randint(-9, 9)}).\n"
        text += "".join(f"edge({a}, {b}).\n" for a, b in edges)
        good = any(nodes[a] + nodes[b] == "rg" for a, b in edges) != (rng.random() < 0.1)
        (positives if good else negatives).append(f"good(b{box})")
    assert (
        learn_and_check_export(
            write_problem(text, positives, negatives), run_export, **options
        ).size
        > 1
    )


@pytest.mark.parametrize("name", ["bongard", "mutagenesis", "carcinogenesis", "alzheimer_amine"])
def test_export_matches_predict_on_benchmark_datasets(shared, name, run_export):
    learn_and_check_export(shared / "relational" / name / f"{name}.b", run_export)


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_trains_dataset_is_learned_with_three_literals(shared):
    model = pydt.learn(shared / "relational/trains/trains.b", literals=3)
    assert get_root_test(model) == "has_car(Train, Car) and closed(Car) and short(Car)"
    assert model.size == 2
