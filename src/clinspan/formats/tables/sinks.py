"""Put rows into CSV, XLSX or Parquet bytes, so that text stays text.

Each function returns an opener, which takes the columns once they are known and returns the sink for rows.
"""

import csv
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

from clinspan.errors import InputError, require_libraries
from clinspan.formats.destination import open_destination
from clinspan.formats.tables.cells import EXCEL_CELL_CHARACTERS, EXCEL_ROWS

Value = str | int | float | bool | date | None
Schema = dict[str, type]
Sink = Callable[[Sequence[Sequence[Value]]], None]

ROW_GROUP_ROWS = 50_000
FORMULA_SIGN = r"[=+\-@＝＋－＠]"
_FORMULA_START = re.compile(rf"[\t\r\n]|\s*{FORMULA_SIGN}")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@contextmanager
def open_sink(target: Path | None, kind: str, sheet_name: str) -> Iterator[Callable[[Schema], Sink]]:
    """`kind` is "csv", "tsv", "xlsx" or "parquet". With no target, the table goes to standard output."""
    if target is None and kind in ("xlsx", "parquet") and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {kind}. Name a file with -o.")
    with open_destination(target, kind) as file, ExitStack() as stack:
        if kind == "parquet":
            yield _parquet_sink(file, stack)
        elif kind == "xlsx":
            yield workbook_sink(file, stack, sheet_name)
        else:
            yield delimited_sink(file, "\t" if kind == "tsv" else ",")


def delimited_lines(rows: Iterable[Sequence[Value]], delimiter: str, on_terminal: bool) -> list[str]:
    def inert(value: Value) -> Value:
        if not isinstance(value, str):
            return value
        if on_terminal:
            value = _TERMINAL_CONTROL.sub(lambda control: repr(control[0])[1:-1], value)
        return "'" + value if _FORMULA_START.match(value) else value

    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(map(inert, row) for row in rows)
    return lines


def without_formula_guard(cell: str) -> str:
    """The text that `delimited_lines` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell, 1) else cell


def delimited_sink(file: BinaryIO, delimiter: str) -> Callable[[Schema], Sink]:
    on_terminal = file.isatty()

    def write(rows: Sequence[Sequence[Value]]) -> None:
        file.write("".join(delimited_lines(rows, delimiter, on_terminal)).encode())

    def begin(schema: Schema) -> Sink:
        if not on_terminal:
            file.write("\ufeff".encode())  # Without it, Excel reads the file in the local code page.
        write([list(schema)])
        return write

    return begin


def workbook_sink(file: BinaryIO, stack: ExitStack, sheet_name: str) -> Callable[[Schema], Sink]:
    import xlsxwriter

    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="clinspan-"))
    book = stack.enter_context(xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch}))
    sheet = book.add_worksheet(sheet_name)
    written = 0

    def write(rows: Sequence[Sequence[Value]]) -> None:
        nonlocal written
        if written + len(rows) > EXCEL_ROWS:
            raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows, and there are more. Write CSV or Parquet.")
        for row in rows:
            for column, value in enumerate(row):
                _write_cell(sheet, written, column, value)
            written += 1

    def begin(schema: Schema) -> Sink:
        sheet.freeze_panes(1, 0)
        write([list(schema)])
        return write

    return begin


def _write_cell(sheet: Any, row: int, column: int, value: Value) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif len(value) > EXCEL_CELL_CHARACTERS:
        raise InputError(
            f"Row {row + 1}, column {column + 1} has {len(value):,} characters, and a cell holds "
            f"{EXCEL_CELL_CHARACTERS:,}. Write CSV or Parquet."
        )
    elif value.startswith("<r>"):  # XlsxWriter would take it for its own rich-text XML, and not escape it.
        sheet.write_rich_string(row, column, "<", "r", value[2:])
    else:
        sheet.write_string(row, column, value)


def arrow_schema(schema: Schema) -> Any:
    import pyarrow

    types = {str: "string", int: "int64", float: "float64", bool: "bool", date: "date32", datetime: "timestamp[us]"}
    return pyarrow.schema({name: types[kind] for name, kind in schema.items()})


def arrow_table(rows: Sequence[Sequence[Value]], fields: Any) -> Any:
    import pyarrow

    return pyarrow.table(list(map(list, zip(*rows, strict=True))), schema=fields) if rows else fields.empty_table()


def _parquet_sink(file: BinaryIO, stack: ExitStack) -> Callable[[Schema], Sink]:
    require_libraries(["pyarrow"], "Writing Parquet", "parquet")
    import pyarrow.parquet

    def begin(schema: Schema) -> Sink:
        fields = arrow_schema(schema)
        writer = stack.enter_context(pyarrow.parquet.ParquetWriter(file, fields))
        pending: list[Sequence[Value]] = []

        def flush() -> None:
            if pending:
                writer.write_table(arrow_table(pending, fields))
                pending.clear()

        def write(rows: Sequence[Sequence[Value]]) -> None:
            pending.extend(rows)
            if len(pending) >= ROW_GROUP_ROWS:
                flush()

        stack.callback(flush)
        return write

    return begin
