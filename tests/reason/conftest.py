import pytest

import pydt

from support.paths import CREDIT


@pytest.fixture(scope="session")
def credit():
    return pydt.learn(CREDIT)


@pytest.fixture
def applicant():
    return {
        "age": 30,
        "income": 30000,
        "debt_ratio": 0.3,
        "employment": "salaried",
        "marital_status": "single",
        "arrears": "no",
    }


@pytest.fixture
def load_text(tmp_path):
    """Return a function that loads a model from the text of a saved file."""

    def load_model(text):
        (tmp_path / "saved.model").write_text(text)
        return pydt.load(tmp_path / "saved.model")

    return load_model


@pytest.fixture
def load_facts(load_text):
    """Return a function that loads a model from facts of the saved format, attributes first."""

    def load_model(*facts, classes="a, b", metadata=()):
        attributes = [fact for fact in facts if fact.startswith("attribute")]
        target = f"target(attribute(class, text, values([{classes}]), []))"
        lines = [
            "pydt_model(2)",
            *metadata,
            *attributes,
            target,
            *facts[len(attributes) :],
            "end_of_model",
            "",
        ]
        return load_text(".\n".join(lines))

    return load_model
