"""Files: opening and decompressing them, identifying their format, and decoding their text."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TextIO
lazy import tempfile
lazy import zipfile
lazy import zlib
lazy from compression.zstd import ZstdError
lazy from lzma import LZMAError

lazy import chardet

from pydt.data.messages import format_count, quote_list
from pydt.data.options import SourceOptions
from pydt.data.raw_table import RawTable
from pydt.data.readers.delimited import read_delimited
from pydt.errors import DataError, OptionError
lazy from pydt.data.readers.arff import read_arff
lazy from pydt.data.readers.columnar import read_columnar
lazy from pydt.data.readers.json_tables import read_json
lazy from pydt.data.readers.prolog import read_prolog
lazy from pydt.data.readers.workbooks import read_workbook

BATCH_ROWS = 100_000

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)
_COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh\d1AY",
    "lzma": rb"\xfd7zXZ",
    "compression.zstd": rb"\x28\xb5\x2f\xfd",
}
"""The module that opens each format, and the format's signature."""
_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COLUMNAR_SIGNATURES = (b"PAR1", b"ARROW1\0\0")
_TAR_SIGNATURE_SPAN = slice(257, 262)
_CHUNK_SIZE = 1 << 20
_ENCODING_SAMPLE_SIZE = 1 << 16
_ARFF = re.compile(r"(?:\s*+%.*+)*+\s*@relation\b", re.IGNORECASE)
_JSON = re.compile(r'(?:```.*)?\s*(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:')
_PROLOG = re.compile(r"(?m)^(attribute_values\(|example\(.*,\s*\[)")

type _Parts = Iterator[RawTable]


@contextmanager
def open_source(source: Any, options: SourceOptions) -> Iterator[Callable[[bool], _Parts]]:
    """Yield a function of `batched` that reads the table. A stream is copied, to be re-readable."""
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else ""
    origin = "standard input" if path == "-" else path or str(getattr(source, "name", "the stream"))
    with ExitStack() as stack:
        with _translate_errors(origin):
            if path == "-":
                source = sys.stdin.buffer
            if path == "-" or not (os.path.isfile(path) or os.path.isdir(path)):
                if not hasattr(source, "read"):
                    source = stack.enter_context(open(path, "rb"))
                copy = stack.enter_context(tempfile.NamedTemporaryFile(delete_on_close=False))
                while chunk := source.read(_CHUNK_SIZE):
                    copy.write(chunk.encode() if isinstance(chunk, str) else chunk)
                copy.close()
                path = copy.name
        yield partial(_read_file, Path(path), origin, options)


@contextmanager
def _translate_errors(origin: str) -> Iterator[None]:
    """Re-raise decoding, I/O and decompression errors as `DataError`."""
    try:
        yield
    except DataError, OptionError, GeneratorExit:  # without importing the lazy modules below
        raise
    except UnicodeError:
        raise DataError(
            f"{origin} is not text in any one encoding. Save it as CSV in UTF-8, "
            "or as xlsx, Parquet, ARFF or JSON Lines"
        ) from None
    except (OSError, EOFError, zlib.error, LZMAError, ZstdError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {origin:.200}: {cause}") from None


def _read_file(path: Path, origin: str, options: SourceOptions, batched: bool) -> _Parts:
    """Identify a file's format by its contents, and yield its table; in parts if `batched`."""
    batch_size = BATCH_ROWS if batched else None
    with _translate_errors(origin), ExitStack() as stack:
        file = None if path.is_dir() else stack.enter_context(path.open("rb"))
        stream = file and _decompress_stream(file, origin)
        if stream is None or _peek_signature(stream).startswith(_COLUMNAR_SIGNATURES):
            options.reject_layout_options(origin)
            source = stream.read() if stream and stream is not file else path
            yield from read_columnar(source, origin, batch_size)
        elif _peek_signature(stream).startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)):
            yield read_workbook(stream, origin, options)
        else:
            text = stack.enter_context(_open_as_text(stream))
            # Code pages can be distinguished only statistically, so the choice is reported.
            is_unicode = text.encoding.lower().startswith("utf")
            warnings = [] if is_unicode else [f"read the text as {text.encoding}, not UTF-8"]
            for raw in _read_text(text, origin, options, batch_size):
                yield replace(raw, warnings=(*warnings, *raw.warnings))
                warnings = []


def _peek_signature(stream: IO[bytes]) -> bytes:
    signature = stream.read(max(map(len, _COLUMNAR_SIGNATURES)))  # the longest signature
    stream.seek(0)
    return signature


def _decompress_stream(stream: IO[bytes], origin: str) -> IO[bytes]:
    """Open a compressed file's content, or the only member of a non-workbook ZIP archive."""
    for module, signature in _COMPRESSIONS.items():
        if re.match(signature, _peek_signature(stream)):
            stream = import_module(module).open(stream)
    if _peek_signature(stream).startswith(_ZIP_SIGNATURE):
        archive = zipfile.ZipFile(stream)
        members = [n for n in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX)", n)]
        stream.seek(0)
        if not {"[Content_Types].xml", "mimetype"} & set(members):
            if len(members) != 1:
                listed = f"{format_count(len(members), 'file')}: {quote_list(members)}"
                raise DataError(f"{origin} is a ZIP archive of {listed}. Extract the one to read")
            try:
                return archive.open(members[0])
            except RuntimeError as error:  # a password, or an unsupported compression method
                raise DataError(f"cannot read the ZIP archive {origin}: {error}") from None
    return stream


def _open_as_text(stream: IO[bytes]) -> TextIO:
    """Decode `stream` in the encoding of its first chunk that is not ASCII, wherever that is."""
    chunks = iter(partial(stream.read, _ENCODING_SAMPLE_SIZE), b"")
    sample = next((chunk for chunk in chunks if not chunk.isascii() or b"\0" in chunk), b"")
    sample += stream.readline(_ENCODING_SAMPLE_SIZE)  # so that it ends with a whole character
    stream.seek(0)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] if sample else None
    return io.TextIOWrapper(stream, encoding or "utf-8")


def _read_text(text: TextIO, origin: str, options: SourceOptions, batch_size: int | None) -> _Parts:
    """Read `text` as ARFF, JSON, Prolog or delimited text, by its contents or its extension."""
    head = text.read(_CHUNK_SIZE)
    text.seek(0)
    if not head.strip():
        raise DataError(f"{origin} is empty: it has no header and no rows")
    if head[_TAR_SIGNATURE_SPAN] == "ustar" and "\0" in head:
        raise DataError(f"{origin} is a tar archive: extract the file to read")
    if _ARFF.match(head) or origin.lower().endswith(".arff"):
        tables = read_arff(text, origin, batch_size)
    elif _JSON.match(head) or origin.lower().endswith((".jsonl", ".ndjson", ".json")):
        tables = read_json(text, origin, options.names, batch_size)
    elif _PROLOG.search(head) or origin.endswith(".pl"):
        tables = read_prolog(text, origin)
    else:
        replace(options, header=None).reject_layout_options(origin)
        return read_delimited(text, origin, options, batched=batch_size is not None)
    options.reject_layout_options(origin)
    return tables
