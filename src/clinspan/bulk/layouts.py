"""Output formats in two halves: a worker encodes tagged notes as a piece, and the parent joins the pieces."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

from clinspan.bulk.chunks import pack
from clinspan.document import Document
from clinspan.formats.json import jsonl
from clinspan.formats.tally import Tally

if TYPE_CHECKING:
    from clinspan.formats.tables.sinks import Schema, Value


class Layout(Protocol):
    """It travels to a worker with every chunk, so it is small and pickles."""

    def encode(self, documents: Sequence[Document], tally: Tally) -> Any: ...


class FileLayout(Layout, Protocol):
    def open(self, file: BinaryIO, first_id: int) -> AbstractContextManager[Callable[[Any], object]]:
        """Yield a function that appends a piece. Where rows are numbered, the first gets `first_id`."""


class Rows(Protocol):
    """One row for each entity."""

    @property
    def schema(self) -> "Schema": ...

    @property
    def is_numbered(self) -> bool:
        """If so, the first column counts rows. Only the parent knows the count, so `of` leaves that column out."""

    def of(self, document: Document, tally: Tally) -> "list[list[Value]]": ...


class WholeNotes:
    """For the writers that need the notes themselves."""

    def encode(self, documents: Sequence[Document], tally: Tally) -> bytes:
        return pack(documents)


@dataclass(frozen=True)
class JsonLines:
    include_text: bool

    def encode(self, documents: Sequence[Document], tally: Tally) -> bytes:
        return jsonl.encode(documents, self.include_text)

    @contextmanager
    def open(self, file: BinaryIO, first_id: int) -> Iterator[Callable[[bytes], object]]:
        yield file.write
