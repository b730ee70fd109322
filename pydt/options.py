"""The option table: the type and help text of each keyword.

The API takes these keywords, and the command line derives its flags from them. None selects the
default. Prolog defines and validates the defaults of `LearnerKeywords`: see learning_option/3.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from pydt.errors import OptionError
from pydt.typing import ColumnName, FilePath, RelatedTables, Value, Vector

type ExportFormat = Literal["prolog", "sql", "python", "json", "dot", "svg", "html"]
type TraceFormat = Literal["text", "markdown", "html", "json"]
type Task = Literal["classification", "regression"]
type Algorithm = Literal["c45", "id3", "dtlearn", "cart", "forest", "boosting"]
type Criterion = Literal["entropy", "gini"]
type MissingStrategy = Literal["fractional", "branch"]
type Metric = Literal["accuracy", "auc", "log_loss", "cost", "rmse", "mae"]
type Costs = Mapping[Any, float]  # keyed by the actual class, or by (actual, predicted)
type WeightType = Literal["frequency", "relative"]  # row counts, or ratios scaled to a mean of 1
type Options = Mapping[str, Any]

DEFAULT_REGION_COUNT = 20
"""The number of regions in the report of a diff."""


class Flag(NamedTuple):
    """The command-line form of a keyword."""

    help: str
    metavar: str | None = None
    name: str | None = None
    """Replaces the keyword in the flag. The prefix `no-` makes a switch pass False, and a
    slash separates a switch from its opposite."""
    multiple: bool = False


def _make_column_flag(help: str) -> Flag:
    return Flag(help, "COL", multiple=True)


class ColumnKeywords(TypedDict, total=False):
    """The role and the type of each column."""

    target: Annotated[ColumnName | None, Flag("The column to predict. [default: the last]", "COL")]
    task: Annotated[
        Task | None,
        Flag(
            "Whether the target is classes or a quantity. [default: regression for over 20 "
            "distinct numbers with fractions, or over 100 integers that are not consecutive]"
        ),
    ]
    nominal: Annotated[Iterable[ColumnName], _make_column_flag("Treat a column as categories.")]
    numeric: Annotated[Iterable[ColumnName], _make_column_flag("Treat a column as numbers.")]
    ordinal: Annotated[
        Mapping[Any, Iterable[Value]] | None,
        Flag("Treat a column as ordered categories.", "COL=LOW,MID,HIGH", multiple=True),
    ]
    ignore: Annotated[Iterable[ColumnName], _make_column_flag("Exclude a column.")]


class SourceKeywords(TypedDict, total=False):
    """How to parse a table."""

    header: Annotated[
        int | Literal["none"] | None,
        Flag("The line number of the header, from 1. [default: detected]", "N|none"),
    ]
    sheet: Annotated[str | None, Flag("The sheet of a workbook to read.", "NAME")]
    na_values: Annotated[
        str | float | Collection[object] | None,
        Flag("An additional missing-value marker, such as -999.", "TEXT", "na-value", True),
    ]
    decimal: Annotated[str | None, Flag("The decimal mark, if the file is ambiguous.", "MARK")]
    date_order: Annotated[Literal["dmy", "mdy"] | None, Flag("Whether the day or month is first.")]


class RelationalKeywords(TypedDict, total=False):
    """The data from which a relational model derives its features."""

    related: Annotated[
        RelatedTables | None, Flag("A table linked by a key.", "FILE:KEY", multiple=True)
    ]
    background: Annotated[FilePath | None, Flag("A Prolog program of predicates to test.", "FILE")]


class RowKeywords(TypedDict, total=False):
    """The weight and the group of each row, as a column name or a vector."""

    weight: Annotated[ColumnName | Vector | None, Flag("A column of row weights.", "COL")]
    weight_type: Annotated[
        WeightType | None,
        Flag(
            "Whether weights are row counts, or are scaled to a mean of 1. "
            "[default: frequency if all are integers]"
        ),
    ]
    group: Annotated[
        ColumnName | Vector | None,
        Flag("Keep rows with the same value in one cross-validation fold. Not a feature.", "COL"),
    ]


class OutputKeywords(TypedDict, total=False):
    """How the leaves of a model get their probabilities and labels."""

    smoothing: Annotated[
        float | None,
        Flag("Strength of probability shrinkage, in rows. 0 gives frequencies. [default: 10]"),
    ]
    cost: Annotated[
        Costs | None,
        Flag(
            "The cost of misclassifying a row of CLASS, or of predicting OTHER for it. "
            "Other errors cost 1.",
            "CLASS[:OTHER]=COST",
            multiple=True,
        ),
    ]
    positive: Annotated[
        Value | None,
        Flag("The class that ranking metrics are about. [default: the rarer of two]", "CLASS"),
    ]


class LearnerKeywords(OutputKeywords, total=False):
    """The options that are passed to the Prolog learner."""

    algorithm: Annotated[Algorithm | None, Flag("[default: c45; for regression, cart]")]
    criterion: Annotated[
        Criterion | None, Flag("The class impurity of cart and forest. [default: entropy]")
    ]
    missing: Annotated[
        MissingStrategy | None,
        Flag(
            "Whether a missing value takes a fraction of every branch, or one branch that is "
            "learned. [default: fractional; for cart and ensembles, branch]"
        ),
    ]
    metric: Annotated[
        Metric | None,
        Flag("What --auto optimises. [default: cost with --cost, else accuracy or rmse]"),
    ]
    confidence: Annotated[
        float | None, Flag("A lower value prunes more. [default: 0.25; with --cost, 0.1]")
    ]
    ccp_alpha: Annotated[
        float | None, Flag("Prune by cost-complexity: the mean impurity that a leaf must save.")
    ]
    min_leaf: Annotated[
        float | None,
        Flag(
            "Minimum rows in at least two branches of a split. [default: 2; for cart and forest, "
            "1; for a cross-validated regression tree, about 5]"
        ),
    ]
    min_split: Annotated[float | None, Flag("Minimum rows in a node that is split.")]
    max_depth: Annotated[
        int | None, Flag("Maximum number of splits on a path. [default: none; for boosting, 4]")
    ]
    max_leaves: Annotated[int | None, Flag("Maximum number of leaves.")]
    prune: Annotated[bool | None, Flag("Skip pruning. See also --no-collapse.", name="no-prune")]
    collapse: Annotated[
        bool | None,
        Flag(
            "Remove subtrees that do not reduce the training errors or cost. "
            "[default: true; for cart, only with --cost]",
            name="collapse/--no-collapse",
        ),
    ]
    raising: Annotated[
        bool | None, Flag("Never replace a subtree by its largest branch.", name="no-raising")
    ]
    group_values: Annotated[bool | None, Flag("Merge similar categories into one branch.")]
    wide_gaps: Annotated[bool | None, Flag("Prefer thresholds in wide gaps between values.")]
    auto: Annotated[bool | None, Flag("Select the algorithm and size by cross-validation.")]
    rules: Annotated[bool | None, Flag("Learn a short ordered rule list instead of a tree.")]
    linear_leaves: Annotated[
        bool | None, Flag("Fit a sparse linear model in each leaf of a regression tree.")
    ]
    trees: Annotated[
        int | None, Flag("Number of trees. [default: 100 for forest; boosting stops early]")
    ]
    learning_rate: Annotated[
        float | None, Flag("The shrinkage of each tree in boosting. [default: set from the data]")
    ]
    seed: Annotated[int | None, Flag("Random seed of an ensemble. [default: 1]")]
    policy: Annotated[
        FilePath | None, Flag("Learn a model that is proved to obey this policy.", "FILE")
    ]
    literals: Annotated[int | None, Flag("Maximum conditions in a relational test. [default: 2]")]
    root: Annotated[ColumnName | None, Flag("The column of the first split.", "COL")]
    jobs: Annotated[int | None, Flag("Number of threads. [default: one for each core]")]


class ReadKeywords(ColumnKeywords, SourceKeywords, RowKeywords, RelationalKeywords):
    """The options for reading training data."""


class FromTreeKeywords(ReadKeywords, OutputKeywords):
    """The options of `from_tree`."""


class LearnKeywords(ReadKeywords, LearnerKeywords):
    """The options of `learn`, `evaluate` and `trace`."""


class PredictKeywords(SourceKeywords, RelationalKeywords, total=False):
    """The options of `Model.predict` and `Model.predict_proba`."""

    unseen: Annotated[
        Literal["missing", "error"] | None,
        Flag("How to treat a category that was not seen in training. [default: missing]"),
    ]


class SegmentKeywords(PredictKeywords, total=False):
    """The options of `Model.segments` and `Model.drift`."""

    positive: Annotated[
        Value | None, Flag("The class whose rate is shown. [default: the rarer of two]", "CLASS")
    ]
    target: Annotated[
        ColumnName | None, Flag("The column of true values. [default: as in training]", "COL")
    ]
    weight: Annotated[ColumnName | Vector | None, Flag("A column of row weights.", "COL")]


class ReportKeywords(SegmentKeywords, total=False):
    """The options of `Model.report`."""

    policy: Annotated[
        FilePath | None, Flag("The policy to check. [default: the model's own]", "FILE")
    ]
    by: Annotated[
        ColumnName | Vector | None, Flag("Add the metrics for each value of this column.", "COL")
    ]
    title: Annotated[str | None, Flag("The heading of the report.", "TEXT")]


def select_options(options: Options, keywords: Any) -> dict[str, Any]:
    """Return the entries of `options` that the TypedDict `keywords` declares."""
    return {name: value for name, value in options.items() if name in keywords.__optional_keys__}


def convert_scalars(options: Options) -> dict[str, Any]:
    """Return `options` sorted, as built-in scalars, or raise `OptionError`. Prolog checks more."""
    scalars = {}
    for name, value in sorted(options.items()):
        scalars[name] = scalar = value.item() if getattr(value, "shape", None) == () else value
        if not isinstance(scalar, str | int | float) or scalar != scalar:
            raise OptionError(f"{name} cannot be {value!r}")
    return scalars


def omit_none(options: Options) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def is_specified(value: object) -> bool:
    """Return False for None, and for the empty collection of an omitted repeatable option."""
    return value is not None and not (isinstance(value, tuple | list | dict) and not value)
