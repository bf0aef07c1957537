"""Open a table of any kind as a header and the rows below it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from clinspan.errors import InputError
from clinspan.formats.tables.columns import HEADER_SEARCH_ROWS, Column, Header, Row, filled_width, find_header
from clinspan.formats.tables.delimited import read_delimited

KINDS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet"}


@dataclass(frozen=True)
class Table:
    """`rows` leaves out blank rows and repeats of the header."""

    header: Header
    rows: Iterator[Row]
    is_delimited: bool  # Only there does a row's length tell of a stray delimiter or line break.

    def place(self, row: Row) -> str:
        return f"{self.header.place}, {'line' if self.is_delimited else 'row'} {row.line}"

    def overflow(self, row: Row) -> str | None:
        """What is wrong with a row that runs past the header, if it does."""
        width = len(self.header.names)
        if self.is_delimited and len(row.cells) > width and any(row.cells[width:]):
            return f"{len(row.cells)} cells for {width} columns. Put a cell that holds the separator in quotes."
        return None


@contextmanager
def open_table(
    path: Path, kind: str, key: Column, others: Sequence[Column], *, encoding: str, sheet: str | None
) -> Iterator[Table]:
    """The header is the row that names the `key` column. If the key is a number, the table has no header."""
    with closing(_read_rows(path, kind, key, others, encoding, sheet)) as all_rows:
        rows = (row for row in all_rows if not row.is_blank())
        opening = list(islice(rows, HEADER_SEARCH_ROWS))
        if not opening:
            raise InputError(f"{path} is empty, and a table was expected. Check that it is the right file.")
        widest = max(opening, key=filled_width)
        index = find_header(opening, key)
        if key.chosen and key.chosen.isdecimal() and kind != "parquet":
            names = [str(number + 1) for number in range(len(widest.cells))]
            body: Iterator[Row] = chain(opening, rows)
        elif index is None:
            raise Header(str(path), _names(opening[0] if kind == "parquet" else widest)).lacks(key)
        else:
            names, cells = _names(opening[index]), opening[index].cells
            body = (row for row in chain(opening[index + 1 :], rows) if len(names) == 1 or row.cells != cells)
        yield Table(Header(str(path), names), body, is_delimited=kind in ("csv", "tsv"))


def _names(row: Row) -> list[str]:
    names = [(cell or "").strip() for cell in row.cells]
    while len(names) > 1 and not names[-1]:
        names.pop()
    return names


def _read_rows(
    path: Path, kind: str, key: Column, others: Sequence[Column], encoding: str, sheet: str | None
) -> Generator[Row]:
    if kind == "xlsx":
        from clinspan.formats.tables.workbook import read_workbook

        return read_workbook(path, sheet, key)
    if kind == "parquet":
        from clinspan.formats.tables.parquet import read_parquet

        return read_parquet(path, [key, *others])
    return read_delimited(path, kind, encoding, key)
