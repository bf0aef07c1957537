"""`clinspan tag`."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.destination import destination
from clinspan.cli.output import not_notes, output_path, refuse_to_overwrite
from clinspan.cli.reading import ReadFlags
from clinspan.cli.tagging import TaggerFlags
from clinspan.cli.term_flags import TermFlags
from clinspan.document import Document, FailedNote
from clinspan.errors import ClinspanError, InputError


def tag(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Notes: files, folders or -.")],
    tagging: TaggerFlags,
    reading: ReadFlags,
    lists: TermFlags,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="OUT", help="Without it, a terminal gets highlights and a pipe JSONL."),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="The output's format, if not its extension's; or highlights.")
    ] = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave each note's text out of the output.")] = False,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Cores to use.")] = 1,
) -> None:
    """Find the entities in notes."""
    from clinspan.formats.reading import read_notes
    from clinspan.tagger.stream import tag_stream

    options, target = reading.options(), output_path(output, to)
    if target and to == "highlights":
        raise InputError("Highlights are for a terminal, and cannot be saved. Leave out -o, or --to highlights.")
    if target:
        refuse_to_overwrite(target, inputs, tagging.files())
    notes = read_notes(inputs, replace(options, skipped=not_notes(target, inputs, tagging.files())))
    tagger = tagging.settings(options, lists).build()
    tagged = failed = entities = 0
    meter = progress("Tagging", "notes") if target or not sys.stdout.isatty() else nullcontext(lambda *_: None)
    with destination(target, to, no_text) as write, meter as update:
        for results in tag_stream(tagger, notes, workers):
            documents = [result for result in results if isinstance(result, Document)]
            for failure in (result for result in results if isinstance(result, FailedNote)):
                say(f"Failed: note {failure.id}: {failure.cause}")
            write(documents)
            tagged, failed = tagged + len(documents), failed + len(results) - len(documents)
            entities += sum(len(document.entities) for document in documents)
            update(tagged + failed, None)
        if failed and not tagged:
            raise ClinspanError(f"No note was tagged: {failed:,} failed. Nothing was written.")
    if target or failed:
        say(f"Notes tagged: {tagged:,}. Failed: {failed:,}. Entities: {entities:,}.")
    if failed:
        raise typer.Exit(1)
