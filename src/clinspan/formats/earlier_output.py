"""Tell a file that `clinspan tag` wrote, and that a new run may replace, from a file of notes."""

from itertools import islice
from pathlib import Path

import msgspec

from clinspan.errors import InputError
from clinspan.formats.catalogue import TABLES, format_of_extension
from clinspan.formats.source import extension, read_lines

_LINES_CHECKED = 1_000
_FIRST_COLUMNS = ["id", "start", "end", "text", "label", "score", "source"]


class _Entity(msgspec.Struct):
    score: float
    source: str


class _Note(msgspec.Struct):
    id: str | int
    meta: msgspec.Raw
    entities: list[_Entity]


def is_earlier_output(path: Path) -> bool:
    """Only JSONL and tables can tell: the other formats hold predictions just as they hold gold."""
    if path.is_dir():
        return not any(path.iterdir())
    kind = format_of_extension(extension(path))
    try:
        if kind in TABLES:
            from clinspan.formats.tables.columns import Column
            from clinspan.formats.tables.table import open_table

            with open_table(path, kind, Column("", "score"), [], encoding="utf-8") as table:
                return list(table.header.names[: len(_FIRST_COLUMNS)]) == _FIRST_COLUMNS
        for line in islice(read_lines(path, "utf-8"), _LINES_CHECKED):
            msgspec.json.decode(line, type=_Note)
    except (InputError, msgspec.DecodeError, RecursionError):
        return False
    return True
