"""From a request's bytes to notes, with errors that give the place and never the content."""

import re
from contextlib import suppress
from typing import TypeVar

import msgspec

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError
from clinspan.formats.json.reader import json_fault
from clinspan.server.shapes import BatchRequest, Lists, Note, NoteRequest

Shape = TypeVar("Shape")

_NOTE_EXAMPLE = '{"text": "No chest pain."}'
_BATCH_EXAMPLE = f'{{"notes": [{_NOTE_EXAMPLE}]}}'
_UNKNOWN_KEY = re.compile(r"(?<=unknown field) `.*?`(?=(?: - at `\$[\w.\[\]]*`)?\Z)", re.DOTALL)


class _Identified(msgspec.Struct):
    id: str | int


def parse(body: bytes, shape: type[Shape]) -> Shape:
    return _decode(_as_text(body), shape)


def parse_note(body: bytes) -> tuple[Document, Lists]:
    content = _as_text(body)
    request = _decode(content, NoteRequest)
    return _document(request, content, 0), Lists(terms=request.terms, force=request.force, block=request.block)


def parse_batch(body: bytes) -> tuple[list[Document | FailedNote], Lists]:
    request = parse(body, BatchRequest)
    return [_note_of_batch(bytes(note).decode(), position) for position, note in enumerate(request.notes)], request


def _note_of_batch(content: str, position: int) -> Document | FailedNote:
    try:
        return _document(_decode(content, Note), content, position)
    except InputError as error:
        with suppress(InputError):
            return FailedNote(_decode(content, _Identified).id, str(error))
        return FailedNote(position, str(error))


def _document(note: Note, content: str, position: int) -> Document:
    meta = note.meta or {}
    for key, value in _decode(content, dict[str, msgspec.Raw]).items():
        if key in note.__struct_fields__ or key == "entities":
            continue
        if key in Lists.__struct_fields__:
            raise InputError(f"In a batch, `{key}` holds for every note. Put it beside `notes`, or inside `meta`.")
        while key in meta:
            key += "_"
        meta[key] = value
    return Document(position if note.id is None or note.id == "" else note.id, note.text, [], meta)


def _as_text(body: bytes) -> str:
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"The body is not UTF-8, at byte {error.start}. Encode it as UTF-8.") from None


def _decode(content: str, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.ValidationError as error:
        # Of the content, msgspec quotes only an unknown key, which may be a note in the wrong place.
        cause = _UNKNOWN_KEY.sub("", str(error))
    except msgspec.DecodeError as error:
        cause = f"Expected one JSON object: {json_fault(error, content)}"
    except RecursionError:
        raise InputError("The JSON is nested too deeply. Flatten it.") from None
    example = _BATCH_EXAMPLE if shape is BatchRequest else _NOTE_EXAMPLE
    raise InputError(f"{cause}. Send JSON such as {example}. /docs has the details.")
