"""One run of `clinspan tag`, to a file, a folder of parts or a database."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from clinspan.bulk.chunks import Chunk, Outcome, in_chunks, unpack
from clinspan.bulk.crew import Crew, open_crew
from clinspan.bulk.layouts import FileLayout, JsonLines, Layout, Rows, WholeNotes
from clinspan.cli.bulk_flags import BulkFlags
from clinspan.cli.console import progress, say
from clinspan.cli.output import not_notes, refuse_to_mix, refuse_to_overwrite
from clinspan.cli.tag_input import TagInput, open_input
from clinspan.cli.tag_output import TagOutput
from clinspan.cli.tag_writer import open_tag_writer
from clinspan.document import Document, FailedNote
from clinspan.errors import ClinspanError, InputError, require_libraries
from clinspan.formats.destination import open_destination
from clinspan.formats.options import ReadOptions
from clinspan.formats.run_manifest import FAILURES, Counts, Output, Plan
from clinspan.formats.tally import Tally

if TYPE_CHECKING:
    from clinspan.bulk.worker import MakeSettings
    from clinspan.formats.omop import OmopRows

_PART_NOTES = 10_000
_FAILURES_SHOWN = 20  # Where a file lists them all.

Notes = Iterator[Document | FailedNote]


@dataclass
class TagRun:
    inputs: Sequence[str]
    model: str | None
    other_files: Sequence[Path]  # The model, lists and rules.
    options: ReadOptions
    make_settings: "MakeSettings"
    output: TagOutput
    to: str | None
    include_text: bool
    workers: int
    flags: BulkFlags

    def run(self) -> Counts:
        write = {"file": self._to_file, "folder": self._to_folder, "database": self._to_database}[self.output.kind]
        tally = Tally()
        with ExitStack() as stack:
            counts = write(stack, tally)
        tally.warn()
        return counts

    def _to_file(self, stack: ExitStack, tally: Tally) -> Counts:
        target = self.output.path
        if target:
            refuse_to_overwrite(target, self.inputs, self.other_files)
        source = self._open_input(target, stack)
        crew = self._open_crew(self.workers if self.workers > 1 else 0, stack)
        layout: Layout
        if self.output.container:
            layout, notes = self._layout(source.notes, crew)
            file = stack.enter_context(open_destination(target, self.output.container))
            append = stack.enter_context(layout.open(file, self.flags.first_id or 1))
        else:
            layout, notes = WholeNotes(), source.notes
            writer = open_tag_writer(
                target,
                self.to,
                not self.include_text,
                lambda: counts.failed,
                overwrite=self.flags.overwrite,
                labels=crew.labels,
            )
            write = stack.enter_context(writer)
            append = lambda piece: write(unpack(piece))  # noqa: E731
        counts = self._watch(_written(crew.tag(in_chunks(notes), layout), append), tally)
        if counts.failed and not counts.tagged:  # Raised while the file is open, so that an earlier one stays.
            raise ClinspanError(f"No note was tagged: {counts.failed:,} failed. Nothing was written.")
        return counts

    def _to_folder(self, stack: ExitStack, tally: Tally) -> Counts:
        from clinspan.bulk.folder import open_part_folder

        target, container, flags = self.output.path, self.output.container, self.flags
        assert target and container
        refuse_to_mix(target, self.inputs, self.other_files)
        folder = stack.enter_context(open_part_folder(target, resume=flags.resume, overwrite=flags.overwrite))
        source = self._open_input(target, stack)
        crew = self._open_crew(self.workers, stack)
        inputs, total = source.survey()
        layout, notes = self._layout(source.notes, crew)
        reading = {name: value for name, value in asdict(self.options).items() if name not in ("skipped", "gold_texts")}
        to = "omop" if self.output.is_omop else container
        output = Output(to, container, self.include_text, flags.part_notes or _PART_NOTES, flags.first_id or 1)
        plan = Plan(inputs, msgspec.json.decode(msgspec.json.encode(reading)), crew.setup, output)
        if folder.done.read:
            say(f"Checking the {folder.done.read:,} notes that are done.")
        with closing(folder.fill(plan, notes, crew, layout)) as results:
            counts = self._watch(results, tally, total, folder.done)
        if counts.failed:
            say(f"The failed notes are listed in {target / FAILURES}.")
        return counts

    def _to_database(self, stack: ExitStack, tally: Tally) -> Counts:
        require_libraries(["sqlalchemy"], "A database", "database")
        from clinspan.bulk.table_layouts import with_meta_keys
        from clinspan.bulk.warehouse import CheckedEntityRows, CheckedRows, fill_table
        from clinspan.formats.database.connection import connect, file_of, parse_address
        from clinspan.formats.database.results import ResultTable
        from clinspan.formats.tables.entity_rows import EntityRows

        url, name = parse_address(self.output.database), self.flags.table
        if name is not None and not all(name.split(".")):
            raise InputError(f'--table "{name}" is not NAME or SCHEMA.NAME. Give a name such as cdm.note_nlp.')
        file = file_of(url)
        source = self._open_input(file, stack)
        crew = self._open_crew(self.workers, stack)
        _, total = source.survey()
        rows: CheckedRows
        if self.output.is_omop:
            rows, notes = self._omop(source.notes, crew)
        else:
            keys, notes = with_meta_keys(source.notes)
            rows = CheckedEntityRows(EntityRows(keys), crew.setup.digest)
        read_file = source.database and file_of(source.database.url)
        if source.database and read_file and file and file.exists() and file.samefile(read_file):
            database = source.database  # A second connection would wait for ever for the query to end.
        else:
            database = stack.enter_context(connect(url))
        name = name or ("note_nlp" if self.output.is_omop else "entities")
        table = ResultTable(database, name, rows.schema, self.flags.first_id or 1)
        return self._watch(fill_table(table, notes, crew, rows), tally, total)

    def _open_input(self, target: Path | None, stack: ExitStack) -> TagInput:
        options = replace(self.options, skipped=not_notes(target, self.inputs, self.other_files))
        return open_input(self.inputs, self.flags.query, options, stack)

    def _open_crew(self, processes: int, stack: ExitStack) -> Crew:
        if processes and (pipes := [path for path in self.other_files if path.is_fifo()]):
            raise InputError(f"{pipes[0]} is a pipe, and each worker must read it. Save it as a file.")
        return stack.enter_context(open_crew(self.make_settings, processes))

    def _layout(self, notes: Notes, crew: Crew) -> tuple[FileLayout, Notes]:
        if self.output.container == "jsonl":
            return JsonLines(self.include_text), notes
        from clinspan.bulk.table_layouts import Delimited, Parquet, with_meta_keys
        from clinspan.formats.tables.entity_rows import EntityRows

        rows: Rows
        if self.output.is_omop:
            rows, notes = self._omop(notes, crew)
        else:
            keys, notes = with_meta_keys(notes)
            rows = EntityRows(keys)
        if self.output.container == "parquet":
            require_libraries(["pyarrow"], "Writing Parquet", "parquet")
            return Parquet(rows), notes
        return Delimited(rows, "\t" if self.output.container == "tsv" else ",", self._is_on_terminal()), notes

    def _omop(self, notes: Notes, crew: Crew) -> "tuple[OmopRows, Notes]":
        from clinspan.formats.omop import OmopRows, with_whole_number_ids

        now = datetime.now().replace(microsecond=0)
        return OmopRows(crew.setup.version, crew.setup.digest, now, self.include_text), with_whole_number_ids(notes)

    def _is_on_terminal(self) -> bool:
        return self.output.kind == "file" and not self.output.path and sys.stdout.isatty()

    def _watch(
        self,
        results: Iterable[tuple[Chunk, Outcome]],
        tally: Tally,
        total: int | None = None,
        earlier: Counts | None = None,
    ) -> Counts:
        """Drive the run, show its progress and name its failures."""
        from clinspan.tagger.language import LanguageCheck

        counts, shown, language = earlier or Counts(), 0, LanguageCheck(self.model)
        with nullcontext(lambda *_: None) if self._is_on_terminal() else progress("Tagging", "notes") as update:
            for chunk, outcome in results:
                language.see(chunk.documents)
                room = _FAILURES_SHOWN - shown if self.output.kind == "folder" else None
                for failure in outcome.failures[:room]:
                    say(f"Failed: note {failure.id}: {failure.cause}")
                    shown += 1
                tally.merge(outcome.tally)
                counts += Counts(len(chunk), outcome.tagged, len(outcome.failures), outcome.entities)
                update(counts.read, total if total and total >= counts.read else None)
        return counts


def _written(
    results: Iterable[tuple[Chunk, Outcome]], append: Callable[[Any], object]
) -> Iterator[tuple[Chunk, Outcome]]:
    for chunk, outcome in results:
        for piece in outcome.pieces:
            append(piece)
        sys.stdout.flush()  # The next program in a pipe may be waiting.
        yield chunk, outcome
