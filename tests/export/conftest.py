import os
import shutil
from contextlib import ExitStack
from copy import copy
from functools import cache

import pytest

import pydt

from support import export_runners
from support.databases import open_database

DATABASES = os.environ.get("PYDT_TEST_DATABASES", "").split() or [
    *("sqlite", "duckdb", "postgresql", "mariadb"),
    *("sqlite-portable", "duckdb-portable", "postgresql-portable"),
]
"""The engines that run each SQL export, in their own dialect or in the default one."""


@pytest.fixture(scope="session")
def connect_database():
    """A function that gives the Database for a name in DATABASES. Each engine is started once."""
    with ExitStack() as stack:
        start_engine = cache(lambda engine: stack.enter_context(open_database(engine)))

        def connect(name):
            database = copy(start_engine(name.removesuffix("-portable")))
            if name.endswith("-portable"):
                database.dialect = None
            return database

        yield connect


@pytest.fixture(params=DATABASES)
def database(request, connect_database):
    return connect_database(request.param)


@pytest.fixture(scope="session")
def load_model(tmp_path_factory):
    """A function that loads a model from the lines of its saved form.

    With `classes=None`, the target is numeric.
    """

    def load_lines(attributes, tree, classes="[a, b]", estimation=()):
        domain = f"text, values({classes})" if classes else "real, range(0.0, 1.0)"
        target = f"target(attribute(y, {domain}, []))"
        path = tmp_path_factory.mktemp("model") / "model"
        lines = ["pydt_model(2)", *attributes, target, *estimation, *tree, "end_of_model"]
        path.write_text("".join(f"{line}.\n" for line in lines))
        return pydt.load(path)

    return load_lines


@pytest.fixture(params=["swipl", "gprolog", "python", "json", *DATABASES])
def find_mismatches(request, tmp_path, connect_database):
    """A function that runs export cases in one runtime, and lists the rows that it mispredicts."""
    match runtime := request.param:
        case "gprolog" if not shutil.which(runtime):
            pytest.skip("GNU Prolog is not installed")
        case "swipl" | "gprolog" | "python":
            arguments = [tmp_path]
        case "json":
            arguments = []
        case _:
            runtime, arguments = "database", [connect_database(runtime)]

    def run_cases(cases):
        predictions = getattr(export_runners, f"predict_in_{runtime}")(cases, *arguments)
        pairs = zip(cases, predictions, strict=True)
        return [mismatch for case, actual in pairs for mismatch in case.list_mismatches(actual)]

    return run_cases
