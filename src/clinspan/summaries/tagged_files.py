"""Read back what `tag` wrote: JSONL with or without text, tables of entities, and folders of parts."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from clinspan.document import Entity, FailedNote
from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats.catalogue import TABLES, checked_name, format_of_extension
from clinspan.formats.database.address import is_database, without_passwords
from clinspan.formats.options import ReadOptions
from clinspan.formats.run_manifest import FAILURES, read_manifest, require_whole_run
from clinspan.formats.source import BOM, Source, check_encoding, extension
from clinspan.formats.tables.columns import Column, MissingColumnError, Row
from clinspan.formats.tables.entity_rows import ENTITY_COLUMNS
from clinspan.formats.tables.sinks import without_formula_guard
from clinspan.formats.tables.table import Table, open_table
from clinspan.formats.tally import Tally

KINDS = ("jsonl", *TABLES)

_PART = re.compile(r"part-(\d+)\.(?:jsonl|csv|tsv|xlsx|parquet)(?:\.gz)?")
_NEEDED = ("id", "start", "end", "text", "label")
_OPTIONAL = ("codes", "groups", "assertion", "experiencer", "historical", "section")


class TaggedNote(msgspec.Struct):
    """Unlike a Document, it needs no text."""

    id: str | int
    entities: list[Entity]
    meta: dict[str, Any] = {}


_decode = msgspec.json.Decoder(TaggedNote).decode


def tagged_files(inputs: Sequence[str]) -> list[Path | None]:
    """The files behind the names that a user gave. None stands for standard input."""
    files = [file for name in inputs for file in ([None] if name == "-" else _files_of(name))]
    seen = set()
    for file in files:
        if (real := file and file.resolve()) in seen:
            raise InputError(f"{file or '-'} is given twice, and would be counted twice. Give it once.")
        seen.add(real)
    return files


def read_tagged(files: Sequence[Path | None], options: ReadOptions) -> Iterator[TaggedNote | FailedNote]:
    """Of a table's other columns, only `options.keep_columns` are read into meta."""
    check_encoding(options.encoding)
    chosen = options.format and checked_name(options.format, "--from", KINDS)
    for path in files:
        kind = chosen or (path and format_of_extension(extension(path)))
        source = Source(path, path.name if path else "stdin", options, True, Tally())
        yield from _read_table(path or source, str(kind), options) if kind in TABLES else _read_lines(source)


def _files_of(name: str) -> list[Path]:
    if is_database(name) and not Path(name).is_dir():
        raise InputError(
            f"{without_passwords(name)} is a database. Export its table of entities as CSV, and give that."
        )
    if not name or not (path := Path(name)).exists():
        raise InputError(f"{name}: no such file or folder. Check the path.")
    if not path.is_dir():
        return [path]
    require_whole_run(path)
    if (run := read_manifest(path)) and run.counts.failed:
        message = f"Notes that failed in tagging, and are not counted: {run.counts.failed:,}. See {path / FAILURES}."
        warnings.warn(message, ClinspanWarning, stacklevel=2)
    parts = sorted((int(match[1]), file) for file in path.iterdir() if (match := _PART.fullmatch(file.name)))
    if not parts:
        raise InputError(f"{name} has no part-00000.jsonl. Give a folder that `clinspan tag` wrote, or name the files.")
    for expected, (number, file) in enumerate(parts):
        if number != expected:
            fault = "is missing" if number > expected else "is there twice"
            raise InputError(
                f"{name}: part {min(number, expected)} {fault}, next to {file.name}, so the counts would be wrong. "
                "Restore the folder, or name the files to read."
            )
    return [file for _, file in parts]


def _read_lines(source: Source) -> Iterator[TaggedNote | FailedNote]:
    for number, line in source.unchecked_lines():
        if line.isspace() or not line:
            continue
        try:
            yield _decode(line.removeprefix(BOM))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            cause = f"expected a tagged note: {error}. Give the output of `clinspan tag`."
            if isinstance(error, UnicodeError) or "\0" in line:
                cause = f"the bytes are not valid {source.options.encoding}. Name the encoding with --encoding."
            yield FailedNote(f"{source.name}-{number}", f"{source.at(number)}: {cause}")


def _read_table(path: Path | Source, kind: str, options: ReadOptions) -> Iterator[TaggedNote | FailedNote]:
    own = {name: Column("", None, [[name]]) for name in (*_NEEDED, *_OPTIONAL)}
    # `tag` writes "meta_" before a kept name that is also an entity's field.
    kept = {name: Column("", None, [[f"meta_{name}"], [name]]) for name in options.keep_columns}
    unfit = InputError(
        f"{path} is not a table of entities, which has the columns {', '.join(_NEEDED)}. "
        "Give the output of `clinspan tag`."
    )
    try:
        with open_table(path, kind, own["label"], [*own.values(), *kept.values()], encoding=options.encoding) as table:
            own_at, kept_at = _positions(own, table), _kept_positions(kept, table)
            if not own_at.keys() >= set(_NEEDED):
                raise unfit
            if missing := next((name for name in kept if name not in kept_at), None):
                raise InputError(
                    f'{path} has no column "{missing}". Its columns are {", ".join(table.header.names)}. '
                    f'To carry it over from the notes, tag them with --keep-column "{missing}".'
                )

            def note_of(row: Row) -> tuple[str, dict[str, str]]:
                return _cell(table, row, own_at["id"]), {name: _cell(table, row, at) for name, at in kept_at.items()}

            for (name, meta), rows in groupby(table.rows, note_of):
                try:
                    yield TaggedNote(name, [_entity(table, row, own_at) for row in rows], meta)
                except _BadRow as fault:
                    yield FailedNote(*fault.args)
    except MissingColumnError:
        raise unfit from None


class _BadRow(Exception):
    """A name for the row, and the cause. The row's own id may be a piece of another cell."""


def _positions(columns: dict[str, Column], table: Table) -> dict[str, int]:
    return {name: found[0] for name, column in columns.items() if (found := column.positions(table.header.names))}


def _kept_positions(columns: dict[str, Column], table: Table) -> dict[str, int]:
    """A kept "ID" fits the note's own "id" too, since names are matched in any case."""
    names = table.header.names
    return {
        name: min(found, key=lambda at: (names[at] in ENTITY_COLUMNS, names[at] != name))
        for name, column in columns.items()
        if (found := column.positions(names))
    }


def _cell(table: Table, row: Row, position: int) -> str:
    text = row.cell(position) or ""
    return without_formula_guard(text) if table.is_delimited else text


def _entity(table: Table, row: Row, positions: dict[str, int]) -> Entity:
    fields: dict[str, Any] = {name: text for name, at in positions.items() if (text := _cell(table, row, at))}
    fields |= {name: fields[name].split("|") for name in ("codes", "groups") if name in fields}
    if not (fault := table.overflow(row) or table.shortfall(row)):
        try:
            return msgspec.convert(fields, Entity, strict=False)
        except msgspec.ValidationError as error:
            fault = f"expected an entity: {error}. Correct the row."
    raise _BadRow(f"row-{row.line}", f"{table.place(row)}: {fault}")
