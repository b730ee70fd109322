"""What a report is rendered from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pydt.plotting.diagram import Diagram
from pydt.plotting.panels import PanelSet
from pydt.results.document import Paragraph
from pydt.results.evaluation import Evaluation
from pydt.results.reasoning import PolicyCheck
from pydt.results.segments import Drift, Segments


class DataSummary(NamedTuple):
    """Counts of the table's rows. It has no cell and no directory name."""

    file_name: str | None
    row_count: int
    unlabelled_count: int
    unseen_counts: Mapping[str, int]  # the rows with an unseen category, by feature


@dataclass(frozen=True, slots=True, kw_only=True)
class Contents:
    title: str
    target: str
    checksum: str  # SHA-256 of the saved model
    profile: Mapping[str, Paragraph]  # keyed as in pl/text/model_profile.pl
    model_text: str  # empty for a model that is too large
    drawing: Diagram | PanelSet
    first_tree: Diagram | PanelSet | None  # of an ensemble whose `drawing` has only importances
    importances: Mapping[str, float]
    data: DataSummary
    evaluation: Evaluation | None  # None without target values
    segments: Segments | None  # None for an ensemble that is not additive
    score_bands: Paragraph | None  # then takes their place, if the data has target values
    check: PolicyCheck | None
    drift: Drift

    @property
    def is_ensemble(self) -> bool:
        return isinstance(self.drawing, PanelSet)
