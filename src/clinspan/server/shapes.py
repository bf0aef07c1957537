"""The bodies of requests and answers. Their docstrings are shown in the API's docs."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from clinspan.document import MAX_NOTE_CHARACTERS, Entity

MAX_BATCH_NOTES = 1_000
MAX_LIST_TERMS = 1_000
MAX_TERM_CHARACTERS = 200

Cell = Annotated[str, Meta(max_length=MAX_TERM_CHARACTERS)]
FilledCell = Annotated[str, Meta(max_length=MAX_TERM_CHARACTERS, pattern=r"\S")]
Role = Literal["terms", "force", "block"]


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    """One row of a term list."""

    term: FilledCell
    label: FilledCell
    code: Cell = ""
    group: Cell = ""


Hints = Annotated[list[Term], Meta(max_length=MAX_LIST_TERMS, description="Terms for the model to weigh.")]
Forced = Annotated[list[Term], Meta(max_length=MAX_LIST_TERMS, description="Terms to tag always, with any label.")]
Blocked = Annotated[list[FilledCell], Meta(max_length=MAX_LIST_TERMS, description="Terms to tag never.")]


class Lists(Struct, kw_only=True):
    terms: Hints = []
    force: Forced = []
    block: Blocked = []


class Note(Struct, kw_only=True):
    """A line of JSONL. `entities` is ignored, and any other key joins `meta`. The id defaults to the position."""

    id: str | int | None = None
    text: Annotated[str, Meta(max_length=MAX_NOTE_CHARACTERS)]
    meta: dict[str, Raw] | None = None


class NoteRequest(Note, kw_only=True):
    """A note, and terms that hold for this request alone. `entities` is ignored, and any other key joins `meta`."""

    terms: Hints = []
    force: Forced = []
    block: Blocked = []


class BatchRequest(Lists, kw_only=True, forbid_unknown_fields=True):
    """Notes, and terms that hold for this request alone."""

    # Each is decoded by itself, so that a bad one fails alone.
    notes: Annotated[
        list[Raw], Meta(max_length=MAX_BATCH_NOTES, extra_json_schema={"items": {"$ref": "#/components/schemas/Note"}})
    ]


class TaggedNote(Struct):
    """The line of JSONL that `clinspan tag` writes."""

    id: str | int
    text: str
    meta: dict[str, Any]
    entities: list[Entity]


class Failure(Struct):
    """Stands in the place of a note that could not be tagged."""

    id: str | int
    error: str


_RESULTS = {"items": {"anyOf": [{"$ref": f"#/components/schemas/{name}"} for name in ("TaggedNote", "Failure")]}}


class TaggedBatch(Struct):
    """One result a note, in order, and how many of them are failures."""

    notes: Annotated[list[Any], Meta(extra_json_schema=_RESULTS)]
    failed: int


class ServedList(Struct):
    role: Role
    name: str
    entries: int


class ServedModel(Struct):
    """What the server was started with."""

    version: Annotated[str, Meta(description="clinspan's.")]
    models: Annotated[list[str], Meta(description="With two, each note gets the one for its script.")]
    labels: list[str]
    hint_labels: Annotated[list[str], Meta(description="The labels that a request's `terms` may have.")]
    lists: list[ServedList]
    context: bool
    min_score: float
    max_body_bytes: int


class Health(Struct):
    status: Literal["ok"]


class Problem(Struct):
    """What was wrong and what to do about it. It never quotes a note."""

    detail: str
