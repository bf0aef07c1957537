"""Fill a database table so that it holds every note's entities exactly once, however often the run is repeated.

Each row carries a checksum of its note and of the setup, so the table itself tells what is done.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Protocol

import msgspec

from clinspan.bulk.chunks import Chunk, Outcome, in_chunks
from clinspan.bulk.crew import Crew
from clinspan.bulk.layouts import Rows
from clinspan.document import Document, FailedNote
from clinspan.errors import ClinspanError
from clinspan.formats.omop import CHECKSUM_DIGITS
from clinspan.formats.tables.entity_rows import EntityRows
from clinspan.formats.tables.sinks import Schema, Value
from clinspan.formats.tally import Tally

if TYPE_CHECKING:
    from clinspan.formats.database.results import ResultTable

_MAX_ID_CHARACTERS = 500  # More would not fit PostgreSQL's index.


class CheckedRows(Rows, Protocol):
    def checksum(self, document: Document) -> str: ...


@dataclass(frozen=True)
class CheckedEntityRows:
    """The columns of an entity table, and then the checksum. `setup` is a hash of the model, lists and options."""

    rows: EntityRows
    setup: str

    is_numbered = False

    @property
    def schema(self) -> Schema:
        """Databases may take two names that differ only in case for one."""
        taken, schema = {"checksum"}, {}
        for name, kind in self.rows.schema.items():
            while not name or name.lower() in taken:
                name = f"meta_{name}"
            taken.add(name.lower())
            schema[name] = kind
        return schema | {"checksum": str}

    def checksum(self, document: Document) -> str:
        content = msgspec.json.encode([self.setup, document.text, document.meta])
        return hashlib.sha256(content).hexdigest()[:CHECKSUM_DIGITS]

    def of(self, document: Document, tally: Tally) -> list[list[Value]]:
        checksum = self.checksum(document)
        return [[*row, checksum] for row in self.rows.of(document, tally)]


@dataclass(frozen=True)
class _TableLayout:
    rows: CheckedRows

    def key(self, document: Document) -> str | int:
        return document.id if self.rows.is_numbered else str(document.id)

    def encode(self, documents: Sequence[Document], tally: Tally) -> tuple[list[str | int], list[tuple[Value, ...]]]:
        rows = [tuple(map(_storable, row)) for document in documents for row in self.rows.of(document, tally)]
        return list(map(self.key, documents)), rows


def _storable(value: Value) -> Value:
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")  # PostgreSQL cannot store NUL.
    return str(value) if isinstance(value, date) else value


def fill_table(
    table: "ResultTable", notes: Iterable[Document | FailedNote], crew: Crew, rows: CheckedRows
) -> Iterator[tuple[Chunk, Outcome]]:
    """Yield each chunk once it is committed."""
    layout = _TableLayout(rows)

    def lacking(chunk: Chunk) -> Chunk:
        there = table.checksums(list(map(layout.key, chunk.documents)))
        new = [note for note in chunk.documents if not there or (str(note.id), rows.checksum(note)) not in there]
        return Chunk(new, chunk.failures, skipped=len(chunk.documents) - len(new))

    for chunk, outcome in crew.tag(map(lacking, in_chunks(_with_usable_ids(notes))), layout):
        for ids, new_rows in outcome.pieces:
            if ids and (removed := table.replace(ids, new_rows)):
                finding = "Earlier rows that were replaced, as their note, the model, a list or an option has changed"
                outcome.tally.add(finding, f"at or after note {ids[0]}", removed)
        yield chunk, outcome


def _with_usable_ids(notes: Iterable[Document | FailedNote]) -> Iterator[Document | FailedNote]:
    """A second note with the same id would replace the first."""
    # A database with no name lives in a private temporary file, so memory stays flat.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        try:
            seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
            for note in notes:
                name = str(note.id)
                if isinstance(note, FailedNote):
                    yield note
                elif "\0" in name or len(name) > _MAX_ID_CHARACTERS:
                    cause = f"a table takes ids of up to {_MAX_ID_CHARACTERS} characters, with no NUL. Change the id."
                    yield FailedNote(name[:50], cause)
                elif seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (name,)).rowcount:
                    yield note
                else:
                    yield FailedNote(
                        note.id, "an earlier note has the same id, and a table needs each once. Change it."
                    )
        except sqlite3.OperationalError as error:
            raise ClinspanError(f"Cannot keep the list of ids: {error}. Set TMPDIR to a disk with room.") from None
