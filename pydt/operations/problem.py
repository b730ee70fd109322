"""A training table with its options, and how its fits are distributed over joblib's workers."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from pydt.data.table import TrainingTable
from pydt.engine.api import training
from pydt.engine.encode import EncodedTable, encode_training_table
from pydt.engine.handle import ModelHandle
from pydt.options import Options
lazy from pydt.data.report import describe_table
lazy from pydt.engine.api import evaluation
lazy from pydt.engine.api.evaluation import Split
lazy from pydt.results.evaluation import Evaluation


@dataclass(frozen=True)
class Problem:
    """Learning from one flat table. `RelationalProblem` overrides each public method."""

    table: TrainingTable
    options: Options
    """The learner's options, without those for reading the table."""

    @cached_property
    def encoded_table(self) -> EncodedTable:
        return encode_training_table(self.table)

    def format_summary(self) -> str:
        return describe_table(self.table)

    def learn_model(self) -> ModelHandle:
        if self.options.get("auto") is True and _has_workers():
            fits = training.list_tuning_fits(self.encoded_table, self.options)
            results = self._map_on_workers(training.run_tuning_fit, fits)
            return training.learn_tuned_model(self.encoded_table, self.options, results)
        return training.learn_model(self.encoded_table, self.options)

    def cross_validate(self, splits: list[Split] | None, fold_options: Options) -> Evaluation:
        """If `splits` is None, `fold_options` says how to assign the folds."""
        if not _has_workers():
            return evaluation.cross_validate(self.table, {**fold_options, **self.options}, splits)
        if "policy" in self.options:
            training.validate_policy(self.encoded_table, self.options)
        splits = splits or evaluation.assign_folds(self.table, {**fold_options, **self.options})
        results = self._map_on_workers(evaluation.run_fold, splits)
        return evaluation.score_folds(self.table, self.encoded_table, self.options, results)

    def _map_on_workers[T](
        self, run_fit: Callable[[EncodedTable, Options, T], object], fits: Iterable[T]
    ) -> list[object]:
        joblib = sys.modules["joblib"]
        options = {"jobs": 1, **self.options}  # the workers already use every core
        tasks = (joblib.delayed(run_fit)(self.encoded_table, options, fit) for fit in fits)
        return list(joblib.Parallel()(tasks))


def _has_workers() -> bool:
    """Return whether the caller is inside a `joblib.parallel_config` with several workers."""
    joblib = sys.modules.get("joblib")  # if it is not imported, no workers are configured
    return joblib is not None and joblib.effective_n_jobs(None) > 1
