"""`clinspan summarize`."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.output import refuse_to_overwrite
from clinspan.cli.reading import ReadFlags
from clinspan.cli.table import print_table
from clinspan.document import FailedNote
from clinspan.errors import ClinspanError, InputError
from clinspan.formats.labels import warn_of_idle_renames
from clinspan.formats.tables.sinks import Schema, Value
from clinspan.formats.tally import Tally
from clinspan.summaries.counts import STATUSES
from clinspan.summaries.dates import DateOrder
from clinspan.summaries.rollup import Question, Rollup, Topic
from clinspan.summaries.subjects import Record, Subjects
from clinspan.summaries.tagged_files import KINDS, read_tagged, tagged_files
from clinspan.summaries.writing import output_kind, write_rows

_ROWS_SHOWN = 100
_NOT_SHOWN = {"label", "notes", *STATUSES, "first_present", "last_present"}


def summarize(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="What `tag` wrote: files, folders or -.")],
    by: Annotated[Topic, typer.Option(help="What a row counts. Codes and groups come from term lists.")] = "term",
    patient_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The kept column of the patient. Without it, rows are by note.")
    ] = None,
    date_column: Annotated[str | None, typer.Option(metavar="NAME", help="The kept column of the note's date.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2024.")] = None,
    ever: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep those who have or had this. Repeatable.")
    ] = None,
    now: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep those who have this at last report. Repeatable.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Without it, a terminal gets a table and a pipe JSONL."),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help=f"If not that of FILE's extension: {', '.join(KINDS)}.")
    ] = None,
    input_format: Annotated[
        str | None, typer.Option("--from", metavar="FORMAT", help="The input's format, if not its extension's.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The input's encoding, such as gb18030.")] = "utf-8",
    renames: Annotated[
        list[str] | None, typer.Option("--map", metavar="OLD=NEW", help="Rename a label. An empty NEW drops it.")
    ] = None,
) -> None:
    """Count tagged terms, codes or groups by note or by patient."""
    if date_order and not date_column:
        raise InputError("--date-order says how to read --date-column, which is not given. Name the column.")
    subjects, tally, files = Subjects(patient_column, date_column, date_order), Tally(), tagged_files(inputs)
    options = replace(ReadFlags(input_format, encoding, renames).options(), keep_columns=subjects.columns)
    target = _target(output, files)
    kind = output_kind(target, to)
    rollup = Rollup(Question(by=by, ever=ever or (), now=now or (), label_map=options.label_map), subjects, tally)
    failed = 0

    def records() -> Iterator[Record]:
        nonlocal failed
        with progress("Summarizing", "notes") as report:
            for count, record in enumerate(subjects.records(read_tagged(files, options), tally), 1):
                if isinstance(record, FailedNote):
                    failed += 1
                    say(f"Failed: note {record.id}: {record.cause}")
                else:
                    yield record
                report(count, None)

    if target or to or not sys.stdout.isatty():
        write_rows(rollup.rows(records()), rollup.schema, target, kind)
    else:
        _show(rollup.rows(records()), rollup.schema)
    tally.warn()
    warn_of_idle_renames(options.label_map)
    patients = f" Patients: {rollup.patients:,}." if patient_column else ""
    say(f"Notes: {rollup.notes:,}.{patients} Listed: {rollup.subjects_kept:,}.")
    if failed:
        raise ClinspanError(f"Notes that failed and are not counted: {failed:,}. Each is named above.")


def _target(output: str | None, files: list[Path | None]) -> Path | None:
    if output is None or output == "-":
        return None
    if output.endswith(("/", os.sep)):
        raise InputError(f"{output} is a folder, and a summary is one file. Give a name such as summary.csv.")
    refuse_to_overwrite(Path(output), [str(file or "-") for file in files], ())
    return Path(output)


def _show(rows: Iterator[list[Value]], schema: Schema) -> None:
    """A terminal is narrow, so it gets the main columns, with the counts in one."""
    shown = [dict(zip(schema, row, strict=True)) for row in islice(rows, _ROWS_SHOWN)]
    total = len(shown) + sum(1 for _ in rows)
    if not shown:
        return
    for row in shown:
        row["mentions"] = "".join(
            f" ({row[status]} {status})" if status == "historical" else f", {row[status]} {status}"
            for status in STATUSES
            if row[status]
        ).removeprefix(", ")
    columns = [name for name in schema if name not in _NOT_SHOWN]
    print_table(columns, [[str(row[name] or "") for name in columns] for row in shown], numbers=False)
    say(f"Rows shown: {len(shown):,} of {total:,}. To get every row and column, give -o summary.csv.")
