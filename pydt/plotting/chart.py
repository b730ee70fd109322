"""`Chart`, the result of plotting scores."""

import os
from dataclasses import dataclass
from pathlib import Path

from pydt.errors import OptionError
from pydt.typing import FilePath
from pydt.util.files import write_text


@dataclass(frozen=True, repr=False)
class Chart:
    """The result of `Evaluation.plot` or `Tuning.plot`. A notebook displays it."""

    svg: str

    def save(self, path: FilePath) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise OptionError(f"{os.fspath(path)}: the file name must end in .svg")
        write_text(path, self.svg)

    def _repr_svg_(self) -> str:
        return self.svg
