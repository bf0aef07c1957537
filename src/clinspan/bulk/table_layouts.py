"""The layouts that have one row for each entity."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO

from clinspan.bulk.layouts import Rows
from clinspan.document import Document, FailedNote
from clinspan.formats.omop import row_ids
from clinspan.formats.tables.entity_rows import NOTES_BEFORE_HEADER
from clinspan.formats.tables.sinks import ROW_GROUP_ROWS, arrow_schema, arrow_table, delimited_lines, delimited_sink
from clinspan.formats.tally import Tally

_CHARACTERS_BEFORE_HEADER = 20_000_000


def with_meta_keys(notes: Iterator[Document | FailedNote]) -> tuple[tuple[str, ...], Iterator[Document | FailedNote]]:
    """The fields of `meta` in the first notes, which get a column each, and all the notes again."""
    first, characters = [], 0
    keys: dict[str, None] = {}
    for note in notes:
        first.append(note)
        if isinstance(note, Document):
            keys |= dict.fromkeys(note.meta)
            characters += len(note.text)
        if len(first) == NOTES_BEFORE_HEADER or characters >= _CHARACTERS_BEFORE_HEADER:
            break
    return tuple(keys), chain(first, notes)


@dataclass(frozen=True)
class Delimited:
    rows: Rows
    delimiter: str
    on_terminal: bool = False

    def encode(self, documents: Sequence[Document], tally: Tally) -> list[bytes]:
        rows = (row for document in documents for row in self.rows.of(document, tally))
        lines = delimited_lines(rows, self.delimiter, self.on_terminal)
        return [line.encode() for line in lines] if self.rows.is_numbered else ["".join(lines).encode()]

    @contextmanager
    def open(self, file: BinaryIO, first_id: int) -> Iterator[Callable[[list[bytes]], None]]:
        delimited_sink(file, self.delimiter)(self.rows.schema)
        numbered_line = b"%d" + self.delimiter.encode() + b"%b"

        def append(lines: list[bytes]) -> None:
            nonlocal first_id
            if self.rows.is_numbered:
                lines = [numbered_line % pair for pair in zip(row_ids(first_id, len(lines)), lines, strict=True)]
                first_id += len(lines)
            file.write(b"".join(lines))

        yield append


@dataclass(frozen=True)
class Parquet:
    rows: Rows

    def encode(self, documents: Sequence[Document], tally: Tally) -> Any:
        fields = arrow_schema(self.rows.schema)
        fields = fields.remove(0) if self.rows.is_numbered else fields
        return arrow_table([row for document in documents for row in self.rows.of(document, tally)], fields)

    @contextmanager
    def open(self, file: BinaryIO, first_id: int) -> Iterator[Callable[[Any], None]]:
        fields = arrow_schema(self.rows.schema)
        import pyarrow.parquet

        pending: list[Any] = []

        def flush() -> None:
            if pending:
                writer.write_table(pyarrow.concat_tables(pending))
                pending.clear()

        def append(table: Any) -> None:
            nonlocal first_id
            if self.rows.is_numbered:
                ids = pyarrow.array(row_ids(first_id, len(table)), fields.field(0).type)
                table, first_id = table.add_column(0, fields.field(0), ids), first_id + len(table)
            if len(table):
                pending.append(table)
            if sum(map(len, pending)) >= ROW_GROUP_ROWS:
                flush()

        with pyarrow.parquet.ParquetWriter(file, fields) as writer:
            yield append
            flush()
