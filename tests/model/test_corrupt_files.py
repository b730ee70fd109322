"""Loading a corrupt model file raises ModelError or gives a usable model; it never crashes."""

import contextlib
import random
import re

import numpy as np
import pytest

import pydt

from support.generators import make_dated_table

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

MAX_MUTANT_COUNT = 1000
REQUIRED_LOADED_COUNT = 3  # per seed; few mutants are valid models
REPLACEMENT_TOKENS = [
    *("", "_", "[]", "-1", "0", "1.0Inf", "1.5NaN", "1r3", "9" * 400, '"s"', "f(x)", "a{}"),
    *("'\\xD800\\'", "[a|b]", "f()", "{|a||b|}", "(" * 20_000, "1.0e308", "time", "boolean"),
]


def mutate_model_text(text, rng):
    """Return the saved model `text` with one or two tokens replaced, and sometimes a line moved."""
    tokens = re.findall(r"\w+(?:\.\d+)?|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 2)):
        word_indices = [index for index, token in enumerate(tokens) if token[:1].isalnum()]
        index = rng.choice(word_indices) if rng.random() < 0.9 else rng.randrange(len(tokens))
        if rng.random() < 0.5:
            tokens[index] = rng.choice(REPLACEMENT_TOKENS)
        else:
            tokens[index] = tokens[rng.choice(word_indices)]
    lines = "".join(tokens).splitlines(keepends=True)
    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), lines.pop(rng.randrange(len(lines))))
    return "".join(lines)


def assert_model_is_usable(model, table):
    """Use the tree `model`. DataError is allowed, since `table` may not fit a mutated schema."""
    assert str(model) and repr(model.tree)
    assert model.size >= 0 and model.importances is not None
    with contextlib.suppress(pydt.DataError):
        assert len(model.predict(table)) == len(table)
        np.testing.assert_allclose(model.predict_proba(table).sum(axis=1), 1)
        assert model.predict(table.iloc[0].to_dict()) in model.classes


@pytest.mark.parametrize("seed", range(8))
def test_mutated_model_is_rejected_or_usable(seed, tmp_path):
    table, path, rng = make_dated_table(1), tmp_path / "model.pl", random.Random(seed)
    pydt.learn(table, max_depth=2).save(path)
    text, rejected_count, loaded_count = path.read_text(), 0, 0
    while loaded_count < REQUIRED_LOADED_COUNT and rejected_count < MAX_MUTANT_COUNT:
        path.write_text(mutate_model_text(text, rng))
        try:
            model = pydt.load(path)
        except pydt.ModelError:
            rejected_count += 1
        else:
            loaded_count += 1
            assert_model_is_usable(model, table)
    assert rejected_count > loaded_count == REQUIRED_LOADED_COUNT


@pytest.mark.parametrize(
    "prefix", ["(", "[", "f(", "f(')',", "f('\\x41\\',", "f(0'),", 'f(")",', "f(/*)*/", "- ", "a^"]
)
def test_deeply_nested_term_raises_model_error(prefix, tmp_path):
    (tmp_path / "model.pl").write_text(
        f"pydt_model(1).\nleaf({prefix * 30_000}a).\nend_of_model.\n"
    )
    with pytest.raises(pydt.ModelError, match="damaged"):
        pydt.load(tmp_path / "model.pl")
