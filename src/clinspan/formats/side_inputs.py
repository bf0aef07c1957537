"""Read the notes that stand beside a corpus: unlabelled text, and other systems' annotations.

They come from elsewhere, so the corpus's format and label map do not apply to them.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError
from clinspan.formats.options import ReadOptions
from clinspan.formats.reading import read_notes


def read_unlabelled(paths: Sequence[Path], options: ReadOptions) -> list[Document]:
    return _read(paths, options, keep_entities=False) if paths else []


def read_layers(paths: Sequence[Path], options: ReadOptions) -> list[list[Document]]:
    return [_read([path], options, keep_entities=True) for path in paths]


def _read(paths: Sequence[Path], options: ReadOptions, *, keep_entities: bool) -> list[Document]:
    documents = []
    for note in read_notes(paths, replace(options, format=None, label_map={}), keep_entities=keep_entities):
        if isinstance(note, FailedNote):
            raise InputError(note.cause)
        documents.append(note)
    return documents
