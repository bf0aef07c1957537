"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from clinspan.document import MAX_NOTE_CHARACTERS
from clinspan.errors import InputError
from clinspan.formats.tables.columns import HEADER_SEARCH_ROWS, Column, Row, filled_width, find_header
from clinspan.formats.tables.text_lines import read_lines

_OPENING_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?\s*', re.IGNORECASE)
_NO_DELIMITER = "\x1f"  # In a table of one column, a comma is part of the cell.


def read_delimited(path: Path, kind: str, encoding: str, key: Column) -> Generator[Row]:
    """`kind` is "csv", "tsv", or "unquoted" for tab-separated text in which a quote is only a character."""
    # The limit is global. It also stops a quote that never closes from filling memory.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_NOTE_CHARACTERS))
    lines = read_lines(path, encoding)
    try:
        if kind == "unquoted":
            yield from (Row(number, line.rstrip("\r\n").split("\t")) for number, line in enumerate(lines, 1))
            return
        opening = list(islice(lines, _OPENING_LINES))
        if opening and (hint := _EXCEL_HINT.fullmatch(opening[0])):
            delimiter, opening[0] = hint[1], "\n"
        else:
            delimiter = _choose_delimiter(opening, path, kind, key)
        yield from _parse(chain(opening, lines), delimiter, path)
    finally:
        lines.close()


def _choose_delimiter(opening: list[str], path: Path, kind: str, key: Column) -> str:
    """The delimiter that gives the widest header. Without a header, the one that splits the most rows."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows: list[Row] = []
        try:
            for row in islice(_parse(opening, delimiter, path), HEADER_SEARCH_ROWS):
                rows.append(row)
        except InputError:  # The wrong delimiter, or the opening ends inside a cell. The rows before still count.
            pass
        if (header := find_header(rows, key)) is None:
            return 0, sum(len(row.cells) > 1 for row in rows)
        return filled_width(rows[header]), len(rows[header].cells)

    merits = {delimiter: merit(delimiter) for delimiter in ("\t,;|" if kind == "tsv" else ",;\t|")}
    best = max(merits, key=merits.__getitem__)
    return _NO_DELIMITER if merits[best] == (1, 1) and best != "\t" else best


def _parse(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for text in lines:
            latest = text
            yield text

    reader = csv.reader(remembered(), delimiter=delimiter, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Databases write TSV with no quoting, so a cell may simply begin with a quoted word.
            if delimiter != "\t" or reader.line_num != line or latest.count('"') % 2:
                raise InputError(
                    f"{path}, line {line}: a quoted cell that starts in this row is not closed properly ({error}). "
                    'Close it, and write each quote inside it twice, as "".'
                ) from None
            cells = latest.rstrip("\r\n").split("\t")
        yield Row(line, cells)
