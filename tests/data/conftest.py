import pytest

from pydt.data.rows import to_python


@pytest.fixture
def write_file(tmp_path):
    """A function that writes text or bytes to a file verbatim, and returns its path."""

    def write_file(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def decode_table():
    """A function that returns a table as {name: [Python values]}, with None for missing."""

    def decode_column(column):
        attribute = column.attribute
        known = [True] * len(column.cells) if column.known is None else column.known
        pairs = zip(column.cells.tolist(), known, strict=True)

        def decode_cell(cell):
            is_nominal = attribute.values is not None
            return attribute.values[cell] if is_nominal else to_python(attribute, cell)

        return [decode_cell(cell) if is_known else None for cell, is_known in pairs]

    def decode_table(table):
        columns = getattr(table, "columns", None) or (*table.features.columns, table.target)
        return {column.attribute.name: decode_column(column) for column in columns}

    return decode_table


@pytest.fixture(params=["csv", "polars"])
def each_csv_parser(request, monkeypatch):
    """Run a test twice: with the csv module, and with polars on blocks as for long files."""
    if request.param == "polars":
        monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
        monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 40)
