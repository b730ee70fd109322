"""`Picture`, which renders a diagram or an ensemble's panels in each format on demand."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydt.errors import ModelError, OptionError
from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.folding import select_unfolded_splits
from pydt.plotting.panels import PanelSet, fold_panels
from pydt.typing import FilePath
from pydt.util.files import write_text
lazy from pydt.plotting.dot import render_dot
lazy from pydt.plotting.page import render_page, render_panel_page
lazy from pydt.plotting.svg import render_panel_svg, render_svg


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """The result of `Model.plot`. A notebook displays it; `save` writes it to a file."""

    _diagram: Diagram | PanelSet
    _fetch_form: Callable[[], list[object]]  # called only for `html`
    _unfold: bool
    _caption: str

    @cached_property
    def svg(self) -> str:
        if isinstance(diagram := self._diagram, Diagram):
            return render_svg(diagram, self._select_unfolded(diagram), self._caption)
        return render_panel_svg(diagram if self._unfold else fold_panels(diagram), self._caption)

    @cached_property
    def html(self) -> str:
        """A self-contained page with a form that predicts a row. A tree folds and zooms."""
        form = self._fetch_form()
        if isinstance(diagram := self._diagram, Diagram):
            return render_page(diagram, self._select_unfolded(diagram), self._caption, form)
        return render_panel_page(diagram, self._caption, form)

    @cached_property
    def dot(self) -> str:
        if isinstance(diagram := self._diagram, Diagram):
            return render_dot(diagram, self._caption)
        raise ModelError(
            "the format dot needs a single tree or rule list; this model is an ensemble: use svg "
            "or html, or select one of its trees with the option tree"
        )

    def save(self, path: FilePath) -> None:
        """Write the format that the extension of `path` names: .svg, .html or .dot."""
        extension = Path(path).suffix.lower().removeprefix(".")
        if extension not in ("dot", "svg", "html"):
            raise OptionError(f"{os.fspath(path)}: the file name must end in .svg, .html or .dot")
        write_text(path, getattr(self, extension))

    def _select_unfolded(self, diagram: Diagram) -> set[DiagramNode]:
        return set(diagram.splits) if self._unfold else select_unfolded_splits(diagram)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<pydt.Picture: {self._diagram.title}, {self._diagram.size_text}>"
