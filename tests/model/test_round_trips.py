"""A model can be pickled, copied, saved and loaded, whatever its depth, values and path."""

import copy
import pickle

import pytest

import pydt

from support.paths import CASES, PENGUINS
from support.runners import get_stdout, run_python


def test_pickled_model_predicts_in_a_new_process(penguin_model, penguin_table):
    script = "import pickle, sys; m, row = pickle.load(sys.stdin.buffer); print(m.predict(row))"
    pickled = pickle.dumps((penguin_model, penguin_table.head(1).to_dict("records")[0]))
    assert get_stdout(run_python(script, stdin=pickled)) == b"Adelie\n"


def test_deep_tree_prints_pickles_plots_and_exports():
    model = pydt.learn(CASES / "very-deep-tree" / "train.csv")
    assert str(model).count("->") == repr(model.tree).count("Leaf") == 110
    assert pickle.loads(pickle.dumps(model)) == copy.deepcopy(model) == model
    assert pickle.loads(pickle.dumps(model.tree)) == model.tree
    assert "<svg" in model.plot(unfold=True).svg
    exec(model.export("python"), namespace := {})
    rows = [{model.attributes[0].name: number} for number in range(0, 3000, 37)]
    assert list(map(namespace["classify"], rows)) == model.predict(rows).tolist()


def test_paths_may_contain_special_characters(penguin_model, tmp_path):
    directory = tmp_path / "l'été \\n $HOME [1]*"
    directory.mkdir()
    (directory / "a b.csv").write_bytes(PENGUINS.read_bytes())
    penguin_model.save(directory / "o'clock.pl")
    assert len(pydt.load(directory / "o'clock.pl").predict(directory / "a b.csv")) == 344


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_quoted_brackets_do_not_count_toward_the_nesting_limit(tmp_path):
    values = [f"{character}{n}{character}" for n in range(40) for character in "([{'\"`%\\\x01"]
    values += ["/*", "{}", "*/"]
    model = pydt.learn({"x": values * 2}, [len(value) % 2 for value in values] * 2, prune=False)
    model.save(tmp_path / "model.pl")
    assert (pydt.load(tmp_path / "model.pl").tree, model.size) == (model.tree, len(values))
