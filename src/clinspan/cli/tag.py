"""`clinspan tag`."""

from functools import partial
from typing import Annotated

import typer

from clinspan.cli.bulk_flags import BulkFlags
from clinspan.cli.console import say
from clinspan.cli.reading import ReadFlags
from clinspan.cli.tag_output import choose_output
from clinspan.cli.tagging import TaggerFlags
from clinspan.cli.term_flags import TermFlags


def tag(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Notes: files, folders or -; or a database, with --query.")
    ],
    tagging: TaggerFlags,
    reading: ReadFlags,
    lists: TermFlags,
    bulk: BulkFlags,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A file, DIR/ or database. Without it, a terminal gets highlights and a pipe JSONL.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="The output's format, if not its extension's; or highlights, html, omop."),
    ] = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave each note's text out of the output.")] = False,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Cores to use.")] = 1,
) -> None:
    """Find the entities in notes."""
    from clinspan.cli.tag_run import TagRun

    options, target = reading.options(), choose_output(output, to, bulk)
    counts = TagRun(
        inputs=inputs,
        model=tagging.model,
        other_files=tagging.files(),
        options=options,
        make_settings=partial(tagging.settings, options, lists),
        output=target,
        to=to,
        include_text=not no_text,
        workers=workers,
        flags=bulk,
    ).run()
    if target.path or target.database or counts.failed:
        skipped = counts.read - counts.tagged - counts.failed
        already = f" Already in the table: {skipped:,}." if skipped else ""
        say(f"Notes tagged: {counts.tagged:,}.{already} Failed: {counts.failed:,}. Entities: {counts.entities:,}.")
    if counts.failed:
        raise typer.Exit(1)
