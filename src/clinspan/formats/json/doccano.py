"""doccano's JSONL for sequence labelling. Its offsets count UTF-16 units, and it quotes no text."""

import re
from typing import Any

import msgspec

from clinspan.document import Document
from clinspan.errors import InputError
from clinspan.formats.json.record import NOTE_ID, Fields, Record
from clinspan.formats.renderer import FileRenderer
from clinspan.formats.spans import Claim, claim, moved, utf16_offsets

_SPAN_KEYS = ("entities", "label", "labels", "annotations")
_SPANS = re.compile(rb'\[\s*(?:\[\s*\d|\{[^{}]*"start_offset")')
_EMPTY = re.compile(rb"\[\s*\]")
_BEYOND_UTF16_UNIT = re.compile("[\U00010000-\U0010ffff]")


class _Span(msgspec.Struct):
    start_offset: int
    end_offset: int
    label: str | int


def looks_like(fields: Fields) -> bool:
    for key in _SPAN_KEYS:
        if key in fields:
            if _SPANS.match(memoryview(fields[key])):
                return True
            if _EMPTY.match(memoryview(fields[key])):
                companions = {"Comments", "relations"} | ({NOTE_ID, "data", "annotated"} if key == "label" else set())
                return not companions.isdisjoint(fields)
            if key == "entities":
                break
    return False


def parse(record: Record) -> Document:
    is_unopened = NOTE_ID in record.fields and "id" not in record.fields  # As written here, not yet through doccano.
    record.take_note_id()
    text = record.take_text("data" if "data" in record.fields and "text" not in record.fields else "text")
    key = next((key for key in _SPAN_KEYS if key in record.fields), "label")
    spans = record.take(key, list[_Span | tuple[int, int, str]]) or []
    unit, annotated = record.take("offset_unit", str), record.take("annotated", bool)
    remarks = (record.take("relations", list[Any]) or []) + (record.take("Comments", list[Any]) or [])
    # An export has an empty list both for a note with no entities and for one that nobody opened.
    if not record.source.keep_entities or not (spans or (is_unopened if annotated is None else annotated)):
        return record.document(text, None)
    record.source.tally.add("doccano relations and comments, left out", record.place, len(remarks))
    triples = [(s.start_offset, s.end_offset, str(s.label)) if isinstance(s, _Span) else s for s in spans]
    claims = [claim([(start, end)], "", label, record.place) for start, end, label in triples]
    return record.document(text, _in_code_points(claims, text, unit, record))


def _in_code_points(claims: list[Claim], text: str, unit: str | None, record: Record) -> list[Claim]:
    if unit == "utf-16":
        return [Claim(entity, record.place) for entity in moved([c.entity for c in claims], utf16_offsets(text))]
    if unit != "code-point":
        last_end = max((entity.end for entity, _ in claims), default=0)
        if _BEYOND_UTF16_UNIT.search(text, 0, min(last_end, len(text))):
            raise InputError(
                f"{record.place}: an emoji or a rare character comes before the end of a span, and no quotation shows "
                'how it was counted. Add "offset_unit": "utf-16" to the note if doccano made the offsets, '
                'or "offset_unit": "code-point" if Python did.'
            )
        if "\r\n" in text[:last_end]:
            finding = 'Notes with CRLF, whose spans are off if doccano had "Count grapheme clusters" turned on'
            record.source.tally.add(finding, record.place)
    return claims


class Writer(FileRenderer):
    title = "doccano"
    holds = frozenset({"meta", "annotated"})

    def render(self, document: Document) -> str:
        offsets = utf16_offsets(document.text)
        spans = [(offsets[entity.start], offsets[entity.end], entity.label) for entity in document.entities]
        # doccano keeps the keys that it does not know, and gives them back on export.
        line: dict[str, Any] = {"text": document.text, "label": spans, NOTE_ID: document.id}
        if offsets[-1] != len(document.text) or "\r\n" in document.text:
            line["offset_unit"] = "utf-16"
        if not (document.annotated or document.entities):
            line["annotated"] = False
        if document.meta:
            line["meta"] = document.meta
        return msgspec.json.encode(line).decode() + "\n"
