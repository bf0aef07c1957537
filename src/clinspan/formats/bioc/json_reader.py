"""Read a BioC JSON collection, or one of its documents."""

from collections.abc import Iterator

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError
from clinspan.formats.bioc.structure import Part, to_document
from clinspan.formats.json.record import Record


def parse(record: Record) -> Iterator[Document | FailedNote]:
    documents = record.take("documents", list[object])
    if documents is None:
        documents = [{key: record.take(key, object) for key in list(record.fields)}]
    for number, document in enumerate(documents, 1):
        note_id = record.id if len(documents) == 1 else f"{record.id}-{number}"
        try:
            root = record.convert("documents", document, Part)
            note_id = root.id or note_id
            yield to_document(root, note_id, record.source, record.line)
        except InputError as error:
            yield FailedNote(note_id, str(error))
