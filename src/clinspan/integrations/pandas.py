"""Turn a pandas column of notes into a table of entities."""

from collections.abc import Iterator
from operator import attrgetter

import pandas

from clinspan.api import load
from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.formats.tally import Tally
from clinspan.tagger.tagger import Tagger

_TYPES = {
    "start": "int64",
    "end": "int64",
    "text": "string",
    "label": "string",
    "score": "float64",
    "source": "string",
    "codes": "object",
    "groups": "object",
    "assertion": "string",
    "experiencer": "string",
    "historical": "boolean",
    "section": "string",
}
_values_of = attrgetter(*_TYPES)


def entity_table(notes: pandas.Series, tagger: Tagger | None = None) -> pandas.DataFrame:
    """One row an entity, under its note's index label. With no tagger, each note gets the starter for its script."""
    if not isinstance(notes, pandas.Series):
        raise InputError(
            f'entity_table takes one column, and got a {type(notes).__name__}. Pass a Series, such as frame["text"].'
        )
    if not isinstance(tagger, Tagger | None):
        raise InputError(f"entity_table takes a tagger, and got a {type(tagger).__name__}. Pass clinspan.load(...).")
    tally = Tally()
    rows, positions = [], []
    for position, document in enumerate((tagger or load()).pipe(_documents(notes, tally))):
        for entity in document.entities:
            entity.groups = entity.groups or []
            rows.append(_values_of(entity))
            positions.append(position)
    tally.warn()
    return pandas.DataFrame(rows, notes.index.take(positions), list(_TYPES)).astype(_TYPES)


def _documents(notes: pandas.Series, tally: Tally) -> Iterator[Document]:
    """pandas reads an empty cell as missing. Notes are named by position, since an index can hold anything."""
    for position, (text, is_missing) in enumerate(zip(notes, notes.isna(), strict=True)):
        name = f"at position {position}"
        tally.add("Notes that are missing, and so have no rows", name, int(is_missing))
        yield Document(name, "" if is_missing else text)
