"""Scores on held-out rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from pydt.data.readers.memory import read_vector
from pydt.data.table import TrainingTable
from pydt.engine.api import evaluation
from pydt.engine.encode import pack_bits
from pydt.engine.handle import ModelHandle
from pydt.engine.options import encode_learner_options
from pydt.errors import OptionError, warn
from pydt.operations.prediction import create_feature_source
from pydt.operations.problem import Problem
from pydt.options import Options, PredictKeywords, convert_scalars, omit_none
from pydt.results.evaluation import Evaluation
from pydt.typing import TableLike, Vector

_MAX_FOLDS = 10_000
_LABEL_OPTIONS = frozenset({"target", "weight", "weight_type", "by"})
_SCORING_OPTIONS = frozenset({"cost", "positive"})
_TEST_OPTIONS = _LABEL_OPTIONS | _SCORING_OPTIONS | PredictKeywords.__optional_keys__ - {"unseen"}


def cross_validate(problem: Problem, folds: Any) -> Evaluation:
    """`folds` is None, a fold count, or a vector with each row's fold.

    A `seed` among the options of `problem` is for the folds, and for a learner that takes one.
    """
    options = dict(problem.options)
    seed = None if evaluation.takes_seed(options) else options.pop("seed", None)
    problem = replace(problem, options=options)
    if not np.ndim(folds):
        fold_options = convert_scalars(omit_none({"folds": folds, "seed": seed}))
        return problem.cross_validate(None, fold_options)
    times = problem.table.auxiliary.get("time")
    for name, value in (("seed", seed), ("group", problem.table.groups), ("time", times)):
        if value is not None:
            raise OptionError(f"{name} cannot be given with each row's fold in folds")
    return problem.cross_validate(_encode_folds(folds, problem.table), {})


def _encode_folds(folds: Vector, table: TrainingTable) -> list[evaluation.Split]:
    """Return the split for each fold name in `folds`: numbers first, then texts."""
    row_mask = table.row_mask
    row_count = table.features.row_count if row_mask is None else len(row_mask)
    coded = read_vector(folds, "folds", row_count)[1].to_dictionary()
    codes = coded.codes if row_mask is None else coded.codes[row_mask]
    names = {code: coded.values[code] for code in np.unique(codes).tolist()}
    if None in names.values():
        raise OptionError("folds must name a fold for every row")
    if not 2 <= len(names) <= _MAX_FOLDS:
        raise OptionError(f"folds must name from 2 to {_MAX_FOLDS:,} folds, not {len(names):,}")
    keys = {c: (0, n) if isinstance(n, int | float) else (1, str(n)) for c, n in names.items()}
    ordered_codes = sorted(keys, key=keys.__getitem__)
    return [(pack_bits(codes != code), pack_bits(codes == code)) for code in ordered_codes]


def validate_test_options(options: Options) -> Options:
    """Return the specified `options`, or raise `OptionError` if one applies only to learning."""
    specified = {
        name: value
        for name, value in omit_none(options).items()
        if not isinstance(value, tuple | dict) or value
    }
    if invalid := [name for name in specified if name not in _TEST_OPTIONS]:
        raise OptionError(f"{invalid[0]} cannot be given with a model, which is not retrained")
    return specified


def score_model(
    model: ModelHandle, data: TableLike, y: Vector | None, options: Options
) -> Evaluation:
    """Score `model` on test data. `options` is a result of `validate_test_options`."""
    source_options = dict(options)
    label_options, scoring_options = (
        {name: source_options.pop(name) for name in names & options.keys()}
        for names in (_LABEL_OPTIONS, _SCORING_OPTIONS)
    )
    table = create_feature_source(model, source_options).read_for_scoring(data, y, label_options)
    warn(table.features.warnings)
    return evaluation.score_model(model, table, encode_learner_options(scoring_options))
