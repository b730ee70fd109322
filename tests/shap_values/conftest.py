import pytest

import pydt


@pytest.fixture
def load_text(tmp_path):
    """Return a function that loads a model from the text of a saved file."""

    def load_model(text):
        (tmp_path / "saved.model").write_text(text)
        return pydt.load(tmp_path / "saved.model")

    return load_model
