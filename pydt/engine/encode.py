"""Encoding of a typed table as the column facts that the bridge decodes. A row set is an int."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pydt.data.parsing.prolog_terms import encode_attribute
from pydt.data.table import Column, Table, TrainingTable, Type
from pydt.engine.handle import ModelHandle
from pydt.runtime.terms import Term
from pydt.typing import Array
from pydt.util.parallel import map_columns

type EncodedTable = list[Term]
type _CellEncoder = Callable[[Array | slice], tuple[Array, int, Term]]
"""Returns the codes of some rows of a column, the number of possible codes, and its kind."""

_WEIGHT_PRECISION = 40  # bits kept below the leading bit of the smallest weight
_MIN_FLOAT_EXPONENT = -1074
_MAX_COUNTING_RANGE = 4  # times the cell count; integers with a wider range are sorted instead


class _Ranking(NamedTuple):
    distinct_values: Array
    ranks: Array
    is_representative: Array
    """True for one cell of each distinct value."""
    is_unique: Array


def encode_training_table(table: TrainingTable) -> EncodedTable:
    row_count = table.features.row_count
    columns = enumerate((table.target, *table.features.columns))
    encoded = map_columns(lambda entry: encode_column(*entry), columns, row_count)
    (target, *attributes), column_facts = zip(*encoded, strict=True)
    facts = [Term("rows", row_count), *column_facts, Term("schema", attributes, target)]
    inferred = [column.attribute.name for column in table.features.columns if column.is_inferred]
    facts.append(Term("inferred", inferred))
    if table.groups is not None:
        facts.append(Term("groups", _encode_planes(table.groups, int(table.groups.max()) + 1)))
    if table.ignored:
        facts.append(Term("about", Term("ignored", table.ignored)))
    facts += [Term("about", Term("column_role", *entry)) for entry in table.roles.items()]
    if table.weights is not None and (weight_facts := _encode_weights(table.weights)):
        weighting = Term("weights", table.weight_type or "frequency", row_count)
        facts += [*weight_facts, Term("about", weighting)]
    return facts


def encode_column(index: int, column: Column) -> tuple[Term, Term]:
    """Return the attribute term and the column fact of a training column."""
    attribute, known = column.attribute, column.known
    if attribute.values is not None and not attribute.is_ordinal:
        count = len(attribute.values)
        fact = _make_column_fact(index, column.cells, known, count, Term("nominal", count))
        return encode_attribute(attribute), fact
    cells = _normalize_cells(column.cells if known is None else column.cells[known], attribute.type)
    values, *arrays = (_rank_by_counting if _is_dense_integer(cells) else _rank_by_sorting)(cells)
    ranks, is_representative, is_unique = (_pad_missing_rows(array, known) for array in arrays)
    kind = Term("numeric", _encode_values(values), *map(pack_bits, (is_representative, is_unique)))
    fact = _make_column_fact(index, ranks, known, len(values), kind)
    return encode_attribute(attribute, values[[0, -1]].tolist() if len(values) else (0, 0)), fact


class PredictionEncoder:
    """Encodes rows of `table`. A number becomes the next threshold of `model` at or above it.

    A number that an equation of `model` multiplies keeps its exact value instead, as does every
    number if `exact` is true.
    """

    def __init__(self, model: ModelHandle, table: Table, *, exact: bool = False) -> None:
        indices = {attribute.name: index for index, attribute in enumerate(model.attributes, 1)}
        self._columns = [
            (indices[column.attribute.name], column.known, _make_cell_encoder(model, column, exact))
            for column in table.columns
        ]

    def encode_rows(self, rows: Array | slice, row_count: int) -> EncodedTable:
        facts = [Term("rows", row_count)]
        for index, known, encode_cells in self._columns:
            codes, code_count, kind = encode_cells(rows)
            mask = None if known is None else known[rows]
            facts.append(_make_column_fact(index, codes, mask, code_count, kind))
        return facts


def _make_cell_encoder(model: ModelHandle, column: Column, exact: bool) -> _CellEncoder:
    name, values = column.attribute.name, column.attribute.values
    if values is not None:
        return lambda rows: (column.cells[rows], len(values), Term("nominal", len(values)))
    if exact or name in model.slope_names:
        return lambda rows: _encode_exact_numbers(column.cells[rows])
    thresholds = model.thresholds[name]
    codes = _bin_numbers(column.cells, thresholds)
    kind = Term("numeric", Term("listed", Term("values", *thresholds)), 0, 0)
    return lambda rows: (codes[rows], len(thresholds) + 1, kind)


def _encode_exact_numbers(cells: Array) -> tuple[Array, int, Term]:
    values, ranks = np.unique(cells, return_inverse=True)
    return ranks, len(values), Term("numeric", _encode_values(values), 0, 0)


def encode_prediction_table(model: ModelHandle, table: Table) -> EncodedTable:
    return PredictionEncoder(model, table).encode_rows(slice(None), table.row_count)


def pack_bits(mask: Array) -> int:
    """Return the set of rows where `mask` is not zero."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def decode_planes(planes: Sequence[int], row_count: int) -> Array:
    """Return each row's code, given a row set for each bit, most significant first."""
    codes = np.zeros(row_count, np.min_scalar_type((1 << len(planes)) - 1))
    for plane in planes:
        packed = np.frombuffer(plane.to_bytes((row_count + 7) // 8, "little"), np.uint8)
        codes += codes
        codes += np.unpackbits(packed, count=row_count, bitorder="little")
    return codes


def decode_signed_planes(planes: list[int], row_count: int) -> Array:
    """As `decode_planes`, for integers in two's complement."""
    sign_bit = 1 << (len(planes) - 1)
    return (decode_planes(planes, row_count).astype(np.int64) ^ sign_bit) - sign_bit


def _encode_planes(codes: Array, code_count: int) -> list[int]:
    """The inverse of `decode_planes`, for `codes` below `code_count`."""
    planes = []
    for bit in range(max(code_count - 1, 0).bit_length()):
        if bit % 8 == 0:
            byte = (codes >> bit if bit else codes).astype(np.uint8, copy=False)
        planes.append(pack_bits(byte & (1 << bit % 8)))
    return planes[::-1]


def _make_column_fact(
    index: int, codes: Array, known: Array | None, code_count: int, kind: Term
) -> Term:
    known_rows = "all" if known is None else pack_bits(known)
    return Term("column", index, known_rows, _encode_planes(codes, code_count), kind)


def _bin_numbers(cells: Array, thresholds: Sequence[float]) -> Array:
    """Count the sorted `thresholds` that are below each cell, compared exactly."""
    edges = np.array(thresholds, object)
    if cells.dtype.kind == "f" and all(type(t) is float or abs(t) < 2**53 for t in thresholds):
        edges = edges.astype(float)
    elif cells.dtype.kind == "i" and all(abs(t) < 2**63 for t in thresholds):
        edges = np.array([math.floor(t) for t in thresholds], np.int64)
    else:
        cells = cells.astype(object)
    return np.searchsorted(edges, cells).astype(np.min_scalar_type(len(thresholds)))


def _normalize_cells(cells: Array, column_type: Type) -> Array:
    """Convert floats to integers, so that thresholds are too; for REAL, convert -0.0 to 0.0."""
    if cells.dtype.kind != "f":
        return cells
    if column_type is Type.REAL:
        return cells + 0.0
    if not len(cells) or np.abs(cells).max() < 2**63:
        return cells.astype(np.int64)
    return np.array([int(cell) for cell in cells.tolist()], object)


def _is_dense_integer(cells: Array) -> bool:
    """Return whether `cells` are integers whose range is small enough for a counting sort."""
    if cells.dtype.kind != "i" or not len(cells):
        return False
    return int(cells.max()) - int(cells.min()) < _MAX_COUNTING_RANGE * len(cells)


def _rank_by_counting(cells: Array) -> _Ranking:
    minimum = cells.min()
    offsets = cells - minimum
    counts = np.bincount(offsets)
    present = np.flatnonzero(counts)
    rank, row = np.empty((2, len(counts)), np.uint32)
    rank[present] = np.arange(len(present))
    row[offsets] = np.arange(len(cells), dtype=np.uint32)
    is_representative, is_unique = np.zeros((2, len(cells)), bool)
    is_representative[row[present]] = is_unique[row[counts == 1]] = True
    return _Ranking(present + minimum, rank.take(offsets), is_representative, is_unique)


def _rank_by_sorting(cells: Array) -> _Ranking:
    order, sorted_cells = _sort_cells(cells)
    starts = np.ones(len(cells) + 1, bool)
    starts[1:-1] = sorted_cells[1:] != sorted_cells[:-1]
    ranks = np.empty(len(cells), np.uint32)
    ranks[order] = np.cumsum(starts[:-1], dtype=np.uint32)
    ranks -= 1
    is_representative, is_unique = np.empty((2, len(cells)), bool)
    is_representative[order], is_unique[order] = starts[:-1], starts[:-1] & starts[1:]
    return _Ranking(sorted_cells.compress(starts[:-1]), ranks, is_representative, is_unique)


def _sort_cells(cells: Array) -> tuple[Array, Array]:
    """Return the permutation that sorts `cells`, and the sorted cells."""
    if cells.dtype.kind != "f":
        order = np.argsort(cells)
        return order, cells[order]
    # `sort` is five times as fast as `argsort`. So each float becomes an integer with the same
    # order, whose low bits are replaced by the row index.
    index_mask = (1 << len(cells).bit_length()) - 1
    order = cells.view(np.int64) >> 63
    order &= 2**63 - 1
    order ^= cells.view(np.int64)
    order &= ~index_mask
    order |= np.arange(len(cells), dtype=np.uint32)
    order.sort()
    order &= index_mask
    sorted_cells = cells.take(order)
    if (sorted_cells[1:] < sorted_cells[:-1]).any():  # floats that differ only in the low bits
        correction = np.argsort(sorted_cells, kind="stable")
        return order[correction], sorted_cells[correction]
    return order, sorted_cells


def _pad_missing_rows(values: Array, known: Array | None) -> Array:
    """Expand `values`, which has an entry for each `known` row, with zeros for the others."""
    if known is None:
        return values
    padded = np.zeros(len(known), values.dtype)
    padded[known] = values
    return padded


def _encode_values(values: Array) -> Term:
    """Encode a column's sorted distinct values, as big-endian bytes if they fit 64 bits."""
    match values.dtype.kind:
        case "f":
            return Term("floats", values.astype(">f8").tobytes())
        case "i":
            return Term("integers", values.astype(">i8").tobytes())
    return Term("listed", Term("values", *values.tolist()))


def _encode_weights(weights: Array) -> list[Term]:
    """Return a row set for each distinct weight or, if that takes fewer, for each bit."""
    remainders = weights.astype(float)
    distinct = np.unique(remainders)
    if distinct.tolist() == [1]:
        return []
    facts = []
    highest, lowest = (math.frexp(weight)[1] - 1 for weight in distinct[[-1, 0]])
    for exponent in range(highest, max(lowest - _WEIGHT_PRECISION, _MIN_FLOAT_EXPONENT) - 1, -1):
        bit_weight = math.ldexp(1, exponent)
        if (rows := remainders >= bit_weight).any():
            remainders -= rows * bit_weight
            facts.append(Term("weight", bit_weight, pack_bits(rows)))
        if len(facts) >= len(distinct):
            return [Term("weight", w, pack_bits(weights == w)) for w in distinct.tolist()]
    return facts
