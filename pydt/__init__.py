"""Decision trees that you can read, run and prove things about."""

from pydt.errors import (
    AdviceWarning,
    DataError,
    DataWarning,
    EngineError,
    ModelError,
    OptionError,
    PydtError,
)
from pydt.util import forks  # noqa: F401 - it must be loaded before any fork
lazy from pydt.api import Trace, diff, evaluate, from_tree, learn, load, trace
lazy from pydt.engine.api.reasoning import Diff
lazy from pydt.model import Model
lazy from pydt.plotting.picture import Picture
lazy from pydt.reporting.report import Report
lazy from pydt.results.evaluation import Evaluation
lazy from pydt.results.reasoning import Counterfactual, DiffScores, PolicyCheck, Reason
lazy from pydt.results.rules import Condition, Rule
lazy from pydt.results.segments import Drift, Segment, Segments
lazy from pydt.results.shap import ShapValues
lazy from pydt.results.tree import (
    Branches,
    Equation,
    Groups,
    Indicator,
    IsMissing,
    Leaf,
    RegressionLeaf,
    Slope,
    Threshold,
    Tree,
)

__all__ = [
    "AdviceWarning",
    "Branches",
    "Condition",
    "Counterfactual",
    "DataError",
    "DataWarning",
    "Diff",
    "DiffScores",
    "Drift",
    "EngineError",
    "Equation",
    "Evaluation",
    "Groups",
    "Indicator",
    "IsMissing",
    "Leaf",
    "Model",
    "ModelError",
    "OptionError",
    "Picture",
    "PolicyCheck",
    "PydtError",
    "Reason",
    "RegressionLeaf",
    "Report",
    "Rule",
    "Segment",
    "Segments",
    "ShapValues",
    "Slope",
    "Threshold",
    "Trace",
    "Tree",
    "diff",
    "evaluate",
    "from_tree",
    "learn",
    "load",
    "trace",
]
