"""A table of entities in a database. A note's rows are replaced together, in one transaction."""

import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import Any

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from clinspan.errors import ClinspanWarning, InputError
from clinspan.formats import omop
from clinspan.formats.database.connection import Database, explained
from clinspan.formats.tables.sinks import Schema, Value

CHECKSUM = "checksum"

_TYPES: dict[type, type[sqlalchemy.types.TypeEngine[Any]]] = {
    str: sqlalchemy.Text,
    int: sqlalchemy.Integer,
    float: sqlalchemy.Double,
    bool: sqlalchemy.Boolean,
    date: sqlalchemy.Date,
    datetime: sqlalchemy.DateTime,
}
_NAME_BYTES = 63  # PostgreSQL cuts a longer name, wherever it is written.
_RUN_AGAIN = "Each note is in the table whole or not at all. Mend the cause, then run the same command to go on."


def _fitted(table: str, schema: Schema) -> Schema:
    """Columns are cut as PostgreSQL cuts them, so a query may still give the whole name."""
    if any(len(part.encode(errors="replace")) > _NAME_BYTES for part in table.split(".")):
        raise InputError(f"--table {table} is longer than the {_NAME_BYTES} bytes that PostgreSQL keeps. Shorten it.")
    fitted: dict[str, type] = {}
    owners: dict[str, str] = {}
    for column, kind in schema.items():
        short = column.encode()[:_NAME_BYTES].decode(errors="ignore")
        if (owner := owners.setdefault(short.lower(), column)) != column:
            raise InputError(
                f"The columns {owner} and {column} are alike in the {_NAME_BYTES} bytes that PostgreSQL keeps of a "
                "name. Rename one in the input, or keep only one."
            )
        fitted[short] = kind
    return fitted


class ResultTable:
    """It is made if it is not there. In NOTE_NLP, rows that other systems wrote are left alone."""

    def __init__(self, database: Database, name: str, schema: Schema, first_id: int) -> None:
        self._database, self._connection, self._first_id = database, database.connection, first_id
        self._is_omop = schema == omop.COLUMNS
        key = "note_id" if self._is_omop else "id"
        if not database.is_sqlite:
            schema = _fitted(name, schema)
        with self._transaction("Check --table, and your rights to it."):
            self._table = self._open(name, schema, key)
            found = {column.name.lower(): column for column in self._table.columns}
            if missing := [column for column in schema if column.lower() not in found]:
                raise InputError(
                    f"The table {name} in {database} lacks the columns {', '.join(missing)}. "
                    "Add them, or name a new table with --table."
                )
            self._warn_without_index(key, *(["note_nlp_id"] if self._is_omop else []))
        self._columns, self._key = [found[column.lower()] for column in schema], found[key]
        self._checksum: sqlalchemy.ColumnElement[Any]
        self._is_ours: sqlalchemy.ColumnElement[bool]
        if self._is_omop:
            modifiers = found["term_modifiers"]
            self._checksum = sqlalchemy.func.substr(modifiers, len(omop.CHECKSUM_KEY) + 1, omop.CHECKSUM_DIGITS)
            self._is_ours = found["nlp_system"].startswith(omop.SYSTEM) & modifiers.startswith(omop.CHECKSUM_KEY)
        else:
            self._checksum, self._is_ours = found[CHECKSUM], sqlalchemy.true()

    def checksums(self, ids: Sequence[str | int]) -> set[tuple[str, str]]:
        """Those that the rows of these notes have, each with its note's id."""
        with self._transaction(_RUN_AGAIN):
            query = sqlalchemy.select(self._key, self._checksum).where(self._key.in_(ids), self._is_ours).distinct()
            return {(str(name), checksum) for name, checksum in self._connection.execute(query)}

    def replace(self, ids: Sequence[str | int], rows: Sequence[Sequence[Value]]) -> int:
        """Put `rows` in the place of these notes' rows, and say how many those were."""
        with self._transaction(_RUN_AGAIN):
            self._wait_for_other_runs(self._table.name)
            removed = self._connection.execute(self._table.delete().where(self._key.in_(ids), self._is_ours)).rowcount
            if rows and self._is_omop:
                highest = self._connection.scalar(sqlalchemy.select(sqlalchemy.func.max(self._columns[0]))) or 0
                numbers = omop.row_ids(max(int(highest) + 1, self._first_id), len(rows))
                rows = [(number, *row) for number, row in zip(numbers, rows, strict=True)]
            if rows:
                (self._insert if self._database.is_sqlite else self._copy)(rows)
        return removed

    def _open(self, name: str, schema: Schema, key: str) -> sqlalchemy.Table:
        namespace, _, own_name = name.rpartition(".")
        self._wait_for_other_runs(own_name)
        # SQL folds a name that is not quoted, so NOTE_NLP is note_nlp.
        for table, space in ((own_name, namespace), (own_name.lower(), namespace.lower())):
            if sqlalchemy.inspect(self._connection).has_table(table, space or None):
                with warnings.catch_warnings(action="ignore"):  # About types and indexes that it does not know.
                    return sqlalchemy.Table(
                        table,
                        sqlalchemy.MetaData(space or None),
                        autoload_with=self._connection,
                        resolve_fks=False,
                    )
        columns = [self._new_column(column, kind, column == key) for column, kind in schema.items()]
        new = sqlalchemy.Table(own_name.lower(), sqlalchemy.MetaData(namespace.lower() or None), *columns)
        new.create(self._connection)
        return new

    def _new_column(self, name: str, kind: type, is_key: bool) -> sqlalchemy.Column[Any]:
        if not self._is_omop:
            return sqlalchemy.Column(name, _TYPES[kind], nullable=not is_key, index=is_key)
        return sqlalchemy.Column(
            name,
            sqlalchemy.String(omop.WIDTHS[name]) if kind is str else _TYPES[kind](),
            primary_key=name == "note_nlp_id",
            autoincrement=False,
            nullable=name not in omop.REQUIRED,
            index=is_key,
        )

    def _warn_without_index(self, *names: str) -> None:
        indexes = [self._table.primary_key.columns, *(index.columns for index in self._table.indexes)]
        indexed = {columns[0].name.lower() for columns in indexes if len(columns)}
        for name in names:
            if name not in indexed:
                message = f"{self._table.fullname} has no index on {name}, so the run slows as it grows. Create one."
                warnings.warn(message, ClinspanWarning, stacklevel=1)

    def _wait_for_other_runs(self, table: str) -> None:
        """Others then wait until the transaction ends."""
        if self._database.is_sqlite:
            self._connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            key = zlib.crc32(f"clinspan {table.lower()}".encode())
            self._connection.execute(sqlalchemy.select(sqlalchemy.func.pg_advisory_xact_lock(key)))

    def _insert(self, rows: Sequence[Sequence[Value]]) -> None:
        names = self._connection.dialect.identifier_preparer
        columns, marks = ", ".join(map(names.format_column, self._columns)), ", ".join("?" * len(self._columns))
        statement = f"INSERT INTO {names.format_table(self._table)} ({columns}) VALUES ({marks})"
        self._connection.exec_driver_sql(statement, list(map(tuple, rows)))

    def _copy(self, rows: Sequence[Sequence[Value]]) -> None:
        from psycopg import sql

        table = sql.Identifier(*filter(None, [self._table.schema, self._table.name]))
        columns = sql.SQL(", ").join(sql.Identifier(column.name) for column in self._columns)
        driver: Any = self._connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN").format(table, columns)) as copy:
            for row in rows:
                copy.write_row(row)

    @contextmanager
    def _transaction(self, step: str) -> Iterator[None]:
        with explained(self._database.url, "write to", step):
            try:
                yield
                self._connection.commit()
            except BaseException:
                with suppress(SQLAlchemyError):
                    self._connection.rollback()
                raise
