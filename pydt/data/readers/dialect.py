"""Detecting how a text file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
lazy from _csv import Reader

from pydt.data.names import normalize_name
from pydt.data.options import SourceOptions
from pydt.data.parsing.values import is_text
from pydt.data.readers.sample import MAX_HEADER_DEPTH

WHITESPACE = " "  # as a separator: any run of spaces and tabs

_SCORED_ROWS, _SCORED_COLUMNS = 5, 50  # the cells whose types are examined
_SEPARATORS = "\t;|,"
_DOUBLE_QUOTED = r'"(?:[^"]++|"")*+"'
_SINGLE_QUOTED = r"'(?:\\.|[^'\n]|'')*+'"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def create_reader(self, lines: Iterable[str], *, strict: bool) -> Reader:
        if self.separator == WHITESPACE:
            lines = (line.strip().replace("\t", " ") for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=not strict or self.separator == WHITESPACE or self.quote == "'",
            strict=strict,
        )

    def split_sample(self, lines: list[str]) -> tuple[list[list[str]], list[int]]:
        """Parse `lines` leniently. Return the rows, and the line numbers of each and the next."""
        reader, rows, numbers = self.create_reader(lines, strict=False), [], [1]
        with suppress(csv.Error):  # reading the body reports it with its line
            for row in reader:
                rows.append(row or [""])
                numbers.append(reader.line_num + 1)
        return rows, numbers

    def clear_unquoted_na(self, text: str) -> str:
        """Return `text` with each cell that is an unquoted NA emptied."""
        boundary = rf"[^{self.separator}\n]"
        empty = '""' if self.separator == WHITESPACE else ""
        pattern = rf"({_DOUBLE_QUOTED})|(?<!{boundary})NA(?!{boundary})"
        return re.sub(pattern, lambda match: match[1] or empty, text) if "NA" in text else text


def detect_dialect(lines: list[str], options: SourceOptions) -> Dialect:
    """Return the dialect that splits the most `lines` evenly, and then gives the most numbers."""
    # Quotes that a model's categories have are part of the text.
    may_quote = "'" in "".join(lines) and not any(c[:1] == "'" for c in options.categories)
    declared = re.fullmatch(rf'"?sep=([{_SEPARATORS}])"?\s*', lines[0])
    *dialects, aligned = (
        _detect_quote(separator, "".join(lines)) if may_quote else Dialect(separator)
        for separator in (declared[1] if declared else _SEPARATORS) + WHITESPACE
    )
    best = max(dialects, key=lambda dialect: _score_dialect(dialect, lines))
    names = {*map(normalize_name, options.names)}
    rows, _ = best.split_sample(lines[:MAX_HEADER_DEPTH])
    if {len(row) for row in rows if names & {*map(normalize_name, row)}} == {1}:
        return replace(best, separator="\t")  # one column, whose cells may contain commas
    if not _score_dialect(best, lines)[0]:
        is_timestamp = ":" in lines[-1] and not is_text(lines[-1].strip())
        return dialects[-1] if is_timestamp or len(lines[0].split()) == 1 else aligned
    lines = [line for line in lines if best.separator in line]
    aligned_score, best_score = _score_dialect(aligned, lines), _score_dialect(best, lines)
    is_better = aligned_score[:2] > best_score[:2] and aligned_score[1] >= best_score[1]
    is_padding = re.search(r"[;|,]\s", "".join(lines[-3:]))
    return aligned if is_better and not is_padding else best


def _score_dialect(dialect: Dialect, lines: list[str]) -> tuple[float, float, int]:
    """Return the fraction of rows with the modal width, that of non-text cells, and the width."""
    rows = [row for row in dialect.split_sample(lines)[0] if "".join(row).strip()]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width] * min(2, width), width), default=0)
    if width < 2:
        return 0, 0, 0
    cells = (cell.strip() for row in rows[1:][-_SCORED_ROWS:] for cell in row[:_SCORED_COLUMNS])
    are_text = [is_text(cell) for cell in cells if cell]
    return widths[width] / len(rows), 1 - sum(are_text) / (len(are_text) or 1), width


def _detect_quote(separator: str, text: str) -> Dialect:
    """Use single quotes if they occur only around cells, and no quoted value occurs unquoted."""
    start, end = rf"(?m)(?:^|(?<=[{separator}])) *", rf"(?= *(?:[{separator}]|$))"
    parts = re.split(f"{start}({_SINGLE_QUOTED}){end}", re.sub(" +", " ", text))
    quoted, remainder = {part[1:-1] for part in parts[1::2]}, "".join(parts[::2])
    unquoted = set(filter(None, re.split(f"[{separator}\n]", remainder)))
    if not quoted or quoted & unquoted or re.search(f"{start}\"|'", remainder):
        return Dialect(separator)
    return Dialect(separator, "'", "\\" if "\\'" in text else None)


def has_all_text_quoted(head: str, lines: list[str], separator: str) -> bool:
    """Return whether words are quoted even without need, as R writes, so an unquoted NA is missing.

    `head` is the text above the data `lines`.
    """
    text = "".join(line for line in lines if separator in line or '"' in line or line == "NA\n")
    words = re.findall(r"(?<!\d)[^\W\d]+", re.sub(_DOUBLE_QUOTED, "", text))
    contents = (cell[1:-1] for cell in re.findall(_DOUBLE_QUOTED, head + text))
    is_needless = any(content and not set(content) & {separator, '"', "\n"} for content in contents)
    return is_needless and set(words) <= {"NA", "NaN", "Inf", "TRUE", "FALSE"}
