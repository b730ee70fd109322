"""Background knowledge over a flat table."""

import csv

import pytest

import pydt


@pytest.fixture(scope="module")
def loans(examples):
    with open(examples / "loans.csv") as stream:
        rows = list(csv.DictReader(stream))
    return [row | {"income": int(row["income"]), "debt": int(row["debt"])} for row in rows]


def test_derived_columns_give_same_model_as_precomputed_columns(loans, tmp_path):
    (tmp_path / "b.pl").write_text(
        ":- modeb(1, left(+income, +debt, -money)).\n:- modeb(1, initial(+job, -letter)).\n"
        "left(Income, Debt, Left) :- Debt > 999, Left is Income - 2*Debt.\n"
        "initial(Job, Letter) :- sub_atom(Job, 0, 1, _, Letter).\n"
    )
    rows = [row | {"debt": None} if n % 9 == 0 else row for n, row in enumerate(loans)]
    precomputed = [
        row
        | {
            "left(income, debt)": row["income"] - 2 * debt if debt > 999 else None,
            "initial(job)": row["job"][0],
        }
        for row in rows
        for debt in [row["debt"] or 0]
    ]
    model = pydt.learn(rows, background=tmp_path / "b.pl", prune=False)
    flat_model = pydt.learn(precomputed, target="decision", prune=False)
    assert "left(income, debt)" in str(model)
    assert str(model) == str(flat_model)
    assert (
        model.predict_proba(rows, background=tmp_path / "b.pl")
        == flat_model.predict_proba(precomputed)
    ).all()


@pytest.mark.parametrize("options", [{}, {"rules": True}])
def test_prolog_export_and_path_match_predict(loans, examples, run_export, options):
    background = examples / "loans.pl"
    model = pydt.learn(loans, background=background, **options)
    rows = [row | {name: None} for row in loans[:40] for name in ("debt", "job", "decision")]
    rows += [row | {"job": job} for row in loans[:20] for job in ("surgeon", "pilot")]
    rows.append(loans[0] | {"income": 0})
    instances = [
        "[" + ", ".join(f"{k}-{'_' if v is None else v}" for k, v in row.items()) + "]"
        for row in rows
    ]
    expected = model.predict(rows, background=background).tolist()
    assert run_export(model, instances, background) == expected
    assert [model.path(row, background=background).label for row in rows[::9]] == expected[::9]


def test_background_receives_unseen_categories(loans, examples):
    background = examples / "loans.pl"
    model = pydt.learn(loans, background=background)
    row = {"income": 100, "debt": 50}
    assert model.predict(row | {"job": "surgeon"}, background=background) == "approve"
    assert model.predict(row | {"job": "pilot"}, background=background) == "refuse"


def test_background_improves_cross_validated_accuracy(loans, examples):
    accuracy = pydt.evaluate(loans, background=examples / "loans.pl").accuracy
    assert accuracy > 0.97 > pydt.evaluate(loans).accuracy


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f(1, 2).", "has no mode declaration"),
        (":- modeb(1, f(+dept, -n)).\nf(1, 2).", "line 1: .* takes dept, which is not among"),
        (":- modeb(*, f(+debt, -n)).\nf(_, 1). f(_, 2).", "gives one row both 1 and 2"),
        (":- modeb(1, f(+debt, -n)).\nf(_, g(1)).", "neither a number nor an atom"),
        (":- modeb(1, f(+debt, -n)).\nf(X, Y) :- Y is 1/X.", r"line 2: f/2, called as f\(0, _\)"),
        (":- modeb(1, f(+debt)).\nf(X) :- f(X).", "line 2: f/1, .* does it loop"),
    ],
)
def test_invalid_background_raises_data_error(loans, tmp_path, text, message):
    (tmp_path / "b.pl").write_text(text)
    with pytest.raises(pydt.DataError, match=message):
        pydt.learn(loans, background=tmp_path / "b.pl")


def test_flat_model_rejects_background(loans, examples):
    with pytest.raises(pydt.OptionError, match="background cannot be given"):
        pydt.learn(loans).predict(loans, background=examples / "loans.pl")


def test_relative_background_path_uses_working_directory(loans, tmp_path, monkeypatch):
    for name in ("spare", "slack"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        (tmp_path / name / "b.pl").write_text(
            f":- modeb(1, {name}(+income, +debt, -fraction)).\n{name}(I, D, S) :- S is D/I.\n"
        )
        assert f"{name}(income, debt)" in str(pydt.learn(loans, background="b.pl"))
