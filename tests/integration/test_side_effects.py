"""Learning and prediction do not modify their arguments, write files or leak memory."""

import os

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.base import clone

from pydt.sklearn import TreeClassifier

from support.paths import PENGUINS
from support.runners import get_stdout, run_python
from support.single_column import LABELS

MAX_MEMORY_GROWTH_BYTES = 2_000_000


def copy_read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


@pytest.mark.parametrize("convert", [copy_read_only, pd.DataFrame])
def test_fit_does_not_modify_its_arguments(convert):
    originals = np.array([[-0.0], [np.nan], [2.0], [3.0]]), np.array([0, 0, 1, 1]), np.full(4, 2.5)
    X, y, weights = (convert(array.copy()) for array in originals)
    TreeClassifier(class_weight={0: 3}).fit(X, np.ravel(y), weights)
    for argument, original in zip((X, y, weights), originals, strict=True):
        assert np.asarray(argument).tobytes() == original.tobytes()


def test_fit_does_not_replace_constructor_parameters():
    parameters = {"nominal": ["x"], "class_weight": {"no": 2}, "confidence": 0.1}
    estimator = TreeClassifier(**parameters).fit({"x": [0, 1] * 4}, LABELS)
    assert all(estimator.get_params()[name] is value for name, value in parameters.items())
    assert clone(estimator).get_params() == estimator.get_params()


def test_learning_writes_no_file(tmp_path):
    """The process is new because the engine reads these variables once, when it starts."""
    env = dict.fromkeys(["HOME", "TMPDIR", "TMP", "TEMP"], tmp_path)
    env |= {name: None for name in os.environ if name.startswith("XDG_")}
    os.utime(tmp_path, (0, 0))
    script = "import sys, pydt; print(pydt.learn(sys.argv[1], target='species').size)"
    assert get_stdout(run_python(script, PENGUINS, cwd=tmp_path, env=env)) == "9\n"
    assert list(tmp_path.iterdir()) == []
    assert tmp_path.stat().st_mtime == 0, "a temporary file was created and deleted"


def test_single_row_predictions_do_not_leak_memory(penguin_model, penguin_table):
    rows = penguin_table.to_dict("records")
    resident_bytes = []
    for _ in range(30):
        for row in rows:
            penguin_model.predict(row)
        resident_bytes.append(psutil.Process().memory_info().rss)
    assert resident_bytes[-1] - resident_bytes[1] < MAX_MEMORY_GROWTH_BYTES
