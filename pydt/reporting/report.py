"""`Report`, the result of `Model.report`."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path

from pydt.errors import OptionError
from pydt.results.evaluation import Evaluation
from pydt.results.reasoning import PolicyCheck
from pydt.results.segments import Drift
from pydt.typing import FilePath
from pydt.util.files import write_text

_SUFFIXES = ".html", ".htm"


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The result of `Model.report`. A notebook displays it; `save` writes it to a file."""

    title: str
    html: str
    """A self-contained page, with no script and no network request."""
    evaluation: Evaluation | None
    """None if the table has no target values."""
    check: PolicyCheck | None
    """None if there is no policy."""
    drift: Drift
    _summary: str

    def save(self, path: FilePath) -> None:
        if Path(path).suffix.lower() not in _SUFFIXES:
            suffixes = " or ".join(_SUFFIXES)
            raise OptionError(f"{os.fspath(path)}: the file name must end in {suffixes}")
        write_text(path, self.html)

    def __str__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        """An inline frame isolates the style sheets of the report and the notebook."""
        # Without this base, a link to a section would load the notebook's URL in the frame.
        source = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe title="{escape(self.title)}" sandbox srcdoc="{escape(source)}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<pydt.Report: {self.title}>"
