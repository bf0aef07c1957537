"""A text file that is one note."""

from collections.abc import Iterator

from clinspan.document import Document
from clinspan.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(source.name, source.note_text(), annotated=False)
