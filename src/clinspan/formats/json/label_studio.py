"""Label Studio's JSON and JSON-MIN exports, and its tasks with pre-annotations."""

from typing import Any

import msgspec

from clinspan.document import Document
from clinspan.formats.json.record import NOTE_ID, Fields, Record
from clinspan.formats.renderer import FileRenderer
from clinspan.formats.spans import Claim, claim

_MIN_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


class _Span(msgspec.Struct):
    start: int
    end: int
    labels: list[str]
    text: str | None = None


class _Result(msgspec.Struct):
    type: str = "labels"
    value: dict[str, Any] = {}
    score: float | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


def looks_like(fields: Fields) -> bool:
    if "data" in fields and "text" not in fields:
        return bytes(memoryview(fields["data"])[:1]) == b"{"
    return "annotation_id" in fields and "annotator" in fields


def parse(record: Record) -> Document:
    if "data" not in record.fields:
        return _parse_minimal(record)
    is_export = "annotations" in record.fields or "completions" in record.fields
    annotations = record.take("annotations", list[_Annotation]) or record.take("completions", list[_Annotation]) or []
    predictions = [] if is_export else record.take("predictions", list[_Annotation]) or []
    task_id = {"id": record.fields["id"]} if "id" in record.fields else {}
    record.fields = task_id | (record.take("data", Fields) or {})
    is_unopened = NOTE_ID in record.fields and not task_id  # As written here, not yet through Label Studio.
    text = _take_id_and_text(record)
    submitted = [annotation for annotation in annotations if not annotation.was_cancelled]
    if not record.source.keep_entities or not (submitted or (predictions and is_unopened)):
        return record.document(text, None)
    tally = record.source.tally
    if not submitted:
        tally.add("Tasks read from pre-annotations that nobody has reviewed", record.place)
    elif len(submitted) > 1:
        tally.add("Tasks with several annotations, read from the ground truth or else the latest", record.place)
    chosen = max(reversed(submitted or predictions), key=lambda a: (a.ground_truth, a.updated_at or ""))
    claims: list[Claim] = []
    for result in chosen.result:
        if result.type == "labels":
            claims += _claims(record.convert("result", result.value, _Span), text, record, result.score)
        else:
            tally.add("Label Studio results that are not labelled spans, left out", record.place)
    return record.document(text, claims)


def _parse_minimal(record: Record) -> Document:
    """JSON-MIN puts the spans under the name of the labelling control, beside the task's data."""
    is_annotated = record.take("annotation_id", object) not in (None, "")
    for key in _MIN_BOOKKEEPING:
        record.fields.pop(key, None)
    keys = [key for key, raw in record.fields.items() if bytes(raw).startswith(b"[") and b'"labels"' in bytes(raw)]
    spans = [span for key in keys for span in record.take(key, list[_Span]) or []]
    text = _take_id_and_text(record)
    claims = [found for span in spans for found in _claims(span, text, record, None)]
    return record.document(text, claims if claims or is_annotated else None)


def _take_id_and_text(record: Record) -> str:
    record.take_note_id()
    return record.take_text(next(iter(record.fields)) if len(record.fields) == 1 else "text")


def _claims(span: _Span, text: str, record: Record, score: float | None) -> list[Claim]:
    quote = span.text or ""
    if "\\n" in quote and quote not in text:  # The editor quotes a line break as a backslash and an n.
        quote = quote.replace("\\n", "\n")
    claims = [claim([(span.start, span.end)], quote, label, record.place) for label in span.labels or [""]]
    for entity, _ in claims:
        entity.score = score
    return claims


class Writer(FileRenderer):
    title = "Label Studio"
    holds = frozenset({"meta", "annotated", "score"})
    opening, between, closing = "[\n", ",\n", "\n]\n"

    def render(self, document: Document) -> str:
        task: dict[str, Any] = {"data": {"text": document.text, NOTE_ID: document.id}}
        if document.meta:
            task["data"]["meta"] = document.meta
        results = [
            {
                "id": f"span-{number}",
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.label]},
            }
            | ({} if entity.score is None else {"score": entity.score})
            for number, entity in enumerate(document.entities, 1)
        ]
        if document.annotated or results:
            task["predictions"] = [{"model_version": "clinspan", "result": results}]
        return msgspec.json.encode(task).decode()
