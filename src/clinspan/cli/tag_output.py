"""Work out from `-o` and `--to` what `clinspan tag` is to write, and refuse options that do not fit it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from clinspan.cli.bulk_flags import BulkFlags
from clinspan.cli.output import names_folder, output_path
from clinspan.errors import InputError
from clinspan.formats.catalogue import NOTE_FOLDERS, WRITABLE, checked_name, format_of_extension
from clinspan.formats.database.address import is_database, is_url

# What workers can encode in pieces. Other formats go through their ordinary writers.
_IN_PIECES = ("jsonl", "csv", "tsv", "parquet")
_FORMATS = (*WRITABLE, "omop", "html", "highlights")


@dataclass(frozen=True)
class TagOutput:
    kind: Literal["file", "folder", "database"]
    path: Path | None  # None for standard output, and for a database.
    container: str | None  # One of _IN_PIECES, if the file or the parts are.
    is_omop: bool
    database: str = ""


def choose_output(output: str | None, to: str | None, flags: BulkFlags) -> TagOutput:
    to = to and checked_name(to, "--to", _FORMATS)
    chosen = _choose(None if output == "-" else output, to)
    misfits = {
        "--resume goes on with a folder of parts or a table. Write to one, as in -o out/.": (
            flags.resume and chosen.kind == "file"
        ),
        "--overwrite is for a folder of parts, or of brat or i2b2 files. Leave it out.": (
            flags.overwrite and chosen.kind != "folder" and to not in NOTE_FOLDERS
        ),
        "--part-notes is for a folder of parts. Write to one, as in -o out/.": (
            flags.part_notes and chosen.kind != "folder"
        ),
        "--resume keeps what is done, and --overwrite removes it. Leave one of them out.": (
            flags.resume and flags.overwrite
        ),
        "--table names the table to write. Give its database with -o, and read notes with --query.": (
            flags.table is not None and chosen.kind != "database"
        ),
        "--first-id numbers OMOP rows. Add --to omop, or leave it out.": flags.first_id and not chosen.is_omop,
    }
    if message := next((message for message, applies in misfits.items() if applies), None):
        raise InputError(message)
    return chosen


def _choose(output: str | None, to: str | None) -> TagOutput:
    is_omop = to == "omop"
    if output is None:
        container = "csv" if is_omop else None if sys.stdout.isatty() else to or "jsonl"
        return TagOutput("file", None, container if container in _IN_PIECES else None, is_omop)
    if to == "highlights":
        raise InputError("Highlights are for a terminal, and cannot be saved. Leave out -o, or --to highlights.")
    if is_url(output) or (is_database(output) and not names_folder(output)):
        if to and not is_omop:
            raise InputError(f"A database cannot hold --to {to}. Leave it out for a table of entities, or give omop.")
        return TagOutput("database", None, None, is_omop, output)
    if names_folder(output) and to in (None, "omop", *_IN_PIECES):
        return TagOutput("folder", Path(output), "csv" if is_omop else to or "jsonl", is_omop)
    from clinspan.formats.source import extension

    path = output_path(output, to)
    assert path is not None
    named = None if extension(path) == ".json" else format_of_extension(extension(path))
    if is_omop and named not in ("csv", "tsv", "parquet"):
        raise InputError(f"OMOP rows cannot go to {path}. End its name in .csv, .tsv or .parquet, or give a database.")
    container = named if is_omop else to or named
    return TagOutput("file", path, container if container in _IN_PIECES else None, is_omop)
