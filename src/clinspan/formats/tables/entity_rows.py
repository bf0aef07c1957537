"""Write one row per entity."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from clinspan.document import Document, Entity
from clinspan.formats.renderer import Renderer
from clinspan.formats.tables.sinks import Schema, Sink, Value, open_sink
from clinspan.formats.tally import Tally

NOTES_BEFORE_HEADER = 1_000
_LATE_META = "fields of meta that the first notes lack; notes that lost some"
ENTITY_COLUMNS: Schema = {
    "id": str,
    "start": int,
    "end": int,
    "text": str,
    "label": str,
    "score": float,
    "source": str,
    "codes": str,
    "groups": str,
    "assertion": str,
    "experiencer": str,
    "historical": bool,
    "section": str,
}


class Writer(Renderer):
    title = "A table of entities"
    holds = frozenset({*ENTITY_COLUMNS, "meta", "annotated"})

    def __init__(self, tally: Tally, every_loss: bool) -> None:
        super().__init__(tally)
        self._every_loss = every_loss
        if not every_loss:
            self.holds |= {"triggers"}

    def render(self, document: Document) -> list[list[Value]]:
        """The note's rows, without its meta."""
        if not document.entities:
            self._tally.add("Notes with no entities, which have no row in the table", f"note {document.id}")
        if self._every_loss and document.text:
            self.cannot_hold("the text around the entities; notes that lost it", document)
        return [[str(document.id), *_entity_values(entity)] for entity in document.entities]


@dataclass(frozen=True)
class EntityRows:
    """The rows of a table whose columns are settled."""

    meta_keys: tuple[str, ...]

    is_numbered = False

    @property
    def schema(self) -> Schema:
        schema = dict(ENTITY_COLUMNS)
        for name in self.meta_keys:
            while name in schema:
                name = f"meta_{name}"
            schema[name] = str
        return schema

    def of(self, document: Document, tally: Tally) -> list[list[Value]]:
        writer = Writer(tally, every_loss=False)
        rows = writer.render(document)
        if rows and document.meta.keys() - self.meta_keys:
            writer.cannot_hold(_LATE_META, document)
        cells = [_meta_text(document.meta.get(key)) for key in self.meta_keys]
        return [row + cells for row in rows] if cells else rows


class _Table:
    """The first notes with entities decide which fields of `meta` get a column: the header cannot wait for the last."""

    def __init__(self, begin: Callable[[Schema], Sink], writer: Writer) -> None:
        self._begin, self._writer = begin, writer
        self._sink: Sink | None = None
        self._meta_keys: dict[str, None] = {}
        self._pending: list[tuple[list[list[Value]], dict[str, object]]] = []

    def add(self, document: Document) -> None:
        rows = self._writer.render(document)
        if self._sink is None:
            self._meta_keys |= dict.fromkeys(document.meta)
        elif rows and not document.meta.keys() <= self._meta_keys.keys():
            self._writer.cannot_hold(_LATE_META, document)
        if rows:
            self._pending.append((rows, document.meta))
            if self._sink or len(self._pending) == NOTES_BEFORE_HEADER:
                self.flush()

    def flush(self) -> None:
        self._sink = self._sink or self._begin(EntityRows(tuple(self._meta_keys)).schema)
        for rows, meta in self._pending:
            cells = [_meta_text(meta.get(key)) for key in self._meta_keys]
            self._sink([[*row, *cells] for row in rows])
        self._pending.clear()


@contextmanager
def open_entity_table(target: Path | None, kind: str, writer: Writer) -> Iterator[Callable[[Document], None]]:
    with open_sink(target, kind, "entities") as begin:
        table = _Table(begin, writer)
        yield table.add
        table.flush()  # A run with no notes still gives a header.


def _entity_values(entity: Entity) -> list[Value]:
    return [
        entity.start,
        entity.end,
        entity.text,
        entity.label,
        entity.score,
        entity.source,
        "|".join(entity.codes) if entity.codes else None,
        "|".join(entity.groups) if entity.groups else None,
        entity.assertion,
        entity.experiencer,
        entity.historical,
        entity.section,
    ]


def _meta_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()
