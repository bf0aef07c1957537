"""The JSON layouts of CCKS-2019, CMeEE and ChineseBLUE."""

import msgspec

from clinspan.document import Document
from clinspan.formats.json.record import Fields, Record
from clinspan.formats.spans import claim


class _Ccks2019Span(msgspec.Struct):
    start_pos: int
    end_pos: int
    label_type: str


class _CmeeeSpan(msgspec.Struct):
    start_idx: int
    end_idx: int
    type: str
    entity: str


class _ChineseBlueSpan(msgspec.Struct):
    offset: int
    mention: str
    type: str


def parse_ccks2019(record: Record) -> Document:
    record.take_id()
    text, spans = record.take_text("originalText"), record.take("entities", list[_Ccks2019Span])
    if spans is None:
        return record.document(text, None)
    claims = []
    for span in spans:
        start, end = span.start_pos, span.end_pos
        mention = text[start:end] if 0 <= start < end <= len(text) else ""
        if mention.strip() not in ("", mention) and record.source.keep_entities:
            record.source.tally.add("CCKS-2019 spans with white space at an edge, trimmed", record.place)
            start, end = end - len(mention.lstrip()), start + len(mention.rstrip())
        claims.append(claim([(start, end)], "", span.label_type, record.place))
    return record.document(text, claims)


def looks_like_cmeee(fields: Fields) -> bool:
    return "entities" in fields and b'"start_idx"' in bytes(fields["entities"])


def parse_cmeee(record: Record) -> Document:
    record.take_id()
    text, spans = record.take_text(), record.take("entities", list[_CmeeeSpan])
    if spans is None:
        return record.document(text, None)
    claims = []
    for span in spans:
        is_inclusive = span.end_idx - span.start_idx == len(span.entity) - 1  # It depends on the release.
        claims.append(claim([(span.start_idx, span.end_idx + is_inclusive)], span.entity, span.type, record.place))
    return record.document(text, claims)


def parse_chineseblue(record: Record) -> Document:
    record.take_id()
    text, spans = record.take_text(), record.take("mention_data", list[_ChineseBlueSpan])
    if spans is None:
        return record.document(text, None)
    return record.document(
        text, [claim([(s.offset, s.offset + len(s.mention))], s.mention, s.type, record.place) for s in spans]
    )
