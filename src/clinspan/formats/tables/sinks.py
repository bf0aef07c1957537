"""Put rows into CSV, XLSX or Parquet bytes, so that text stays text.

Each function returns an opener, which takes the columns once they are known and returns the sink for rows.
"""

import csv
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from datetime import date, datetime
from types import SimpleNamespace
from typing import Any, BinaryIO

from clinspan.errors import InputError, require_libraries
from clinspan.formats.tables.cells import EXCEL_CELL_CHARACTERS, EXCEL_ROWS

Value = str | int | float | bool | date | None
Schema = dict[str, type]
Sink = Callable[[Sequence[Sequence[Value]]], None]

ROW_GROUP_ROWS = 50_000
_FORMULA_START = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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


def workbook_sink(file: BinaryIO, stack: ExitStack) -> Callable[[Schema], Sink]:
    import xlsxwriter

    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="clinspan-"))
    book = stack.enter_context(xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch}))
    sheet = book.add_worksheet("entities")
    written = 0

    def write(rows: Sequence[Sequence[Value]]) -> None:
        nonlocal written
        if written + len(rows) > EXCEL_ROWS:
            raise InputError(f"A sheet holds {EXCEL_ROWS:,} rows, and there are more entities. Write CSV or Parquet.")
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


def parquet_sink(file: BinaryIO, stack: ExitStack) -> Callable[[Schema], Sink]:
    require_libraries(["pyarrow"], "Writing Parquet", "parquet")
    import pyarrow.parquet

    def begin(schema: Schema) -> Sink:
        fields = arrow_schema(schema)
        writer = stack.enter_context(pyarrow.parquet.ParquetWriter(file, fields))
        pending: list[Sequence[Value]] = []

        def flush() -> None:
            if pending:
                writer.write_table(pyarrow.table(list(map(list, zip(*pending, strict=True))), schema=fields))
                pending.clear()

        def write(rows: Sequence[Sequence[Value]]) -> None:
            pending.extend(rows)
            if len(pending) >= ROW_GROUP_ROWS:
                flush()

        stack.callback(flush)
        return write

    return begin
