"""Learn and predict on a table whose only feature is the column `x`."""

import pandas as pd

import pydt

LABELS = ["no", "yes"] * 4


def learn_column(values, labels=LABELS, **options):
    """Return the model that `pydt.learn` fits to the column `values` and `labels`."""
    return pydt.learn(pd.DataFrame({"x": values}), labels, **options)


def predict_column(model, values):
    """Return the list of labels that `model` predicts for the column `values`."""
    return model.predict(pd.DataFrame({"x": values})).tolist()
