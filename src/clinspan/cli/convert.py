"""`clinspan convert`."""

from dataclasses import replace
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.output import Output, OutputFormat, Overwrite, not_notes, output_path, refuse_to_overwrite
from clinspan.cli.reading import ReadFlags
from clinspan.document import FailedNote
from clinspan.errors import ClinspanError, InputError
from clinspan.formats.labels import warn_of_idle_renames


def convert(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")],
    reading: ReadFlags,
    output: Output = None,
    to: OutputFormat = None,
    overwrite: Overwrite = False,
) -> None:
    """Write notes and their annotations in another format, and say what that format cannot hold."""
    from clinspan.formats.reading import read_notes
    from clinspan.formats.writing import open_writer

    options, target = reading.options(), output_path(output, to)
    if target:
        refuse_to_overwrite(target, inputs, ())
    notes = read_notes(inputs, replace(options, skipped=not_notes(target, inputs, ())), keep_entities=True)
    written = entities = failed = 0
    with (
        open_writer(target, to, every_loss=True, overwrite=overwrite) as writer,
        progress("Converting", "notes") as report,
    ):
        for note in notes:
            if isinstance(note, FailedNote):
                failed += 1
                say(f"Failed: note {note.id}: {note.cause}")
                continue
            writer.write([note])
            written, entities = written + 1, entities + len(note.entities)
            report(written, None)
        # Raised inside the block, so that an earlier output stays.
        if not written:
            raise InputError(f"{', '.join(inputs)}: no note could be read, so nothing was written. Check the input.")
    warn_of_idle_renames(options.label_map)
    say(f"Notes written: {written:,}. Entities read: {entities:,}.")
    if failed:
        raise ClinspanError(f"Notes that failed and are not in the output: {failed:,}. Each is named above.")
