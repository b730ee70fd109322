"""One interface to each database that runs SQL exports in the tests."""

import math
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import ClassVar
from unittest import mock

import duckdb
import pyarrow as pa
import pytest
lazy import pyarrow.parquet as pq

lazy from support import mysql, postgres


class Database:
    """A connection, and the `dialect` in which to export for it: None for portable SQL."""

    engine: ClassVar[str]
    """The name of the engine's own dialect."""
    identifier_quote = '"'
    preserves_order = True
    time_zone_statements = ("SET TimeZone = '{}'", "RESET TimeZone")
    column_types: ClassVar = {
        bool: "BOOLEAN",
        int: "BIGINT",
        float: "DOUBLE PRECISION",
        str: "TEXT",
        date: "DATE",
        datetime: "TIMESTAMP",
        time: "TIME",
    }

    def __init__(self, connection):
        self.connection = connection
        self.dialect = self.engine

    def execute(self, statement):
        """Run `statement`, and return the rows of its result, if it has one."""
        cursor = self.connection.execute(statement)
        return cursor.fetchall() if cursor.description else []

    @contextmanager
    def set_time_zone(self, zone):
        """Give the session the time zone `zone` within the block."""
        set_statement, reset_statement = self.time_zone_statements
        self.execute(set_statement.format(zone))
        try:
            yield
        finally:
            self.execute(reset_statement)

    def can_store_row(self, row):
        """Return whether a table can have the column names and the values of the dict `row`."""
        return True

    def quote_identifier(self, name):
        quote = self.identifier_quote
        return f"{quote}{name.replace(quote, 2 * quote)}{quote}"

    def create_table(self, cell_types, columns, table="data"):
        """Replace `table`. `cell_types` maps the name of each of the `columns` to a Python type."""
        declarations = (
            f"{self.quote_identifier(name)} {self.column_types[cell_type]}"
            for name, cell_type in cell_types.items()
        )
        self.execute(f"DROP TABLE IF EXISTS {table}")
        self.execute(f"CREATE TABLE {table} ({', '.join(declarations)})")
        self.insert_columns(table, columns)

    def create_literal_table(self, column_type, literals):
        """Replace the table `data` by one with the row number n, and the SQL `literals` in x."""
        self.execute("DROP TABLE IF EXISTS data")
        self.execute(f"CREATE TABLE data (n INTEGER, x {column_type})")
        rows = ", ".join(f"({index}, {literal})" for index, literal in enumerate(literals))
        self.execute(f"INSERT INTO data VALUES {rows}")

    def insert_columns(self, table, columns):
        raise NotImplementedError


class SQLite(Database):
    engine = "sqlite"
    time_zone_statements = ("", "")  # a session has no time zone

    def insert_columns(self, table, columns):
        texts = [[str(c) if isinstance(c, date | time) else c for c in cells] for cells in columns]
        statement = f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})"
        self.connection.executemany(statement, zip(*texts, strict=True))


class DuckDB(Database):
    engine = "duckdb"

    def insert_columns(self, table, columns):
        names = list(map(str, range(len(columns))))
        self.connection.from_arrow(pa.table(columns, names=names)).insert_into(table)


class PostgreSQL(Database):
    engine = "postgresql"
    preserves_order = False

    def insert_columns(self, table, columns):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)


class MySQL(Database):
    """MySQL or MariaDB. Text columns have the default collation, which ignores case and accents."""

    engine = "mysql"
    identifier_quote = "`"
    preserves_order = False
    time_zone_statements = ("SET time_zone = '{}'", "SET time_zone = DEFAULT")
    column_types: ClassVar = Database.column_types | {datetime: "DATETIME(6)", time: "TIME(6)"}

    def execute(self, statement):
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall())

    def can_store_row(self, row):
        is_finite = all(math.isfinite(cell) for cell in row.values() if isinstance(cell, float))
        return is_finite and all(max(name) <= "\uffff" for name in row)

    def insert_columns(self, table, columns):
        with self.connection.cursor() as cursor:
            statement = f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(columns))})"
            cursor.executemany(statement, list(zip(*columns, strict=True)))


class Spark(Database):
    """A SparkSession. Its tables are Parquet files in `directory`, so no value is a constant."""

    engine = "spark"
    identifier_quote = "`"
    preserves_order = False
    time_zone_statements = ("SET TIME ZONE '{}'", "SET TIME ZONE LOCAL")
    arrow_types: ClassVar = {
        bool: pa.bool_(),
        int: pa.int64(),
        float: pa.float64(),
        str: pa.string(),
        date: pa.date32(),
        datetime: pa.timestamp("us"),
        time: pa.string(),
    }

    def __init__(self, connection, directory):
        super().__init__(connection)
        self.directory = directory

    def execute(self, statement):
        return list(map(tuple, self.connection.sql(statement).collect()))

    def create_table(self, cell_types, columns, table="data"):
        arrays = [
            pa.array([str(c) if isinstance(c, time) else c for c in cells], self.arrow_types[kind])
            for kind, cells in zip(cell_types.values(), columns, strict=True)
        ]
        path = Path(tempfile.mkdtemp(dir=self.directory), "table.parquet")
        pq.write_table(pa.table(arrays, names=[f"c{n}" for n in range(len(arrays))]), path)
        self.connection.read.parquet(str(path)).toDF(*cell_types).createOrReplaceTempView(table)

    def create_literal_table(self, column_type, literals):
        rows = ", ".join(f"({n}, CAST({text} AS {column_type}))" for n, text in enumerate(literals))
        self.execute(f"CREATE OR REPLACE TEMP VIEW data (n, x) AS VALUES {rows}")


@contextmanager
def open_database(name):
    """Yield a Database for the engine `name`. Skips the test if that is not installed."""
    match name:
        case "sqlite":
            with closing(sqlite3.connect(":memory:")) as connection:
                yield SQLite(connection)
        case "duckdb":
            with duckdb.connect() as connection:
                yield DuckDB(connection)
        case "postgresql":
            if not postgres.find_binary_directory():
                pytest.skip("PostgreSQL is not installed")
            with postgres.run_server() as connection:
                yield PostgreSQL(connection)
        case "mariadb" | "mysql":
            if not mysql.find_server_program(f"{name}d"):
                pytest.skip(f"{name}d is not installed")
            with mysql.run_server(f"{name}d") as connection:
                yield MySQL(connection)
        case "spark":
            if not shutil.which("java"):
                pytest.skip("Java is not installed")
            with tempfile.TemporaryDirectory() as directory, _start_spark(directory) as session:
                yield Spark(session, directory)
        case _:
            raise ValueError(f"there is no runner for the database {name!r}")


def _start_spark(directory):
    """Return a session in local mode, which listens only on the loopback interface."""
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # less CPU
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": directory,
    }
    with mock.patch.dict(os.environ, SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable):
        return builder.master("local[1]").config(map=settings).getOrCreate()
