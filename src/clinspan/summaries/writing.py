"""Write a summary's rows as a table or as JSONL."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from clinspan.errors import InputError
from clinspan.formats.catalogue import checked_name, format_of_extension
from clinspan.formats.destination import open_destination
from clinspan.formats.source import extension
from clinspan.formats.tables.sinks import Schema, Value, open_sink
from clinspan.summaries.tagged_files import KINDS


def output_kind(target: Path | None, chosen: str | None) -> str:
    if chosen or target is None:
        return checked_name(chosen or "jsonl", "--to", KINDS)
    if (named := format_of_extension(extension(target))) not in KINDS or extension(target) == ".json":
        raise InputError(
            f"The name {target} does not tell which table to write. End it in .{', .'.join(KINDS)}, or give --to."
        )
    return str(named)


def write_rows(rows: Iterable[list[Value]], schema: Schema, target: Path | None, kind: str) -> None:
    """With no target, to standard output. A file is replaced only once every row is written."""
    if kind == "jsonl":
        with open_destination(target) as file:
            file.writelines(msgspec.json.encode(dict(zip(schema, row, strict=True))) + b"\n" for row in rows)
        return
    with open_sink(target, kind, "summary") as begin:
        sink = begin(schema)
        for row in rows:
            sink([row])
