"""The contents of a report. tests/plotting/test_report_page.py tests its layout in a browser."""

import hashlib
import html
import itertools
import re
import sys

import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import pydt

from support.paths import EXAMPLES, HOUSES, LOANS, PENGUINS
from support.runners import invoke_cli

POLICY = "never(good, [late_payments >= 3]).\nignores(region).\n"


def read_section(report, name):
    """Return the text of the section with the id `name`, with single spaces between elements."""
    markup = re.search(rf'<section id="{name}">(.*?)</section>', report.html, re.S)[1]
    return " ".join(
        html.unescape(re.sub(r"<style.*?</style>|<.*?>", " ", markup, flags=re.S)).split()
    )


@pytest.fixture(scope="module")
def loans():
    frame = pd.read_csv(LOANS).drop(columns="applied")
    return frame[:1400], frame[1400:]


@pytest.fixture(scope="module")
def model(loans):
    return pydt.learn(loans[0], algorithm="cart", max_leaves=6)


@pytest.fixture(scope="module")
def unlabelled(loans):
    """A table whose report is quick to render, since it has no plots."""
    return loans[1].drop(columns="outcome")


@pytest.fixture
def without_plots(monkeypatch):
    """Skip Matplotlib, which takes most of the time of a small report."""
    monkeypatch.setattr("pydt.reporting.page.render_separate_plots", lambda _: [])


def test_figures_match_independent_ones(model, loans):
    table = loans[1].copy()
    table.loc[table.index[::3], "outcome"] = None
    labelled = table.dropna(subset="outcome")
    report = model.report(table, by="region")
    is_bad, scores = labelled["outcome"] == "bad", model.predict_proba(labelled)[:, 0]
    summary = read_section(report, "summary")
    assert f"AUC {roc_auc_score(is_bad, scores):.3f} baseline 0.500" in summary
    assert "On 400 test rows" in summary and "200 of 600" in summary
    assert f"{scores.mean():.1%} {is_bad.mean():.1%}" in read_section(report, "drift")
    assert "Subgroups by region" in read_section(report, "performance")
    for leaf, row_count in pd.Series(model.apply(table)).value_counts().items():
        assert re.search(rf" {leaf} \w+ {row_count} ", read_section(report, "segments"))
    assert report.evaluation.folds.tolist() == table["outcome"].notna().astype(int).tolist()
    identifiers = re.findall(r' id="(.*?)"', report.html)
    assert len(identifiers) == len(set(identifiers))
    assert set(re.findall(r'(?:url\(|href=")#([^")]+)', report.html)) <= set(identifiers)


@pytest.mark.usefixtures("without_plots")
def test_training_data_is_not_called_a_test_set(model, loans):
    report = model.report(loans[0].sample(frac=1, random_state=0))
    assert "AUC (training)" in read_section(report, "summary")
    assert "Not a test score" in read_section(report, "performance")
    assert not re.search("test rows|held.out|Beats", report.html)


def test_training_data_is_recognised_without_its_weights(loans):
    weighted = pydt.learn(loans[0], weight=[1, 3] * 700, max_leaves=6)
    assert pydt.evaluate(loans[0], model=weighted).method == "training"
    assert pydt.evaluate(loans[1], model=weighted).method == "test"


@pytest.mark.usefixtures("without_plots")
def test_model_of_noise_is_weak(model, loans):
    shuffled = loans[1]["outcome"].sample(frac=1, random_state=0).to_numpy()
    summary = str(model.report(loans[1], shuffled))
    assert "Weak" in summary and "close to the baseline in AUC" in summary


@pytest.mark.usefixtures("without_plots")
def test_few_rows_give_no_finding_on_performance_or_calibration(model, loans):
    summary = str(model.report(loans[1][:5]))
    assert "Performance: Inconclusive. The data has 5 test rows" in summary
    assert "Drift: Inconclusive" in summary and "agrees" not in summary


def test_without_target_it_says_what_is_left_out(model, unlabelled):
    report = model.report(unlabelled)
    assert report.evaluation is None and report.check is None
    assert "no values of outcome, so the metrics" in read_section(report, "summary")
    assert f"{model.predict_proba(unlabelled)[:, 0].mean():.1%}" in read_section(report, "drift")
    assert "Stable" in read_section(report, "summary")


def test_drift_is_in_the_summary(model, unlabelled):
    assert "Major drift" in read_section(model.report(unlabelled.assign(debt_ratio=0.9)), "summary")


def test_violation_precedes_the_summary(model, unlabelled):
    report = model.report(unlabelled, policy="never(bad, [late_payments >= 3]).\nignores(region).")
    assert "Policy VIOLATED" in report.html.partition('<section id="summary">')[0]
    assert re.search("Counterexample .*late_payments = .* gets bad", read_section(report, "policy"))
    assert not report.check


def test_undecided_policy_does_not_pass(tmp_path, monkeypatch):
    """The trees cancel in pairs, which their separate bounds do not detect."""
    monkeypatch.setenv("PYDT_STEP_LIMIT", "1")
    names = [f"x{index}" for index in range(30)]
    facts = [
        *("pydt_model(2)", "about(training(moments(10, 0.0, 1.0)))"),
        *(f"attribute({name}, real, range(0.0, 9.0), [])" for name in names),
        "target(attribute(y, real, range(0.0, 9.0), []))",
        "ensemble(sum([0], 1.0, identity), 60)",
    ]
    for name, sign in itertools.product(names, (1, -1)):
        facts.append(f"test({name}, weight(10), [or_missing(at_most(5.0)), above(5.0)])")
        facts += [f"leaf([{points}], weight(5))" for points in (sign, -sign)]
    (path := tmp_path / "model.pl").write_text(".\n".join([*facts, "end_of_model.\n"]))
    report = pydt.load(path).report([dict.fromkeys(names, 1.0)], policy="within(-1, 1, []).")
    assert "Policy UNDECIDED" in report.html.partition('<section id="summary">')[0]


@pytest.mark.usefixtures("without_plots")
def test_ensemble_has_score_bands_and_its_own_policy(loans):
    boosted = pydt.learn(loans[0], algorithm="boosting", trees=5, policy=POLICY)
    report = boosted.report(loans[1])
    assert "2 of 2 statements proved, for every input" in read_section(report, "summary")
    assert 'role="alert"' not in report.html
    assert "Deciles of P(bad)" in read_section(report, "segments")
    assert "Guard: If late_payments" in read_section(report, "model")


def test_regression_ensemble_has_bands_and_no_point_for_a_row():
    frame = pd.read_csv(HOUSES)
    model, table = (
        pydt.learn(frame[:300], target="price", algorithm="boosting", trees=9),
        frame[300:],
    )
    report = model.report(table)
    assert f"R2 {r2_score(table['price'], model.predict(table)):.3f}" in read_section(
        report, "summary"
    )
    bands = re.findall(r"\d+ to \d+ (\d+) ", read_section(report, "segments"))
    assert len(bands) == 10 and sum(map(int, bands)) == len(table)
    assert "PolyCollection" in report.html and "PathCollection" not in report.html


def test_folded_tree_is_complete_as_text(loans, unlabelled):
    large = pydt.learn(loans[0], algorithm="cart", prune=False, max_leaves=60)
    report = large.report(unlabelled)
    assert " ".join(str(large).split()) in read_section(report, "model")
    assert "the 30 segments with the most rows" in read_section(report, "segments")


def test_relational_model():
    directory = EXAMPLES / "relational"
    options = {"background": directory / "loans.pl"}
    model = pydt.learn(directory / "loans.csv", **options)
    report = model.report(pd.read_csv(directory / "loans.csv").iloc[:, :-1], **options)
    assert "ratio(debt, income)" in read_section(report, "segments")
    assert str(directory) not in report.html


@pytest.mark.usefixtures("in_tmp_path")
def test_command_writes_no_path_and_no_cell(model, unlabelled, tmp_path):
    model.save("loans.model")
    table = unlabelled.assign(purpose="private cell", customer="private name")
    table.to_csv(data := tmp_path / "new.csv", index=False)
    arguments = "report", tmp_path / "loans.model", "-o", "report.html", "--data"
    assert invoke_cli(*arguments, data).exit_code == 0
    text = (tmp_path / "report.html").read_text()
    assert "new.csv" in text and str(tmp_path) not in text and "private" not in text
    assert hashlib.sha256((tmp_path / "loans.model").read_bytes()).hexdigest() in text
    assert invoke_cli(*arguments, "-", stdin=data.read_text()).exit_code == 0
    assert (tmp_path / "report.html").read_text() == text.replace("new.csv, ", "")
    assert invoke_cli(*arguments, data, "-o", "-").stdout == text


def test_save_writes_only_html(model, unlabelled, tmp_path):
    report = model.report(unlabelled)
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == report.html
    with pytest.raises(pydt.OptionError, match=r"must end in \.html"):
        report.save(tmp_path / "report.pdf")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "late"}, "bad, good"),
        ({"target": "result"}, "result"),
        ({"by": "region"}, "no target values"),
        ({"blanks": False}, "none is given"),
        ({"folds": 3}, "folds"),
        ({"title": 3}, "title must be a string"),
    ],
)
def test_invalid_option_is_an_error(model, unlabelled, options, message):
    with pytest.raises(pydt.PydtError, match=message):
        model.report(unlabelled, **options)


def test_missing_matplotlib_is_a_clear_error(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(pydt.OptionError, match="a report requires matplotlib"):
        model.report(PENGUINS)
