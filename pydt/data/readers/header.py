"""Locating the header of a CSV file or a worksheet, by the rules of docs/file-formats.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from pydt.data.messages import format_count, quote_row
from pydt.data.names import normalize_name
from pydt.data.raw_table import check_width, make_positional_names
from pydt.data.readers.sample import Fit, Row, Sample, SampleRow, compare_row
from pydt.errors import DataError

HEADER_HINT = "Give the header's line with --header N, or --header none (header= in Python)"


@dataclass(frozen=True)
class Header:
    names: Row  # one for each cell of a row; '' where the header has none
    start: int  # the index of the first data row
    data_rows: Sequence[Row]  # those in the sample
    warnings: list[str]
    repeated_row: Row = ()  # as a concatenated file repeats it; empty if a data row could equal it
    is_absent: bool = False


def locate_header(sample: Sample, origin: str) -> Header:
    """Find the header by the option `header`, by the expected names, or by contrast with data."""
    check_width(origin, sample.width)
    line, wide_rows = sample.options.header, sample.wide_rows
    if isinstance(line, int):
        if not (row := next((r for r in sample.rows if r.line == line and r.filled_count), None)):
            raise DataError(f"{origin} has no header at line {line}. {HEADER_HINT}")
        return _build_header(row, origin, is_inferred=False)
    last = next((row for row in wide_rows if row.may_start_data), wide_rows[-1])
    if line is None and (row := _find_header_by_names(last)):
        return _build_header(row, origin, is_inferred=False)
    if line is None and (row := _find_header_by_fit(last, origin)):
        return _build_header(row, origin, is_inferred=True)
    full_rows = (row for row in sample.rows if len(row.cells) == sample.width)
    first = next((row for row in full_rows if row.is_wide or max(row.fits) > 0), last)
    if len(sample.rows[0].cells) == sample.width > 1 and not _list_preamble_warnings(first):
        first = sample.rows[0]  # a line of only separators is a row of missing values
    warning = "the first row looks like data, so the columns are x0, x1, ..."
    warnings = _list_preamble_warnings(first)
    warnings += [] if line else [f"{warning}; --header N overrides that"]
    data_rows = [row.cells for row in sample.rows[first.index :]]
    names = make_positional_names(origin, sample.width)
    return Header(names, first.index, data_rows, warnings, is_absent=True)


def _find_header_by_names(last: SampleRow) -> SampleRow | None:
    """Return the row with the most expected names, if any. `last` is the first that may be data."""
    expected = set(map(normalize_name, last.sample.options.names))
    rows = last.sample.wide_rows if expected else []
    counts = {row: len(expected.intersection(map(normalize_name, row.cells))) for row in rows}
    matches = sorted(filter(counts.get, rows), key=lambda row: (-counts[row], -row.filled_count))
    return next((row for row in matches if row.index <= last.index or max(row.fits) <= 0), None)


def _find_header_by_fit(last: SampleRow, origin: str) -> SampleRow | None:
    """Return the fullest row down to `last` that is unlike data, or None. Raise if ambiguous."""
    first, *_ = rows = [row for row in last.sample.wide_rows if row.index <= last.index]
    candidates = [row for row in rows[:-1] if row.is_header]
    if not candidates and first.is_header is None:
        raise _make_ambiguity_error(origin, first, "may be the header or data")
    follows_empty = not last.sample.rows[last.index - 1].filled_count
    if last.is_header and (not candidates or sum(last.fits) or follows_empty):
        candidates.append(last)
    return max(candidates, key=lambda row: row.header_score, default=None)


def _build_header(row: SampleRow, origin: str, *, is_inferred: bool) -> Header:
    """Combine `row` with adjacent header rows. It `is_inferred` if no option or name located it."""
    rows, options, warnings = row.sample.rows, row.sample.options, _list_preamble_warnings(row)
    is_given, last, names = options.header or options.attributes, row, row.cells
    has_row_above = row.index > 0 and rows[row.index - 1].filled_count > 0
    for below in (other for other in rows[row.index + 1 :] if other.filled_count):
        is_subheader = below.is_subheader(follows_subheader=last is not row)
        is_candidate = below.header_score >= row.header_score and below.has_only_names
        if is_candidate and (is_inferred or not (is_subheader or is_given)):
            raise _make_ambiguity_error(origin, below, f"may be the header, as may line {row.line}")
        # pandas writes the names of its index below a header of two rows.
        fills_empty_names = [not name for name in names] == [bool(cell) for cell in below.cells]
        if fills_empty_names and (has_row_above or last is not row) and max(below.fits) <= 0:
            names = [name or cell for name, cell in zip(names, below.cells, strict=True)]
        elif is_subheader:
            skipped = quote_row(below.cells)
            warnings.append(f"skipped the units or labels below the header, {skipped}")
        else:
            break
        last = below
    if max(row.fits) > 0 <= sum(row.fits) and not is_given:
        warnings.append(f"used line {row.line} as the header, but it resembles data. {HEADER_HINT}")
    start = last.index + 1
    if has_row_above or last is not row:
        if len({*row.cells, ""}) <= row.filled_count:  # a name repeats
            other = rows[row.index - 1 if has_row_above else row.index + 1].cells
            names = _join_names(other, names) if has_row_above else _join_names(names, other)
        start += start < len(rows) and not rows[start].filled_count  # pandas leaves an empty row
    data_rows = [other.cells for other in rows[start:]]
    return Header(names, start, data_rows, warnings, row.cells if _differs_from_data(row) else ())


def _differs_from_data(row: SampleRow) -> bool:
    """Return whether a row that equals the header `row`, in any letter case, cannot be data."""
    if Fit.OTHER_TYPE in row.fits:
        return True
    cells, *below = ([cell.lower() for cell in cells] for cells in (row.cells, *row.rows_below))
    fits = compare_row(cells, [r for r in below if {*r} != {*cells}], row.sample.options)
    return Fit.KNOWN_CATEGORY not in fits and min(fits) <= 0


def _join_names(groups: Row, names: Row) -> Row:
    """Prefix each of the `names` with its group's, which spans the empty cells to its right."""
    if len(groups) != len(names):
        return names
    filled: Iterable[str] = accumulate(groups, lambda previous, group: group or previous)
    return [f"{group} {name}".strip() for group, name in zip(filled, names, strict=True)]


def _list_preamble_warnings(first: SampleRow) -> list[str]:
    """Return a warning if there are non-empty lines above `first`, the table's first row."""
    line_count = sum(row.filled_count > 0 for row in first.sample.rows[: first.index])
    return [f"skipped {format_count(line_count, 'line')} above the header"] if line_count else []


def _make_ambiguity_error(origin: str, row: SampleRow, cause: str) -> DataError:
    return DataError(f"{origin}, line {row.line}: {quote_row(row.cells)} {cause}. {HEADER_HINT}")
