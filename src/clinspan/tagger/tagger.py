"""The object that users call: notes in, tagged notes out, in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from clinspan.document import MAX_NOTE_CHARACTERS, Document, FailedNote
from clinspan.errors import InputError
from clinspan.tagger.folder import load_model
from clinspan.tagger.language import LanguageCheck
from clinspan.tagger.lists import UserLists
from clinspan.tagger.model import Model
from clinspan.tagger.pipeline import Pipeline
from clinspan.text.batches import in_batches
from clinspan.text.script import is_chinese

if TYPE_CHECKING:
    from clinspan.context import Context


class Tagger:
    """Made by `clinspan.load`. One tagger may be called from several threads."""

    def __init__(
        self, model: str | Path | Model | None, lists: UserLists, context: "Context | None" = None, min_score: float = 0
    ) -> None:
        if not 0 <= min_score <= 1:
            raise InputError(f"The lowest score is {min_score}, and it must be from 0 to 1, such as 0.5.")
        self._settings = lists, context, min_score
        self._by_script, self._language = model is None, LanguageCheck(model)
        main = "en" if model is None else model
        self._main = Pipeline(main if isinstance(main, Model) else load_model(main), *self._settings)

    @cached_property
    def _chinese(self) -> Pipeline:
        return Pipeline(load_model("zh"), *self._settings)

    @property
    def labels(self) -> list[str]:
        """The labels that entities can have."""
        return self._main.labels

    def __call__(self, note: str | Document) -> Document:
        if isinstance(note, list | tuple | Iterator):
            raise InputError("The tagger takes one note, and got many. Use tagger.pipe(notes).")
        return next(self._stream([note]))

    def pipe(self, notes: Iterable[str | Document]) -> Iterator[Document]:
        """One result per note, in order. A string's id is its position, from 0. Given documents are not changed.

        Notes are taken a batch at a time. A bad one raises InputError, after the results of those before it.
        """
        if isinstance(notes, str | bytes | Document):
            raise InputError("pipe takes many notes, and got one. Call the tagger itself, or pass a list.")
        if isinstance(notes, Path):
            raise InputError("pipe takes notes, and got a path. Pass clinspan.read(path).")
        # Looping over these gives their keys, which would be tagged in place of the notes.
        if isinstance(notes, Mapping) or hasattr(notes, "columns"):
            raise InputError(
                f"pipe takes notes, and got a {type(notes).__name__}. Pass its texts, or a Document(id, text) for each."
            )
        return self._stream(notes)

    def _stream(self, notes: Iterable[str | Document]) -> Iterator[Document]:
        for batch in in_batches(as_document(note, position) for position, note in enumerate(notes)):
            self._language.see(batch)
            for result in tag_batch(self, batch):
                if isinstance(result, FailedNote):
                    raise InputError(f"Note {result.id}: {result.cause}")
                yield result


def pipeline_for(tagger: Tagger, text: str) -> Pipeline:
    return tagger._chinese if tagger._by_script and is_chinese(text) else tagger._main


def pipelines_of(tagger: Tagger) -> list[Pipeline]:
    """Every pipeline that a note may get, loaded. The main one is first."""
    return [tagger._main, tagger._chinese] if tagger._by_script else [tagger._main]


def with_lists(tagger: Tagger, lists: UserLists) -> Tagger:
    """A second tagger with other lists. It shares the first's models, which it leaves as they are."""
    other = copy(tagger)
    other._settings = lists, *tagger._settings[1:]
    other._main = tagger._main.with_lists(lists)
    if tagger._by_script:
        other._chinese = tagger._chinese.with_lists(lists)
    return other


def tag_batch(tagger: Tagger, notes: Sequence[Document | FailedNote]) -> list[Document | FailedNote]:
    """A failed note keeps its place."""
    groups: dict[Pipeline, list[tuple[int, Document]]] = {}
    results = list(notes)
    for position, note in enumerate(notes):
        if isinstance(note, Document):
            pipeline = pipeline_for(tagger, note.text)
            if cause := pipeline.lists.layers.lack(note):
                results[position] = FailedNote(note.id, cause)
            else:
                groups.setdefault(pipeline, []).append((position, note))
    for pipeline, group in groups.items():
        for (position, note), entities in zip(group, pipeline.tag([note for _, note in group]), strict=True):
            results[position] = Document(note.id, note.text, entities, dict(note.meta))
    return results


def as_document(note: object, position: int) -> Document | FailedNote:
    if isinstance(note, FailedNote):
        return note
    name, text = (note.id, note.text) if isinstance(note, Document) else (position, note)
    if not isinstance(text, str):
        return FailedNote(name, f"it is of type {type(text).__name__}. Pass a string, or Document(id, text).")
    if len(text) > MAX_NOTE_CHARACTERS:
        return FailedNote(name, f"it has {len(text):,} characters, and the limit is {MAX_NOTE_CHARACTERS:,}. Split it.")
    return note if isinstance(note, Document) else Document(position, text)
