import pytest

from support.paths import EXAMPLES
from support.runners import get_stdout, run_prolog

# What a user without pydt declares in order to load a file that has mode declarations.
ALEPH_PRELUDE = """\
:- op(500, fy, #).
:- style_check(-discontiguous).
modeh(_, _). modeb(_, _). set(_, _). determination(_, _).
"""


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES / "relational"


@pytest.fixture
def run_export(tmp_path):
    """Return a function that labels examples with a model's Prolog export, without pydt."""

    def classify(model, examples, background=None):
        loader, program = tmp_path / "loader.pl", tmp_path / "exported.pl"
        directives = f"{ALEPH_PRELUDE}:- ['{background}'].\n" if background else ""
        loader.write_text(directives, encoding="utf-8")
        cases = "".join(f"case_({example}).\n" for example in examples)
        program.write_text(f"{model.export('prolog')}\n{cases}", encoding="utf-8")
        goal = "forall(case_(E), (findall(C, classify(E, C), [Class]), writeln(Class)))"
        result = run_prolog(goal, loader, program, load_pydt=False, flags=["--on-warning=status"])
        return get_stdout(result).split()

    return classify
