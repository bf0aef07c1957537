"""Open what `clinspan tag` reads: files, or a query on a database."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError, require_libraries
from clinspan.formats.options import ReadOptions
from clinspan.formats.run_manifest import Resource

if TYPE_CHECKING:
    from clinspan.formats.database.connection import Database


class TagInput(NamedTuple):
    notes: Iterator[Document | FailedNote]
    survey: Callable[[], tuple[list[Resource], int | None]]  # What identifies the input, and about how many notes.
    database: "Database | None" = None


def open_input(inputs: Sequence[str], query: str | None, options: ReadOptions, stack: ExitStack) -> TagInput:
    if query is not None:
        return _open_query(inputs, query, options, stack)
    from clinspan.formats.reading import read_notes

    def survey_files() -> tuple[list[Resource], int | None]:
        from clinspan.bulk.survey import survey

        return survey(inputs, options)

    return TagInput(read_notes(inputs, options), survey_files)


def _open_query(inputs: Sequence[str], query: str, options: ReadOptions, stack: ExitStack) -> TagInput:
    require_libraries(["sqlalchemy"], "A database", "database")
    from clinspan.formats.database.connection import connect, file_of, parse_address
    from clinspan.formats.database.query import Query
    from clinspan.formats.source import read_lines

    if len(inputs) > 1:
        raise InputError("--query reads one database. Give it as the only input, and put the query in quotes.")
    url = parse_address(inputs[0])
    if (file := file_of(url)) and not file.is_file():
        raise InputError(f"{file}: no such SQLite file. Check the path.")
    is_file = query.lower().endswith(".sql") and not query.lower().lstrip().startswith(("select ", "with "))
    sql = "".join(read_lines(Path(query), "utf-8")) if is_file else query
    if "\0" in sql or sql.encode(errors="replace").decode() != sql:
        raise InputError("The query is not UTF-8 text. Save it as UTF-8, in a .sql file.")
    database = stack.enter_context(connect(url))
    rows = Query(database, sql, options)

    def survey_rows() -> tuple[list[Resource], int | None]:
        count, sha256 = rows.count(), hashlib.sha256(sql.encode()).hexdigest()
        return [Resource("query", str(database), sha256, count)], None if options.line_column else count

    return TagInput(rows.notes(), survey_rows, database)
