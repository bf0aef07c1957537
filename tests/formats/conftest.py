import warnings

import pytest

from clinspan.formats.options import ReadOptions
from clinspan.formats.reading import read_corpus
from clinspan.formats.writing import open_writer


@pytest.fixture
def spans():
    """Read a corpus, and give each note's text and its (text, label) pairs."""

    def call(*sources, **options):
        notes = read_corpus(sources, ReadOptions(**options))
        assert all(note.text[e.start : e.end] == e.text for note in notes for e in note.entities)
        return [(note.text, [(entity.text, entity.label) for entity in note.entities]) for note in notes]

    return call


@pytest.fixture
def write():
    """Write notes, and give the warnings as one text."""

    def call(target, documents, name=None, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            with open_writer(target, name, **options) as writer:
                writer.write(documents)
        return "\n".join(str(warning.message) for warning in caught)

    return call
