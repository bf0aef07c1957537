"""Write one row per entity."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from clinspan.atomic import replacing_file
from clinspan.document import Document, Entity
from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.tables.sinks import Schema, Sink, Value, delimited_sink, parquet_sink, workbook_sink

_ENTITY_COLUMNS: Schema = {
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


class TableWriter:
    """The first batch decides which fields of `meta` get a column, since the header cannot wait for the last."""

    def __init__(self, open_sink: Callable[[Schema], Sink]) -> None:
        self._open_sink = open_sink
        self._sink: Sink | None = None
        self._meta_keys: list[str] = []
        self._warned = False

    def write(self, documents: Sequence[Document]) -> None:
        if not documents:
            return
        keys = dict.fromkeys(key for document in documents for key in document.meta)
        if self._sink is None:
            self._meta_keys = list(keys)
        elif not self._warned and (late := [key for key in keys if key not in self._meta_keys]):
            self._warned = True
            message = f"The table has no column for meta that the first notes lack ({late[0]}). JSONL keeps it all."
            warnings.warn(message, ClinspanWarning, stacklevel=2)
        rows = []
        for document in documents:
            meta = [_meta_text(document.meta.get(key)) for key in self._meta_keys]
            rows += [[str(document.id), *_entity_values(entity), *meta] for entity in document.entities]
        self._started_sink()(rows)

    def _started_sink(self) -> Sink:
        if self._sink is None:
            schema = dict(_ENTITY_COLUMNS)
            for name in self._meta_keys:
                while name in schema:
                    name = f"meta_{name}"
                schema[name] = str
            self._sink = self._open_sink(schema)
        return self._sink


@contextmanager
def open_table_writer(target: Path | None, kind: str) -> Iterator[TableWriter]:
    """`kind` is "csv", "tsv", "xlsx" or "parquet". With no target, the table goes to standard output."""
    with ExitStack() as stack:
        file: BinaryIO
        if target is not None:
            file = stack.enter_context(stack.enter_context(replacing_file(target)).open("wb"))
            if target.suffix.lower() == ".gz":
                import gzip

                file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))  # type: ignore[assignment]
        elif kind in ("xlsx", "parquet") and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show {kind}. Name a file with -o.")
        else:
            file = sys.stdout.buffer
            stack.callback(file.flush)
        if kind == "parquet":
            writer = TableWriter(parquet_sink(file, stack))
        elif kind == "xlsx":
            writer = TableWriter(workbook_sink(file, stack))
        else:
            writer = TableWriter(delimited_sink(file, "\t" if kind == "tsv" else ","))
        yield writer
        writer._started_sink()  # A run with no notes still gives a header.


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
