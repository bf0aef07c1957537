"""Write a summary's rows as a table or as JSONL."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from clinspan.errors import InputError
from clinspan.formats.catalogue import checked_name, format_of_extension
from clinspan.formats.destination import open_destination
from clinspan.formats.source import extension
from clinspan.formats.tables.sinks import Schema, Value, delimited_sink, parquet_sink, workbook_sink
from clinspan.summaries.tagged_files import KINDS


def output_kind(target: Path | None, chosen: str | None) -> str:
    if chosen or target is None:
        kind = checked_name(chosen or "jsonl", "--to", KINDS)
        if target is None and kind in ("xlsx", "parquet") and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show {kind}. Name a file with -o.")
        return kind
    if (named := format_of_extension(extension(target))) not in KINDS or extension(target) == ".json":
        raise InputError(
            f"The name {target} does not tell which table to write. End it in .{', .'.join(KINDS)}, or give --to."
        )
    return str(named)


def write_rows(rows: Iterable[list[Value]], schema: Schema, target: Path | None, kind: str) -> None:
    """With no target, to standard output. A file is replaced only once every row is written."""
    with open_destination(target) as file, ExitStack() as stack:
        if kind == "jsonl":
            file.writelines(msgspec.json.encode(dict(zip(schema, row, strict=True))) + b"\n" for row in rows)
            return
        if kind in ("csv", "tsv"):
            sink = delimited_sink(file, "\t" if kind == "tsv" else ",")(schema)
        else:
            sink = (parquet_sink if kind == "parquet" else workbook_sink)(file, stack)(schema)
        for row in rows:
            sink([row])
