"""`clinspan context`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from clinspan.cli.console import progress, say
from clinspan.cli.output import Output, OutputFormat, Overwrite, not_notes, output_path, refuse_to_overwrite
from clinspan.cli.reading import ReadFlags
from clinspan.document import Document, FailedNote
from clinspan.errors import ClinspanError, InputError
from clinspan.formats.labels import warn_of_idle_renames
from clinspan.text.batches import in_batches


def context(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Annotated notes, or - for standard input.")],
    reading: ReadFlags,
    output: Output = None,
    to: OutputFormat = None,
    rules: Annotated[
        list[Path] | None, typer.Option("--rules", metavar="FILE", help="More context rules. Repeatable.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Add assertion, experiencer, time and section to the entities that notes already have."""
    from clinspan.context import Context
    from clinspan.formats.reading import read_notes
    from clinspan.formats.writing import open_writer

    options, target = reading.options(), output_path(output, to)
    is_in_place = target is not None and target.resolve() in {Path(path).resolve() for path in inputs}
    if target and not is_in_place:
        refuse_to_overwrite(target, inputs, rules or ())
    skipped = not_notes(None if is_in_place else target, inputs, rules or ())
    notes = read_notes(inputs, replace(options, skipped=skipped), keep_entities=True)
    assessor = Context(rules or ())
    failed: list[str | int] = []
    written = entities = replaced = 0
    annotated = False
    with (
        open_writer(target, to, overwrite=overwrite or is_in_place) as writer,
        progress("Reading context", "notes") as report,
    ):
        for batch in in_batches(_sound(notes, failed)):
            replaced += sum(entity.assertion is not None for note in batch for entity in note.entities)
            assessor.annotate(batch)
            writer.write(batch)
            written, entities = written + len(batch), entities + sum(len(note.entities) for note in batch)
            annotated |= any(note.annotated for note in batch)
            report(written, None)
        # Raised inside the block, so that an earlier output stays.
        if not annotated:
            raise InputError(f"{', '.join(inputs)}: found no annotated note. For plain notes, use `clinspan tag`.")
        if failed and is_in_place:
            raise InputError(f"{target} is also the input, and would lose its failed notes. Write to another place.")
    warn_of_idle_renames(options.label_map)
    say(f"Notes written: {written:,}. Entities assessed: {entities:,}.")
    if replaced:
        say(f"Warning: Entities whose earlier assertion was replaced: {replaced:,}.")
    if failed:
        raise ClinspanError(f"Notes that failed and are not in the output: {len(failed):,}. Each is named above.")


def _sound(notes: Iterable[Document | FailedNote], failed: list[str | int]) -> Iterator[Document]:
    """The notes that were read. The others are named, and their ids added to `failed`."""
    for note in notes:
        if isinstance(note, FailedNote):
            failed.append(note.id)
            say(f"Failed: note {note.id}: {note.cause}")
        else:
            yield note
